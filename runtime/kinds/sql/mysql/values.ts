// What mysql2 gives for each type of column, and takes for each parameter.
import type * as Mysql from "mysql2";
import { parseKeepingDigits, stringifyExact } from "../../../core/json/exact-numbers.js";
import type { Parameter } from "../engine/connection.js";
import { utcClockOf } from "../engine/instants.js";
import { BYTES, bytesValue, exactInteger, type ValueForm, WIDE_INTEGER } from "../engine/rows.js";

export interface Field {
  name: string;
  columnType: number;
  characterSet: number;
  flags: number;
  /** MariaDB's JSON is text that has this mark. */
  extendedFormat?: string;
}

const BINARY_CHARSET = 63;
const same = (value: unknown) => value;
const isoOf = (text: string) => text.replace(" ", "T").replace(/\.0*$|(\.\d*[1-9])0+$/, "$1");

/** The shortest decimal that is the same float. Widened as it is, 0.1 would read 0.10000000149. */
function shortestFloat(value: number): number {
  for (let digits = 1; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short;
  }
  return Number(value.toPrecision(9));
}

const TEXT: ValueForm = { schema: { type: "string" }, convert: same };
const INTEGER: ValueForm = { schema: { type: "integer" }, convert: same };
const JSON_VALUE: ValueForm = { schema: {}, convert: (text: string) => parseKeepingDigits(text) };
const ANY: ValueForm = { schema: {}, convert: same };

/** By the driver's name for the type. */
const FORMS: Record<string, ValueForm> = {
  ...Object.fromEntries(["TINY", "SHORT", "LONG", "INT24", "YEAR"].map((name) => [name, INTEGER])),
  ...Object.fromEntries(["DECIMAL", "NEWDECIMAL", "DATE", "NEWDATE"].map((name) => [name, TEXT])),
  ...Object.fromEntries(["NULL", "GEOMETRY", "VECTOR"].map((name) => [name, ANY])),
  LONGLONG: { schema: WIDE_INTEGER, convert: exactInteger },
  BIT: { schema: WIDE_INTEGER, convert: (bits: Buffer) => exactInteger(BigInt(`0x0${bits.toString("hex")}`)) },
  FLOAT: { schema: { type: "number" }, convert: shortestFloat },
  DOUBLE: { schema: { type: "number" }, convert: same },
  TIME: { ...TEXT, convert: isoOf },
  DATETIME: { ...TEXT, convert: isoOf },
  // The session's zone is UTC.
  TIMESTAMP: { ...TEXT, convert: (text: string) => `${isoOf(text)}Z` },
  JSON: JSON_VALUE,
};

export const typeNameOf = ({ columnType }: Field, { Types }: typeof Mysql) =>
  (Types as unknown as Record<number, string | undefined>)[columnType];

export function formOf(field: Field, driver: typeof Mysql): ValueForm {
  if (field.extendedFormat === "json") return JSON_VALUE;
  const form = FORMS[typeNameOf(field, driver) ?? ""];
  return form ?? (field.characterSet === BINARY_CHARSET ? { schema: BYTES, convert: bytesValue } : TEXT);
}

/** Whether a DECIMAL, with 35 digits before its point and 30 after, holds all 17 digits of a float. */
const fitsDecimal = (value: number) => Math.abs(value) >= 1e-13 && Math.abs(value) < 1e35;

/** The driver would send every number as a double, which LIMIT refuses and which rounds a large integer or a decimal. */
export function boundValue(parameter: Parameter, { TypedParameter }: typeof Mysql): unknown {
  const { value } = parameter;
  if (typeof value === "object") return value === null ? null : stringifyExact(value);
  // The session's zone is UTC.
  if (typeof value === "string") return utcClockOf(parameter) ?? value;
  if (typeof value !== "bigint" && !Number.isSafeInteger(value))
    return typeof value === "number" && fitsDecimal(value) ? TypedParameter.NEWDECIMAL(String(value)) : value;
  const integer = BigInt(value as number | bigint);
  if (BigInt.asIntN(64, integer) === integer) return TypedParameter.LONGLONG(integer);
  if (BigInt.asUintN(64, integer) === integer) return TypedParameter.LONGLONG.unsigned(integer);
  return TypedParameter.NEWDECIMAL(String(integer));
}
