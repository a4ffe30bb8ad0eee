// Compares a value with one that a schema states, in `const` or `enum`.
import { SpelledNumber, withPlainNumbers } from "../core/json/exact-numbers.js";
import { asJsonWouldSee, type Fields, getOwn } from "../core/json/value.js";

export const isContainer = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !(value instanceof SpelledNumber);

/** Its cost is bounded by the size of `constant`, but for listing the keys of `value`. */
export function equals(constant: unknown, value: unknown): boolean {
  if (!isContainer(value)) return constant === withPlainNumbers(value);
  if (!isContainer(constant) || Array.isArray(constant) !== Array.isArray(value)) return false;
  const keys = Object.keys(constant);
  return (
    keys.every((key) => equals(constant[key], asJsonWouldSee(getOwn(value, key)))) &&
    keys.length === (Array.isArray(value) ? value : Object.values(value).filter((field) => field !== undefined)).length
  );
}
