// What a loop must not take for its items: a part of a list as if it were all, or a failure as if it were data.
import type { Catalog } from "../../catalog/catalog.js";
import type { Execution } from "../../catalog/tool.js";
import type { Arguments } from "../../core/api.js";
import { ToolFailure } from "../../core/failure.js";
import { isRecord } from "../../core/json/value.js";
import { counted } from "../../core/quantities.js";
import { realOf } from "../../jsonata/masked.js";
import type { StepPlan } from "../../plan/project.js";
import { executionsBehind } from "./called-tools.js";
import type { Failed, StepState } from "./progress.js";

interface Shortfall {
  count: number;
  /** The field that says so, and the setting that would give more. */
  sign: string;
  limit: string;
}

/** The values that a call gave to the arguments in a bound. */
function givenTo(bound: unknown, args: Arguments): unknown[] {
  if (typeof bound !== "object" || bound === null) return [];
  if ("arg" in bound && Array.isArray(bound.arg)) return [args[bound.arg[0]] ?? []].flat();
  return Object.values(bound).flatMap((part) => givenTo(part, args));
}

/** Undefined if the result is whole, or has all that the step's own arguments asked for. */
function shortfallOf(result: unknown, args: Arguments, execution: Execution): Shortfall | undefined {
  if (!isRecord(result)) return undefined;
  const count = Object.values(result).find(Array.isArray)?.length ?? 0;
  const reaches = (bound: unknown) => givenTo(bound, args).some((asked) => count >= Number(asked));
  if (execution.type === "http") {
    const { pagination, stream } = execution;
    if (pagination && result.next_cursor && !reaches(pagination.maxItems))
      return { count, sign: "next_cursor", limit: '"max_items" or "max_pages"' };
    if (stream && result.complete === false && !reaches(stream.maxItems) && givenTo(stream.duration, args).length === 0)
      return { count, sign: "complete", limit: 'bounds under "stream"' };
  } else if (result.truncated === true && /^(?:sql|file|command)$/.test(execution.type))
    return { count, sign: "truncated", limit: execution.type === "sql" ? '"max_rows"' : "limit" };
  return undefined;
}

export function refusePartOfList(
  { covers = [], tool }: StepPlan,
  states: readonly StepState[],
  catalog: Catalog,
): void {
  for (const { step: id, first = Infinity } of covers) {
    const source = states.find(({ step }) => step.id === id);
    if (source?.stage !== "done") continue;
    const executions = executionsBehind(source.step.tool, catalog);
    const results = source.step.forEach ? (realOf(source.result) as unknown[]) : [realOf(source.result)];
    for (const [index, result] of results.entries())
      for (const execution of executions) {
        const short = shortfallOf(result, source.attempts[index]?.args ?? {}, execution);
        if (short && short.count < first)
          throw new ToolFailure(
            "blocked",
            `Step "${id}" gave only the first ${counted(short.count, "item")} of its list, so ${tool} was called for none of them. To cover all, ask for less or raise the ${short.limit} of ${source.step.tool}. To cover a part, take it in "for_each" with [[0..${Math.max(0, short.count - 1)}]], or give ${id}.${short.sign} in the result.`,
          );
      }
  }
}

/** By their places, the items that are failures of earlier steps, unless the step speaks of failures and so means them. */
export function failuresAmong(items: unknown[], step: StepPlan, states: readonly StepState[]): Map<number, Failed> {
  const found = new Map<number, Failed>();
  const messages = new Set<unknown>(states.flatMap(({ failures }) => [...failures.values()].map(({ error }) => error)));
  if (messages.size === 0) return found;
  const written = JSON.stringify([step.forEach?.jsonata, step.args, step.expressions?.map(({ jsonata }) => jsonata)]);
  if (/\berror\b/.test(written)) return found;
  // By the message, as an item that passed through the interpreter is a copy.
  for (const [index, item] of items.entries())
    if (isRecord(item) && messages.has(item.error) && !written.includes(String(item.code)))
      found.set(index, item as unknown as Failed);
  return found;
}

export const failureAsItem = ({ error }: Failed, { tool }: StepPlan) =>
  new ToolFailure(
    "blocked",
    `This item is the failure of an earlier step, so ${tool} was called for none. Leave those out in "for_each" with [$not(error and code)]. The failure was: ${error}`,
  );
