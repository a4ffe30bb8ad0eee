import { messageOf } from "../../../runtime/core/failure.js";
import { counted } from "../../../runtime/core/quantities.js";
import type { ProjectPlan } from "../../../runtime/plan/project.js";
import { printable, summarize } from "../../diagnostics/render.js";
import type { FileCache } from "../../project/analyze.js";
import { analyzeFiles, type ProjectFiles } from "../project-files.js";
import { showDiagnostics } from "../show-diagnostics.js";
import { tell, warn } from "../terminal.js";
import { watchProject } from "../watch.js";

const KEPT = "The last good tools are still served.";

/** Calls `replace` with each new plan that compiles, one at a time. If that throws, the old plan stays too. */
export function reloadOnChange(directory: string, first: ProjectPlan, replace: (plan: ProjectPlan) => Promise<void>) {
  const cache: FileCache = new Map();
  let served = JSON.stringify(first);
  let wasBroken = false;
  let queue = Promise.resolve();

  async function reload(files: ProjectFiles): Promise<void> {
    const { project, diagnostics } = analyzeFiles(files, cache);
    if (!project) {
      const errors = diagnostics.filter(({ severity }) => severity === "error");
      showDiagnostics(errors, { directory, format: "text" });
      throw new Error(`The project does not compile: ${summarize(errors)}.`);
    }
    const text = JSON.stringify(project);
    if (text === served && !wasBroken) return;
    if (text !== served) await replace(project);
    served = text;
    wasBroken = false;
    tell(`Reloaded ${counted(project.tools.length, "tool")}.`);
  }

  watchProject(directory, (files) => {
    queue = queue
      .then(() => reload(files))
      .catch((thrown) => {
        wasBroken = true;
        warn(`${printable(messageOf(thrown))} ${KEPT}`);
      });
  }).catch((thrown) => warn(`Watching failed: ${printable(messageOf(thrown))}. ${KEPT}`));
}
