// The `output.schema` of a SQL tool, from its columns.
import { Document } from "yaml";
import { asSchema, propertiesOf, typesOf } from "../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../runtime/core/api.js";
import { compact, type Fields, getOwn } from "../../runtime/core/json/value.js";
import type { Column } from "../../runtime/tooling/index.js";
import { type Edit, editsAdding, endOf } from "../source/file-edit.js";
import { entryOf, field, type Node } from "../source/nodes.js";

const rowOf = (result: JsonSchema | undefined) => asSchema(asSchema(propertiesOf(result ?? {}).rows).items);
const namesOf = (forms: readonly Column[][]) => [...new Set(forms.flat().map(({ name }) => name))];

/** The fields that a stated schema gives a row, and that no form of the query has. */
export function vanishedColumns(stated: JsonSchema | undefined, forms: readonly Column[][]): string[] {
  const names = namesOf(forms);
  return Object.keys(propertiesOf(rowOf(stated))).filter((name) => !names.includes(name));
}

function schemaOf(columns: readonly Column[]): JsonSchema {
  const schemas = [...new Map(columns.map(({ schema }) => [JSON.stringify(schema), schema])).values()];
  if (schemas.some((schema) => typesOf(schema).length === 0)) return {};
  const types = [...new Set(schemas.flatMap(typesOf)), ...(columns.some(({ nullable }) => nullable) ? ["null"] : [])];
  return { ...(schemas.length === 1 && schemas[0]), type: types.length === 1 ? types[0] : types };
}

/** Descriptions in `stated` are kept. Each column is to be printed on one line. */
export function resultSchema(forms: readonly Column[][], writes: boolean, stated: JsonSchema | undefined): Fields {
  const inOneLine = (value: unknown) => new Document().createNode(value, { flow: true });
  const described = ({ description }: JsonSchema = {}) => compact({ description });
  const names = namesOf(forms);
  const columns = names.map((name) => [
    name,
    inOneLine({
      ...schemaOf(forms.flat().filter((column) => column.name === name)),
      ...described(getOwn(propertiesOf(rowOf(stated)), name)),
    }),
  ]);
  const always = names.filter((name) => forms.every((form) => form.some((column) => column.name === name)));
  const row = { type: "object", required: inOneLine(always), properties: Object.fromEntries(columns) };
  return {
    ...described(stated),
    type: "object",
    required: inOneLine(writes ? ["rows", "affected"] : ["rows"]),
    properties: {
      rows: { type: "array", items: names.length > 0 ? row : inOneLine({ type: "object" }) },
      truncated: inOneLine({ type: "boolean" }),
      ...(writes && { affected: inOneLine({ type: "integer" }) }),
    },
  };
}

/** `tool` is as it was written. */
export function editsStating(schema: Fields, tool: Node): Edit[] {
  const output = field(field(tool, "execution"), "output") ?? field(tool, "output");
  if (output?.kind !== "map") return editsAdding(tool, { output: { schema } }, false);
  const old = entryOf(output, "schema");
  const entries = new Map(output.entries);
  if (old) entries.set("schema", { ...old, value: { ...old.value, end: endOf(old.value) } });
  return editsAdding({ ...output, entries }, { schema }, false);
}
