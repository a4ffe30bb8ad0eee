// Array and object constructors. An object constructor is a grouping of its context.
import { type Fields, setOwn } from "../../core/json/value.js";
import type { Item, LoweredPlan, Pair } from "../../plan/lowered.js";
import { compileAlwaysArray } from "./always-array.js";
import { defer, STEPS_FOR_A_KEY, spend, spendOnHashing, weightOf } from "./budget.js";
import { compile } from "./compile.js";
import type { Evaluator, Frame, Scope } from "./scope.js";
import { appendAll, isList, marked, spliceInto } from "./sequence.js";
import { checkUnmarked, interned } from "./values.js";

type Adder = (array: unknown[], context: unknown, frame: Frame) => void;

const RESERVED_KEYS = new Set(["_jsonata_function", "_jsonata_lambda"]);

function boundOf(value: unknown): number | undefined {
  return value === undefined || Number.isSafeInteger(value) ? (value as number | undefined) : defer();
}

function compileItem(item: Item, scope: Scope): Adder {
  if (Array.isArray(item) && item[0] === "range") {
    const from = compile(item[1], scope);
    const to = compile(item[2], scope);
    return (array, context, frame) => {
      const first = boundOf(from(context, frame));
      const last = boundOf(to(context, frame));
      if (first === undefined || last === undefined || first > last) return;
      spend(2 * (last - first + 1));
      for (let number = first; number <= last; number++) array.push(number);
    };
  }
  if (Array.isArray(item) && item[0] === "nested") {
    const nested = compile(item[1], scope);
    return (array, context, frame) => {
      const value = nested(context, frame);
      if (value !== undefined) array.push(value);
    };
  }
  const value = compile(item, scope);
  return (array, context, frame) => spliceInto(array, value(context, frame));
}

export function compileArray(items: Item[], isRow: boolean, scope: Scope): Evaluator {
  const [first] = items;
  if (!isRow && items.length === 1 && Array.isArray(first) && first[0] === "path") {
    const [, ...steps] = first;
    return compileAlwaysArray(steps, scope);
  }
  const adders = items.map((item) => compileItem(item, scope));
  return (context, frame) => {
    spend(4);
    const array: unknown[] = [];
    for (const add of adders) add(array, context, frame);
    return isRow ? marked(array, "row") : array;
  };
}

/** With a function under "then", the interpreter would await the object. */
function isField(value: unknown): boolean {
  return typeof value === "function" ? defer() : value !== undefined;
}

export function compileFixedKeys(names: string[], values: Evaluator[]): Evaluator {
  const keys = names.map(interned);
  return (subject, frame) => {
    checkUnmarked(subject, "tupleStream");
    const context = isList(subject) ? appendAll(subject) : subject;
    const object: Fields = {};
    for (let index = 0; index < keys.length; index++) {
      const value = (values[index] as Evaluator)(context, frame);
      if (isField(value)) object[keys[index] as string] = value;
    }
    return object;
  };
}

function compileComputedKeys(keys: Evaluator[], values: Evaluator[], weight: number): Evaluator {
  return (subject, frame) => {
    checkUnmarked(subject, "tupleStream");
    const items = !isList(subject) ? [subject] : subject.length > 0 ? subject : [undefined];
    spend(items.length * weight);
    const groups = new Map<string, { pair: number; members: unknown[] }>();
    for (const item of items) {
      for (const [pair, keyOf] of keys.entries()) {
        const key = keyOf(item, frame);
        if (key === undefined) continue;
        if (typeof key !== "string" || RESERVED_KEYS.has(key)) return defer();
        spendOnHashing(key, groups.size);
        const group = groups.get(key);
        if (group) group.members.push(group.pair === pair ? item : defer());
        else {
          spend(4 * STEPS_FOR_A_KEY);
          groups.set(key, { pair, members: [item] });
        }
      }
    }
    const object: Fields = {};
    for (const [key, { pair, members }] of groups) {
      const value = (values[pair] as Evaluator)(appendAll(members), frame);
      if (isField(value)) setOwn(object, key, value);
    }
    return object;
  };
}

function isOrdinaryKey(key: unknown): boolean {
  return typeof key === "string" && key !== "__proto__" && !RESERVED_KEYS.has(key);
}

/** With distinct literal keys, every item falls in every group, so there is nothing to sort out. */
export function hasFixedKeys(pairs: Pair[]): pairs is [string, LoweredPlan][] {
  return pairs.every(([key]) => isOrdinaryKey(key)) && new Set(pairs.map(([key]) => key)).size === pairs.length;
}

export function compileGrouping(pairs: Pair[], scope: Scope): Evaluator {
  const values = pairs.map(([, value]) => compile(value, scope));
  if (hasFixedKeys(pairs))
    return compileFixedKeys(
      pairs.map(([key]) => key),
      values,
    );
  const keys = pairs.map(([key]) => compile(key, scope));
  return compileComputedKeys(keys, values, weightOf(pairs));
}
