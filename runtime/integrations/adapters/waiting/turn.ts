// A turn that stops for approval, and goes on later, perhaps in another process.

import { parseArguments, Unreadable } from "../../../arguments/parse.js";
import { notRun } from "../../../call/approval.js";
import { addContext } from "../../../context/values.js";
import type { CallOptions, InvokeResult } from "../../../core/api.js";
import type { ToolFailure } from "../../../core/failure.js";
import { stringifyExact } from "../../../core/json/exact-numbers.js";
import { getOwn, isRecord } from "../../../core/json/value.js";
import { LIMITS } from "../../../core/limits.js";
import { isOver, scopeUnder } from "../../../registry/scope-behind.js";
import { fitError } from "../../../result/budget.js";
import { storeFailure } from "../../../tokens/sealed-entry.js";
import type { PicturesOption } from "../binary.js";
import { mustAsk } from "../framework-approval.js";
import { inGroups, type ModelCall, type Provider } from "../run-calls.js";
import type { ToolSource } from "../tool-source.js";
import { unfinishedTurn } from "../unfinished-turn.js";
import type { ExpiryOption, TurnAnswers, TurnProgress, TurnState } from "./api.js";
import { type Asked, attempt } from "./attempt.js";
import { checkReadiness } from "./readiness.js";
import { keepTurn, storeOf, takeTurn, turnError } from "./stored-turn.js";

const DAY_MS = 86_400_000;

interface Call<Reply, Id> extends ModelCall<Id> {
  asked?: Asked | undefined;
  isApproved?: boolean | undefined;
  /** In the provider's form, since only the process that made a result can fit it to its budget. */
  reply?: Reply;
}

/** What a state holds. */
interface Turn<Reply, Id> {
  provider: string;
  pictures: boolean;
  /** Its calls are those of tool search. A state may be from before this was noted. */
  isSearch?: boolean;
  expiresAt: number;
  calls: Call<Reply, Id>[];
}

type Id = string | undefined;
type Session = Awaited<ReturnType<typeof openSession>>;

async function openSession(registry: ToolSource, { signal, context }: CallOptions = {}) {
  const scope = scopeUnder(registry);
  if (!scope)
    throw new TypeError(
      "A turn can wait only with a registry, a view or withToolSearch(), whose context it can see. To wrap calls, use middleware.",
    );
  const whole = addContext(scope.context, context);
  return {
    registry,
    scope,
    options: { signal, context: context && whole },
    context: whole,
    store: await storeOf(scope),
  };
}

const failed = (error: ToolFailure): InvokeResult => ({ ok: false, error, text: fitError(error, LIMITS.resultChars) });
const isOpen = (call: Call<unknown, Id>) => call.reply === undefined;
const awaitsAnswer = <Each extends Call<unknown, Id>>(call: Each): call is Each & { asked: Asked } =>
  isOpen(call) && call.asked !== undefined && call.isApproved === undefined;

/** Arguments that JSON gives back unchanged. A bigint keeps its digits only in text. */
function storable(args: unknown): unknown {
  try {
    return args === undefined ? args : JSON.parse(JSON.stringify(args));
  } catch {
    return parseArguments(args) instanceof Unreadable ? "unreadable" : stringifyExact(args);
  }
}

/** So that a person gets the turn's questions together. A call that shows its need only when it runs stops the turn again. */
async function askAhead(session: Session, calls: Call<unknown, Id>[]): Promise<void> {
  const { registry } = session;
  const tools = await registry.tools();
  for (const call of calls)
    if (isOpen(call) && !call.asked && (await mustAsk(registry, tools, call)))
      call.asked = (await attempt(session, call, { onlyAsk: true })).asked;
}

async function advance<Reply, Result, CallId extends Id>(
  provider: Provider<never, Reply, Result, CallId>,
  session: Session,
  turn: Turn<Reply, CallId>,
): Promise<TurnProgress<Result>> {
  const { registry, options } = session;
  const { calls } = turn;
  const settle = (call: Call<Reply, CallId>, result: InvokeResult) => {
    Object.assign(call, { reply: provider.replyTo(call, result, turn.pictures), args: undefined, asked: undefined });
  };
  const run = async (call: Call<Reply, CallId>) => {
    if (call.asked && call.isApproved === false)
      return settle(call, failed(notRun(call.asked.tool, "the call was not approved")));
    const { result, asked } = await attempt(session, call, { approved: call.isApproved ? call.asked : undefined });
    if (asked) call.asked = asked;
    else settle(call, result);
  };

  for (const group of await inGroups(registry, calls.filter(isOpen), options.signal)) {
    await Promise.all(group.map(run));
    if (group.some(isOpen)) break;
  }
  if (calls.some(isOpen)) await askAhead(session, calls);
  // Nobody waits for the questions of a cancelled turn. Its calls now fail at once.
  if (options.signal?.aborted) for (const call of calls.filter(isOpen)) await run(call);
  if (calls.some(isOpen)) {
    try {
      const questions = calls.filter(awaitsAnswer).map(({ id: callId, asked: { id, tool, args } }) => ({
        id,
        ...(callId !== undefined && { callId }),
        tool,
        args,
      }));
      return { questions, state: await keepTurn(session.store, session.context, turn) };
    } catch (thrown) {
      // To throw would lose the results of the calls that ran, and invite running them again.
      const failure = storeFailure(thrown);
      const message = `It was not run, as the turn could not wait for approval. ${failure.message}`;
      for (const call of calls.filter(isOpen)) settle(call, failed(failure.with({ message })));
    }
  }
  return { results: provider.join(calls.map(({ reply }) => reply as Reply)) };
}

export async function startTurn<Given, Reply, Result, CallId extends Id>(
  provider: Provider<Given, Reply, Result, CallId>,
  registry: ToolSource,
  given: Given,
  options: (CallOptions & PicturesOption & ExpiryOption) | undefined,
): Promise<TurnProgress<Result>> {
  const { calls, unfinished, refusesPictures } = provider.read(given, "start");
  const expiresInMs = options?.expiresInMs ?? DAY_MS;
  if (!Number.isSafeInteger(expiresInMs) || expiresInMs <= 0)
    throw new TypeError("The option expiresInMs must be a whole number of milliseconds, above 0.");
  const session = await openSession(registry, options);
  if (unfinished)
    return { results: provider.join(calls.map((call) => provider.replyTo(call, unfinishedTurn(unfinished), false))) };
  return advance(provider, session, {
    provider: provider.name,
    pictures: options?.pictures !== false && !refusesPictures,
    isSearch: isOver(registry),
    expiresAt: Date.now() + expiresInMs,
    calls: calls.map((call) => ({ ...call, args: storable(call.args) })),
  });
}

function checkAnswers(calls: Call<unknown, Id>[], answers: TurnAnswers): void {
  const asked = calls.filter(awaitsAnswer).map((call) => call.asked);
  const missing = asked.filter(({ id }) => !isRecord(answers) || typeof getOwn(answers, id) !== "boolean");
  if (missing.length === 0) return;
  const names = missing.map(({ id, tool }) => `${id} (${tool})`).join(", ");
  throw turnError(
    "invalid_answers",
    `The answers need true or false under the id of each question, and lack it for ${names}.`,
  );
}

export async function resumeTurn<Reply, Result, CallId extends Id>(
  provider: Provider<never, Reply, Result, CallId>,
  registry: ToolSource,
  state: TurnState,
  answers: TurnAnswers,
  options: CallOptions | undefined,
): Promise<TurnProgress<Result>> {
  const session = await openSession(registry, options);
  let hasExpired = false;
  const turn = await takeTurn<Turn<Reply, CallId>>(session.store, session.context, state, async (turn) => {
    options?.signal?.throwIfAborted();
    if (turn.provider !== provider.name)
      throw turnError("invalid_state", `This state is for resume${turn.provider}Calls.`);
    hasExpired = Date.now() >= turn.expiresAt;
    if (hasExpired) return;
    checkAnswers(turn.calls, answers);
    if (turn.isSearch === !isOver(registry))
      throw turnError(
        "wrong_registry",
        `This turn was stopped ${turn.isSearch ? "with" : "without"} withToolSearch(). Resume it in the same way.`,
      );
    const approved = turn.calls.filter(awaitsAnswer).filter(({ asked }) => answers[asked.id]);
    await checkReadiness(session, approved);
    options?.signal?.throwIfAborted();
  });
  if (hasExpired) {
    const late = ({ asked, name }: Call<Reply, CallId>) =>
      failed(notRun(asked?.tool ?? name, "the turn's time for approval ran out"));
    return {
      results: provider.join(turn.calls.map((call) => call.reply ?? provider.replyTo(call, late(call), false))),
    };
  }
  for (const call of turn.calls.filter(awaitsAnswer)) call.isApproved = answers[call.asked.id] === true;
  return advance(provider, session, turn);
}
