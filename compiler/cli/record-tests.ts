import { join } from "node:path";
import { stringifyExact } from "../../runtime/core/json/exact-numbers.js";
import { compact, type Fields } from "../../runtime/core/json/value.js";
import { counted } from "../../runtime/core/quantities.js";
import type { ProjectPlan } from "../../runtime/plan/project.js";
import { analyze } from "../project/analyze.js";
import { encodeLike } from "../source/encode.js";
import { applyEdits, editsAdding } from "../source/file-edit.js";
import { field } from "../source/nodes.js";
import { withoutCursorText } from "../testing/compare.js";
import { isLocal } from "../testing/local-stand-ins.js";
import { recordReplies } from "../testing/recorder.js";
import { redactedFields } from "../testing/redacted-fields.js";
import { type Opener, runTest } from "../testing/run-test.js";
import { toolsBehind } from "../testing/stand-ins.js";
import { mapScalars, type ScriptedReply, type TestCase } from "../testing/test-case.js";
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

interface Recorded {
  /** What to add to the test. */
  entries: Fields;
  redacted: string[];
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

function asWritten({ status, headers, body, open, answer }: ScriptedReply): Fields {
  if (answer) return compact({ ...answer });
  const isPlainJson =
    typeof body === "object" && /^application\/json(?:; ?charset=utf-8)?$/i.test(headers["content-type"] ?? "");
  const stated = Object.entries(headers).filter(
    ([name]) => name !== "content-type" || !(isPlainJson || body === undefined),
  );
  const content = Buffer.isBuffer(body) ? { base64: body.toString("base64") } : { body };
  return compact({
    status: status === 200 && body !== undefined ? undefined : status,
    headers: stated.length > 0 ? Object.fromEntries(stated) : undefined,
    ...content,
    open,
  });
}

/** The recording, or why there can be none. */
async function recordOne(test: TestCase, recording: Recording): Promise<Recorded | string> {
  const { yes, project, open } = recording;
  if (isLocal(test, project))
    return "only HTTP replies and rows are recorded. Write the response of a command yourself";
  const isRead =
    project.tools.find(({ name }) => name === test.tool.name)?.readOnly &&
    !toolsBehind(test.tool, project).some((tool) => tool.confirm);
  if (!isRead && !yes) {
    if (!canAsk()) return "it is a write, and nobody can be asked. Add --yes to really make it";
    if (!(await askYes(`Recording "${test.name}" really runs ${test.tool.name}, which makes changes. Go ahead?`)))
      return "you said no";
  }
  const { result, replies } = await recordReplies(test, project, projectEnvironment(recording), open);
  if (
    !result.ok &&
    (replies.length === 0 ||
      (result.error.code !== test.error && (result.error.retryable || result.error.status === 401)))
  )
    return result.error.message;
  const response = replies.length === 1 ? asWritten(replies[0] as ScriptedReply) : replies.map(asWritten);
  const redacted = redactedFields(replies);
  if (test.expect || test.error) return { entries: { response }, redacted };
  // The expectation comes from playing the recording back, since addresses and secrets in it were replaced.
  const { result: replayed } = await runTest({ ...test, replies }, project, open);
  const outcome = replayed.ok ? { expect: withoutCursorText(replayed.data) } : { error: replayed.error.code };
  return { entries: { response, ...outcome }, redacted };
}

/** Saves at once, so that a write is never made twice because a later test failed. Checks its work first. */
function save(test: TestCase, entries: Fields, directory: string): boolean {
  const { sources } = readProjectFiles(directory);
  const { path } = test.node.file;
  const node = analyze(sources).tools?.get(test.tool.name)?.tests[test.index];
  const original = sources[path];
  if (!node || !original) return false;
  for (const quoted of [false, true]) {
    const content = encodeLike(original, applyEdits(node.file.text, editsAdding(node, entries, quoted)));
    const edited = analyze({ ...sources, [path]: content }).tools?.get(test.tool.name)?.tests[test.index];
    const readsBack = ([key, value]: [string, unknown]) => {
      const written = field(edited, key);
      return written && stringifyExact(mapScalars(written, (scalar) => scalar)) === stringifyExact(value);
    };
    if (!Object.entries(entries).every(readsBack)) continue;
    writeAtomically([[join(directory, path), content]]);
    return true;
  }
  return false;
}

/** Fills in the tests that have no response. Gives how many could not be. */
export async function recordTests(tests: readonly TestCase[], recording: Recording): Promise<number> {
  let [recorded, failed] = [0, 0];
  for (const test of tests.filter(({ replies }) => replies.length === 0)) {
    if ((await runTest(test, recording.project, recording.open)).requestCount === 0) continue;
    const made = await recordOne(test, recording);
    if (typeof made !== "string" && save(test, made.entries, recording.directory)) {
      tell(`Recorded ${test.tool.name} > ${test.name}`);
      tell(`  ${describeRedacted(made.redacted)}`);
      recorded++;
      continue;
    }
    const why =
      typeof made === "string"
        ? made
        : "the recording could not be added to its file, which is unchanged. It may be too large, or the test may be an alias";
    tell(`Not recorded: ${test.tool.name} > ${test.name}: ${why.replace(/\.$/, "")}.`);
    failed++;
  }
  if (recorded > 0)
    tell(`Recorded ${counted(recorded, "test")}. Read the replies before you commit them: they are real data.\n`);
  else tell(failed > 0 ? "" : 'Nothing to record. To record a test again, delete its "response".\n');
  return failed;
}
