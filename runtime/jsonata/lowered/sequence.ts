// JSONata treats an array by where it came from. Only arrays made during a run are marked, never the input's.
import { spend } from "./budget.js";

/**
 * - `sequence`: matches, which stand for nothing when there are none and for the item when there is one.
 * - `kept`: a sequence under `[]`, which stays an array with one item.
 * - `document`: the sequence around an input that is an array, which makes that array a single item.
 * - `row`: an array that a path does not flatten.
 */
export type List = unknown[] & { mark?: "sequence" | "kept" | "document" | "row" };

export const isList = Array.isArray as (value: unknown) => value is List;

export function isSequence(list: List): boolean {
  return list.mark !== undefined && list.mark !== "row";
}

export function marked(fresh: List, mark: NonNullable<List["mark"]>): List {
  fresh.mark = mark;
  return fresh;
}

export function sequenceOf(fresh: unknown[]): List {
  return marked(fresh, "sequence");
}

/** What a sequence stands for. JSONata does this after every expression. */
export function settle(value: unknown): unknown {
  if (!isList(value) || value.length > 1 || !isSequence(value)) return value;
  return value.length === 1 && value.mark === "kept" ? value : value[0];
}

export function keep(value: unknown): unknown {
  if (isList(value) && value.mark === "sequence") value.mark = "kept";
  return value;
}

export function withoutDocument(value: unknown): unknown {
  return isList(value) && value.mark === "document" ? value[0] : value;
}

/** Adds a value, or the items of an array. */
export function spliceInto(target: unknown[], value: unknown): void {
  if (isList(value)) {
    spend(value.length);
    for (let index = 0; index < value.length; index++) target.push(value[index]);
  } else if (value !== undefined) target.push(value);
}

/** Joins values as `$append` does: a lone value is left as it is. */
export function appendAll(values: readonly unknown[]): unknown {
  spend(values.length);
  const present = values.filter((value) => value !== undefined);
  if (present.length <= 1) return present[0];
  const joined: unknown[] = [];
  for (const value of present) spliceInto(joined, value);
  return joined;
}
