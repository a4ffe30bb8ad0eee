import { join } from "node:path";
import { counted } from "../../../runtime/core/quantities.js";
import type { ProjectPlan } from "../../../runtime/plan/project.js";
import { printable } from "../../diagnostics/render.js";
import { withTestEntries } from "../../testing/edit-project.js";
import { isLocal } from "../../testing/local-stand-ins.js";
import { type Recorded, recordingOf, type SavedRecording, withRecording } from "../../testing/new-test.js";
import { recordReplies, timeToFix } from "../../testing/recorder.js";
import { type Opener, runTest } from "../../testing/run-test.js";
import { isPlainRead } from "../../testing/stand-ins.js";
import type { TestCase } from "../../testing/test-case.js";
import { askYes, canAsk } from "../ask.js";
import { projectEnvironment } from "../env-file.js";
import type { EnvOptions } from "../options.js";
import { readProjectFiles } from "../project-files.js";
import { showDiagnostics } from "../show-diagnostics.js";
import { tell } from "../terminal.js";
import { writeAtomically } from "../write-files.js";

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
    return 'only replies and rows are recorded here. For a command, use "call --record" or write the response yourself';
  if (!isPlainRead(test.tool, project) && !yes) {
    if (!canAsk()) return "it is a write, and nobody can be asked. Add --yes to really make it";
    if (!(await askYes(`Recording "${test.name}" really runs ${test.tool.name}, which makes changes. Go ahead?`)))
      return "you said no";
  }
  const now = test.now ?? timeToFix(test.tool, project);
  const { replies, ...call } = await recordReplies(test, project, projectEnvironment(recording), open);
  return recordingOf({ ...test, replies, now }, call, project, open);
}

export function tellNotes(notes: readonly { message: string }[]): void {
  for (const { message } of notes) tell(`note: ${printable(message)}`);
}

export const HIDDEN_ONLY_HERE =
  "The registry's own credentials are redacted for the model too. Any other key or token that the API hands out is hidden only in recordings and by --raw. The model receives it, unless the transform drops it.";

const UNAPPROVED =
  'No "expect" was written, as the transform seems to be wrong. Correct it and run "hermes-compile test --update". If the result is right, write "expect" yourself.';

export function tellRecorded(
  tool: string,
  name: string,
  { redacted, warnings, isUnapproved }: SavedRecording,
  directory: string,
): void {
  tell(printable(`Recorded ${tool} > ${name}`));
  tell(`  ${describeRedacted(redacted)}`);
  if (redacted.length > 0) tell(`  ${HIDDEN_ONLY_HERE}`);
  showDiagnostics(warnings, { directory, format: "text" });
  if (isUnapproved) tell(UNAPPROVED);
}

/** Fills in the tests that have no response. Gives how many could not be. */
export async function recordTests(tests: readonly TestCase[], recording: Recording): Promise<number> {
  const { directory } = recording;
  let [recorded, failed] = [0, 0];
  for (const test of tests.filter(({ replies }) => replies.length === 0)) {
    if ((await runTest(test, recording.project, recording.open)).requestCount === 0) continue;
    const made = await recordOne(test, recording);
    const saved =
      typeof made === "string"
        ? made
        : withRecording(test.tool.name, made, (entries) =>
            withTestEntries(readProjectFiles(directory).sources, test.tool.name, test.index, entries),
          );
    if (typeof saved === "string") {
      tell(`Not recorded: ${test.tool.name} > ${test.name}: ${saved.replace(/\.$/, "")}.`);
      failed++;
      continue;
    }
    // Saved at once, so that a write is never made twice because a later test failed.
    writeAtomically([[join(directory, saved.path), saved.content]]);
    tellRecorded(test.tool.name, test.name, saved, directory);
    if (saved.isUnapproved) failed++;
    recorded++;
  }
  if (recorded > 0)
    tell(`Recorded ${counted(recorded, "test")}. Read the replies before you commit them: they are real data.\n`);
  else tell(failed > 0 ? "" : 'Nothing to record. To record a test again, delete its "response".\n');
  return failed;
}
