// Paths: each step maps the items so far, and what it gives is flattened by one level.
import type { Fields } from "../../core/json/value.js";
import type { Form, LoweredPlan, Step } from "../../plan/lowered.js";
import { defer, spend, weightOf } from "./budget.js";
import { compile, feed } from "./compile.js";
import { compileFilters } from "./filter.js";
import { compileOrder } from "./order.js";
import type { Evaluator, Frame, Scope } from "./scope.js";
import { isList, isSequence, keep, type List, sequenceOf, settle, spliceInto } from "./sequence.js";
import { checked, interned, lookUp } from "./values.js";

type Stage = (items: List, frame: Frame) => List;

/** A name that no object inherits can be read without asking whose it is. */
export function isPlainName(step: Step | undefined): step is string {
  return typeof step === "string" && !(step in Object.prototype);
}

function compileItemStep(step: string | Form, scope: Scope): Evaluator {
  if (!isPlainName(step)) return compile(typeof step === "string" ? ["field", step] : step, scope);
  const name = interned(step);
  return (item) => {
    if (typeof item !== "object" || item === null) return undefined;
    return settle(isList(item) ? lookUp(item, name) : checked(item as Fields)[name]);
  };
}

function addMatch(matches: unknown[], match: unknown): void {
  if (isList(match) && match.mark !== "row") spliceInto(matches, match);
  else matches.push(match);
}

function mapping(step: Evaluator, weight: number, isLast: boolean): Stage {
  return (items, frame) => {
    spend(2 + items.length * weight);
    const matches: unknown[] = [];
    // An array that is the last step's only match is the result as it is, so it waits to see if another follows.
    let loneArray: List | undefined;
    let mayBeLone = isLast;
    for (let index = 0; index < items.length; index++) {
      const match = step(items[index], frame);
      if (match === undefined) continue;
      if (loneArray) addMatch(matches, loneArray);
      loneArray = mayBeLone && isList(match) && !isSequence(match) ? match : undefined;
      if (!loneArray) addMatch(matches, match);
      mayBeLone = false;
    }
    return loneArray ?? sequenceOf(matches);
  };
}

function compileStage(step: Step, isLast: boolean, scope: Scope): Stage {
  if (typeof step === "string") return mapping(compileItemStep(step, scope), 1, isLast);
  if (step[0] === "sort") return compileOrder(step, scope);
  if (step[0] === "once") {
    const once = compile(step[1], scope);
    return (items, frame) => {
      const value = once(items, frame);
      return isList(value) ? value : defer();
    };
  }
  if (step[0] !== "where") return mapping(compileItemStep(step, scope), weightOf(step), isLast);
  const [, subject, ...predicates] = step;
  const filters = compileFilters(predicates, scope);
  if (typeof subject === "string" || subject[0] !== "sort") {
    return mapping(feed(compileItemStep(subject, scope), filters), weightOf(subject) + 2, isLast);
  }
  const order = compileOrder(subject, scope);
  return (items, frame) => filters(order(items, frame), frame);
}

function compileStages(steps: Step[], scope: Scope, lastStep?: Evaluator): Stage[] {
  return steps.map((step, index) => {
    const isLast = index === steps.length - 1;
    return isLast && lastStep ? mapping(lastStep, weightOf(step), true) : compileStage(step, isLast, scope);
  });
}

function runStages(stages: Stage[], from: number, start: List, frame: Frame): List {
  let items = start;
  for (let index = from; index < stages.length; index++) {
    items = (stages[index] as Stage)(items, frame);
    if (items.length === 0) break;
  }
  return items;
}

/** The form of a step, under its predicates and the like. */
function formOf(step: Step | LoweredPlan | undefined): string | undefined {
  if (!Array.isArray(step)) return undefined;
  const isWrapper = step[0] === "where" || step[0] === "filter" || step[0] === "group" || step[0] === "keep";
  return isWrapper ? formOf(step[1]) : step[0];
}

/** `lastStep` is the last step, if the caller has compiled it. */
export function compilePath(steps: Step[], keepsList: boolean, scope: Scope, lastStep?: Evaluator): Evaluator {
  const stages = compileStages(steps, scope, lastStep);
  const isAbsolute = formOf(steps[0]) === "var" || formOf(steps[0]) === "context";
  scope.findings.hasListPath ||= keepsList;
  return (context, frame) => {
    const result = runStages(stages, 0, isList(context) && !isAbsolute ? context : sequenceOf([context]), frame);
    return keepsList ? keep(result.mark === "row" ? sequenceOf([result]) : result) : result;
  };
}

/** The usual path starts with fields of single objects, and those are followed without making a sequence. */
export function compileSettledPath(steps: Step[], scope: Scope): Evaluator {
  const names: string[] = [];
  for (const [index, step] of steps.entries()) {
    if (!isPlainName(step) || formOf(steps[index + 1]) === "sort") break;
    names.push(interned(step));
  }
  if (names.length === 0) {
    const path = compilePath(steps, false, scope);
    return (context, frame) => settle(path(context, frame));
  }
  const stages = compileStages(steps, scope);
  return (context, frame) => {
    let value = context;
    let at = 0;
    while (at < names.length && !isList(value)) {
      if (typeof value !== "object" || value === null) return undefined;
      value = checked(value as Fields)[names[at++] as string];
    }
    if (!isList(value)) {
      return at === stages.length || value === undefined ? value : settle(runStages(stages, at, [value], frame));
    }
    if (at > 0 && value.mark !== undefined) return settle(runStages(stages, 0, [context], frame));
    return at === stages.length ? value : settle(runStages(stages, at, value, frame));
  };
}
