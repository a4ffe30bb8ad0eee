// Operators and conditionals.
import { getOwn } from "../../core/json/value.js";
import type { LoweredPlan, Operator } from "../../plan/lowered.js";
import { defer, spend, spendOnText } from "./budget.js";
import { compile } from "./compile.js";
import { textOf } from "./plain-json.js";
import type { Evaluator, Scope } from "./scope.js";
import { isList } from "./sequence.js";
import { compare, finite, isEqual, isIdentical, isTruthy } from "./values.js";

type Operation = (left: unknown, right: unknown) => unknown;

function numberOrMissing(value: unknown): number | undefined {
  return typeof value === "number" ? finite(value) : value === undefined ? value : defer();
}

function arithmetic(calculate: (left: number, right: number) => number): Operation {
  return (leftValue, rightValue) => {
    const left = numberOrMissing(leftValue);
    const right = numberOrMissing(rightValue);
    return left === undefined || right === undefined ? undefined : finite(calculate(left, right));
  };
}

function ordering(accepts: (order: number) => boolean): Operation {
  return (left, right) => {
    if (left !== undefined && right !== undefined) return accepts(compare(left, right));
    const present = left === undefined ? right : left;
    if (typeof present !== "string") numberOrMissing(present);
    return undefined;
  };
}

function isAmong(value: unknown, candidates: unknown): boolean {
  if (value === undefined || candidates === undefined) return false;
  const list = isList(candidates) ? candidates : [candidates];
  spend(list.length);
  const isFound = list.some((candidate) => isIdentical(value, candidate));
  // An object that `$` and `$args` share here is two objects in the worker.
  return isFound && typeof value === "object" && value !== null ? defer() : isFound;
}

const OPERATIONS: Record<Exclude<Operator, "&" | "and" | "or">, Operation> = {
  "+": arithmetic((left, right) => left + right),
  "-": arithmetic((left, right) => left - right),
  "*": arithmetic((left, right) => left * right),
  "/": arithmetic((left, right) => left / right),
  "%": arithmetic((left, right) => left % right),
  "=": (left, right) => left !== undefined && right !== undefined && isEqual(left, right),
  "!=": (left, right) => left !== undefined && right !== undefined && !isEqual(left, right),
  "<": ordering((order) => order < 0),
  "<=": ordering((order) => order <= 0),
  ">": ordering((order) => order > 0),
  ">=": ordering((order) => order >= 0),
  in: isAmong,
};

export function compileOperator(
  name: Operator,
  leftPlan: LoweredPlan,
  rightPlan: LoweredPlan,
  scope: Scope,
): Evaluator {
  const left = compile(leftPlan, scope);
  const right = compile(rightPlan, scope);
  if (name === "and") return (context, frame) => isTruthy(left(context, frame)) && isTruthy(right(context, frame));
  if (name === "or") return (context, frame) => isTruthy(left(context, frame)) || isTruthy(right(context, frame));
  const operation = getOwn<Operation>(OPERATIONS, name) ?? defer();
  return (context, frame) => operation(left(context, frame), right(context, frame));
}

export function compileNegation(plan: LoweredPlan, scope: Scope): Evaluator {
  return compileOperator("*", plan, -1, scope);
}

export function compileText(plans: LoweredPlan[], scope: Scope): Evaluator {
  const parts = plans.map((plan) => compile(plan, scope));
  return (context, frame) => {
    let text = "";
    for (const part of parts) text += textOf(part(context, frame));
    // Joining copies nothing yet, but the first reader of the text will.
    spendOnText(text.length);
    return text;
  };
}

export function compileCondition(
  conditionPlan: LoweredPlan,
  whenTruePlan: LoweredPlan,
  otherwisePlan: LoweredPlan | undefined,
  scope: Scope,
): Evaluator {
  const condition = compile(conditionPlan, scope);
  const whenTrue = compile(whenTruePlan, scope);
  const otherwise = otherwisePlan === undefined ? undefined : compile(otherwisePlan, scope);
  return (context, frame) => (isTruthy(condition(context, frame)) ? whenTrue : otherwise)?.(context, frame);
}

export function compileChoice(name: "?:" | "??", first: LoweredPlan, second: LoweredPlan, scope: Scope): Evaluator {
  const preferred = compile(first, scope);
  const fallback = compile(second, scope);
  return (context, frame) => {
    const value = preferred(context, frame);
    return (name === "??" ? value !== undefined : isTruthy(value)) ? value : fallback(context, frame);
  };
}
