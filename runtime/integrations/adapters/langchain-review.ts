// Approval through a LangGraph interrupt.
import { isCall, type TurnCall, turnOf } from "./langchain-turn.js";

/** As `humanInTheLoopMiddleware` asks, so that one interface can answer both. */
interface ReviewRequest {
  actionRequests: { name: string; args: unknown; description: string }[];
  reviewConfigs: { actionName: string; allowedDecisions: string[] }[];
}

export type Interrupt = (request: ReviewRequest) => unknown;

/** The calls of the turn that holds `own`, in the graph's state. Outside a turn, it is the only one. */
function callsBeside(own: TurnCall, state: unknown): TurnCall[] {
  const calls = turnOf(own, state)?.tool_calls;
  return calls?.with(calls.findIndex(isCall(own)), own) ?? [own];
}

/** Gives a decision for each call, or nothing if nobody can be asked. */
function ask(interrupt: Interrupt, calls: readonly TurnCall[]): boolean[] | undefined {
  try {
    const answer = interrupt({
      actionRequests: calls.map(({ name, args }) => ({ name, args, description: `${name} needs approval.` })),
      reviewConfigs: calls.map(({ name }) => ({ actionName: name, allowedDecisions: ["approve", "reject"] })),
    }) as { decisions?: { type?: string }[] } | undefined;
    const decisions = answer?.decisions?.length === calls.length ? answer.decisions : [];
    return calls.map((_, at) => decisions[at]?.type === "approve");
  } catch (thrown) {
    // The pause itself travels as an exception. Any other means that there is no graph or checkpointer to ask through.
    if ((thrown as { is_bubble_up?: boolean } | undefined)?.is_bubble_up) throw thrown;
    return undefined;
  }
}

/**
 * LangGraph gives one answer to every task that is paused. So each call asks about all of its turn that need approval,
 * and reads its own decision: else a yes for one would approve the others.
 */
export function turnReviewer(interrupt: Interrupt, mustAsk: (call: TurnCall) => Promise<boolean>) {
  // A ToolNode runs a turn as one task, with one state. A second pause in it would repeat what the first approved.
  const answered = new WeakMap<object, { ids: string; decisions: boolean[] | undefined }>();
  return async (own: TurnCall, state: unknown): Promise<boolean | undefined> => {
    const turn = callsBeside(own, state);
    const needs = await Promise.all(turn.map(mustAsk));
    const asked = turn.filter((_, at) => needs[at]);
    if (asked.length === 0) return undefined;
    const task = turn.length > 1 ? (state as object) : own;
    const ids = JSON.stringify(asked.map(({ id }) => id));
    if (answered.get(task)?.ids !== ids) answered.set(task, { ids, decisions: ask(interrupt, asked) });
    return answered.get(task)?.decisions?.[asked.indexOf(own)];
  };
}
