import type { JsonSchema } from "../../core/api.js";
import { isRecord } from "../../core/json/value.js";

/** The keys and indexes that lead from a schema to a part of it. */
export type SchemaPath = readonly (string | number)[];

const HOLD_ONE = ["items", "additionalProperties", "contains", "propertyNames", "not", "if", "then", "else"];
const HOLD_LIST = ["anyOf", "oneOf", "allOf", "prefixItems"];
const HOLD_MAP = ["properties", "patternProperties", "dependentSchemas", "$defs", "definitions"];

/** A schema and every schema in it. Values such as a `default` are data, and are not entered. */
export function* subschemas(schema: unknown, path: SchemaPath = []): Generator<[JsonSchema, SchemaPath]> {
  if (!isRecord(schema)) return;
  yield [schema, path];
  for (const keyword of HOLD_ONE) yield* subschemas(schema[keyword], [...path, keyword]);
  for (const keyword of HOLD_LIST) {
    const list = schema[keyword];
    if (Array.isArray(list)) for (const [at, inner] of list.entries()) yield* subschemas(inner, [...path, keyword, at]);
  }
  for (const keyword of HOLD_MAP) {
    const map = schema[keyword];
    if (isRecord(map))
      for (const [key, inner] of Object.entries(map)) yield* subschemas(inner, [...path, keyword, key]);
  }
}
