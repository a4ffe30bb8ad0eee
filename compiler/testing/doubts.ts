import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { LoweredTool } from "../lower/tool.js";
import { endOf } from "../source/file-edit.js";

/** The warnings that come of holding an expression against the replies in its tool's tests. */
const OF_REPLIES = new Set(["path_matches_nothing", "unquoted_text", "type_mismatch"]);

/** While there is one, a result that is written as `expect` would approve a mistake. */
export function doubtsAbout(tool: LoweredTool | undefined, diagnostics: readonly Diagnostic[]): Diagnostic[] {
  if (!tool) return [];
  const { written } = tool.source;
  const [first, last] = [written.start, endOf(written) - 1].map((offset) => written.file.lineAt(offset).line) as [
    number,
    number,
  ];
  return diagnostics.filter(
    ({ code, file, line }) => OF_REPLIES.has(code) && file === written.file.path && line >= first && line <= last,
  );
}
