import { isRecord } from "../core/json/value.js";
import { decodeEntity } from "./decodings.js";
import { fieldErrorsIn } from "./field-errors.js";

/** A body this short is all worth reading. */
const SHORT_BODY = 600;
/** Within a longer one, a value this short stays whatever it is called. */
const SHORT_VALUE = 80;
const LONGEST_PLAIN_TEXT = 300;
/** About what a small budget leaves of a message, beside the status. */
const FEW_WORDS = 80;
const DEEPEST = 12;
const LEFT_OUT = "…";
const TELLING_KEY = /message|error|detail|title|reason|description|^code$|^msg$|hint/i;
const NOISY_KEY = /stack|trace|debug/i;
/** Under these, a validator repeats what it was sent. */
const ECHO_KEY = /^(?:input|request|payload|received|arguments|(?:rejected|invalid|attempted)?_?value)$/i;

/** The words on an error page. */
function pageText(html: string): string {
  return html
    .replace(/<(script|style|svg)\b(?:[\s\S]*?<\/\1>|[\s\S]*)/gi, " ")
    .replace(/<[^<>]*>/g, " ")
    .replace(/&(?:#\d{1,7}|#x[\da-fA-F]{1,6}|[a-z]{2,4});/g, decodeEntity)
    .replace(/\s+/g, " ");
}

const isTelling = (key: string) => TELLING_KEY.test(key) && !NOISY_KEY.test(key);
const sizeOf = (value: unknown) => JSON.stringify(value).length;

/**
 * The value with every key, but without traces, echoes and long texts that explain nothing. Short and telling fields
 * come first, so that a cut spares the most.
 */
function withoutBulk(value: unknown, isExplanation: boolean, depth: number): unknown {
  if (typeof value === "string") return isExplanation || value.length <= LONGEST_PLAIN_TEXT ? value : LEFT_OUT;
  if (typeof value !== "object" || value === null) return value;
  if (depth > DEEPEST) return LEFT_OUT;
  if (Array.isArray(value)) return value.map((item) => withoutBulk(item, isExplanation, depth + 1));
  const explains = Object.keys(value).some(isTelling);
  const fields = Object.entries(value).map(([key, field]) => {
    const isBulk = (NOISY_KEY.test(key) || (explains && ECHO_KEY.test(key))) && sizeOf(field) > SHORT_VALUE;
    // Where nothing is named as the explanation, any text may be it.
    const part = isBulk ? LEFT_OUT : withoutBulk(field, isTelling(key) || !explains, depth + 1);
    const size = sizeOf(part);
    return { key, part, size, rank: size <= SHORT_BODY ? (isTelling(key) ? 0 : 1) : isTelling(key) ? 2 : 3 };
  });
  fields.sort((a, b) => a.rank - b.rank || (a.rank < 2 ? 0 : a.size - b.size));
  return Object.fromEntries(fields.map(({ key, part }) => [key, part]));
}

/** The fields at fault in few words. Where a cut could fall among them, the bare names come first. */
function describeFields(body: unknown): string {
  const errors = [...fieldErrorsIn(body)].map(([remark, places]) => ({ remark, places: [...places] }));
  const described = errors.map(({ remark, places }) => `${places.join(", ")}${remark && `: ${remark}`}`).join("; ");
  if (errors.length < 2 || described.length <= FEW_WORDS) return described;
  return `At fault: ${[...new Set(errors.flatMap(({ places }) => places))].join(", ")}. ${described}`;
}

/** A budget may cut a message anywhere, so the fields at fault lead, however short the body is. */
function withFieldsFirst(body: unknown, json: string): string {
  const fields = describeFields(body);
  if (!fields) return json;
  const headline = Object.entries(body as object).find(
    ([key, field]) => /message|^title$/i.test(key) && typeof field === "string" && field.length <= LONGEST_PLAIN_TEXT,
  );
  return [fields, headline?.[1], json].filter(Boolean).join(" | ");
}

/** The part of a failed reply that says what went wrong. No text in it is cut: that must wait until after redaction. */
export function summarizeBody(body: unknown): string {
  if (body === null || body === undefined) return "";
  if (typeof body === "string")
    return (/^\s*<(?:!doctype html|html|head|body)\b/i.test(body) ? pageText(body) : body).trim();
  if (Array.isArray(body) && body.every((item) => typeof item === "string")) return body.join("; ");
  const whole = JSON.stringify(body);
  const [only, second] = isRecord(body) ? Object.entries(body) : [];
  if (only && !second && isTelling(only[0]) && typeof only[1] === "string") return only[1];
  return withFieldsFirst(body, whole.length <= SHORT_BODY ? whole : JSON.stringify(withoutBulk(body, true, 0)));
}
