// Turns a value of a run into what its JSON text would parse to. A value can hold one part many times over, so
// the walk pays for each occurrence: that bounds the text which the caller will make of it.
import { type Fields, setOwn } from "../../core/json/value.js";
import { DEEPEST, defer, STEPS_FOR_A_KEY, spend, spendOnText } from "./budget.js";
import { isList, type List, withoutDocument } from "./sequence.js";
import { checked, finite } from "./values.js";

const FEW_KEYS = 32;
const STEPS_FOR_A_LONG_NUMBER = 3;
/** `JSON.stringify` with a replacer is this much slower than the walk. */
const STEPS_TO_PRINT_A_VALUE = 16;

/** Copies only the parts that have to change. `toll` is what each value costs. */
export function plainJson(value: unknown, toll = 1, depth = 0): unknown {
  if (typeof value === "string") {
    spendOnText(value.length);
    return value;
  }
  if (typeof value === "number") {
    if ((value | 0) !== value) spend(STEPS_FOR_A_LONG_NUMBER);
    // Adding zero turns -0 into 0.
    return finite(value) + 0;
  }
  if (value === null || value === undefined || typeof value === "boolean") return value ?? null;
  if (typeof value !== "object" || depth > DEEPEST) return defer();
  return isList(value) ? plainList(value, toll, depth + 1) : plainObject(checked(value as Fields), toll, depth + 1);
}

/** `Object.is`, which is slow, only where `===` cannot tell. */
function isUnchanged(value: unknown, plain: unknown): boolean {
  return plain === 0 ? Object.is(value, 0) : value === plain;
}

function plainList(list: List, toll: number, depth: number): unknown[] {
  spend(1 + list.length * (toll + (depth >> 2)));
  let plain = list.mark === undefined ? list : list.slice();
  for (let index = 0; index < list.length; index++) {
    const item = plainJson(list[index], toll, depth);
    if (isUnchanged(list[index], item)) continue;
    if (plain === list) plain = list.slice();
    plain[index] = item;
  }
  return plain;
}

function plainObject(object: Fields, toll: number, depth: number): Fields {
  const prototype: unknown = Object.getPrototypeOf(object);
  if (prototype !== Object.prototype && prototype !== null) defer();
  let plain = prototype === null ? { ...object } : object;
  let keys = 0;
  let keyLength = 0;
  for (const key in object) {
    keys++;
    keyLength += key.length;
    const field = object[key];
    const plainField = field === undefined ? defer() : plainJson(field, toll, depth);
    if (isUnchanged(field, plainField)) continue;
    if (plain === object) plain = { ...object };
    setOwn(plain, key, plainField);
  }
  spend(keys * (toll + (depth >> 2) + (keys > FEW_KEYS ? STEPS_FOR_A_KEY : 0)));
  spendOnText(keyLength);
  return plain;
}

/** Fifteen digits hide the noise of binary fractions. */
function shortened(_key: string, value: unknown): unknown {
  return typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(15)) : value;
}

/** A value as `$string` and `&` spell it. */
export function textOf(value: unknown, indented = false): string {
  if (typeof value === "string") return value;
  if (value === undefined) return "";
  spend(STEPS_TO_PRINT_A_VALUE);
  if (typeof value === "number") return String(shortened("", finite(value)));
  return JSON.stringify(plainJson(withoutDocument(value), STEPS_TO_PRINT_A_VALUE), shortened, indented ? 2 : 0);
}
