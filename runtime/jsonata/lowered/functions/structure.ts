// Functions on arrays, on objects and on values of any type.
import { type Fields, setOwn } from "../../../core/json/value.js";
import { defer, STEPS_FOR_A_KEY, spend, spendOnHashing, spendOnText } from "../budget.js";
import { appendAll, isList, isSequence, type List, sequenceOf } from "../sequence.js";
import { isEqual, isObject, isTruthy, keysOf, lookUp } from "../values.js";
import { ANY, accepts, type BuiltIn, builtIn, listOf, optional, orContext, STRING, typeOf } from "./signature.js";

const LIST = listOf("any");
const ON_MISSING_TOO = { runsOnMissing: true };

function distinct(list: unknown): unknown {
  if (!isList(list) || list.length <= 1) return list;
  spend(list.length * STEPS_FOR_A_KEY);
  const scalars = new Set<unknown>();
  const compounds: unknown[] = [];
  const firsts = list.filter((item) => {
    const type = typeOf(item);
    if (type === "function") defer();
    if (type === "array" || type === "object") {
      spend(compounds.length);
      return !compounds.some((seen) => isEqual(item, seen)) && compounds.push(item) > 0;
    }
    if (typeof item === "string") spendOnHashing(item, scalars.size);
    return !scalars.has(item) && scalars.add(item);
  });
  return isSequence(list) ? sequenceOf(firsts) : firsts;
}

function reverse(list: List): List {
  spend(list.length);
  return list.length <= 1 ? list : list.toReversed();
}

function zip(...lists: (List | undefined)[]): unknown[] {
  const length = Math.min(...lists.map((list) => list?.length ?? 0));
  spend(length * (lists.length + STEPS_FOR_A_KEY));
  return Array.from({ length }, (_item, index) => lists.map((list) => list?.[index]));
}

/** An object, because it decides the order: keys that look like indexes come first. */
function collectKeys(seen: Fields, value: unknown): Fields {
  spend(1);
  if (isList(value)) for (const item of value) collectKeys(seen, item);
  else if (isObject(value)) for (const key of keysOf(value)) setOwn(seen, key, null);
  return seen;
}

function spread(value: unknown): unknown {
  spend(2 * STEPS_FOR_A_KEY);
  if (typeof value === "function") return defer();
  if (isList(value)) return appendAll([sequenceOf([]), ...value.map(spread)]);
  if (!isObject(value)) return value;
  const keys = keysOf(value);
  spend(keys.length * 4 * STEPS_FOR_A_KEY);
  return sequenceOf(keys.map((key) => ({ [key]: value[key] })));
}

function merge(objects: Fields[]): Fields {
  const merged: Fields = {};
  for (const object of objects) {
    const keys = keysOf(object);
    spend(keys.length * STEPS_FOR_A_KEY);
    for (const key of keys) setOwn(merged, key, object[key]);
  }
  return merged;
}

/** An array of one item has that item's truth, which a missing item lacks. */
function toBoolean(value: unknown): boolean | undefined {
  spend(1);
  if (isList(value) && value.length === 1) return toBoolean(value[0]);
  return value === undefined ? undefined : isTruthy(value);
}

export const STRUCTURE_FUNCTIONS: Record<string, BuiltIn> = {
  count: builtIn([LIST], (list?: List) => list?.length ?? 0, ON_MISSING_TOO),
  append: builtIn([ANY, ANY], (...both: unknown[]) => appendAll(both), ON_MISSING_TOO),
  distinct: builtIn([ANY], distinct),
  reverse: builtIn([LIST], reverse),
  zip: builtIn([LIST], zip, { runsOnMissing: true, repeats: true, arity: 0 }),
  keys: builtIn(
    [orContext(ANY)],
    (value: unknown) => sequenceOf(keysOf(isObject(value) ? value : collectKeys({}, value))),
    ON_MISSING_TOO,
  ),
  lookup: builtIn([orContext(ANY), STRING], (subject: unknown, key?: string) => {
    spendOnText(String(key).length * (isList(subject) ? subject.length : 1));
    return lookUp(subject, String(key));
  }),
  spread: builtIn([orContext(ANY)], spread),
  merge: builtIn([listOf("object")], merge),
  type: builtIn([ANY], typeOf),
  exists: builtIn([ANY], (value: unknown) => value !== undefined, ON_MISSING_TOO),
  boolean: builtIn([orContext(ANY)], toBoolean),
  not: builtIn([orContext(ANY)], (value: unknown) => !isTruthy(value)),
  error: builtIn([optional(STRING)], defer, ON_MISSING_TOO),
  assert: builtIn(
    [accepts("boolean"), optional(STRING)],
    (holds?: boolean) => (holds ? undefined : defer()),
    ON_MISSING_TOO,
  ),
};
