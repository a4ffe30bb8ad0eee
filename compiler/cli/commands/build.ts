import { relative, resolve, sep } from "node:path";
import { counted } from "../../../runtime/core/quantities.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { summarize } from "../../diagnostics/render.js";
import { diagnose } from "../../diagnostics/reporter.js";
import { wholeFile } from "../../diagnostics/source-file.js";
import { emitFiles, OUTPUT_ENDING } from "../../emit/module.js";
import type { Analysis, FileCache } from "../../project/analyze.js";
import { causeOf } from "../file-errors.js";
import type { DiagnosticOptions } from "../options.js";
import { analyzeFiles, readProjectFiles } from "../project-files.js";
import { fails, showDiagnostics, shownPath } from "../show-diagnostics.js";
import { tell, UserError } from "../terminal.js";
import { watchProject } from "../watch.js";
import { holds, writeAtomically } from "../write-files.js";
import { commonJsNote } from "./commonjs-note.js";

interface BuildOptions extends DiagnosticOptions {
  output: string;
  check?: boolean;
  watch?: boolean;
}

/** Brings the output up to date or, with `--check`, says that it is not. */
function deliver(changed: [path: string, text: string][], { directory, output, check }: BuildOptions): Diagnostic[] {
  const placeOf = (path: string) => wholeFile(relative(directory, path).replaceAll(sep, "/"));
  if (check)
    return changed.map(([path]) =>
      diagnose(
        "stale_output",
        placeOf(path),
        "This file is missing or out of date.",
        "Run the same command without --check, and commit the result.",
      ),
    );
  try {
    writeAtomically(changed);
    return [];
  } catch (thrown) {
    const isInTheWay = ["EEXIST", "ENOTDIR"].includes((thrown as NodeJS.ErrnoException).code ?? "");
    return [
      diagnose(
        "write_failed",
        placeOf(resolve(directory, output)),
        `This file cannot be written: ${isInTheWay ? "a file has the name of its folder" : causeOf(thrown)}.`,
        `${isInTheWay ? "Move that file" : "Check the folder's permissions"}, or choose another path with -o.`,
      ),
    ];
  }
}

function finish({ project, diagnostics: found }: Analysis, options: BuildOptions): number {
  const output = resolve(options.directory, options.output);
  const files = project && !fails(found, options) ? Object.entries(emitFiles(project, output)) : [];
  const changed = files.filter(([path, text]) => !holds(path, text));
  const diagnostics = [...found, ...deliver(changed, options)];
  showDiagnostics(diagnostics, options);
  const failed = fails(diagnostics, options);
  const note = !failed && changed.length > 0 && commonJsNote(output, (path) => shownPath(options.directory, path));
  if (note) tell(note);
  if (options.format === "json") return failed ? 1 : 0;
  const shown = shownPath(options.directory, output);
  const counts = [counted(project?.tools.length ?? 0, "tool"), summarize(diagnostics)].filter(Boolean).join(", ");
  if (failed)
    tell(
      `Build failed: ${summarize(diagnostics)}${project && options.strict ? " (--strict)" : ""}. Nothing was written.`,
    );
  else tell(changed.length > 0 ? `Wrote ${shown} (${counts}).` : `${shown} is up to date (${counts}).`);
  return failed ? 1 : 0;
}

export function build(options: BuildOptions): number | Promise<number> {
  if (!OUTPUT_ENDING.test(options.output) || /\.d\.m?ts$/.test(options.output)) {
    throw new UserError(`The output must be a file that ends in .ts, .mts, .js or .mjs, not ${options.output}.`, 2);
  }
  if (!options.watch)
    return finish(analyzeFiles(readProjectFiles(options.directory), undefined, options.target), options);
  const cache: FileCache = new Map();
  tell("Watching definitions/ and toolsets.yaml. Press Ctrl-C to stop.");
  return watchProject(options.directory, (files) => finish(analyzeFiles(files, cache, options.target), options));
}
