import type { Tool } from "@modelcontextprotocol/server";
import type { JsonSchema } from "../../core/api.js";
import { cloneJson, isRecord } from "../../core/json/value.js";
import { subschemas } from "../adapters/subschemas.js";
import { allowingCut } from "./cut-structure.js";
import type { ListedTool } from "./listings.js";
import { outputCheckFor } from "./output-schema.js";

/** Older clients refuse the whole list over a property whose schema is `true` or `false`. */
function withObjectProperties(schema: JsonSchema): JsonSchema {
  if (!isRecord(schema.properties)) return schema;
  if (!Object.values(schema.properties).some((property) => typeof property === "boolean")) return schema;
  const entries = Object.entries(schema.properties).map(([name, property]) => [
    name,
    property === true ? {} : property === false ? { not: {} } : property,
  ]);
  return { ...schema, properties: Object.fromEntries(entries) };
}

/** Older clients check results by draft 7, where `items` is also about those that `prefixItems` describes. */
function withOpenTuples(schema: JsonSchema): JsonSchema {
  const copy = cloneJson(schema);
  for (const [inner] of subschemas(copy)) if (inner.prefixItems) delete inner.items;
  return copy;
}

/** By the tool's own schema, which is never altered. */
const listedOutputs = { modern: new WeakMap<JsonSchema, JsonSchema>(), older: new WeakMap<JsonSchema, JsonSchema>() };

function listedOutput(schema: JsonSchema, isModern: boolean): JsonSchema {
  const known = isModern ? listedOutputs.modern : listedOutputs.older;
  const listed = known.get(schema) ?? withObjectProperties(allowingCut(isModern ? schema : withOpenTuples(schema)));
  known.set(schema, listed);
  return listed;
}

export function describeTool(tool: ListedTool, isModern: boolean): Tool {
  const { name, description, parameters, readOnly, destructive, outputSchema } = tool;
  return {
    name,
    description,
    inputSchema: withObjectProperties(parameters) as Tool["inputSchema"],
    ...(outputSchema &&
      outputCheckFor(outputSchema) && {
        outputSchema: listedOutput(outputSchema, isModern),
      }),
    // Left out, destructiveHint would mean true.
    annotations: { readOnlyHint: readOnly, destructiveHint: destructive, ...(readOnly && { idempotentHint: true }) },
  };
}
