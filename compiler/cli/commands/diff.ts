import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { printable, renderDiagnostic, summarize } from "../../diagnostics/render.js";
import type { Group } from "../../diff/basis/finding.js";
import type { Compiled } from "../../diff/basis/side.js";
import { eachChange, foldedChanges } from "../../diff/changes.js";
import { compareProjects, EMPTY_PROJECT } from "../../diff/compare.js";
import { renderGithub, renderMarkdown, renderText, summary } from "../../diff/report.js";
import { readProjectAt } from "../git/commit-tree.js";
import { cannotCompare, findCommit, topOfRepository, unknownRevision } from "../git/repository.js";
import type { ProjectOptions } from "../options.js";
import { analyzeFiles, readProjectFiles } from "../project-files.js";
import { pathInRepository, showDiagnostics, shownPath } from "../show-diagnostics.js";
import { painterFor, print, printJson, tell, warn } from "../terminal.js";

interface DiffOptions extends ProjectOptions {
  format: "text" | "json" | "markdown" | "github";
  failOn?: Group[];
}

/** Without their lines of source, which may hold a credential. */
const errorsAmong = (diagnostics: readonly Diagnostic[]) =>
  diagnostics.flatMap(({ excerpt: _, ...diagnostic }) => (diagnostic.severity === "error" ? diagnostic : []));

function compileNow({ directory, format }: DiffOptions): Compiled {
  const { project, tools, layoutSource, diagnostics } = analyzeFiles(readProjectFiles(directory));
  if (project && tools) return { project, tools, layoutSource };
  const errors = errorsAmong(diagnostics);
  showDiagnostics(errors, { directory, format: format === "github" ? format : "text" });
  throw cannotCompare(
    `The project does not compile as it is now: ${summarize(errors)}. Correct that, and compare again.`,
  );
}

function compileAt(top: string, revision: string, directory: string): Compiled {
  const commit = findCommit(top, revision);
  if (!commit && revision !== "HEAD") throw unknownRevision(top, revision);
  const { files, strays = [] } = commit ? readProjectAt(top, commit, directory) : {};
  for (const link of strays)
    warn(
      printable(
        `The link ${link} leads to something that ${revision} does not hold, so changes behind it cannot be told.`,
      ),
    );
  if (!files) {
    const cause = commit ? `The project did not exist at ${revision}` : "The repository has no commit yet";
    tell(printable(`${cause}, so everything is new.`));
    return EMPTY_PROJECT;
  }
  const { project, tools, layoutSource, diagnostics } = analyzeFiles(files);
  if (project && tools) return { project, tools, layoutSource };
  const errors = errorsAmong(diagnostics);
  for (const error of errors)
    tell(`${renderDiagnostic(error, `${revision}:${error.file}`, painterFor(process.stderr))}\n`);
  throw cannotCompare(
    `The project does not compile at ${revision}: ${summarize(errors)}. Name a revision at which it does.`,
  );
}

export function diff(options: DiffOptions, revision = "HEAD"): number {
  const { directory, format, failOn = [] } = options;
  const top = topOfRepository(directory);
  const now = compileNow(options);
  const findings = compareProjects(compileAt(top, revision, directory), now);
  const pathOf = format === "text" ? shownPath : pathInRepository;
  const placed = () =>
    foldedChanges(findings).map(({ file, ...change }) => ({ ...change, file: file && pathOf(directory, file) }));
  if (format === "json") printJson({ changes: eachChange(findings) });
  else if (format === "markdown") print(renderMarkdown(placed(), revision).join("\n"));
  else {
    const changes = placed();
    const lines = format === "github" ? renderGithub(changes, failOn) : renderText(changes, painterFor(process.stdout));
    print([...lines, summary(changes, revision)].join("\n"));
  }
  return findings.some(({ group }) => failOn.includes(group)) ? 1 : 0;
}
