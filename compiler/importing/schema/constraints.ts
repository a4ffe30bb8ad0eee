// The keywords that limit a value, less any that the compiler would refuse or that no value could meet.
import { compilePattern } from "../../../runtime/arguments/pattern-cost.js";
import { compact, type Fields, type Json } from "../../../runtime/core/json/value.js";
import { valueProblem } from "../../lower/checks/value-check.js";
import { asFlag, asNumber, asText } from "../values.js";
import type { Merged } from "./merge.js";

const FORMATS = new Set("date time date-time duration email hostname ipv4 ipv6 uri uri-reference uuid".split(" "));
/** These say nothing about what to write, or are told in other words. */
const IDLE_FORMAT = /^(?:|string|text|password|binary|byte|enum|nonce|u?int\d*|integer|number|float|double)$/i;
const RANGES = [
  [/string/, "minLength", "maxLength"],
  [/number|integer/, "minimum", "maximum"],
  [/number|integer/, "exclusiveMinimum", "exclusiveMaximum"],
  [/array/, "minItems", "maxItems"],
  [/object/, "minProperties", "maxProperties"],
] as const;

function rangesOf({ bounds }: Merged, types: string[]): Fields {
  const kept: Fields = {};
  for (const [applies, ...keywords] of RANGES) {
    const [low, high] = keywords.map((keyword) => bounds[keyword]);
    if (!applies.test(types.join()) || (low ?? -Infinity) > (high ?? Infinity)) continue;
    const isCount = !keywords[0].endsWith("imum");
    if (low !== undefined && (!isCount || (Number.isInteger(low) && low > 0))) kept[keywords[0]] = low;
    if (high !== undefined && (!isCount || (Number.isInteger(high) && high >= 0))) kept[keywords[1]] = high;
  }
  return kept;
}

/**
 * A pattern in another language's dialect would refuse good values, and OpenAI may refuse one with a Unicode class.
 * Checking those is left to the server.
 */
function patternOf(stated: unknown): string | undefined {
  const pattern = asText(stated);
  if (!pattern || /^\/.*\/[a-z]*$|\\[AZzhQpP]|\[:\w+:\]|&&/.test(pattern)) return undefined;
  try {
    compilePattern(pattern);
    return pattern;
  } catch {
    return undefined;
  }
}

const formatOf = ({ keywords }: Merged) => asText(keywords.format).replace(/^url$/i, "uri");

/** A format that the compiler cannot check, but that tells a model what to write. */
export function uncheckedFormat(level: Merged): string | undefined {
  const format = formatOf(level);
  const isTelling = !FORMATS.has(format) && !IDLE_FORMAT.test(format) && /^[\w :./-]{1,40}$/.test(format);
  return isTelling && level.types?.join() === "string" && !level.values && !level.keywords.pattern ? format : undefined;
}

export function constraintsOf(level: Merged, types: string[]): Fields {
  const { pattern, multipleOf, uniqueItems } = level.keywords;
  const format = formatOf(level);
  const step = asNumber(multipleOf) ?? 0;
  return compact({
    format: types.includes("string") && FORMATS.has(format) ? format : undefined,
    pattern: types.includes("string") ? patternOf(pattern) : undefined,
    ...rangesOf(level, types),
    multipleOf: /number|integer/.test(types.join()) && step > 0 ? step : undefined,
    uniqueItems: (types.includes("array") && asFlag(uniqueItems)) || undefined,
  });
}

/** A scalar as the type that its schema states: authors write `1` for "1", and the other way round. */
export function typedScalar(value: unknown, types: string[]): Json | undefined {
  if (!["string", "number", "boolean"].includes(typeof value)) return undefined;
  const readings = [value, asNumber(value), asFlag(value), String(value)] as (Json | undefined)[];
  return readings.find((reading) =>
    typeof reading === "number"
      ? asNumber(reading) !== undefined &&
        (types.includes("number") || (types.includes("integer") && Number.isInteger(reading)))
      : types.includes(typeof reading),
  );
}

export function enumOf({ values }: Merged, types: string[]): Json[] | undefined {
  const typed = (values ?? []).flatMap((value) => typedScalar(value, types) ?? []);
  const saysNothing = types.join() === "boolean" && new Set(typed).size === 2;
  return typed.length > 0 && !types.includes("object") && !saysNothing ? [...new Set(typed)] : undefined;
}

/** A default that can be sent, for a value that must be. */
export function sendableDefault(level: Merged, { nullable: _, ...schema }: Fields): Json | undefined {
  const [only, another] = Array.isArray(schema.enum) ? schema.enum : [];
  const stated = level.keywords.default ?? (another === undefined ? only : undefined);
  const value = typedScalar(stated, [schema.type].flat().map(asText));
  return value === undefined || String(value).includes("${") || valueProblem(value, schema) ? undefined : value;
}
