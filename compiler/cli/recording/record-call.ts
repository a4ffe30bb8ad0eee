// What `call --transform` and `call --record` do with the project's files.
import { join } from "node:path";
import { suggest } from "../../../runtime/core/names.js";
import { counted } from "../../../runtime/core/quantities.js";
import type { ProjectPlan } from "../../../runtime/plan/project.js";
import type { Sources } from "../../project/definition-tree.js";
import { diagnosticsIn } from "../../testing/doubts.js";
import { type EditedFile, withTransform } from "../../testing/edit-project.js";
import { type NewTest, testFromTrial, whyNotRecordable } from "../../testing/new-test.js";
import { testCasesOf } from "../../testing/test-case.js";
import type { Trial } from "../../testing/trial.js";
import { updateOf } from "../../testing/update.js";
import { compileInMemory, offlineOpener } from "../open-project.js";
import type { RunOptions } from "../options.js";
import { readProjectFiles } from "../project-files.js";
import { showDiagnostics, shownPath } from "../show-diagnostics.js";
import { tell, UserError } from "../terminal.js";
import { writeAtomically } from "../write-files.js";
import { tellRecorded } from "./record-tests.js";

export interface AuthoringOptions extends RunOptions {
  transform?: string;
  /** The test's name, or true for one that is made up. */
  record?: string | true;
}

const nameOf = ({ record }: AuthoringOptions) => (typeof record === "string" ? record : undefined);

function transformed(sources: Sources, tool: string, transform: string, directory: string): EditedFile {
  const edited = withTransform(sources, tool, transform);
  if (!("errors" in edited)) return edited;
  showDiagnostics(edited.errors, { directory, format: "text" });
  throw new UserError(`${tool} does not compile with that transform. Its file is unchanged.`);
}

/** The project as the call is to run. Whatever would make the recording fail is refused now, before a write is sent. */
export function projectToCall(flags: AuthoringOptions, name: string): ProjectPlan {
  const { directory, transform, record } = flags;
  const { project, tools } = compileInMemory(directory);
  if (transform === undefined && record === undefined) return project;
  const tool = tools.get(name);
  if (!tool) throw new UserError(`No YAML file defines the tool ${name}. ${suggest(name, tools.keys(), "tools")}`);
  const why = record !== undefined && whyNotRecordable(tool, project, nameOf(flags));
  if (why) throw new UserError(`The call was not made, as it cannot be recorded: ${why}.`);
  if (transform === undefined) return project;
  if (transform.trim() === "") throw new UserError("--transform is empty. To see the reply as it is, use --raw.", 2);
  return transformed(readProjectFiles(directory).sources, name, transform, directory).analysis.project;
}

/** Saves the call as a test, with the transform that it was made with. Gives whether all is well. */
export async function recordCall(trial: Trial, flags: AuthoringOptions): Promise<boolean> {
  const { directory, transform } = flags;
  const { tool } = trial.kept;
  // Read again, as the files may have been edited while the call ran.
  const { sources } = readProjectFiles(directory);
  const edited = transform === undefined ? undefined : transformed(sources, tool, transform, directory);
  const current = edited ? { ...sources, [edited.path]: edited.content } : sources;
  const made = await testFromTrial(trial, current, offlineOpener(flags), nameOf(flags));
  if (typeof made === "string") {
    tell(`Not recorded: ${made.replace(/\.$/, "")}.`);
    return false;
  }
  writeAtomically([[join(directory, made.path), made.content]]);
  tellRecorded(tool, made.name, made, directory);
  const what = edited ? "the transform and the test" : "the test";
  tell(`Wrote ${what} to ${shownPath(directory, made.path)}. Read it before you commit it: it holds real data.`);
  if (edited) await tellWhatIsLeft(made, tool, flags);
  return !made.isUnapproved;
}

/** What `check --strict` and `test` would find, now that the transform is another. */
async function tellWhatIsLeft({ analysis, warnings }: NewTest, name: string, flags: AuthoringOptions): Promise<void> {
  const tool = analysis.tools.get(name);
  if (!tool) return;
  const unshown = diagnosticsIn(tool, analysis.diagnostics).filter(
    ({ code }) => !warnings.some((shown) => shown.code === code),
  );
  showDiagnostics(unshown, { directory: flags.directory, format: "text" });
  let outdated = 0;
  for (const test of testCasesOf(tool).slice(0, -1))
    if (test.expect && (await updateOf(test, analysis.project, offlineOpener(flags)))) outdated++;
  if (outdated > 0)
    tell(
      `This transform changes the result of ${counted(outdated, "earlier test")}. If that is meant, run "hermes-compile test --update".`,
    );
}
