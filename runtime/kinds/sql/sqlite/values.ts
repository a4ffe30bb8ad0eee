// SQLite types values, not columns. A declared type only says what its author meant them for.
import type { JsonSchema } from "../../../core/api.js";
import { parseKeepingDigits } from "../../../core/json/exact-numbers.js";
import { BYTES, bytesValue, exactFloat, exactInteger, type ValueForm, WIDE_INTEGER } from "../engine/rows.js";

type Stored = string | number | bigint | Uint8Array;

function storedValue(value: Stored): unknown {
  if (typeof value === "string") return value;
  return typeof value === "object"
    ? bytesValue(value)
    : typeof value === "bigint"
      ? exactInteger(value)
      : exactFloat(value);
}

function jsonValue(value: Stored): unknown {
  try {
    return typeof value === "string" ? parseKeepingDigits(value) : storedValue(value);
  } catch {
    return value;
  }
}

const SCHEMAS: [RegExp, JsonSchema][] = [
  [/int/i, WIDE_INTEGER],
  [/char|clob|text/i, { type: "string" }],
  [/blob/i, BYTES],
  [/real|floa|doub/i, { type: ["number", "string"] }],
  [/bool/i, { type: "integer" }],
  // Text, Unix seconds and Julian days are all usual.
  [/date|time/i, { type: ["string", "number"] }],
];

export function formOf(declared: string | null): ValueForm<Stored> {
  const type = declared ?? "";
  if (/^json/i.test(type)) return { schema: {}, convert: jsonValue };
  if (/^(?:decimal|numeric)/i.test(type))
    return {
      schema: { type: "string" },
      convert: (value) => (typeof value === "object" ? bytesValue(value) : String(value)),
    };
  return { schema: SCHEMAS.find(([name]) => name.test(type))?.[1] ?? {}, convert: storedValue };
}
