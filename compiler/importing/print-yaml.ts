// Prints YAML as the stock definitions are written: on one line what is small, in blocks what is not.
import { unicodeEscape } from "../../runtime/core/escapes.js";
import { SpelledNumber } from "../../runtime/core/json/exact-numbers.js";
import { isRecord } from "../../runtime/core/json/value.js";
import { oneLine, UNSEEN } from "./prose.js";

const WIDTH = 120;
/** These stay blocks however short they are, as that is where people add lines. */
const BLOCK_KEYS = new Set(["parameters", "execution", "output", "properties", "anyOf"]);
const NOT_TEXT = /^(?:true|false|null|yes|no|on|off|y|n)$/i;

/** Text from `visibleLines`, to be printed line for line. */
export class Lines {
  constructor(readonly text: string) {}
}

/** JSON text with escapes for what an editor or a reviewer would not see. */
export function withEscapes(json: string): string {
  return json
    .replace(/[\x7f-\xa0\u2028\u2029\ufffe\uffff]/g, unicodeEscape)
    .replace(UNSEEN, (unseen) => unseen.split("").map(unicodeEscape).join(""));
}

function scalar(value: unknown, inFlow: boolean): string {
  if (value instanceof SpelledNumber) return value.text;
  if (typeof value !== "string") return JSON.stringify(value);
  const isPlain =
    /^[\p{L}_/$][\p{L}\p{N}\p{P}\p{S} ]*$/u.test(value) &&
    !NOT_TEXT.test(value) &&
    value.search(UNSEEN) < 0 &&
    !/: | #|[: ]$/.test(value) &&
    !(inFlow && /[,[\]{}]/.test(value));
  if (isPlain) return value;
  return withEscapes(JSON.stringify(value));
}

function flow(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(flow).join(", ")}]`;
  if (!isRecord(value) || value instanceof SpelledNumber) return scalar(value, true);
  const entries = Object.entries(value).map(([key, inner]) => `${scalar(key, true)}: ${flow(inner)}`);
  return entries.length > 0 ? `{ ${entries.join(", ")} }` : "{}";
}

/** A long list of names fills its lines instead of taking one each. */
function filled(items: unknown[], indent: string): string[] {
  const lines: string[] = [];
  for (const item of items.map(flow)) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + item.length + 2 <= WIDTH) lines[lines.length - 1] = `${last} ${item},`;
    else lines.push(`${indent}${item},`);
  }
  return lines;
}

function entryLines(lead: string, value: unknown, indent: string, asBlock: boolean): string[] {
  if (value instanceof Lines)
    return [`${lead} |-`, ...value.text.split("\n").map((line) => line && `${indent}  ${line}`)];
  if (typeof value !== "object" || value === null || value instanceof SpelledNumber)
    return [`${lead} ${scalar(value, false)}`];
  const line = `${lead} ${flow(value)}`;
  if (Object.keys(value).length === 0 || (!asBlock && line.length <= WIDTH && !("properties" in value))) return [line];
  const inner = `${indent}  `;
  if (Array.isArray(value) && value.every((item) => typeof item !== "object"))
    return [`${lead} [`, ...filled(value, inner), `${inner}]`];
  const lines = blockLines(value, inner);
  return lead === `${indent}-` ? [`${lead} ${lines[0]?.trimStart()}`, ...lines.slice(1)] : [lead, ...lines];
}

function blockLines(value: object, indent: string): string[] {
  return Array.isArray(value)
    ? value.flatMap((item) => entryLines(`${indent}-`, item, indent, false))
    : Object.entries(value).flatMap(([key, inner]) =>
        entryLines(`${indent}${scalar(key, false)}:`, inner, indent, BLOCK_KEYS.has(key)),
      );
}

export function printYaml(value: object, comments: string[] = [], indent = ""): string {
  return `${[...comments.map((comment) => `${indent}# ${oneLine(comment)}`), ...blockLines(value, indent)].join("\n")}\n`;
}
