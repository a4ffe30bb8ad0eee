import { checkArguments } from "../../../runtime/arguments/check.js";
import { describePath } from "../../../runtime/arguments/problems.js";
import { typesOf } from "../../../runtime/arguments/schema-shape.js";
import { SchemaValidator } from "../../../runtime/arguments/schema-validator.js";
import type { JsonSchema } from "../../../runtime/core/api.js";
import { BoundedCache } from "../../../runtime/core/bounded-cache.js";
import { isUnsafeInteger } from "../../../runtime/core/json/exact-numbers.js";
import { compact, type Json } from "../../../runtime/core/json/value.js";

const validators = new BoundedCache<string, SchemaValidator>(500);
const PLAIN_KEYWORDS = new Set([
  "type",
  "description",
  "title",
  "default",
  "examples",
  "deprecated",
  "enum",
  "minimum",
  "maximum",
]);

/** Settles the usual default or enum value without compiling a validator, which would dominate a large build. */
function plainlyFits(value: Json, schema: JsonSchema): boolean {
  if (typeof value === "object" || !Object.keys(schema).every((keyword) => PLAIN_KEYWORDS.has(keyword))) return false;
  const types = typesOf(schema);
  const { minimum = -Infinity, maximum = Infinity } = schema as { minimum?: number; maximum?: number };
  if (!types.includes(typeof value) && !(types.includes("integer") && Number.isSafeInteger(value))) return false;
  if (typeof value === "number" && (value < minimum || value > maximum)) return false;
  return !Array.isArray(schema.enum) || schema.enum.includes(value);
}

/** What is wrong with a value by its schema, in the words that a call would use. `repair` allows what a call may send. */
export function valueProblem(value: Json, stated: JsonSchema, repair = false): string | undefined {
  if (plainlyFits(value, stated)) return undefined;
  const schema = {
    type: "object",
    properties: { value: compact({ ...stated, description: undefined, default: undefined }) },
    required: ["value"],
  };
  const text = JSON.stringify(value);
  try {
    const validator = validators.obtain(JSON.stringify(schema), () => new SchemaValidator(schema));
    // Digits in a string are how a plan holds an integer beyond 2^53.
    const holdsDigits = text.split('"').some(isUnsafeInteger);
    const problems =
      repair || holdsDigits
        ? checkArguments({ value }, schema, validator).problems
        : validator.problemsWith({ value }, text.length, text.length);
    return (
      problems.map(({ path, text: rule }) => `${describePath(path.slice(1)) || "it"} ${rule}`).join("; ") || undefined
    );
  } catch {
    // The schema itself is broken, and has its own report.
    return undefined;
  }
}
