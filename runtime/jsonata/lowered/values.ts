// How JSONata reads, tests and compares values.
import type { Fields } from "../../core/json/value.js";
import { defer, STEPS_FOR_A_KEY, spend, spendOnText } from "./budget.js";
import { isList, sequenceOf, spliceInto } from "./sequence.js";

/** The interpreter mistakes an object for a function of its own if it has one of these keys. */
export function checked(object: Fields): Fields {
  return object._jsonata_function === true || object._jsonata_lambda === true ? defer() : object;
}

export function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !isList(value) && checked(value as Fields) === value;
}

/** The interpreter also looks for the marks of its arrays on objects, where data can have the same keys. */
export function checkUnmarked(value: unknown, mark: "tupleStream" | "outerWrapper"): void {
  if (typeof value === "object" && value !== null && (value as Fields)[mark]) defer();
}

/** An infinity in the input reaches the interpreter as null, and one that is computed is an error only in places. */
export function finite(number: number): number {
  return Number.isFinite(number) ? number : defer();
}

/** The engine's own copy of a property name, which it finds without comparing text. */
export function interned(name: string): string {
  return Object.keys({ [name]: 0 })[0] as string;
}

export function keysOf(object: Fields): string[] {
  const keys = Object.keys(object);
  spend(1 + keys.length * STEPS_FOR_A_KEY);
  return keys;
}

export function lookUp(subject: unknown, name: string): unknown {
  if (!isList(subject)) return isObject(subject) && Object.hasOwn(subject, name) ? subject[name] : undefined;
  spend(2 * subject.length + 2);
  const found: unknown[] = [];
  for (const item of subject) spliceInto(found, lookUp(item, name));
  return sequenceOf(found);
}

export function isTruthy(value: unknown): boolean {
  if (typeof value === "boolean") return value;
  if (typeof value === "string") return value !== "";
  if (typeof value === "number") return finite(value) !== 0;
  if (!isList(value)) return isObject(value) && keysOf(value).length > 0;
  spend(value.length);
  return value.some(isTruthy);
}

/** `===`, paid for. Functions have no stable identity in the interpreter. */
export function isIdentical(left: unknown, right: unknown): boolean {
  if (typeof left === "string")
    spendOnText(typeof right === "string" && right.length === left.length ? left.length : 0);
  else if (typeof left === "number") finite(left);
  else if (typeof left === "function") defer();
  if (typeof right === "number") finite(right);
  return left === right;
}

export function isEqual(left: unknown, right: unknown): boolean {
  if (isIdentical(left, right)) return true;
  if (typeof left !== "object" || typeof right !== "object" || left === null || right === null) return false;
  if (isList(left) && isList(right)) {
    if (left.length !== right.length) return false;
    spend(left.length);
    return left.every((item, index) => isEqual(item, right[index]));
  }
  // The interpreter compares an array with an object by their property names, "length" among them.
  if (isList(left) || isList(right)) return Object.hasOwn(left, "length") && Object.hasOwn(right, "length") && defer();
  const keys = keysOf(left as Fields);
  return (
    keys.length === keysOf(right as Fields).length &&
    keys.every((key) => Object.hasOwn(right, key) && isEqual((left as Fields)[key], (right as Fields)[key]))
  );
}

/** Negative, zero or positive, for two numbers or two strings. */
export function compare(left: unknown, right: unknown): number {
  if (typeof left === "number" && typeof right === "number") return finite(left) - finite(right);
  if (typeof left !== "string" || typeof right !== "string") return defer();
  spendOnText(Math.min(left.length, right.length));
  return left < right ? -1 : left === right ? 0 : 1;
}
