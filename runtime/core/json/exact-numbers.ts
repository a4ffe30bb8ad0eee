// JSON whose numbers a double cannot hold. The lossless parsers on npm replace JSON.parse and are several times
// slower; here the native parser does the work, after the rare inexact number has been put in quotes.
import { utf8Of } from "../bytes.js";
import { LIMITS } from "../limits.js";
import { type Fields, getOwn, isRecord, setOwn } from "./value.js";

const SHORTEST_UNSAFE = 16;
const BEFORE_A_NUMBER = utf8Of(":,[- \t\r\n");
const MAYBE_RESPELLED = /\d{16}|\.\d*0(?!\d)|\d[eE]/;
const INTEGER = /^-?(?:0|[1-9]\d*)$/;

/** A number in JSON text that would print differently after parsing, such as `3.10` or a 64-bit id. */
export class SpelledNumber {
  constructor(readonly text: string) {}
}

export function isUnsafeInteger(text: string): boolean {
  return text.length >= SHORTEST_UNSAFE && INTEGER.test(text) && !Number.isSafeInteger(Number(text));
}

export function endOfString(text: string, from: number): number {
  for (let quote = text.indexOf('"', from); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

function quoteNumbers(text: string, wanted: (token: string) => boolean): string {
  // A short integer is always exact, so the search passes over it.
  const tokens = /"|-?(?:\d{16,}|\d{1,15}(?=[.eE]))(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
  let quoted = "";
  let copied = 0;
  for (let match = tokens.exec(text); match; match = tokens.exec(text)) {
    if (match[0] === '"') tokens.lastIndex = endOfString(text, tokens.lastIndex);
    else if (wanted(match[0])) {
      quoted += `${text.slice(copied, match.index)}"${match[0]}"`;
      copied = tokens.lastIndex;
    }
  }
  return quoted + text.slice(copied);
}

const isDigit = (byte = 0) => (byte ^ 48) < 10;

/** Whether a run of 16 digits stands where a number could. Such a run covers one of every 16th byte. */
function mayHoldLongInteger(utf8: Uint8Array): boolean {
  for (let at = SHORTEST_UNSAFE - 1; at < utf8.length; at += SHORTEST_UNSAFE) {
    // It also reaches eight bytes to one side of that.
    if (!isDigit(utf8[at]) || !(isDigit(utf8[at - 8]) || isDigit(utf8[at + 8]))) continue;
    let start = at;
    while (start > 0 && isDigit(utf8[start - 1])) start--;
    while (at + 1 < utf8.length && isDigit(utf8[at + 1])) at++;
    if (at - start + 1 >= SHORTEST_UNSAFE && BEFORE_A_NUMBER.includes(utf8[start - 1] ?? 0x20)) return true;
  }
  return false;
}

/** Parses JSON; an integer beyond 2^53 becomes a string of its digits. Bytes are quicker to search than text. */
export function parseKeepingDigits(text: string, utf8: Uint8Array = utf8Of(text)): unknown {
  return JSON.parse(mayHoldLongInteger(utf8) ? quoteNumbers(text, isUnsafeInteger) : text);
}

/** Parses JSON; a number that parsing would respell becomes a `SpelledNumber`. `plain` is not changed. */
export function parseKeepingSpelling(text: string, plain: unknown = JSON.parse(text)): unknown {
  if (!MAYBE_RESPELLED.test(text)) return plain;
  const respelled = (token: string) => isUnsafeInteger(token) || String(Number(token)) !== token;
  const quoted = quoteNumbers(text, respelled);
  if (quoted.length === text.length) return plain;
  return mergeLeaves(plain, JSON.parse(quoted), (number, spelling) =>
    typeof number === "number" && typeof spelling === "string" ? new SpelledNumber(spelling) : number,
  );
}

function isBranch(value: unknown): value is Fields {
  if (!isRecord(value)) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** Maps each leaf of `value`, given the leaf at the same place in `twin`. Unchanged branches are not copied. */
function mergeLeaves(
  value: unknown,
  twin: unknown,
  merge: (leaf: unknown, twin: unknown) => unknown,
  depth = 0,
): unknown {
  if (depth > LIMITS.nesting) return value;
  if (Array.isArray(value)) {
    const twins: unknown[] = Array.isArray(twin) ? twin : [];
    let items = value;
    for (let at = 0; at < value.length; at++) {
      const item = mergeLeaves(value[at], twins[at], merge, depth + 1);
      if (item === value[at]) continue;
      if (items === value) items = value.slice();
      items[at] = item;
    }
    return items;
  }
  if (!isBranch(value)) return merge(value, twin);
  let copy: Fields | undefined;
  for (const key of Object.keys(value)) {
    const field = mergeLeaves(value[key], isRecord(twin) ? getOwn(twin, key) : undefined, merge, depth + 1);
    if (field === value[key]) continue;
    copy ??= { ...value };
    setOwn(copy, key, field);
  }
  return copy ?? value;
}

function plainLeaf(leaf: unknown): unknown {
  if (typeof leaf === "bigint") return String(leaf);
  if (!(leaf instanceof SpelledNumber)) return leaf;
  return isUnsafeInteger(leaf.text) ? leaf.text : Number(leaf.text);
}

/** As expressions, handlers and middleware see a value: each big integer is a string of its digits. */
export function withPlainNumbers<Value>(value: Value): Value {
  return mergeLeaves(value, undefined, plainLeaf) as Value;
}

/** Undoes `withPlainNumbers` wherever `changed` still holds what `original` did. */
export function withExactNumbers(changed: unknown, original: unknown): unknown {
  return mergeLeaves(changed, original, (leaf, exact) => (plainLeaf(exact) === leaf ? exact : leaf));
}

/** For checking types and bounds, where the nearest double will do. */
export function withRoundedNumbers(value: unknown): unknown {
  return mergeLeaves(value, undefined, (leaf) => (typeof leaf === "bigint" ? Number(leaf) : leaf));
}

function stringifyBigints(value: unknown): string {
  if (typeof value === "bigint") return String(value);
  if (Array.isArray(value)) return `[${value.map(stringifyBigints).join(",")}]`;
  if (!isRecord(value)) return JSON.stringify(value);
  const fields = Object.entries(value).map(([key, field]) => `${JSON.stringify(key)}:${stringifyBigints(field)}`);
  return `{${fields.join(",")}}`;
}

/** `JSON.stringify`, with a bigint written as a number. */
export function stringifyExact(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    return stringifyBigints(value);
  }
}
