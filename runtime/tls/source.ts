// Finds the text of one setting of a key or a certificate, which is either that text or the path of a file.
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import type { CallContext } from "../context/call-context.js";
import type { Resource } from "../context/host.js";
import type { Environment } from "../core/api.js";
import { BoundedCache } from "../core/bounded-cache.js";
import { readVariable } from "../core/environment.js";
import { ToolFailure } from "../core/failure.js";
import { textOf } from "../core/text.js";
import type { Template } from "../plan/project.js";
import { renderText, variablesOnly } from "../templates/template.js";
import { isKeyMaterial, looksLikePath } from "./path-or-key.js";
import { isPem } from "./pem.js";
import { settingFailure } from "./setting-failure.js";

const MOST_FILE_BYTES = 4 * 1024 * 1024;
const FILE_FAULTS: Record<string, string> = {
  ENOENT: "does not exist",
  ENOTDIR: "does not exist",
  EACCES: "this user has no permission to read",
  EPERM: "this user has no permission to read",
};

/** By path, size and time, so that a renewed certificate is used without a restart. */
const FILES: Resource<BoundedCache<string, string>> = { open: () => new BoundedCache(1_024) };

export type Surroundings = Pick<CallContext, "host" | "env">;

/** A relative path starts at the registry's folder. */
export function absolutePath(path: string, { host, env }: Surroundings): string {
  const home = readVariable(env, "HOME") ?? process.env.HOME;
  return resolve(host.cwd, home && path.startsWith("~/") ? home + path.slice(1) : path);
}

export const settingOf = (template: Template, env: Environment) => renderText(template, variablesOnly(env)).trim();

/** Whether a key's setting is surely a path, and so no secret. */
export function namesFile(value: string, surroundings: Surroundings): boolean {
  if (!value || isPem(value)) return false;
  if (looksLikePath(value)) return true;
  const path = absolutePath(value, surroundings);
  return (
    existsSync(path) || (value !== basename(value) && looksLikePath(`/${basename(path)}`) && existsSync(dirname(path)))
  );
}

/** Empty if the setting is absent, or optional and unset. */
export function readSource(name: string, template: Template | undefined, surroundings: Surroundings): string {
  const value = template ? settingOf(template, surroundings.env) : "";
  if (!value || isPem(value)) return value;
  const path = absolutePath(value, surroundings);
  const failure = (fault: string) =>
    settingFailure(
      name,
      template,
      (name.endsWith("key") ? !namesFile(value, surroundings) : isKeyMaterial(value))
        ? 'is neither the path of a readable file nor PEM text, which starts with "-----BEGIN". If it is in base64, decode it'
        : `names the file ${path}, which ${fault}`,
    );
  let text: string;
  try {
    const facts = statSync(path);
    if (!facts.isFile()) throw failure("is not a regular file");
    if (facts.size > MOST_FILE_BYTES) throw failure("is larger than the limit of 4 MB");
    const version = `${facts.ino} ${facts.size} ${facts.ctimeMs} ${path}`;
    // Without its zero bytes, PEM that was saved as UTF-16 is plain ASCII.
    text = surroundings.host.resource(FILES).obtain(version, () => textOf(readFileSync(path)).replaceAll("\0", ""));
  } catch (thrown) {
    const { code = "" } = thrown as NodeJS.ErrnoException;
    throw thrown instanceof ToolFailure ? thrown : failure(FILE_FAULTS[code] ?? `cannot be read (${code})`);
  }
  if (isPem(text)) return text;
  throw failure('is not PEM: it has no "-----BEGIN" line. Convert DER or PKCS #12 with openssl');
}

/** Empty too if it cannot be read, which is for the call that needs it to report. */
export function sourceIfAny(template: Template | undefined, surroundings: Surroundings): string {
  try {
    return readSource("", template, surroundings);
  } catch {
    return "";
  }
}
