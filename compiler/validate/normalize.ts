// Rewrites what people write for a value into what the schema calls it: `yes`, `Get`, `"30"`, a key with nothing after it.
import { getOwn } from "../../runtime/core/json/value.js";
import { type Entry, flagOf, isNull, type Node, type Scalar } from "../source/nodes.js";
import { followReference, type MetaSchema } from "./meta-schemas.js";

const allows = (schema: MetaSchema, type: string) =>
  schema.type === type || (Array.isArray(schema.type) && schema.type.includes(type));

/** The schema that applies to a node, where `if` chooses by its type. */
function schemaFor(node: Node, stated: MetaSchema): MetaSchema {
  const schema = followReference(stated);
  if (!schema.if?.type) return schema;
  const type = node.kind === "map" ? "object" : node.kind === "list" ? "array" : isNull(node) ? "null" : "scalar";
  return schemaFor(node, (allows(schema.if, type) ? schema.then : schema.else) ?? {});
}

function normalizeScalar(node: Scalar, schema: MetaSchema): Scalar {
  const { value, spelling } = node;
  if (value === null) return node;
  if (schema.enum) {
    const flag = schema.enum.includes(true) ? flagOf(node) : undefined;
    if (flag !== undefined) return { ...node, value: flag };
    const wanted = spelling.trim().toLowerCase();
    const member = schema.enum.find((option) => typeof option === "string" && option.toLowerCase() === wanted) as
      | string
      | undefined;
    return member === undefined ? node : { ...node, value: member, spelling: member };
  }
  const takesNumbers = allows(schema, "number") || allows(schema, "integer");
  if (typeof value === "string") {
    const isNumber = takesNumbers && !allows(schema, "boolean") && /^-?\d+(?:_\d{3})*(?:\.\d+)?$/.test(value);
    return isNumber ? { ...node, value: Number(value.replaceAll("_", "")) } : node;
  }
  return allows(schema, "string") && !takesNumbers ? { ...node, value: spelling } : node;
}

/** A copy of the parts that the schema describes, so that they can be pruned although aliases share the original. */
export function normalize(node: Node, stated: MetaSchema, keepsNull = false): Node {
  const schema = schemaFor(node, stated);
  if (node.kind === "scalar") return normalizeScalar(node, schema);
  if (node.kind === "list") {
    const { items } = schema;
    return { ...node, items: items ? node.items.map((item) => normalize(item, items, keepsNull)) : [...node.items] };
  }
  const others = typeof schema.additionalProperties === "object" ? schema.additionalProperties : undefined;
  // An empty value counts as absent, except where null means something or the key must be there.
  const otherwise = schema.if?.required?.some((name) => !node.entries.has(name)) ? schema.else : undefined;
  const mayBeNull = ["default", "const", ...(schema.required ?? []), ...(otherwise?.required ?? [])];
  const entries = new Map<string, Entry>();
  for (const [name, { key, value }] of node.entries) {
    const known = getOwn(schema.properties, name);
    const inner = known ?? others;
    if (known && isNull(value) && !keepsNull && !mayBeNull.includes(name)) continue;
    entries.set(name, { key, value: inner ? normalize(value, inner, keepsNull) : value });
  }
  return { ...node, entries };
}
