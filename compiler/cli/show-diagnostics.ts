import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { hasErrors, type Remark } from "../diagnostics/diagnostic.js";
import { renderDiagnostic, renderGithub, renderJson } from "../diagnostics/render.js";
import type { DiagnosticOptions } from "./options.js";
import { painterFor, print, tell } from "./terminal.js";

/** A path that works from where the command was run, so that terminals and editors can open it. */
export function shownPath(directory: string, path: string): string {
  const absolute = isAbsolute(path) ? path : join(directory, path);
  const fromHere = relative(process.cwd(), absolute);
  return fromHere.startsWith("..") ? absolute : fromHere || ".";
}

/** GitHub finds a file from the top of its repository, wherever the command was run. */
export function pathInRepository(directory: string, path: string): string {
  for (let top = resolve(directory); top !== dirname(top); top = dirname(top))
    if (existsSync(join(top, ".git"))) return relative(top, resolve(directory, path)).replaceAll(sep, "/");
  const shown = shownPath(directory, path);
  return isAbsolute(shown) ? path : shown;
}

export function showDiagnostics(diagnostics: readonly Remark[], { directory, format }: DiagnosticOptions): void {
  if (format === "json") print(renderJson(diagnostics));
  for (const diagnostic of format === "json" ? [] : diagnostics) {
    const path = shownPath(directory, diagnostic.file);
    if (format === "github") print(renderGithub(diagnostic, pathInRepository(directory, diagnostic.file)));
    else tell(`${renderDiagnostic(diagnostic, path, painterFor(process.stderr))}\n`);
  }
}

export function fails(diagnostics: readonly Remark[], { strict }: DiagnosticOptions): boolean {
  return strict ? diagnostics.some(({ severity }) => severity !== "note") : hasErrors(diagnostics);
}
