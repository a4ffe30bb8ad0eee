import { parseKeepingSpelling, SpelledNumber } from "../core/json/exact-numbers.js";
import { looksLikeList } from "./list-text.js";
import { convertScalar, settleNumber } from "./scalar-repair.js";
import { takesType } from "./schema-shape.js";

export function typeOf(value: unknown): string {
  if (value instanceof SpelledNumber) return typeOf(settleNumber(value));
  if (typeof value === "bigint" || Number.isInteger(value)) return "integer";
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}

export function fitsType(value: unknown, types: readonly string[]): boolean {
  return takesType(types, typeOf(value));
}

function parseOrUndefined(text: string): unknown {
  try {
    return parseKeepingSpelling(text);
  } catch {
    return undefined;
  }
}

function containerFrom(text: string, types: readonly string[]): unknown {
  const object = types.includes("object") && /^\s*\{\s*["}]/.test(text) ? parseOrUndefined(text) : undefined;
  if (object !== undefined || !types.includes("array") || text === "" || text === "null") return object;
  if (!looksLikeList(text)) return [text];
  const list = parseOrUndefined(text);
  return Array.isArray(list) ? list : undefined;
}

/** A value of one of the types that says the same, or the value as it is for validation to refuse. */
export function convert(value: unknown, types: readonly string[]): unknown {
  if (value === null || fitsType(value, types)) return value;
  const scalar = convertScalar(value, types);
  if (scalar !== undefined) return scalar;
  if (typeof value === "string") return containerFrom(value, types) ?? value;
  return types.includes("array") ? [value] : value;
}
