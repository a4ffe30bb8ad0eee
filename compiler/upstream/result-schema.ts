// A server's `outputSchema` as an `output.schema`. It keeps fields and types and no limits, so that no result that the
// server gives is refused over a detail.
import {
  asSchema,
  branchesOf,
  isRequired,
  propertiesOf,
  typesOf as statedTypes,
} from "../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../runtime/core/api.js";
import { canonicalJson, compact, type Fields, isRecord } from "../../runtime/core/json/value.js";
import { keptProse } from "../importing/prose.js";
import { intersect, type Merged, type SchemaMerger, typesOf } from "../importing/schema/merge.js";
import { unlessBlank } from "../importing/values.js";

const DEEPEST = 10;
const MOST_PARTS = 1_000;

export function resultSchemaOf(root: unknown, schemas: SchemaMerger): Fields | undefined {
  let parts = 0;
  function convert(level: Merged, above: unknown[]): Fields {
    const description = keptProse(level.keywords.description, 300) || undefined;
    const inner = (schema: unknown, shared?: Merged) => {
      if (above.includes(schema) || above.length >= DEEPEST || ++parts > MOST_PARTS) return {};
      const own = schemas.merge(schema);
      return convert(shared ? intersect(shared, own) : own, [...above, schema]);
    };
    const [union] = level.unions;
    if (union) {
      const shared = { ...level, unions: [], keywords: {} };
      const branches = union.branches.map((branch) => inner(branch, shared));
      const distinct = [...new Map(branches.map((branch) => [canonicalJson(branch), branch])).values()];
      const isAnything = distinct.some(({ type, anyOf }) => !type && !anyOf);
      return compact({ description, anyOf: isAnything ? undefined : distinct });
    }
    const known = typesOf(level);
    const types = known ? [...known, ...(level.nullable || level.values?.includes(null) ? ["null"] : [])] : [];
    const properties = [...level.properties].map(([name, schema]) => [name, inner(schema)]);
    // The items of a tuple, and the values under patterned keys, do not say what the others are.
    const { prefixItems, items, patternProperties } = level.keywords;
    const isUniform = level.items !== undefined && !prefixItems && !Array.isArray(items);
    return compact({
      type: types.length > 1 ? types : types[0],
      description,
      required: unlessBlank(level.required),
      properties: unlessBlank(Object.fromEntries(properties)),
      additionalProperties: isRecord(level.others) && !patternProperties ? unlessBlank(inner(level.others)) : undefined,
      items: isUniform ? inner(level.items) : undefined,
    });
  }
  return unlessBlank(convert(schemas.merge(root), [root]));
}

export interface ResultField {
  /** Where it is in the schema. */
  trail: (string | number)[];
  name: string;
  /** The key of the field that holds it. */
  parent: string;
  /** Empty: any. */
  types: string[];
  required: boolean;
}

const formsOf = (schema: JsonSchema): JsonSchema[] => branchesOf(schema)?.flatMap(formsOf) ?? [schema];

/** By paths such as `entities[].name`. The branches of a choice are taken together. */
export function fieldsOf(root: JsonSchema | undefined): Map<string, ResultField> {
  const fields = new Map<string, ResultField>();
  function add(path: string, schema: JsonSchema, own: Omit<ResultField, "types">): void {
    const known = fields.get(path);
    const all = [...formsOf(schema).map(statedTypes), ...(known ? [known.types] : [])];
    const types = all.some(({ length }) => length === 0) ? [] : [...new Set(all.flat())];
    fields.set(path, { ...own, ...known, types, required: own.required && known?.required !== false });
    visit(schema, path, own.trail);
  }
  function visit(schema: JsonSchema, parent: string, trail: ResultField["trail"]): void {
    for (const [index, branch] of branchesOf(schema)?.entries() ?? [])
      visit(branch, parent, [...trail, "anyOf", index]);
    for (const [name, inner] of Object.entries(propertiesOf(schema))) {
      const own = { name, parent, trail: [...trail, "properties", name], required: isRequired(schema, name) };
      add(parent ? `${parent}.${name}` : name, asSchema(inner), own);
    }
    if (isRecord(schema.items))
      add(`${parent}[]`, schema.items, { name: "", parent, trail: [...trail, "items"], required: false });
  }
  visit(root ?? {}, "", []);
  return fields;
}
