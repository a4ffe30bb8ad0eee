// Questions about a JSON Schema that repair and error messages both ask.
import type { JsonSchema } from "../core/api.js";
import { getOwn, isRecord } from "../core/json/value.js";

export const ANYTHING: JsonSchema = Object.freeze({});

export function asSchema(value: unknown): JsonSchema {
  return isRecord(value) ? value : ANYTHING;
}

/** The types that a schema states; none when it takes any. */
export function typesOf({ type }: JsonSchema): readonly string[] {
  return typeof type === "string" ? [type] : Array.isArray(type) ? type : [];
}

export const takesType = (types: readonly string[], type: string) =>
  types.length === 0 || types.includes(type) || (type === "integer" && types.includes("number"));

export function branchesOf(schema: JsonSchema): JsonSchema[] | undefined {
  const branches = schema.anyOf ?? schema.oneOf;
  return Array.isArray(branches) ? branches.map(asSchema) : undefined;
}

export function allowedValues(schema: JsonSchema): unknown[] | undefined {
  return "const" in schema ? [schema.const] : Array.isArray(schema.enum) ? schema.enum : undefined;
}

export function propertiesOf({ properties }: JsonSchema): Record<string, JsonSchema> {
  return asSchema(properties) as Record<string, JsonSchema>;
}

export function isRequired({ required }: JsonSchema, key: string): boolean {
  return Array.isArray(required) && required.includes(key);
}

export function allowsNull(schema: JsonSchema): boolean {
  if (typesOf(schema).includes("null") || schema.nullable === true) return true;
  return branchesOf(schema)?.some(allowsNull) ?? allowedValues(schema)?.includes(null) ?? false;
}

/** Follows a `$ref` within the same schema, as generated schemas of tools in code often have. */
export function dereference(schema: JsonSchema, root: JsonSchema): JsonSchema {
  // Older generators wrap a reference in `allOf` to put a description beside it.
  const { allOf } = schema;
  const { $ref } =
    schema.type === undefined && Array.isArray(allOf) && allOf.length === 1 ? asSchema(allOf[0]) : schema;
  if (typeof $ref !== "string" || !/^#(?:\/|$)/.test($ref)) return schema;
  const steps = $ref.split("/").slice(1);
  return steps.reduce(
    (current, step) => asSchema(getOwn(current, step.replaceAll("~1", "/").replaceAll("~0", "~"))),
    root,
  );
}

const TYPE_NAMES: Record<string, string> = {
  string: "a string",
  integer: "an integer",
  number: "a number",
  boolean: "true or false",
  array: "an array",
  object: "an object",
};

/** What a value must be, in words. */
export function describeSchema(schema: JsonSchema): string {
  if ("const" in schema) return JSON.stringify(schema.const);
  if (Array.isArray(schema.enum)) return `one of ${schema.enum.map((value) => JSON.stringify(value)).join(", ")}`;
  const branches = branchesOf(schema);
  if (branches && schema.type === undefined) return branches.map(describeSchema).join(" or ");
  const described = typesOf(schema).map((type) => {
    const keys = Object.keys(propertiesOf(schema));
    if (type === "object" && keys.length > 0) return `an object with ${keys.join(", ")}`;
    if (type === "array" && isRecord(schema.items)) return `an array (each item ${describeSchema(schema.items)})`;
    return getOwn(TYPE_NAMES, type) ?? type;
  });
  return described.join(" or ") || "any value";
}
