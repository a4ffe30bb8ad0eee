// Names the places of a recording that hold the marker. It reads what is written, so it tells of secrets of any origin.
import { isRecord } from "../../runtime/core/json/value.js";
import { jsonOrText } from "../../runtime/readers/decode.js";
import { REDACTED } from "../../runtime/result/redaction.js";
import { namedValuesIn } from "./named-values.js";
import type { ScriptedReply } from "./test-case.js";

/** The marker's brackets would read as the start of a list. */
const PLAIN_MARKER = "__redacted__";

const within = (path: string, name: string) => (path ? `${path}.${name}` : name);

function placesInText(text: string, path: string): string[] {
  if (!text.includes(REDACTED)) return [];
  const parsed = jsonOrText(text);
  if (typeof parsed === "object") return placesIn(parsed, path);
  const named = namedValuesIn(text.replaceAll(REDACTED, PLAIN_MARKER)).filter(({ value }) =>
    value.includes(PLAIN_MARKER),
  );
  return named.length > 0 ? named.map(({ name }) => within(path, name)) : [path || "the body"];
}

function placesIn(value: unknown, path: string): string[] {
  if (typeof value === "string") return placesInText(value, path);
  if (Buffer.isBuffer(value)) return placesInText(value.toString("latin1"), path);
  if (Array.isArray(value)) return value.flatMap((item) => placesIn(item, `${path}[]`));
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    key.includes(REDACTED) ? within(path, key) : placesIn(inner, within(path, key)),
  );
}

export function redactedFields(replies: readonly ScriptedReply[]): string[] {
  const places = replies.flatMap(({ headers, body, answer, stdout, stderr }) => [
    ...Object.entries(headers).flatMap(([name, value]) => (value.includes(REDACTED) ? `the header ${name}` : [])),
    ...placesIn(body ?? answer ?? { stdout, stderr }, ""),
  ]);
  return [...new Set(places)];
}
