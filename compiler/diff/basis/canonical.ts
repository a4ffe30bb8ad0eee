// A part of a plan as text that is equal for equal meanings, however the YAML was laid out.
import { canonicalJson, isRecord } from "../../../runtime/core/json/value.js";
import type { EntryPlan, ExpressionPlan } from "../../../runtime/plan/project.js";

/** Lists whose order follows from the order of keys, or means nothing. */
const UNORDERED =
  /^(?:requires|needsContext|secrets|public|variables|tools|notTools|env|notEnv|names|after|covers|headers|params|claims|fields|map|connection|acceptStatus|dropped)$/;
const SCHEMA_DATA = /^(?:default|const|enum|examples)$/;
const SCHEMAS_BY_NAME = /^(?:properties|patternProperties|\$defs|definitions)$/;

const mapFields = (record: object, change: (key: string, value: unknown) => unknown) =>
  Object.fromEntries(
    Object.entries(record).flatMap(([key, value]) => (value === undefined ? [] : [[key, change(key, value)]])),
  );

/** Entries go by their keys alone, so that those of a repeated key keep their order. */
function sorted(items: unknown[]): unknown[] {
  const keyed = items.map(
    (item) => [canonicalJson(Array.isArray(item) ? (item as EntryPlan)[0] : item), item] as const,
  );
  return keyed.sort(([a], [b]) => (a < b ? -1 : a > b ? 1 : 0)).map(([, item]) => item);
}

function normalSchema(schema: unknown, keyword = ""): unknown {
  if (SCHEMA_DATA.test(keyword)) return schema;
  if (Array.isArray(schema))
    return /^(?:required|type)$/.test(keyword) ? sorted(schema) : schema.map((item) => normalSchema(item));
  if (!isRecord(schema)) return schema;
  return mapFields(schema, (key, value) => normalSchema(value, SCHEMAS_BY_NAME.test(keyword) ? "" : key));
}

function normalPlan(part: unknown, key: string, expressions: readonly ExpressionPlan[]): unknown {
  if (key === "const" || key === "literal") return part;
  if (key === "schema") return normalSchema(part);
  if (Array.isArray(part)) {
    const items = part.map((item) => normalPlan(item, "", expressions));
    return UNORDERED.test(key) ? sorted(items) : items;
  }
  if (!isRecord(part)) return part;
  if (typeof part.jsonata === "string")
    return { jsonata: part.lowered === undefined ? part.jsonata.trim() : [part.lowered] };
  // Expressions are numbered in the order of the keys that hold them.
  if (typeof part.expr === "number") return { expr: normalPlan(expressions[part.expr], "", []) };
  const { expressions: own, ...rest } = part;
  const inScope = Array.isArray(own) ? own : expressions;
  // The keys of these are the user's names.
  const holdsNames = key === "parameters" || key === "paramStyles";
  return mapFields(holdsNames ? part : rest, (inner, value) => normalPlan(value, holdsNames ? "" : inner, inScope));
}

/** `key` is the field that holds the part, and `expressions` are those of its execution. */
export const canonicalPlan = (part: unknown, key = "", expressions: readonly ExpressionPlan[] = []) =>
  canonicalJson(normalPlan(part, key, expressions));

export const canonicalSchema = (schema: unknown, keyword = "") => canonicalJson(normalSchema(schema, keyword));
