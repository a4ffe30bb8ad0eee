import { ucs2length } from "@cfworker/json-schema";
import { fullFormats } from "ajv-formats/dist/formats.js";
import { getOwn } from "../../core/json/value.js";
import { MULTIPLE_OF_DIGITS } from "../engine-contract.js";
import { compilePattern } from "../pattern-cost.js";
import { type Keyword, type Keywords, rule, sizeLimits } from "./keyword.js";

type Test<Value> = RegExp | ((value: Value) => boolean);

const TOLERANCE = Number(`1e-${MULTIPLE_OF_DIGITS}`);

/** The formats that are functions take time in proportion to the text, so only the regexes need watching. */
function formatOf<Value>(type: string): Keyword<Value> {
  return [
    "string",
    (format: string, site) => {
      const known = getOwn<unknown>(fullFormats, format) as
        | Test<Value>
        | true
        | { type?: string; validate: Test<Value> };
      if (known === undefined || known === true) return undefined;
      const { type: wanted = "string", validate } = "validate" in known ? known : { validate: known };
      if (wanted !== type) return undefined;
      const holds = validate instanceof RegExp ? site.hooks.matcher(validate) : validate;
      return rule(site, holds as (value: Value) => boolean, { format });
    },
  ];
}

function bound(comparison: string, holds: (value: number, limit: number) => boolean): Keyword<number> {
  return ["number", (limit: number, site) => rule(site, (value) => holds(value, limit), { comparison, limit })];
}

function isMultiple(value: number, unit: number): boolean {
  const times = value / unit;
  return unit !== 0 && !(Math.abs(Math.round(times) - times) > TOLERANCE);
}

export const NUMBER_KEYWORDS: Keywords<number> = {
  maximum: bound("<=", (value, limit) => value <= limit),
  minimum: bound(">=", (value, limit) => value >= limit),
  exclusiveMaximum: bound("<", (value, limit) => value < limit),
  exclusiveMinimum: bound(">", (value, limit) => value > limit),
  multipleOf: [
    "number",
    (unit: number, site) => rule(site, (value) => isMultiple(value, unit), {}, `must be multiple of ${unit}`),
  ],
  format: formatOf("number"),
};

export const STRING_KEYWORDS: Keywords<string> = {
  ...sizeLimits("Length", ucs2length),
  pattern: [
    "string",
    (pattern: string, site) => rule(site, site.hooks.matcher(compilePattern(pattern), pattern), { pattern }),
  ],
  format: formatOf("string"),
};
