// `[labels.name]`, the idiom for "always an array". Most rows of a projection have one, so it avoids sequences.
import type { Fields } from "../../core/json/value.js";
import type { Step } from "../../plan/lowered.js";
import { spend } from "./budget.js";
import { compileSettledPath, isPlainName } from "./path.js";
import type { Evaluator, Scope } from "./scope.js";
import { isList } from "./sequence.js";
import { checked, interned } from "./values.js";

/** The field of each item, if every item has it and nothing needs flattening. */
function pluck(items: unknown[], name: string): unknown[] | undefined {
  spend(2 * items.length);
  const fields = items.slice();
  for (let index = 0; index < items.length; index++) {
    const item = items[index];
    if (typeof item !== "object" || item === null || isList(item)) return undefined;
    const field = checked(item as Fields)[name];
    if (field === undefined || isList(field)) return undefined;
    fields[index] = field;
  }
  return fields;
}

export function compileAlwaysArray(steps: Step[], scope: Scope): Evaluator {
  const path = compileSettledPath(steps, scope);
  const collect: Evaluator = (context, frame) => {
    const value = path(context, frame);
    if (!isList(value)) return value === undefined ? [] : [value];
    spend(value.length);
    return value.slice();
  };
  if (steps.length < 2 || !steps.every(isPlainName)) return collect;
  const owners = compileSettledPath(steps.slice(0, -1), scope);
  const name = interned(steps.at(-1) as string);
  return (context, frame) => {
    const items = owners(context, frame);
    return (isList(items) && pluck(items, name)) || collect(context, frame);
  };
}
