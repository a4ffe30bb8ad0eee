// Published documents break their own specification freely, so each field is read as "this type, or nothing".
import { type Fields, isRecord } from "../../runtime/core/json/value.js";

export const asRecord = (value: unknown): Fields => (isRecord(value) ? value : {});
export const asList = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function asText(value: unknown): string {
  return typeof value === "string" ? value : typeof value === "number" ? String(value) : "";
}

/** A list of names, or one name by itself. */
export const asNames = (value: unknown): string[] => [value].flat().map(asText).filter(Boolean);

/** Also reads YAML 1.1's spellings, and a boolean in quotes. */
export function asFlag(value: unknown): boolean | undefined {
  if (typeof value !== "string") return typeof value === "boolean" ? value : undefined;
  return /^(?:true|yes|on)$/i.test(value) ? true : /^(?:false|no|off)$/i.test(value) ? false : undefined;
}

export function asNumber(value: unknown): number | undefined {
  const number = typeof value === "string" && value.trim() !== "" ? Number(value) : value;
  return typeof number === "number" && Math.abs(number) <= Number.MAX_SAFE_INTEGER ? number : undefined;
}

export function unlessBlank<Value extends object>(value: Value): Value | undefined {
  return Object.keys(value).length > 0 ? value : undefined;
}
