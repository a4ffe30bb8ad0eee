import { join } from "node:path";
import type { Fields } from "../../runtime/core/json/value.js";
import { counted } from "../../runtime/core/quantities.js";
import type { ProjectPlan } from "../../runtime/plan/project.js";
import { printable } from "../diagnostics/render.js";
import type { FileCache } from "../project/analyze.js";
import { withTestEntries } from "../testing/edit-project.js";
import { isLocal } from "../testing/local-stand-ins.js";
import { NOT_ADDED, type Recorded, recordingOf } from "../testing/new-test.js";
import { recordReplies, timeToFix } from "../testing/recorder.js";
import { type Opener, runTest } from "../testing/run-test.js";
import { toolsBehind } from "../testing/stand-ins.js";
import type { TestCase } from "../testing/test-case.js";
import { updateOf } from "../testing/update.js";
import { askYes, canAsk } from "./ask.js";
import { projectEnvironment } from "./env-file.js";
import type { EnvOptions } from "./options.js";
import { readProjectFiles } from "./project-files.js";
import { tell } from "./terminal.js";
import { writeAtomically } from "./write-files.js";

interface Recording extends EnvOptions {
  yes?: boolean;
  project: ProjectPlan;
  open: Opener;
}

const MOST_FIELDS_NAMED = 50;

function describeRedacted(fields: string[]): string {
  if (fields.length === 0) return "Nothing was redacted.";
  const more = fields.length - MOST_FIELDS_NAMED;
  // The names are the server's, and a control character could steer the terminal.
  const named = fields
    .slice(0, MOST_FIELDS_NAMED)
    .join(", ")
    .replace(/\p{Cc}/gu, "?");
  return `Redacted: ${named}${more > 0 ? ` and ${more} more` : ""}`;
}

/** The recording, or why there can be none. */
async function recordOne(test: TestCase, recording: Recording): Promise<Recorded | string> {
  const { yes, project, open } = recording;
  if (isLocal(test, project))
    return 'only HTTP replies and rows are recorded here. For a command, use "call --record" or write the response yourself';
  const isRead =
    project.tools.find(({ name }) => name === test.tool.name)?.readOnly &&
    !toolsBehind(test.tool, project).some((tool) => tool.confirm);
  if (!isRead && !yes) {
    if (!canAsk()) return "it is a write, and nobody can be asked. Add --yes to really make it";
    if (!(await askYes(`Recording "${test.name}" really runs ${test.tool.name}, which makes changes. Go ahead?`)))
      return "you said no";
  }
  const now = test.now ?? timeToFix(test.tool, project);
  const { result, replies } = await recordReplies(test, project, projectEnvironment(recording), open);
  return recordingOf({ ...test, replies, now }, result, project, open);
}

/** Saves at once, so that a write is never made twice because a later test failed. */
function saveEntries(test: TestCase, entries: Fields, directory: string, cache?: FileCache): boolean {
  const edited = withTestEntries(readProjectFiles(directory).sources, test.tool.name, test.index, entries, cache);
  if ("errors" in edited) return false;
  writeAtomically([[join(directory, edited.path), edited.content]]);
  return true;
}

export function tellNotes(notes: readonly { message: string }[]): void {
  for (const { message } of notes) tell(`note: ${printable(message)}`);
}

const UNAPPROVED =
  'No "expect" was written, as the transform seems to be wrong. Correct it and run "hermes-compile test --update". If the result is right, write "expect" yourself.';

export function tellRecorded(tool: string, name: string, { redacted, isUnapproved }: Omit<Recorded, "entries">): void {
  tell(printable(`Recorded ${tool} > ${name}`));
  tell(`  ${describeRedacted(redacted)}`);
  if (isUnapproved) tell(UNAPPROVED);
}

/** Fills in the tests that have no response. Gives how many could not be. */
export async function recordTests(tests: readonly TestCase[], recording: Recording): Promise<number> {
  let [recorded, failed] = [0, 0];
  for (const test of tests.filter(({ replies }) => replies.length === 0)) {
    if ((await runTest(test, recording.project, recording.open)).requestCount === 0) continue;
    const made = await recordOne(test, recording);
    if (typeof made !== "string" && saveEntries(test, made.entries, recording.directory)) {
      tellRecorded(test.tool.name, test.name, made);
      if (made.isUnapproved) failed++;
      recorded++;
      continue;
    }
    const why = typeof made === "string" ? made : NOT_ADDED;
    tell(`Not recorded: ${test.tool.name} > ${test.name}: ${why.replace(/\.$/, "")}.`);
    failed++;
  }
  if (recorded > 0)
    tell(`Recorded ${counted(recorded, "test")}. Read the replies before you commit them: they are real data.\n`);
  else tell(failed > 0 ? "" : 'Nothing to record. To record a test again, delete its "response".\n');
  return failed;
}

/** Rewrites each `expect` that the test's own replies no longer give. Gives how many could not be. */
export async function updateTests(
  tests: readonly TestCase[],
  { directory, project, open }: Recording,
): Promise<number> {
  const cache: FileCache = new Map();
  let [updated, failed] = [0, 0];
  for (const test of tests) {
    const update = await updateOf(test, project, open);
    if (update === undefined) continue;
    const title = printable(`${test.tool.name} > ${test.name}`);
    if (typeof update !== "string" && saveEntries(test, update, directory, cache)) {
      tell(`Updated ${title}`);
      updated++;
      continue;
    }
    const why =
      typeof update === "string"
        ? update
        : "its file could not be edited safely. It may be too large, or share the value through an anchor";
    tell(`Not updated: ${title}: ${why}.`);
    failed++;
  }
  if (updated > 0) tell(`Updated ${counted(updated, "test")}. Read the changes: each result now counts as right.\n`);
  else tell(failed > 0 ? "" : "Nothing to update.\n");
  return failed;
}
