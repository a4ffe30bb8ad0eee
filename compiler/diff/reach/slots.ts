// The places in what an execution sends, and what fills each: the author, the context or the model.

import { contextUseOf } from "../../../runtime/plan/context-use.js";
import type { EntryPlan, ExpressionPlan, ToolPlan, ValuePlan } from "../../../runtime/plan/project.js";
import { canonicalPlan } from "../basis/canonical.js";
import { keysOf, union } from "../basis/sets.js";
import { quote } from "../basis/wording.js";
import { argumentsIn, expressionsIn, type Slot } from "./grant.js";

/** A slot for each value within a map, at any depth. `name` gives the words for a dotted path, which is empty for the whole. */
export function slotsWithin(
  value: ValuePlan | undefined,
  name: (path: string) => string,
  keys: readonly string[],
  path: readonly string[] = [],
): Slot[] {
  if (!value) return [];
  const entries: EntryPlan[] | undefined = "map" in value ? value.map : entriesOfConstant(value);
  if (entries) return entries.flatMap(([key, inner]) => slotsWithin(inner, name, keys, [...path, key]));
  return [
    {
      place: name(path.join(".")),
      within: path.map((_, length) => name(path.slice(0, length).join("."))),
      field: path.at(-1),
      value,
      keys: [...keys.map((key) => [key, ...path].join(".")), ...keys],
    },
  ];
}

/** A map without placeholders is one constant in a plan. */
function entriesOfConstant(value: ValuePlan): EntryPlan[] | undefined {
  const data = "const" in value ? value.const : undefined;
  if (typeof data !== "object" || data === null || Array.isArray(data)) return undefined;
  return Object.entries(data).map(([key, inner]) => [key, { const: inner }]);
}

export const namedSlots = (noun: string, entries: readonly EntryPlan[] | undefined, keys: readonly string[]) =>
  slotsWithin({ map: [...(entries ?? [])] }, (path) => `the ${noun} ${quote(path)}`, keys);

export const argumentOf = (callee: string) => (path: string) =>
  `${path ? `the argument ${quote(path)}` : "the arguments"} when it calls ${quote(callee)}`;

/** A slot, with what its value reads. */
export interface FilledSlot extends Slot {
  id: string;
  /** The tool's parameters, and in a step `steps` and `item`. With none, the model has no say. */
  arguments: string[];
  context: string[];
}

/** An expression is taken to read every parameter that is a word in it. */
export function argumentsRead(part: unknown, tool: ToolPlan, expressions: readonly ExpressionPlan[] = []): string[] {
  const names = keysOf((tool.pinned ?? tool).parameters.properties);
  const inExpressions = expressionsIn(part, expressions).flatMap(({ jsonata }) => {
    const words = jsonata.split(/[^\w-]+/).flatMap((word) => [word, ...word.split("-")]);
    const readsAll = /\$(?:args|\$)?(?![\w.$])/.test(jsonata);
    return [
      ...names.filter((name) => readsAll || words.includes(name)),
      ...words.filter((word) => /^(?:steps|item)$/.test(word)),
    ];
  });
  return union(argumentsIn(part), inExpressions);
}

export function filled(slot: Slot, tool: ToolPlan, expressions: readonly ExpressionPlan[] = []): FilledSlot {
  return {
    ...slot,
    id: canonicalPlan(slot.value, "", expressions),
    arguments: argumentsRead(slot.value, tool, expressions),
    context: [...contextUseOf([slot.value, expressionsIn(slot.value, expressions)]).names],
  };
}
