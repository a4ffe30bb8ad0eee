import { counted } from "../../../runtime/core/quantities.js";
import { arrange, type Remark } from "../../diagnostics/diagnostic.js";
import { summarize } from "../../diagnostics/render.js";
import type { DiagnosticOptions, EnvOptions } from "../options.js";
import { analyzeFiles, readProjectFiles } from "../project-files.js";
import { fails, showDiagnostics } from "../show-diagnostics.js";
import { tell } from "../terminal.js";

interface CheckOptions extends DiagnosticOptions, EnvOptions {
  live?: boolean;
  update?: boolean;
}

export async function check(options: CheckOptions): Promise<number> {
  const files = readProjectFiles(options.directory);
  const { project, tools, diagnostics: compiled } = analyzeFiles(files, undefined, options.target);
  const live =
    options.live && project && tools
      ? await (await import("../check-live.js")).checkLive({ project, tools, sources: files.sources }, options)
      : undefined;
  const diagnostics = live ? arrange<Remark>([...compiled, ...live.diagnostics]) : compiled;
  showDiagnostics(diagnostics, options);
  const failed = fails(diagnostics, options);
  const ofThem = live ? `, ${live.checked} of them live` : "";
  const verdict = failed ? "Check failed" : `Checked ${counted(project?.tools.length ?? 0, "tool")}${ofThem}`;
  if (options.format !== "json") tell(`${verdict}: ${summarize(diagnostics) || "no problems"}.`);
  return failed ? 1 : 0;
}
