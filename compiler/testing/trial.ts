// A call that an author makes to see how a tool works. All that it gives is redacted.

import type { Arguments, InvokeResult, RegistryOptions, TraceEvent } from "../../runtime/core/api.js";
import { readVariable } from "../../runtime/core/environment.js";
import { stringifyExact } from "../../runtime/core/json/exact-numbers.js";
import { getOwn, isRecord } from "../../runtime/core/json/value.js";
import { mapParts } from "../../runtime/jsonata/masked.js";
import type { ProjectPlan, ToolPlan } from "../../runtime/plan/project.js";
import { REDACTED } from "../../runtime/result/redaction.js";
import type { OpenRegistry } from "../../runtime/tooling/index.js";
import type { EmptyMatch } from "./empty-match.js";
import { type LiveCall, planText } from "./faithful.js";
import { OutputLog, type RawReply } from "./output-log.js";
import { Capture, timeToFix } from "./recorder.js";
import { type Opener, runTest } from "./run-test.js";
import { toolsBehind } from "./stand-ins.js";
import { oneCallAtATime } from "./step-stand-ins.js";
import type { Script } from "./test-case.js";

const TOO_DEEP = "the reply is nested too deeply to be searched for secrets";

export interface Outcome {
  /** `text` is what a model would get. */
  result: InvokeResult;
  /** In the order in which they were read, so those of a tool's steps come before its own. */
  raw: RawReply[];
  emptyMatches: EmptyMatch[];
}

/** What playing the call again needs. */
export type KeptCall = Omit<Script, "tool"> & {
  tool: string;
  /** Why the replies could not be kept. */
  whyLost?: string;
};

export interface Trial extends Outcome, Pick<LiveCall, "plans" | "holdsSecret"> {
  events: TraceEvent[];
  kept: KeptCall;
  /** `raw` hides a credential that the API handed out, which the runtime would not hide from a model. */
  hidesMore?: boolean;
}

export interface TrialOptions extends Pick<RegistryOptions, "approve" | "onTrace"> {
  signal?: AbortSignal;
  /** By default it keeps the replies, for which steps make one call at a time and probes are skipped. */
  keep?: "replies" | "raw" | "nothing";
}

/** A test chooses the alternative that ran by unsetting what the others lacked. */
function lackingVariables(tool: ToolPlan, project: ProjectPlan, { env }: OpenRegistry): Record<string, null> {
  const lacking = toolsBehind(tool, project).flatMap(({ executions }) => {
    const lacks = executions.map(({ requires = [] }) => requires.filter((name) => !readVariable(env, name)));
    const chosen = lacks.findIndex((names) => names.length === 0);
    return lacks.slice(0, Math.max(0, chosen)).flat();
  });
  return Object.fromEntries(lacking.map((name) => [name, null]));
}

/** Those that were given, with the types that the tool's schema gave them. */
function typedArguments(given: unknown, repaired: Arguments = {}): Arguments {
  const entries = Object.entries(isRecord(given) ? given : {});
  return Object.fromEntries(entries.map(([name, value]) => [name, getOwn(repaired, name) ?? value]));
}

/** Finds a credential of any length, where it is a whole text. */
function withoutValues(data: unknown, hidden: readonly string[]): unknown {
  if (Array.isArray(data) || isRecord(data)) return mapParts(data, (part) => withoutValues(part, hidden));
  return typeof data === "string" && data !== "" && hidden.includes(data) ? REDACTED : data;
}

const bodiesOf = (replies: readonly RawReply[]) => stringifyExact(replies.map(({ body }) => body ?? null));

/** Really calls a tool, on a registry that `open` makes and this closes. */
export async function tryCall(
  project: ProjectPlan,
  name: string,
  args: unknown,
  open: Opener,
  { approve, onTrace, signal, keep = "replies" }: TrialOptions = {},
): Promise<Trial> {
  const [log, capture, events] = [new OutputLog(name), new Capture(), [] as TraceEvent[]];
  const inOrder = (plan: ToolPlan) => ({ ...plan, checks: undefined, executions: plan.executions.map(oneCallAtATime) });
  const opened = await open(
    keep === "replies" ? { ...project, tools: project.tools.map(inOrder) } : project,
    {
      approve,
      onTrace(event) {
        events.push(event);
        return onTrace?.(event);
      },
    },
    { watchOutput: log, ...(keep !== "nothing" && capture.observers) },
  );
  try {
    const tool = project.tools.find((plan) => plan.name === name);
    const kept: KeptCall = { tool: name, args: {}, env: {}, files: {}, requests: [], replies: [] };
    kept.now = tool && timeToFix(tool, project);
    const result = await opened.registry.invoke(name, args, { signal });
    const trial = { result, events, raw: [], emptyMatches: log.emptyMatches(), kept };
    if (!tool || keep === "nothing") return trial;
    try {
      kept.env = lackingVariables(tool, project, opened);
      // No toolset is selected in a test, so it must give what they pinned.
      const pins = Object.entries(await opened.toolsetPinsOf(name)).filter(([, value]) => value !== null);
      kept.args = { ...Object.fromEntries(pins), ...typedArguments(args, log.args) };
      const credentials = opened.contextCredentials();
      const asTheRuntimeHides = (log.secrets ?? opened.secrets()).redactText(bodiesOf(log.replies));
      const { replies, redact, holdsSecret } = await capture.finish({ ...kept, tool }, project, opened, result, log);
      const raw = log.replies.map((reply) => ({ ...reply, body: redact(reply.body) }));
      const fileTools = project.tools.filter(({ executions }) => executions.some(({ type }) => type === "file"));
      const fileResults = raw
        .filter((reply) => fileTools.some((plan) => plan.name === reply.tool))
        .map(({ body }) => body);
      return {
        ...trial,
        raw,
        hidesMore: bodiesOf(raw).split(REDACTED).length > asTheRuntimeHides.split(REDACTED).length,
        holdsSecret,
        plans: planText(tool, project),
        kept: {
          ...kept,
          replies,
          fileResults,
          args: withoutValues(redact(kept.args), credentials) as Arguments,
          context: withoutValues(redact(opened.context), credentials) as Arguments,
        },
      };
    } catch (thrown) {
      if (!(thrown instanceof RangeError)) throw thrown;
      return { ...trial, kept: { ...kept, args: {}, whyLost: TOO_DEEP } };
    }
  } finally {
    await opened.registry.close();
  }
}

/** Plays a call's replies through a project that may have changed since. Nothing is sent, run or written. */
export async function replay(kept: KeptCall, project: ProjectPlan, open: Opener): Promise<Outcome> {
  const tool = project.tools.find(({ name }) => name === kept.tool);
  if (kept.whyLost) throw new Error(`The call cannot be played again: ${kept.whyLost}.`);
  if (!tool) throw new Error(`The project no longer has the tool ${kept.tool}.`);
  const { result, raw, emptyMatches } = await runTest({ ...kept, tool }, project, open);
  return { result, raw, emptyMatches };
}
