// PostgreSQL's text for each type, which is exact, to and from JSON values.
import { parseKeepingDigits, stringifyExact } from "../../../core/json/exact-numbers.js";
import type { Parameter } from "../engine/connection.js";
import { utcClockOf } from "../engine/instants.js";
import { BYTES, bytesValue, exactFloat, exactInteger, type ValueForm, WIDE_INTEGER } from "../engine/rows.js";

export const OIDS = { bool: 16, int8: 20, int4: 23, text: 25, json: 114, varchar: 1043, numeric: 1700, jsonb: 3802 };

const INSTANT = /^(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d)(\.\d+)?([+-])(\d\d)(?::(\d\d))?(?::(\d\d))?$/;
const withT = (text: string) => text.replace(/(?<=\d) (?=\d)/, "T");

/** In UTC, whatever the session's zone. A `Date` would lose the microseconds. */
function instantOf(text: string): string {
  const [, day, time, fraction = "", sign, hours, minutes = 0, seconds = 0] = INSTANT.exec(text) ?? [];
  if (!day) return withT(text);
  const offset = (sign === "-" ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
  if (offset === 0) return `${day}T${time}${fraction}Z`;
  return `${new Date(Date.parse(`${day}T${time}Z`) - offset * 1000).toISOString().slice(0, -5)}${fraction}Z`;
}

type Form = ValueForm<string>;

export const TEXT: Form = { schema: { type: "string" }, convert: (text) => text };
const INTEGER: Form = { schema: { type: "integer" }, convert: Number };
const FLOAT: Form = { schema: { type: ["number", "string"] }, convert: exactFloat };
const JSON_VALUE: Form = { schema: {}, convert: (text) => parseKeepingDigits(text) };

/** By OID. Any other type is looked up, as it may be an array. */
export const FORMS = new Map<number, Form>([
  [OIDS.bool, { schema: { type: "boolean" }, convert: (text) => text === "t" }],
  [17, { schema: BYTES, convert: (text) => bytesValue(Buffer.from(text.slice(2), "hex")) }],
  [OIDS.int8, { schema: WIDE_INTEGER, convert: exactInteger }],
  [1114, { ...TEXT, convert: withT }],
  [1184, { ...TEXT, convert: instantOf }],
  [1266, { ...TEXT, convert: (text) => text.replace(/[+-]\d\d$/, "$&:00") }],
  ...[21, OIDS.int4, 26].map((oid) => [oid, INTEGER] as const),
  ...[700, 701].map((oid) => [oid, FLOAT] as const),
  ...[OIDS.json, OIDS.jsonb].map((oid) => [oid, JSON_VALUE] as const),
  ...[19, OIDS.text, 1042, OIDS.varchar, 1082, 1083, 1186, OIDS.numeric, 2950].map((oid) => [oid, TEXT] as const),
]);

function parseArray(text: string, item: Form, delimiter: string): unknown {
  const open: unknown[][] = [[]];
  // Bounds other than the usual ones come first, as in [0:1]={1,2}.
  for (let at = text.indexOf("{"); at < text.length; at++) {
    const [character, list] = [text[at], open.at(-1) as unknown[]];
    const start = at;
    if (character === "{") {
      open.push([]);
      list.push(open.at(-1));
    } else if (character === "}") open.pop();
    else if (character === '"') {
      for (at++; at < text.length && text[at] !== '"'; at++) if (text[at] === "\\") at++;
      list.push(item.convert(text.slice(start + 1, at).replace(/\\(.)/gs, "$1")));
    } else if (character !== delimiter) {
      while (at + 1 < text.length && text[at + 1] !== delimiter && text[at + 1] !== "}") at++;
      const word = text.slice(start, at + 1);
      list.push(word === "NULL" ? null : item.convert(word));
    }
  }
  return open[0]?.[0];
}

export const arrayOf = (item: Form, delimiter: string): Form => ({
  // A column's type says nothing of its dimensions.
  schema: { type: "array", items: { anyOf: [item.schema, { type: "null" }, { type: "array" }] } },
  convert: (text) => parseArray(text, item, delimiter),
});

/** A number gets the type that it would have as a literal. Text gets 0, and so the type that its place needs. */
export function declaredOid({ value, type }: Parameter): number {
  if (type !== "integer") return type ? { text: OIDS.text, number: OIDS.numeric, boolean: OIDS.bool }[type] : 0;
  const size = Math.abs(Number(value));
  if (size < 2 ** 31) return OIDS.int4;
  return size < 2 ** 63 || (typeof value === "bigint" && BigInt.asIntN(64, value) === value) ? OIDS.int8 : OIDS.numeric;
}

const scalarText = (value: unknown) => (typeof value === "object" ? stringifyExact(value) : String(value));

function arrayText(value: unknown): string {
  if (Array.isArray(value)) return `{${value.map(arrayText).join(",")}}`;
  return value === null ? "NULL" : `"${scalarText(value).replace(/["\\]/g, "\\$&")}"`;
}

/** A list is JSON unless its place needs an array. */
export function parameterText(value: unknown, oid: number | undefined): string | null {
  if (value === null) return null;
  const isJson = oid === OIDS.json || oid === OIDS.jsonb || oid === OIDS.text || oid === OIDS.varchar;
  return Array.isArray(value) && !isJson ? arrayText(value) : scalarText(value);
}

const TIMESTAMP = 1114;
const TIMESTAMP_ARRAY = 1115;

/** Whether its text depends on the type that the server gives it, which takes a round trip to learn. */
export const dependsOnPlace = ({ value, isInstant }: Parameter) =>
  Array.isArray(value) || (isInstant === true && typeof value === "string" && !/z$/i.test(value));

/** A timestamp without a zone would drop an argument's offset. */
export function textFor(parameter: Parameter, oid: number | undefined): string | null {
  const { value } = parameter;
  const inUtc = (item: unknown) => utcClockOf({ ...parameter, value: item }) ?? item;
  if (oid === TIMESTAMP_ARRAY && Array.isArray(value)) return parameterText(value.map(inUtc), oid);
  return parameterText(oid === TIMESTAMP ? inUtc(value) : value, oid);
}
