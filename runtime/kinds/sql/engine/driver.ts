// Drivers are found and loaded by name at run time, so no bundler takes one in.
import type { EngineName } from "../../../core/sql-text.js";

export const PACKAGES: Record<EngineName, string> = { postgres: "pg", mysql: "mysql2", sqlite: "better-sqlite3" };

const found = new Map<EngineName, string>();

const requireFrom = (place: string) => process.getBuiltinModule("node:module").createRequire(place);

/** From 22.16 it can give a row as a list. Loading it to look would print a warning. */
function hasBuiltInSqlite(): boolean {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  const isRecent = major >= 24 || (major === 22 && minor >= 16);
  return isRecent && process.getBuiltinModule("node:module").isBuiltin("node:sqlite");
}

function resolveFrom(place: string, name: string): string | undefined {
  try {
    return requireFrom(place).resolve(name);
  } catch {
    return undefined;
  }
}

/** Deno's `node:sqlite` ends the rows at an error without a word, and cuts text at a NUL. Both would be wrong answers. */
export const isUnfitRuntime = (engine: EngineName) => engine === "sqlite" && "deno" in process.versions;

/** Looks beside this package, and then in the registry's folder, where a command installed for all users must look. */
export function findDriver(engine: EngineName, cwd: string): string | undefined {
  if (isUnfitRuntime(engine)) return undefined;
  const name = PACKAGES[engine];
  const driver =
    found.get(engine) ??
    (engine === "sqlite" && hasBuiltInSqlite() ? "node:sqlite" : undefined) ??
    resolveFrom(import.meta.url, name) ??
    resolveFrom(`${cwd}/`, name);
  if (driver) found.set(engine, driver);
  return driver;
}

export const installHint = (engine: EngineName) =>
  isUnfitRuntime(engine)
    ? "Run it on Node or Bun, or use PostgreSQL or MySQL."
    : `Run "npm install ${PACKAGES[engine]}${engine === "sqlite" ? '@12", or use Node 22.16 or later' : '"'}.`;
