import { asSchema, branchesOf, propertiesOf, typesOf } from "../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../runtime/core/api.js";
import { isRecord } from "../../runtime/core/json/value.js";
import { docComment, literal, propertyKey } from "./printing.js";

const union = (members: string[]) => (members.includes("unknown") ? "unknown" : [...new Set(members)].join(" | "));

function describe(schema: JsonSchema): string {
  const fallback = schema.default === undefined ? "" : `Default: ${JSON.stringify(schema.default)}.`;
  return [typeof schema.description === "string" ? schema.description.trim() : "", fallback].filter(Boolean).join("\n");
}

function objectType(schema: JsonSchema, indent: string): string {
  const inner = `${indent}  `;
  const { additionalProperties } = schema;
  const required = new Set(Array.isArray(schema.required) ? schema.required : []);
  const members = Object.entries(propertiesOf(schema)).map(([name, stated]) => {
    const property = asSchema(stated);
    const optional = required.has(name) ? "" : "?";
    // Every object inherits these, and TypeScript would hold the inherited one against the parameter's type.
    const inherited = optional && name in Object.prototype && name !== "__proto__" ? ` | Object[${literal(name)}]` : "";
    return `${docComment(describe(property), inner)}${inner}${propertyKey(name)}${optional}: ${printType(property, inner)}${inherited};\n`;
  });
  if (members.length === 0)
    return `Record<string, ${additionalProperties === false ? "never" : printType(asSchema(additionalProperties), indent)}>`;
  const isOpen = additionalProperties === true || isRecord(additionalProperties);
  return `{\n${members.join("")}${isOpen ? `${inner}[key: string]: unknown;\n` : ""}${indent}}`;
}

function typeNamed(type: string, schema: JsonSchema, indent: string): string {
  if (type === "object") return objectType(schema, indent);
  if (type === "integer") return schema.format === "int64" ? "number | `${bigint}`" : "number";
  if (type !== "array") return ["string", "number", "boolean", "null"].includes(type) ? type : "unknown";
  const item = printType(asSchema(schema.items), indent);
  return /^\w+$/.test(item) ? `${item}[]` : `Array<${item}>`;
}

/** The TypeScript type of the values that a schema allows. */
export function printType(schema: JsonSchema, indent: string): string {
  const values = "const" in schema ? [schema.const] : schema.enum;
  if (
    Array.isArray(values) &&
    values.length > 0 &&
    values.every((value) => value === null || typeof value !== "object")
  ) {
    return union(values.map(literal));
  }
  const types = typesOf(schema);
  if (types.length > 0) return union(types.map((type) => typeNamed(type, schema, indent)));
  if (schema.properties) return objectType(schema, indent);
  return union(branchesOf(schema)?.map((branch) => printType(branch, indent)) ?? ["unknown"]);
}
