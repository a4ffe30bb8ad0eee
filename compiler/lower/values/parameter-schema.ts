import { allowsNull, typesOf } from "../../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../../runtime/core/api.js";
import { compact, getOwn, setOwn } from "../../../runtime/core/json/value.js";
import { suggest } from "../../../runtime/core/names.js";
import type { Report } from "../../diagnostics/reporter.js";
import type { Place } from "../../diagnostics/source-file.js";
import {
  type Entry,
  entriesOf,
  entryOf,
  field,
  flagOf,
  isDamaged,
  itemsOf,
  type Node,
  plainValue,
  scalarsOf,
  textOf,
} from "../../source/nodes.js";
import { checkSchema } from "../checks/schema-check.js";
import { typedValue } from "../literals/typed-value.js";

const TYPE_SPELLINGS: Record<string, string> = {
  str: "string",
  int: "integer",
  float: "number",
  bool: "boolean",
  list: "array",
  dict: "object",
};
const COPIED = /^(?:title|description|deprecated|pattern|format|uniqueItems|multipleOf|(?:min|max|exclusiveM)\w+)$/;

export function canonicalType(spelling: string): string {
  return getOwn(TYPE_SPELLINGS, spelling) ?? spelling;
}

/** Providers want a type, so one that is obvious from the other keywords is filled in. */
function statedTypes(node: Node): string[] {
  const stated = itemsOf(field(node, "type")).map((type) => canonicalType(textOf(type) ?? "null"));
  if (stated.length > 0 || field(node, "anyOf")) return [...new Set(stated)];
  if (field(node, "properties")) return ["object"];
  if (field(node, "items")) return ["array"];
  const constant = field(node, "const");
  const members = (constant ? [constant] : itemsOf(field(node, "enum"))).map(plainValue);
  if (members.length > 0 && members.every(Number.isInteger)) return ["integer"];
  return ["string", "number", "boolean"].filter(
    (type) => members.length > 0 && members.every((member) => typeof member === type),
  );
}

/** The `properties` and `required` of an object, from entries that may each say `required: true`. */
export function lowerProperties(
  entries: readonly Entry[],
  report: Report,
): { properties: Record<string, JsonSchema>; required: string[] } {
  const properties: Record<string, JsonSchema> = {};
  const required: string[] = [];
  for (const { key, value } of entries) {
    const schema = lowerSchema(value, key, report);
    setOwn(properties, key.spelling, schema);
    // A default stands in for the value, so the model need not give one.
    if (flagOf(field(value, "required")) && schema.default === undefined) required.push(key.spelling);
  }
  return { properties, required };
}

function lowerObject(node: Node, report: Report): JsonSchema {
  const stated = field(node, "properties");
  const { properties, required } = lowerProperties(entriesOf(stated), report);
  const others = entryOf(node, "additionalProperties");
  const additionalProperties =
    others?.value.kind === "map"
      ? lowerSchema(others.value, others.key, report)
      : (flagOf(others?.value) ?? (stated ? false : undefined));
  const listed = field(node, "required");
  for (const name of listed?.kind === "list" ? scalarsOf(listed) : []) {
    if (Object.hasOwn(properties, name.spelling) || additionalProperties !== false) required.push(name.spelling);
    else if (!isDamaged(stated))
      report("invalid_schema", name, `"${name.spelling}" is required, but is not a property.`, () =>
        suggest(name.spelling, Object.keys(properties), "properties"),
      );
  }
  return compact({
    properties: stated && properties,
    required: required.length > 0 ? [...new Set(required)] : undefined,
    additionalProperties,
  });
}

function allowNull(schema: JsonSchema): void {
  const types = typesOf(schema);
  if ("const" in schema) {
    schema.enum = [schema.const];
    delete schema.const;
  }
  if (Array.isArray(schema.enum) && !schema.enum.includes(null)) schema.enum.push(null);
  if (types.length > 0 && !types.includes("null")) schema.type = [...types, "null"];
  if (Array.isArray(schema.anyOf) && !schema.anyOf.some(allowsNull)) schema.anyOf.push({ type: "null" });
  else if (types.length === 0 && !allowsNull(schema)) schema.anyOf = [{}, { type: "null" }];
}

/** One parameter, or a part of one, as standard JSON Schema. `owner` is the key that it stands under. */
export function lowerSchema(node: Node, owner: Place, report: Report): JsonSchema {
  const types = statedTypes(node);
  const schema: JsonSchema = types.length > 0 ? { type: types.length === 1 ? types[0] : types } : {};
  for (const { key, value } of entriesOf(node)) {
    const keyword = key.spelling;
    if (COPIED.test(keyword)) schema[keyword] = plainValue(value);
    else if (keyword === "items") schema.items = lowerSchema(value, key, report);
    else if (keyword === "anyOf") schema.anyOf = itemsOf(value).map((branch) => lowerSchema(branch, branch, report));
    else if (keyword === "name")
      report(
        "unknown_key",
        key,
        '"name" belongs only in the list form of parameters.',
        "Remove it: here the key is the name.",
      );
  }
  if (types.length === 0 || types.includes("object")) Object.assign(schema, lowerObject(node, report));
  else if (field(node, "required")?.kind === "list") {
    report(
      "invalid_schema",
      field(node, "required") ?? node,
      "A list of required properties needs type object.",
      'To make this parameter required, write "required: true".',
    );
  }
  for (const keyword of ["enum", "examples", "const", "default"]) {
    const value = field(node, keyword);
    const isList = keyword === "enum" || keyword === "examples";
    if (value)
      schema[keyword] = isList
        ? itemsOf(value).map((item) => typedValue(item, schema, report))
        : typedValue(value, schema, report);
  }
  if (flagOf(field(node, "nullable"))) allowNull(schema);
  // `default: null` on a parameter that cannot be null is a common way to say "optional".
  if (schema.default === null && !allowsNull(schema)) delete schema.default;
  checkSchema(node, schema, owner, report);
  return schema;
}
