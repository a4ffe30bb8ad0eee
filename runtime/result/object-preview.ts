// Shrinks an object to a budget. Its small fields stay, and its lists and long texts share the room that is left.
import { isRecord } from "../core/json/value.js";
import { escapedLength, prefixFittingJson, suffixFittingJson } from "./text-cut.js";

/** A text up to this long is not cut to make room for a list. Tokens and addresses are shorter. */
const SMALL_FIELD = 2_048;
/** Less of a field than this would say nothing. */
const LEAST_SHARE = 24;
const DEEPEST = 16;
/** An object with more is a collection by id, whose small entries are shown whole or not at all. */
const MOST_NAMED_FIELDS = 200;
const MOST_NAMED_CUTS = 5;

/** Every size is that of JSON text within a JSON string, as the preview is one. */
interface Measured {
  value: unknown;
  size: number;
  /** With its lists empty and its long texts gone. */
  least: number;
  fields?: Field[];
}

interface Field extends Measured {
  key: string;
  /** Its key, a colon and a comma. */
  overhead: number;
}

interface Losses {
  /** Items of lists, and fields. */
  omitted: number;
  characters: number;
  paths: string[];
}

const sizeOf = (value: unknown) => escapedLength(JSON.stringify(value));
const EMPTY_TEXT = sizeOf("…");
const sum = (fields: Field[], part: "size" | "least") =>
  fields.reduce((total, field) => total + field.overhead + field[part], fields.length > 0 ? 1 : 2);

function measure(value: unknown, depth: number): Measured {
  if (isRecord(value) && depth < DEEPEST) {
    const keys = Object.keys(value);
    const fields = keys.map((key): Field => {
      const inner = value[key];
      const whole = keys.length > MOST_NAMED_FIELDS ? measure(inner, DEEPEST) : undefined;
      const { size, least, fields } = whole && whole.size <= SMALL_FIELD ? whole : measure(inner, depth + 1);
      return { value: inner, size, least, fields, key, overhead: sizeOf(key) + 2 };
    });
    return { value, size: sum(fields, "size"), least: sum(fields, "least"), fields };
  }
  const size = sizeOf(value);
  const isLongText = typeof value === "string" && value.length > SMALL_FIELD;
  return { value, size, least: isLongText ? EMPTY_TEXT : Array.isArray(value) ? 2 : size };
}

/** Each field gets the least that it needs, and an equal share of the rest. What it does not use goes to larger ones. */
class Shrinker {
  readonly losses: Losses = { omitted: 0, characters: 0, paths: [] };

  constructor(
    readonly budget: number,
    readonly keepsEnd: boolean,
  ) {}

  /** JSON text within the room, or undefined if nothing of the value fits. */
  fit(measured: Measured, room: number, path: string, depth: number): string | undefined {
    const { value, size, fields } = measured;
    if (size <= room) return JSON.stringify(value);
    if (room < 2) return undefined;
    if (fields) return this.#fitFields(fields, room, path, depth);
    if (Array.isArray(value)) return this.#fitItems(value, room, path, depth);
    if (typeof value !== "string" || room < EMPTY_TEXT) return undefined;
    const fitting = this.keepsEnd ? suffixFittingJson : prefixFittingJson;
    const part = fitting(value, room - EMPTY_TEXT, (text) => sizeOf(text) - sizeOf(""));
    this.losses.characters += value.length - part.length;
    this.losses.paths.push(path);
    return JSON.stringify(this.keepsEnd ? `…${part}` : `${part}…`);
  }

  #fitItems(items: unknown[], room: number, path: string, depth: number): string {
    const kept: string[] = [];
    let used = 1;
    for (const item of this.keepsEnd ? items.toReversed() : items) {
      const text = JSON.stringify(item);
      const size = escapedLength(text);
      used += size + 1;
      if (used <= room) {
        kept.push(text);
        continue;
      }
      // An item that could never be shown whole is shown in part, or nothing at all would be seen of it.
      const isOversized = kept.length === 0 && size > this.budget && room > LEAST_SHARE && depth < DEEPEST;
      const place = `${path}[${this.keepsEnd ? items.length - 1 : 0}]`;
      const part = isOversized && this.fit(measure(item, depth + 1), room - 2, place, depth + 1);
      if (part) kept.push(part);
      break;
    }
    this.#leaveOut(items.length - kept.length, path);
    return `[${(this.keepsEnd ? kept.reverse() : kept).join(",")}]`;
  }

  #fitFields(fields: Field[], room: number, path: string, depth: number): string {
    const texts = new Map<Field, string>();
    const hasRoomForAll = sum(fields, "least") <= room;
    const claim = (field: Field) => (hasRoomForAll ? field.least : 0);
    let spare = room - (hasRoomForAll ? sum(fields, "least") : 1);
    const waiting = fields.toSorted((a, b) => a.size - claim(a) - (b.size - claim(b)));
    for (const [index, field] of waiting.entries()) {
      const unpaid = hasRoomForAll ? 0 : field.overhead;
      let share = Math.floor(spare / (waiting.length - index));
      if (!hasRoomForAll) {
        // Not even the small fields all fit. The smallest stay whole, and the rest share what those leave.
        const isWhole = field.size + unpaid <= spare && (field.size === field.least || share < unpaid + LEAST_SHARE);
        if (isWhole) share = field.size + unpaid;
        else if (share < unpaid + LEAST_SHARE && field.size + unpaid > share) continue;
      }
      const text = this.fit(field, claim(field) + share - unpaid, path ? `${path}.${field.key}` : field.key, depth + 1);
      if (text === undefined) continue;
      texts.set(field, text);
      spare -= escapedLength(text) + unpaid - claim(field);
    }
    this.#leaveOut(fields.length - texts.size, path);
    const kept = fields.filter((field) => texts.has(field));
    return `{${kept.map((field) => `${JSON.stringify(field.key)}:${texts.get(field)}`).join(",")}}`;
  }

  #leaveOut(count: number, path: string): void {
    this.losses.omitted += count;
    if (count > 0) this.losses.paths.push(path || "$");
  }
}

function framed(preview: string, { omitted, characters, paths }: Losses, budget: number): string {
  // Under a small budget, the data matters more than the names of what was cut.
  const named = paths.slice(-MOST_NAMED_CUTS);
  return JSON.stringify({
    truncated: true,
    preview,
    omitted: omitted || undefined,
    omitted_chars: characters || undefined,
    cut: JSON.stringify(named).length <= budget / 10 ? named : undefined,
  });
}

/** The result that stands for the object with this JSON text. Undefined if the budget is too small for any. */
export function previewObject(json: string, budget: number, keepsEnd = false): string | undefined {
  const measured = measure(JSON.parse(json), 0);
  // The frame's length depends on what is left out, so the room is corrected until both fit.
  for (let room = budget - '{"truncated":true,"preview":"","omitted":1}'.length; ; ) {
    const shrinker = new Shrinker(budget, keepsEnd);
    const preview = shrinker.fit(measured, room, "", 0);
    if (preview === undefined) return undefined;
    const result = framed(preview, shrinker.losses, budget);
    if (result.length <= budget) return result;
    room = escapedLength(preview) - (result.length - budget);
  }
}
