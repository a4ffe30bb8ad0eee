import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { LoweredTool } from "../lower/tool.js";
import { endOf } from "../source/file-edit.js";

/** The warnings that an expression gives a wrong result. */
const OF_RESULTS = new Set([
  "path_matches_nothing",
  "unquoted_text",
  "type_mismatch",
  "constant_condition",
  "template_in_jsonata",
  "unquoted_object_key",
]);

/** While there is one, a result that is written as `expect` would approve a mistake. */
export const doubtsAbout = (tool: LoweredTool | undefined, diagnostics: readonly Diagnostic[]) =>
  diagnosticsIn(tool, diagnostics).filter(({ code }) => OF_RESULTS.has(code));

export function diagnosticsIn(tool: LoweredTool | undefined, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  if (!tool) return [];
  const { written } = tool.source;
  const [first, last] = [written.start, endOf(written) - 1].map((offset) => written.file.lineAt(offset).line) as [
    number,
    number,
  ];
  return diagnostics.filter(({ file, line }) => file === written.file.path && line >= first && line <= last);
}
