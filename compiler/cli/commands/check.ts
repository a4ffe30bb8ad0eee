import { counted } from "../../../runtime/core/quantities.js";
import { summarize } from "../../diagnostics/render.js";
import type { DiagnosticOptions } from "../options.js";
import { analyzeFiles, readProjectFiles } from "../project-files.js";
import { fails, showDiagnostics } from "../show-diagnostics.js";
import { tell } from "../terminal.js";

export function check(options: DiagnosticOptions): number {
  const { project, diagnostics } = analyzeFiles(readProjectFiles(options.directory), undefined, options.target);
  showDiagnostics(diagnostics, options);
  const failed = fails(diagnostics, options);
  const verdict = failed ? "Check failed" : `Checked ${counted(project?.tools.length ?? 0, "tool")}`;
  if (options.format !== "json") tell(`${verdict}: ${summarize(diagnostics) || "no problems"}.`);
  return failed ? 1 : 0;
}
