// Turns a call that was made into a test.

import { stringifyExact } from "../../runtime/core/json/exact-numbers.js";
import { compact, type Fields } from "../../runtime/core/json/value.js";
import type { ProjectPlan } from "../../runtime/plan/project.js";
import { toolsUsedBy } from "../../runtime/plan/uses.js";
import { cutText } from "../../runtime/result/budget.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { LoweredTool } from "../lower/tool.js";
import { analyze } from "../project/analyze.js";
import type { Sources } from "../project/definition-tree.js";
import { withoutCursorText } from "./compare.js";
import { doubtsAbout } from "./doubts.js";
import { type EditedFile, type Editing, withNewTest } from "./edit-project.js";
import type { EmptyMatch } from "./empty-match.js";
import { type LiveCall, lostWrite, whyUnfaithful } from "./faithful.js";
import { redactedFields } from "./redacted-fields.js";
import { type Opener, runTest } from "./run-test.js";
import { toolsBehind } from "./stand-ins.js";
import { type Script, type ScriptedReply, testCasesOf } from "./test-case.js";
import type { Trial } from "./trial.js";

const LONGEST_NAME = 60;

const notAdded = ([error]: readonly Diagnostic[]) =>
  `the recording could not be added to its file, which is unchanged. ${error ? `With it: ${error.message}` : "The test or its list may be an alias"}`;

export interface Recorded {
  /** What to add to the test. */
  entries: Fields;
  /** The places in the replies that hold the marker. */
  redacted: string[];
  emptyMatches: EmptyMatch[];
  /** `expect` was left out, because it would approve a transform that seems broken. */
  isUnapproved: boolean;
}

function asWritten({ status, headers, body, open, answer, isError, exitCode, stdout, stderr }: ScriptedReply): Fields {
  if (answer) return compact({ ...answer });
  if (isError !== undefined) return { body, ...(isError && { is_error: true }) };
  if (exitCode !== undefined) return compact({ exit_code: exitCode || undefined, stdout, stderr: stderr || undefined });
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

/** What a test gets of a live call whose replies are in the script, or why it gets nothing. */
export async function recordingOf(
  script: Script,
  call: LiveCall,
  project: ProjectPlan,
  open: Opener,
): Promise<Recorded | string> {
  const { replies, now, expect, error } = script;
  const live = call.result;
  const lost = replies.length > 0 && lostWrite(call, project);
  if (lost) return live.ok ? lost : `${lost}. The call failed with: ${live.error.message}`;
  if (
    !live.ok &&
    (replies.length === 0 ||
      (live.error.code !== error &&
        (live.error.retryable || live.error.status === 401 || /^(?:cancelled|not_approved)$/.test(live.error.code))))
  )
    return live.error.message;
  const written = replies.map(asWritten);
  // The expectation comes from playing the recording back, since addresses and secrets in it were replaced.
  const run = await runTest(script, project, open);
  const { result, emptyMatches } = run;
  const isStated = Boolean(expect || error);
  const unfaithful = whyUnfaithful(script, call, run, project);
  if (unfaithful) return unfaithful;
  const isBroken = result.ok
    ? emptyMatches.some(({ isSuspect }) => isSuspect)
    : result.error.code === "transform_error";
  const outcome = result.ok ? { expect: withoutCursorText(result.data) } : { error: result.error.code };
  return {
    entries: {
      ...compact({ now, response: written.length > 1 ? written : written[0] }),
      ...(!isStated && !isBroken && outcome),
    },
    redacted: redactedFields(replies),
    emptyMatches,
    isUnapproved: !isStated && isBroken,
  };
}

export interface SavedRecording extends EditedFile, Omit<Recorded, "entries"> {
  /** What the compiler finds wrong with the tool, now that it has seen the replies. */
  warnings: Diagnostic[];
}

/** Puts a recording into a file's text with `edit`, or says why that cannot be. */
export function withRecording(
  tool: string,
  { entries, ...facts }: Recorded,
  edit: (entries: Fields) => Editing,
): SavedRecording | string {
  const { expect, ...replies } = entries;
  const whole = edit(entries);
  if ("errors" in whole) return notAdded(whole.errors);
  const warnings = doubtsAbout(whole.analysis.tools.get(tool), whole.analysis.diagnostics);
  if (warnings.length === 0 || expect === undefined) return { ...whole, ...facts, warnings };
  const unapproved = edit(replies);
  return "errors" in unapproved
    ? notAdded(unapproved.errors)
    : { ...unapproved, ...facts, warnings, isUnapproved: true };
}

/** Why no call of this tool can become a test of that name. Ask before the call, which may be a write. */
export function whyNotRecordable(tool: LoweredTool, project: ProjectPlan, name?: string): string | undefined {
  if (testCasesOf(tool).some((test) => test.name === name))
    return `${tool.plan.name} has a test named "${name}" already. Choose another name, or delete that test`;
  const tools = toolsBehind(tool.plan, project);
  const called = tools.flatMap(({ executions }) => executions.flatMap((plan) => toolsUsedBy(plan).needs));
  const inCode = called.find((other) => !tools.some((plan) => plan.name === other));
  if (inCode) return `it calls ${inCode}, a tool in code, which playing the recording back would run again`;
  if (tools.some(({ executions }) => executions.some((plan) => plan.type === "command" && plan.tools)))
    return "its script may call tools, which a test cannot play back. Write the response of the command yourself";
  const readsFiles = tools.some(({ executions }) =>
    executions.some((plan) => plan.type === "file" || (plan.type === "http" && plan.readsFiles)),
  );
  return readsFiles ? 'it works on files, which are not recorded. Write a test with "files"' : undefined;
}

function freeName(args: Fields, tool: LoweredTool): string {
  const words = Object.entries(args).map(
    ([key, value]) => `${key} ${typeof value === "string" ? value : stringifyExact(value)}`,
  );
  const stem = cutText(`with ${words.join(", ") || "no arguments"}`.replace(/\s+/g, " "), LONGEST_NAME);
  const taken = new Set(testCasesOf(tool).map(({ name }) => name));
  let name = stem;
  for (let count = 2; taken.has(name); count++) name = `${stem} (${count})`;
  return name;
}

export type NewTest = SavedRecording & { name: string };

/**
 * The tool's file with the call as its last test, or why that cannot be. The caller writes the file.
 * `expect` follows the definition in `sources`, which may have changed since the call.
 */
export async function testFromTrial(
  { kept, ...call }: Pick<Trial, "kept"> & LiveCall,
  sources: Sources,
  open: Opener,
  wantedName?: string,
): Promise<NewTest | string> {
  const { project, tools } = analyze(sources);
  const tool = tools?.get(kept.tool);
  if (!project || !tool) return project ? `no file defines ${kept.tool}` : "the project does not compile";
  const made =
    kept.whyLost ??
    whyNotRecordable(tool, project, wantedName) ??
    (await recordingOf({ ...kept, tool: tool.plan }, call, project, open));
  if (typeof made === "string") return made;
  const name = wantedName || freeName(kept.args, tool);
  const given = Object.entries({ args: kept.args, context: kept.context ?? {}, env: kept.env }).filter(
    ([, fields]) => Object.keys(fields).length > 0,
  );
  const saved = withRecording(kept.tool, made, (entries) =>
    withNewTest(sources, kept.tool, { name, ...Object.fromEntries(given), ...entries }),
  );
  return typeof saved === "string" ? saved : { ...saved, name };
}
