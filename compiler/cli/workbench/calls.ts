// Real calls, and those that are kept to be played again.
import { randomUUID } from "node:crypto";
import type { InvokeResult } from "../../../runtime/core/api.js";
import { stringifyExact } from "../../../runtime/core/json/exact-numbers.js";
import type { ProjectPlan } from "../../../runtime/plan/project.js";
import { cutText } from "../../../runtime/result/budget.js";
import { tokensOfText } from "../../emit/token-cost.js";
import type { LoweredTool } from "../../lower/tool.js";
import { CredentialFields } from "../../testing/credential-fields.js";
import type { EmptyMatch } from "../../testing/empty-match.js";
import { whyNotRecordable } from "../../testing/new-test.js";
import { isPlainRead } from "../../testing/stand-ins.js";
import { describeEvent } from "../../testing/trace-text.js";
import { replay, type Trial, tryCall } from "../../testing/trial.js";
import { UserError } from "../terminal.js";
import { argumentsOf, previewOf } from "./form.js";
import type { Call, InputOf, OutputOf, Result } from "./protocol.js";
import { type Subject, subjectOf } from "./subject.js";
import { soundTool } from "./usable-project.js";
import type { Workspace } from "./workspace.js";

const MOST_KEPT = 16;
const LONGEST_ERROR_BODY = 20_000;

interface Kept {
  trial: Trial;
  subject: Subject | undefined;
  /** A call that read files, or that ended before its reply, would end otherwise offline. */
  isReplayable: boolean;
}

function resultOf({ result, emptyMatches }: { result: InvokeResult; emptyMatches: EmptyMatch[] }): Result {
  return { ok: result.ok, text: result.text, tokens: tokensOfText(result.text), note: emptyMatches[0]?.message };
}

/** The runtime redacts the secrets that it knows. A reply may hand out others, which the recorder's rules find. */
function withoutCredentials(trial: Trial): Trial {
  const { result } = trial;
  const hidden = (text: string) => new CredentialFields(() => false).inBody(text, "") as string;
  const error = result.ok ? undefined : { error: { ...result.error, message: hidden(result.error.message) } };
  return { ...trial, result: { ...result, ...error, text: hidden(result.text) } };
}

function replyOf({ trial, subject }: Kept): Call["reply"] {
  const bodies = trial.raw.filter(({ tool }) => tool === trial.kept.tool).map(({ body }) => body ?? null);
  const tokens = bodies.reduce((sum: number, body) => sum + tokensOfText(stringifyExact(body)), 0);
  return subject && { ...subject, tokens };
}

function errorBodyOf({ kept }: Trial): string | undefined {
  const { status = 0, body } = kept.replies.at(-1) ?? {};
  if (status < 300 || body === undefined || Buffer.isBuffer(body)) return undefined;
  return cutText(typeof body === "string" ? body : stringifyExact(body), LONGEST_ERROR_BODY);
}

export class Calls {
  readonly #kept = new Map<string, Kept>();

  constructor(readonly workspace: Workspace) {}

  find(id: string | undefined): Kept | undefined {
    return id === undefined ? undefined : this.#kept.get(id);
  }

  get(id: string): Kept {
    const kept = this.find(id);
    if (!kept)
      throw new UserError(`Only the last ${MOST_KEPT} replies are kept, and this is older. Send the call again.`);
    return kept;
  }

  async send(input: InputOf<"send">, signal: AbortSignal): Promise<OutputOf<"send">> {
    const { workspace } = this;
    const usable = workspace.compile(input);
    const { project } = usable;
    const tool = soundTool(usable, input.path, input.tool);
    const args = argumentsOf(tool, input.values);
    const preview = await previewOf(workspace, project, input.tool, args);
    const question = usable.lacksLayout
      ? "toolsets.yaml has an error, so its policy and its disabled toolsets do not apply to this call."
      : !isPlainRead(tool.plan, project) && `${input.tool} may make changes, and this is not a dry run.`;
    // A refusal may pass, so it is no reason to go ahead unasked.
    if (question && !input.confirmed) return { question, preview };

    const started = performance.now();
    const options = { signal, approve: () => input.confirmed };
    const trial = withoutCredentials(await tryCall(project, input.tool, args, workspace.open, options));
    const milliseconds = Math.round(performance.now() - started);
    const hasReply = trial.raw.some((reply) => reply.tool === input.tool);
    const replayed =
      hasReply && !trial.kept.whyLost && !whyNotRecordable(tool, project)
        ? await replay(trial.kept, project, workspace.open)
        : undefined;
    const codeOf = (result: InvokeResult) => !result.ok && result.error.code;
    const isReplayable = replayed !== undefined && codeOf(replayed.result) === codeOf(trial.result);
    const kept = { trial, isReplayable, subject: await subjectOf(trial, project, workspace.open) };
    const status = trial.events.findLast(({ type }) => type === "request")?.status;
    const id = randomUUID();
    this.#kept.set(id, kept);
    for (const old of [...this.#kept.keys()].slice(0, -MOST_KEPT)) this.#kept.delete(old);
    // As each later keystroke will show it.
    const result = resultOf(isReplayable ? replayed : trial);
    return {
      call: {
        id,
        preview,
        milliseconds,
        hidesMore: trial.hidesMore,
        result,
        status,
        trace: trial.events.map(describeEvent),
        reply: replyOf(kept),
        errorBody: errorBodyOf(trial),
      },
    };
  }

  /** What the call would have given with the project as it is now. Nothing is sent. */
  async resultNow(id: string, tool: LoweredTool, project: ProjectPlan): Promise<Result> {
    const kept = this.find(id);
    if (!kept) return { ok: false, text: "This reply is no longer kept. Send the call again.", tokens: 0 };
    if (kept.isReplayable && !whyNotRecordable(tool, project))
      return resultOf(await replay({ ...kept.trial.kept, tool: tool.plan.name }, project, this.workspace.open));
    const note =
      kept.subject && "This call cannot be played again offline. Send it again to see the effect of an edit.";
    return { ...resultOf(kept.trial), ...(note && { note }) };
  }
}
