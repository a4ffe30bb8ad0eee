// Functions that take a function.
import { type Fields, setOwn } from "../../../core/json/value.js";
import { defer, paidSort, STEPS_FOR_A_KEY, spend } from "../budget.js";
import { callBack, type Procedure, visit } from "../procedure.js";
import { type List, sequenceOf } from "../sequence.js";
import { compare, isTruthy, keysOf } from "../values.js";
import { accepts, type BuiltIn, builtIn, DATA, FUNCTION, given, listOf, optional, orContext } from "./signature.js";

const STEPS_TO_MERGE_AN_ITEM = 3;
const LIST = listOf("any");
const OBJECT = orContext(accepts("object"));

function present(values: unknown[]): List {
  return sequenceOf(values.filter((value) => value !== undefined));
}

function filter(list: List, test: Procedure): List {
  return sequenceOf(list.filter((item, index) => isTruthy(visit(test, item, index, list))));
}

function single(list: List, test?: Procedure): unknown {
  const chosen = test ? filter(list, test) : list;
  return chosen.length === 1 ? chosen[0] : defer();
}

function reduce(list: List, combine: Procedure, start?: unknown): unknown {
  if (combine.arity < 2) defer();
  let total = start === undefined ? list[0] : start;
  for (let index = start === undefined ? 1 : 0; index < list.length; index++) {
    total = callBack(combine, [total, list[index], index, list].slice(0, combine.arity));
  }
  return total;
}

function each(object: Fields | undefined, callback: Procedure): List {
  return present(object ? keysOf(object).map((key) => visit(callback, object[key], key, object)) : []);
}

function sift(object: Fields, test?: Procedure): Fields | undefined {
  const keys = keysOf(object).filter((key) => isTruthy(visit(given(test), object[key], key, object)));
  spend(keys.length * STEPS_FOR_A_KEY);
  const sifted: Fields = {};
  for (const key of keys) setOwn(sifted, key, object[key]);
  return keys.length > 0 ? sifted : undefined;
}

/** A user's comparison need not be consistent, so the order depends on making the same ones as the interpreter. */
function mergeSort(items: unknown[], goesAfter: (left: unknown, right: unknown) => unknown): unknown[] {
  if (items.length <= 1) return items;
  const half = items.length >> 1;
  const left = mergeSort(items.slice(0, half), goesAfter);
  const right = mergeSort(items.slice(half), goesAfter);
  let taken = 0;
  return items.map((_item, place) => {
    const fromRight = place - taken;
    const takesRight = taken === left.length || (fromRight < right.length && goesAfter(left[taken], right[fromRight]));
    return takesRight ? right[fromRight] : left[taken++];
  });
}

function sort(list: List, goesAfter?: Procedure): unknown[] {
  const comparison = (left: unknown, right: unknown) => {
    if (!goesAfter) return compare(left, right) > 0;
    // The interpreter fails on a comparison that was passed by a tail call.
    return goesAfter.kind === "argument" ? callBack(goesAfter, [left, right]) : defer();
  };
  return mergeSort(list, paidSort(list.length, STEPS_TO_MERGE_AN_ITEM, comparison));
}

export const HIGHER_ORDER_FUNCTIONS: Record<string, BuiltIn> = {
  map: builtIn([LIST, FUNCTION], (list: List, callback: Procedure) =>
    present(list.map((item, index) => visit(callback, item, index, list))),
  ),
  filter: builtIn([LIST, FUNCTION], filter),
  single: builtIn([LIST, optional(FUNCTION)], single),
  reduce: builtIn([LIST, FUNCTION, optional(DATA)], reduce),
  each: builtIn([OBJECT, FUNCTION], each, { runsOnMissing: true }),
  sift: builtIn([OBJECT, optional(FUNCTION)], sift),
  sort: builtIn([LIST, optional(FUNCTION)], sort),
};
