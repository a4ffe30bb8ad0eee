import type { CallOptions, InvokeResult } from "../../core/api.js";
import { hintsOfCall } from "../search/called-tool.js";
import type { ToolSource } from "./tool-source.js";
import { unfinishedTurn } from "./unfinished-turn.js";

/** One call of a model's turn. `args` is JSON text or an object, as the provider gave it. */
export interface ModelCall {
  name: string;
  args: unknown;
}

/** A read that needs approval runs alone, so that a person is asked one thing at a time. */
async function whichAreReads(registry: ToolSource, calls: readonly ModelCall[]): Promise<boolean[]> {
  const tools = await registry.tools();
  const hints = await Promise.all(calls.map((call) => hintsOfCall(registry, tools, call)));
  return hints.map((hint) => hint?.readOnly === true && !hint.confirm);
}

/**
 * Runs neighbouring reads together and anything else alone, so each call sees every write that the model put before it.
 * Every call gets a result, also after a failure or a cancellation: providers refuse a turn with one missing.
 * `unfinished` is why the turn was cut or refused, if it was.
 */
export async function runCalls<Call extends ModelCall>(
  registry: ToolSource,
  calls: readonly Call[],
  options: CallOptions | undefined,
  unfinished: string | undefined,
): Promise<[Call, InvokeResult][]> {
  if (unfinished) return calls.map((call) => [call, unfinishedTurn(unfinished)]);
  const reads = calls.length > 1 && !options?.signal?.aborted ? await whichAreReads(registry, calls) : [];
  const run = async (call: Call): Promise<[Call, InvokeResult]> => [
    call,
    await registry.invoke(call.name, call.args, options),
  ];
  const groups: Call[][] = [];
  let afterRead = false;
  for (const [at, call] of calls.entries()) {
    const isRead = reads[at] ?? false;
    if (isRead && afterRead) groups.at(-1)?.push(call);
    else groups.push([call]);
    afterRead = isRead;
  }
  const results: [Call, InvokeResult][][] = [];
  for (const group of groups) results.push(await Promise.all(group.map(run)));
  return results.flat();
}
