// The order-by step, `^(...)`.

import type { Sort } from "../../plan/lowered.js";
import { defer, paidSort, spend, weightOf } from "./budget.js";
import { compile } from "./compile.js";
import type { Frame, Scope } from "./scope.js";
import type { List } from "./sequence.js";
import { compare } from "./values.js";

/** Keys of mixed types fail only if they meet, which depends on the algorithm. With one type, any stable sort does. */
function checkKeys(keys: unknown[]): unknown[] {
  const type = typeof keys.find((key) => key !== undefined);
  const isOrdered = type === "number" || type === "string";
  return keys.every((key) => key === undefined || (isOrdered && typeof key === type)) ? keys : defer();
}

export function compileOrder([, ...termPlans]: Sort, scope: Scope): (items: List, frame: Frame) => List {
  const terms = termPlans.map(([direction, key]) => ({ sign: direction === "asc" ? 1 : -1, key: compile(key, scope) }));
  const weight = weightOf(termPlans);
  return (items, frame) => {
    if (items.length <= 1) return items;
    spend(items.length * weight);
    const columns = terms.map(({ sign, key }) => ({ sign, keys: checkKeys(items.map((item) => key(item, frame))) }));
    const comparison = paidSort(items.length, 1 + terms.length, (first: number, second: number) => {
      for (const { sign, keys } of columns) {
        const left = keys[first];
        const right = keys[second];
        // An item without the key goes last in either direction.
        const order =
          left === undefined || right === undefined
            ? Number(left === undefined) - Number(right === undefined)
            : sign * compare(left, right);
        if (order !== 0) return order;
      }
      return 0;
    });
    const places = items.map((_item, place) => place).sort(comparison);
    return places.map((place) => items[place]);
  };
}
