import { suggest } from "../runtime/core/names.js";
import type { Diagnostic } from "./diagnostics/diagnostic.js";
import { DEFAULT_OUTPUT, emitFiles } from "./emit/module.js";
import { isTarget, TARGETS, type Target } from "./link/targets/names.js";
import { analyze } from "./project/analyze.js";

export type { Diagnostic, Target };

export interface CompileOptions {
  /** The module's path, whose ending chooses the language: `.ts`, `.mts`, `.js` or `.mjs`. Default `generated/registry.ts`. */
  output?: string | undefined;
  /** Also report what these would reject. */
  targets?: readonly Target[] | undefined;
}

export interface CompileResult {
  /** Text by path; empty if any diagnostic is an error. */
  files: Record<string, string>;
  diagnostics: Diagnostic[];
}

/**
 * Compiles a project without touching its folder.
 * `sources` holds each file's content by its path in the project: `definitions/a.yaml`, `toolsets.yaml`.
 */
export function compile(
  sources: Readonly<Record<string, string | Uint8Array>>,
  options: CompileOptions = {},
): CompileResult {
  for (const name of options.targets ?? []) {
    if (!isTarget(name)) throw new TypeError(`Unknown target "${name}". ${suggest(name, TARGETS, "targets")}`);
  }
  const { project, diagnostics } = analyze(sources, undefined, options.targets);
  return { files: project ? emitFiles(project, options.output ?? DEFAULT_OUTPUT) : {}, diagnostics };
}
