// Predicates and indexes.

import type { LoweredPlan } from "../../plan/lowered.js";
import { spend, weightOf } from "./budget.js";
import { compile } from "./compile.js";
import type { Frame, Scope } from "./scope.js";
import { isList, type List, sequenceOf } from "./sequence.js";
import { checkUnmarked, finite, isTruthy } from "./values.js";

type Filter = (items: List, frame: Frame) => List;

function positionIn(items: List, index: number): number {
  const whole = Math.floor(finite(index));
  return whole < 0 ? items.length + whole : whole;
}

function compileIndex(index: number): Filter {
  return (items) => {
    spend(2);
    const item = items[positionIn(items, index)];
    return isList(item) ? item : sequenceOf(item === undefined ? [] : [item]);
  };
}

function isIndexList(verdict: unknown): verdict is number[] {
  if (!isList(verdict)) return false;
  spend(verdict.length);
  return verdict.every((index) => typeof index === "number");
}

function compilePredicate(plan: LoweredPlan, isFollowed: boolean, scope: Scope): Filter {
  const predicate = compile(plan, scope);
  const weight = weightOf(plan);
  return (items, frame) => {
    spend(2 + items.length * weight);
    const chosen: unknown[] = [];
    let isOneIndex = isFollowed;
    let lastPosition: number | undefined;
    for (let place = 0; place < items.length; place++) {
      const item = items[place];
      const verdict = predicate(item, frame);
      if (typeof verdict === "number") {
        const position = positionIn(items, verdict);
        if (position === place) chosen.push(item);
        isOneIndex &&= place === 0 || position === lastPosition;
        lastPosition = position;
        continue;
      }
      isOneIndex = false;
      if (isIndexList(verdict)) {
        for (const index of verdict) if (positionIn(items, index) === place) chosen.push(item);
      } else if (isTruthy(verdict)) chosen.push(item);
    }
    // As in `rows[$i][0]`: a computed index hands the array that it picks to the next predicate.
    return isOneIndex && chosen.length === 1 && isList(chosen[0]) ? chosen[0] : sequenceOf(chosen);
  };
}

export function compileFilters(predicates: LoweredPlan[], scope: Scope): (subject: unknown, frame: Frame) => List {
  const filters = predicates.map((plan, index) =>
    typeof plan === "number" ? compileIndex(plan) : compilePredicate(plan, index < predicates.length - 1, scope),
  );
  return (subject, frame) => {
    checkUnmarked(subject, "tupleStream");
    let items = isList(subject) ? subject : [subject];
    for (const filter of filters) items = filter(items, frame);
    return items;
  };
}
