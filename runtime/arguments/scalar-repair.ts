import { isUnsafeInteger, SpelledNumber } from "../core/json/exact-numbers.js";

const NUMBER = /^-?(0|[1-9]\d*)(?:\.(\d+))?(?:[eE][+-]?\d+)?$/;
/** Far beyond any id, and short enough that making a bigint of it is instant. */
const MOST_DIGITS = 300;

const significantDigits = (text: string) => {
  const [, whole = "", fraction = ""] = NUMBER.exec(text) ?? [];
  return (whole + fraction).replace(/^0+/, "").replace(/0+$/, "");
};

/** The number that the text spells, unless reading it would lose digits or leading zeros. */
function exactNumber(text: string): number | bigint | undefined {
  if (text.length > MOST_DIGITS || !NUMBER.test(text)) return undefined;
  if (isUnsafeInteger(text)) return BigInt(text);
  const number = Number(text);
  return Number.isFinite(number) && significantDigits(String(number)) === significantDigits(text) ? number : undefined;
}

/** The value that a number in the arguments stands for. */
export function settleNumber(value: SpelledNumber | bigint): number | bigint {
  const text = typeof value === "bigint" ? String(value) : value.text;
  return isUnsafeInteger(text) && text.length <= MOST_DIGITS ? BigInt(text) : Number(text);
}

/** Whether a double can no longer be trusted to hold the digits that were meant. */
export function wasRounded(value: number, types: readonly string[]): boolean {
  if (!Number.isInteger(value) || Number.isSafeInteger(value)) return false;
  if (types.length > 0 && !types.includes("number")) return true;
  // Where any number will do, 6e23 is a quantity and 9007199254740992 an id.
  return Math.abs(value) < 1e21 && significantDigits(String(value)).length > 15;
}

/** A scalar of one of the types, made from a scalar of another; undefined if that would lose something. */
export function convertScalar(value: unknown, types: readonly string[]): unknown {
  if (typeof value !== "string") {
    if (!types.includes("string")) return undefined;
    if (value instanceof SpelledNumber) return value.text;
    return typeof value === "number" || typeof value === "bigint" ? String(value) : undefined;
  }
  if (types.includes("number") || types.includes("integer")) {
    const number = exactNumber(value);
    if (typeof number === "bigint" || (number !== undefined && types.includes("number"))) return number;
    if (Number.isSafeInteger(number)) return number;
  }
  if (types.includes("boolean") && /^(?:true|false)$/i.test(value)) return value.length === 4;
  return undefined;
}
