import type { Arguments } from "../core/api.js";
import { utf8Length } from "../core/bytes.js";
import { messageOf } from "../core/failure.js";
import { parseKeepingSpelling, SpelledNumber } from "../core/json/exact-numbers.js";
import { nestsDeeperThan } from "../core/json/nesting.js";
import { type Fields, isRecord } from "../core/json/value.js";
import { LIMITS } from "../core/limits.js";
import { describeBytes } from "../core/quantities.js";
import { describeValue, type Problem } from "./problems.js";

const TOO_LARGE = `are larger than the limit of ${describeBytes(LIMITS.argumentBytes)}`;
export const TOO_DEEP = `nested deeper than the limit of ${LIMITS.nesting} levels`;

/** Arguments that could not even be read as an object. */
export class Unreadable implements Problem {
  readonly path = [];
  constructor(readonly text: string) {}
}

/** What is left of `room` after the value as JSON; negative as soon as it is used up, NaN if nested too deep. */
function roomLeft(value: unknown, room: number, depth: number): number {
  if (typeof value === "string") return room - utf8Length(value) - 2;
  if (typeof value === "number") return room - String(value).length;
  if (value instanceof SpelledNumber) return room - value.text.length;
  if (typeof value !== "object" || value === null) return room - 4;
  if (depth > LIMITS.nesting) return Number.NaN;
  let left = room - 1;
  if (Array.isArray(value)) {
    for (let at = 0; at < value.length && left >= 0; at++) left = roomLeft(value[at], left - 1, depth + 1);
    return left;
  }
  for (const key of Object.keys(value)) {
    left = roomLeft((value as Fields)[key], left - utf8Length(key) - 4, depth + 1);
    if (!(left >= 0)) break;
  }
  return left;
}

function parseText(text: string): unknown {
  if (utf8Length(text) > LIMITS.argumentBytes) return new Unreadable(TOO_LARGE);
  if (text.trim() === "") return {};
  if (nestsDeeperThan(LIMITS.nesting, text)) return new Unreadable(`are ${TOO_DEEP}`);
  try {
    return parseKeepingSpelling(text);
  } catch (thrown) {
    return new Unreadable(`are not valid JSON (${messageOf(thrown)}); send one JSON object`);
  }
}

/** Reads JSON text or an object, within the limits on size and nesting. */
export function parseArguments(given: unknown): Arguments | Unreadable {
  let value = typeof given === "string" ? parseText(given) : given;
  // Some models encode their arguments twice.
  if (typeof value === "string" && value.trimStart().startsWith("{")) value = parseText(value);
  if (value instanceof Unreadable) return value;
  if (value === undefined || value === null) return {};
  const left = typeof given === "string" ? 0 : roomLeft(value, LIMITS.argumentBytes, 1);
  if (!(left >= 0)) return new Unreadable(Number.isNaN(left) ? `are ${TOO_DEEP}` : TOO_LARGE);
  if (isRecord(value) && !(value instanceof SpelledNumber)) return value;
  return new Unreadable(`must be a JSON object, got ${describeValue(value)}`);
}
