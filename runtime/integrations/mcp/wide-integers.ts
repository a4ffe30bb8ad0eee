// A result holds an integer beyond 2^53 as text, so that a client's JSON parser cannot round it.
import type { JsonSchema } from "../../core/api.js";
import { cloneJson } from "../../core/json/value.js";
import { subschemas } from "../adapters/subschemas.js";

const DIGITS = "^-?[0-9]{16,}$";
/** Under these, a wider part could make the whole narrower. */
const EXCLUSIVE = ["not", "if", "oneOf"];

const isSafeBound = (bound: unknown) => typeof bound === "number" && Math.abs(bound) <= Number.MAX_SAFE_INTEGER;

function mayBeWide({ type, format, minimum, maximum, ...rest }: JsonSchema): boolean {
  const types = [type].flat();
  if (types.includes("string") || !(types.includes("integer") || types.includes("number"))) return false;
  return !("enum" in rest || "const" in rest || format === "int32" || (isSafeBound(minimum) && isSafeBound(maximum)));
}

const widened = new WeakMap<JsonSchema, JsonSchema>();

/** The output schema, with such a text allowed wherever such an integer is. */
export function allowingWideIntegers(schema: JsonSchema): JsonSchema {
  const known = widened.get(schema);
  if (known) return known;
  const copy = cloneJson(schema);
  const parts = [...subschemas(copy)].map(([part]) => part);
  const exclusive = parts.flatMap((part) => EXCLUSIVE.flatMap((keyword) => part[keyword] ?? []));
  const kept = new Set(exclusive.flatMap((root) => [...subschemas(root)].map(([part]) => part)));
  for (const part of parts)
    if (mayBeWide(part) && !kept.has(part))
      Object.assign(part, { type: [part.type, "string"].flat(), pattern: DIGITS });
  widened.set(schema, copy);
  return copy;
}
