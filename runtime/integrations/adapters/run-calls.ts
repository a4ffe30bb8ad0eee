import type { CallOptions, InvokeResult } from "../../core/api.js";
import { hintsOfCall } from "../search/called-tool.js";
import type { PicturesOption } from "./binary.js";
import type { ToolSource } from "./tool-source.js";
import { unfinishedTurn } from "./unfinished-turn.js";

/** One call of a model's turn. `args` is JSON text or an object, as the provider gave it. */
export interface ModelCall<Id = string | undefined> {
  id: Id;
  name: string;
  args: unknown;
}

/** One API's form of a turn, of the reply to one call, and of what is appended to the conversation. */
export interface Provider<Turn, Reply, Result = Reply, Id = string> {
  /** As in the names of its functions, which begin with `verb`. */
  name: string;
  /** `unfinished` is why the turn was cut or refused, if it was. */
  read(turn: Turn, verb: string): { calls: ModelCall<Id>[]; unfinished: string | undefined; refusesPictures?: boolean };
  replyTo(call: ModelCall<Id>, result: InvokeResult, pictures: boolean): Reply;
  join(replies: Reply[]): Result[];
}

type Named = Pick<ModelCall, "name" | "args">;

/** A read that needs approval runs alone, so that a person is asked one thing at a time. */
async function whichAreReads(registry: ToolSource, calls: readonly Named[]): Promise<boolean[]> {
  const tools = await registry.tools();
  const hints = await Promise.all(calls.map((call) => hintsOfCall(registry, tools, call)));
  return hints.map((hint) => hint?.readOnly === true && !hint.confirm);
}

/** Neighbouring reads run together and anything else alone, so each call sees every write that the model put before it. */
export async function inGroups<Call extends Named>(
  registry: ToolSource,
  calls: readonly Call[],
  signal: AbortSignal | undefined,
): Promise<Call[][]> {
  const reads = calls.length > 1 && !signal?.aborted ? await whichAreReads(registry, calls) : [];
  const groups: Call[][] = [];
  for (const [at, call] of calls.entries()) {
    if (reads[at] && reads[at - 1]) groups.at(-1)?.push(call);
    else groups.push([call]);
  }
  return groups;
}

/** Every call gets a result, also after a failure or a cancellation: providers refuse a turn with one missing. */
export async function runTurn<Turn, Reply, Result, Id>(
  provider: Provider<Turn, Reply, Result, Id>,
  registry: ToolSource,
  turn: Turn,
  options: (CallOptions & PicturesOption) | undefined,
): Promise<Result[]> {
  const { calls, unfinished, refusesPictures } = provider.read(turn, "run");
  const pictures = options?.pictures !== false && !refusesPictures;
  if (unfinished) return provider.join(calls.map((call) => provider.replyTo(call, unfinishedTurn(unfinished), false)));
  const run = async (call: ModelCall<Id>) =>
    provider.replyTo(call, await registry.invoke(call.name, call.args, options), pictures);
  const replies: Reply[] = [];
  for (const group of await inGroups(registry, calls, options?.signal))
    for (const reply of await Promise.all(group.map(run))) replies.push(reply);
  return provider.join(replies);
}
