// Functions on numbers, on lists of them, and on timestamps.
import { defer, spend, spendOnText } from "../budget.js";
import { finite } from "../values.js";
import { accepts, type BuiltIn, builtIn, given, listOf, NUMBER, optional, orContext, STRING } from "./signature.js";

const SUBJECT = orContext(NUMBER);
const NUMBERS = listOf("number");
const DECIMAL = /^-?\d+(?:\.\d+)?(?:e[-+]?\d+)?$/i;
const PREFIXED = /^0(?:x[\da-f]+|o[0-7]+|b[01]+)$/i;
/** The usual timestamps only; the interpreter accepts some odd ones besides. */
const TIMESTAMP = /^\d{4}(?:-[01]\d(?:-[0-3]\d(?:T[0-2]\d(?::[0-5]\d){2}(?:\.\d+)?(?:Z|[+-][0-2]\d:?[0-5]\d)?)?)?)?$/;
/** For printing or parsing a number or a date. */
const STEPS_TO_CONVERT = 40;
/** The interpreter passes the list as arguments, which overflows its stack at some length. */
const LONGEST_EXTREMUM_LIST = 100_000;

function toNumber(value: number | string | boolean): number {
  if (typeof value !== "string") return Number(value);
  spendOnText(4 * value.length);
  return DECIMAL.test(value) || PREFIXED.test(value) ? finite(Number(value)) : defer();
}

/** Moves the decimal point in the number's text, because multiplying would add an error. */
function shifted(number: number, places: number): number {
  if (places === 0) return number;
  spend(STEPS_TO_CONVERT);
  const [digits, exponent = 0] = String(number).split("e");
  return finite(Number(`${digits}e${Number(exponent) + places}`));
}

function roundHalfToEven(number: number, places = 0): number {
  const scaled = shifted(number, places);
  const nearest = Math.round(scaled);
  return shifted(nearest - scaled === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest, -places);
}

function sum(numbers: number[]): number {
  return finite(numbers.reduce((total, number) => total + number, 0));
}

function extremum(pick: (left: number, right: number) => number): BuiltIn {
  return builtIn([NUMBERS], (numbers: number[]) => {
    if (numbers.length > LONGEST_EXTREMUM_LIST) defer();
    return numbers.length === 0 ? undefined : numbers.reduce((best, number) => pick(best, number));
  });
}

function fromMillis(millis: number, picture?: string, zone?: string): string {
  spend(STEPS_TO_CONVERT);
  const text = new Date(millis).toISOString();
  return picture === undefined && zone === undefined && /^\d/.test(text) ? text : defer();
}

function toMillis(text: string, picture?: string): number {
  spend(STEPS_TO_CONVERT + text.length);
  return picture === undefined && TIMESTAMP.test(text) ? finite(Date.parse(text)) : defer();
}

export const NUMBER_FUNCTIONS: Record<string, BuiltIn> = {
  number: builtIn([orContext(accepts("number", "string", "boolean"))], toNumber),
  abs: builtIn([SUBJECT], Math.abs),
  floor: builtIn([SUBJECT], Math.floor),
  ceil: builtIn([SUBJECT], Math.ceil),
  round: builtIn([SUBJECT, optional(NUMBER)], roundHalfToEven),
  sqrt: builtIn([SUBJECT], (number: number) => finite(Math.sqrt(number))),
  power: builtIn([SUBJECT, NUMBER], (base: number, exponent?: number) => finite(base ** given(exponent))),
  sum: builtIn([NUMBERS], sum),
  average: builtIn([NUMBERS], (numbers: number[]) =>
    numbers.length === 0 ? undefined : sum(numbers) / numbers.length,
  ),
  max: extremum(Math.max),
  min: extremum(Math.min),
  fromMillis: builtIn([SUBJECT, optional(STRING), optional(STRING)], fromMillis),
  toMillis: builtIn([orContext(STRING), optional(STRING)], toMillis),
};
