// A step's result in its two forms, and how they are kept alike.
import { isRecord, sameJson } from "../core/json/value.js";

/** The result of a step that met a secret: later steps get `real`, and everyone else gets `shown`. */
export class Masked {
  constructor(
    readonly shown: unknown,
    readonly real: unknown,
  ) {}
}

export const shownOf = (value: unknown) => (value instanceof Masked ? value.shown : value);
export const realOf = (value: unknown) => (value instanceof Masked ? value.real : value);

const partOf = (value: unknown, key: string | number) =>
  typeof value === "object" && value !== null && Object.hasOwn(value, key) ? (value as never)[key] : undefined;

/** A copy of a list or an object, with each part replaced. Anything else is given back. */
export function mapParts(value: unknown, replace: (part: unknown, key: string | number) => unknown): unknown {
  if (Array.isArray(value)) return value.map(replace);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, replace(part, key)]));
}

/** `changed` is `shown` as middleware has left it. What it did not touch gets its real value back. */
export function withRealValues(changed: unknown, shown: unknown, real: unknown): unknown {
  if (shown === undefined || real === undefined) return changed;
  if (sameJson(changed, shown)) return real;
  if (!Array.isArray(changed) || !Array.isArray(shown))
    return mapParts(changed, (part, key) => withRealValues(part, partOf(shown, key), partOf(real, key)));
  // Items may have been dropped or moved, so each is looked for. Only one that no other looks like can be told.
  const places = new Map<string, number | undefined>();
  for (const [place, item] of shown.entries()) {
    const text = JSON.stringify(item);
    places.set(text, places.has(text) ? undefined : place);
  }
  return changed.map((item, index) => {
    const place = places.get(JSON.stringify(item)) ?? (changed.length === shown.length ? index : -1);
    return withRealValues(item, partOf(shown, place), partOf(real, place));
  });
}

/** Where two runs on redacted input differ, chance or the time made the value, and the one that is sent on is shown. */
export function withRealChances(shown: unknown, again: unknown, real: unknown): unknown {
  if (real === undefined || sameJson(shown, again)) return shown;
  if (typeof shown !== "object" || shown === null) return /redacted/i.test(String(shown)) ? shown : real;
  return mapParts(shown, (part, key) => withRealChances(part, partOf(again, key), partOf(real, key)));
}

/** What each real text has in the place of the marker. */
export function* piecesOfSecrets(real: unknown, shown: unknown): Iterable<string> {
  if (typeof real === "object" && real !== null)
    for (const [key, part] of Object.entries(real)) yield* piecesOfSecrets(part, partOf(shown, key));
  if (typeof real !== "string" || real === shown) return;
  const other = typeof shown === "string" ? shown : "";
  let [start, end] = [0, 0];
  while (start < other.length && real[start] === other[start]) start++;
  while (start + end < other.length && real.at(-1 - end) === other.at(-1 - end)) end++;
  yield real.slice(start, Math.max(start, real.length - end));
}
