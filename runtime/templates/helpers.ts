import { base64Of, utf8Of } from "../core/bytes.js";
import { stringifyExact } from "../core/json/exact-numbers.js";
import { sameJson } from "../core/json/value.js";
import type { HelperName, Operand } from "../plan/project.js";

/** A value as it reads inside text. */
export function toText(value: unknown): string {
  if (typeof value === "string") return value;
  if (Array.isArray(value)) return value.map(toText).join(",");
  return typeof value === "object" ? stringifyExact(value) : String(value);
}

/** Handlebars' truth, except that 0 is true: it is a value like any other. */
export function isTruthy(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : value === 0 || Boolean(value);
}

export function escapeWithin(quote: string, text: string): string {
  return text.replace(/[\\"'\n\r]/g, (character) => {
    if (character === "\n" || character === "\r") return character === "\n" ? "\\n" : "\\r";
    return character === "\\" || character === quote ? `\\${character}` : character;
  });
}

function quoted(value: unknown, style: string | undefined): string {
  if (Array.isArray(value)) return value.map((item) => quoted(item, style)).join(", ");
  const text = toText(value);
  return style === "sql" ? `'${text.replaceAll("'", "''")}'` : `"${escapeWithin('"', text)}"`;
}

type Helper = (values: unknown[], style: string | undefined) => unknown;

/** Each is given present values only, except `eq`. `available` needs the registry, so the renderer has it. */
export const HELPERS: Record<Exclude<HelperName, "available">, Helper> = {
  quote: ([value], style) => quoted(value, style),
  json: ([value]) => stringifyExact(value),
  join: ([value, separator = ","]) => [value].flat().map(toText).join(toText(separator)),
  eq: ([a, b]) => a !== undefined && sameJson(a, b),
  base64: ([value]) => base64Of(utf8Of(toText(value))),
  // These change how the value is placed, not the value.
  segments: ([value]) => value,
  verbatim: ([value]) => value,
  identifier: ([value]) => value,
};

export const isVerbatim = (operand: Operand) => "helper" in operand && operand.helper === "verbatim";
