// MCP clients compile each `outputSchema` and hold results to it. One that does not compile can fail the whole list.

import { Ajv2020 } from "ajv/dist/2020.js";
import { propertiesOf, typesOf } from "../../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../../runtime/core/api.js";
import { messageOf } from "../../../runtime/core/failure.js";
import { isRecord } from "../../../runtime/core/json/value.js";
import { type SchemaPath, subschemas } from "../../../runtime/integrations/adapters/subschemas.js";
import type { ExecutionPlan } from "../../../runtime/plan/project.js";
import { kindOf } from "../../lower/kinds/table.js";
import type { Finding } from "./parameter-rules.js";

function rejection(path: SchemaPath, what: string, hint: string): Finding {
  return { code: "target_rejects", path, message: `MCP clients reject ${what}.`, hint };
}

function patternFindings(root: JsonSchema): Finding[] {
  const patterns = [...subschemas(root)].flatMap(([{ pattern, patternProperties }, path]) => [
    ...(typeof pattern === "string" ? [{ pattern, path: [...path, "pattern"] }] : []),
    ...Object.keys(patternProperties ?? {}).map((key) => ({ pattern: key, path: [...path, "patternProperties", key] })),
  ]);
  return patterns.flatMap(({ pattern, path }) => {
    try {
      new RegExp(pattern, "u");
      return [];
    } catch (thrown) {
      const hint = "Write a regular expression that JavaScript takes in Unicode mode.";
      return rejection(path, `this pattern: ${messageOf(thrown)}`, hint);
    }
  });
}

function compileFindings(root: JsonSchema): Finding[] {
  try {
    new Ajv2020({ strict: false, meta: false, validateSchema: false, logger: false }).compile(root);
    return [];
  } catch (thrown) {
    const { missingRef } = thrown as { missingRef?: string };
    const [holder, path = []] =
      [...subschemas(root)].find(([{ $ref }]) => typeof $ref === "string" && missingRef?.endsWith($ref)) ?? [];
    if (!holder) return [rejection([], `this schema: ${messageOf(thrown)}`, "Correct it by JSON Schema 2020-12.")];
    const what = `the reference "${holder.$ref}", which leads to nothing in this schema`;
    return [rejection([...path, "$ref"], what, 'Define it under "$defs", and refer to it as "#/$defs/NAME".')];
  }
}

/** Where the definition fixes the result's type, a schema of another type fails every call. */
function shapeFindings(root: JsonSchema, execution: ExecutionPlan | undefined): Finding[] {
  const types = typesOf(root);
  const isStream = execution?.type === "http" && execution.stream;
  const hasItems = isStream || (execution && kindOf(execution).isPaged(execution));
  const [type, cause] = hasItems
    ? ["object", `${isStream ? "a stream" : "a paged tool"} gives an object with items`]
    : ["array", '"list: true" gives an array'];
  if (!(hasItems || execution?.output?.list) || types.length === 0 || types.includes(type)) return [];
  const what = `a result that breaks its schema, and ${cause}`;
  return [rejection(["type"], what, `Describe the whole result, with "type: ${type}".`)];
}

/** A root that is no object is fine: the server wraps it for the clients that need one. */
export function outputFindings(root: JsonSchema, execution: ExecutionPlan | undefined): Finding[] {
  const patterns = patternFindings(root);
  const booleans = Object.entries(root.type === "object" ? propertiesOf(root) : {})
    .filter(([, property]) => !isRecord(property))
    .map(([name]) =>
      rejection(["properties", name], "true or false as the schema of a top-level property", "Write {} for any value."),
    );
  return [...(patterns.length > 0 ? patterns : compileFindings(root)), ...booleans, ...shapeFindings(root, execution)];
}
