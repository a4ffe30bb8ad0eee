// The generated module is an ES module. Whether a CommonJS project can load it depends on tools that cannot be seen
// from here, such as tsx or a bundler. So this is a note, which `--strict` does not count, and not a warning.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

function nearestManifest(folder: string): string | undefined {
  const path = join(folder, "package.json");
  if (existsSync(path)) return path;
  return dirname(folder) === folder ? undefined : nearestManifest(dirname(folder));
}

function declaresModules(manifest: string): boolean {
  try {
    return JSON.parse(readFileSync(manifest, "utf8").replace(/^\uFEFF/, "")).type === "module";
  } catch {
    return false;
  }
}

/** What to say if the package of `output`, an absolute path, takes that file for CommonJS. */
export function commonJsNote(output: string, show: (path: string) => string): string | undefined {
  if (/\.m[jt]s$/.test(output)) return undefined;
  const manifest = nearestManifest(dirname(output));
  // With no package.json, the project is Deno's or has yet to be set up.
  if (!manifest || declaresModules(manifest)) return undefined;
  return [
    `note: ${show(output)} is an ES module, and ${show(manifest)} does not say "type": "module".`,
    "A bundler or tsx loads it as it is. For CommonJS under node, tsc or Jest, build with",
    `-o ${show(output).replace(/\.[jt]s$/, ".mjs")} and load that with await import(). See docs/platforms.md in hermes-compile.`,
  ].join("\n      ");
}
