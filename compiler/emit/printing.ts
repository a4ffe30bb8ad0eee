// The only ways in which an author's text enters generated code.
import { unicodeEscape } from "../../runtime/core/escapes.js";
import { isRecord } from "../../runtime/core/json/value.js";

const WIDTH = 100;
/** Line separators and bidirectional controls would make the file read differently from how it runs. */
const INVISIBLE = /[\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/g;

/** JSON with a line for each entry of its first `levels` levels, unless it is short, so that a diff shows what changed. */
export function printJson(value: unknown, indent: string, levels: number): string {
  const flat = JSON.stringify(value);
  if (typeof value !== "object" || levels === 0 || flat.length <= WIDTH) return flat;
  const inner = `${indent}  `;
  if (Array.isArray(value))
    return `[\n${value.map((item) => inner + printJson(item, inner, levels - 1)).join(",\n")}\n${indent}]`;
  const fields = Object.entries(isRecord(value) ? value : {}).filter(([, field]) => field !== undefined);
  return `{\n${fields.map(([key, field]) => `${inner}${JSON.stringify(key)}: ${printJson(field, inner, levels - 1)}`).join(",\n")}\n${indent}}`;
}

/** JSON text as a string whose lines are continued. Node reads that in half the time of a template literal. */
export function jsonText(value: unknown, levels: number): string {
  return `'${printJson(value, "", levels)
    .replace(/[\\'\n]/g, "\\$&")
    .replace(INVISIBLE, unicodeEscape)}'`;
}

/** For a string, a finite number, a boolean or null. */
export function literal(value: unknown): string {
  return JSON.stringify(value).replace(INVISIBLE, unicodeEscape);
}

export function propertyKey(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name);
}

/** Ends in a line break, or is empty for no text. */
export function docComment(text: string | undefined, indent: string): string {
  if (!text?.trim()) return "";
  // An "@" could start a directive such as @ts-expect-error.
  const safe = text
    .trim()
    .replace(/[^\P{Cc}\n]|\p{Cs}/gu, " ")
    .replace(INVISIBLE, " ")
    .replaceAll("*/", "*\\/")
    .replace(/(?<![\w.])@/g, "\\@");
  const lines = safe.split("\n");
  if (lines.length === 1) return `${indent}/** ${safe} */\n`;
  return `${indent}/**\n${lines.map((line) => `${indent} * ${line}`.trimEnd()).join("\n")}\n${indent} */\n`;
}
