import { getOwn, isRecord } from "../core/json/value.js";

/** `$results`: the list that a reply is most likely about. */
export function resultsOf(body: unknown): unknown {
  if (Array.isArray(body)) return body;
  if (!isRecord(body)) return [];
  const stated = getOwn(body, "results");
  if (stated !== undefined) return stated;
  return Object.values(body).find((field) => Array.isArray(field) && field.length > 0 && field.every(isRecord)) ?? [];
}
