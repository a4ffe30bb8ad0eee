import { Ajv2020 } from "ajv/dist/2020.js";
import { ANYTHING } from "../../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../../runtime/core/api.js";
import { compact, isRecord } from "../../../runtime/core/json/value.js";
import type { OutputPlan } from "../../../runtime/plan/project.js";
import type { Report } from "../../diagnostics/reporter.js";
import {
  entryOf,
  field,
  flagOf,
  isDamaged,
  itemsOf,
  type Node,
  numberOf,
  scalarOf,
  textOf,
} from "../../source/nodes.js";
import { PlaceWithin } from "../../source/scalar-place.js";
import type { Ast } from "../checks/jsonata-names.js";
import { type ToolContext, unlessEmpty } from "../context/tool-context.js";
import { typedValue } from "../literals/typed-value.js";
import { lowerExpression, lowerTransform, type Subject } from "./expression.js";
import { canonicalType } from "./parameter-schema.js";

/** The `{` of a final `.{...}`, which gives an object for one match and an array for several. */
function finalProjection(ast: Ast | undefined): Ast | undefined {
  if (ast?.type === "block") return finalProjection(ast.expressions?.at(-1));
  const last = ast?.steps && ast.steps.length > 1 && !ast.group ? ast.steps.at(-1) : undefined;
  return last?.type === "unary" && last.value === "{" ? last : undefined;
}

export function lowerOutput(
  node: Node | undefined,
  subject: Subject,
  context: ToolContext,
  perItem = false,
): OutputPlan | undefined {
  const expressionAt = (key: string) => {
    const scalar = scalarOf(field(node, key));
    return scalar && lowerExpression(scalar, subject, context).plan;
  };
  const source = scalarOf(field(node, "transform"));
  const transform = source && lowerTransform(source, subject, context);
  const list = flagOf(field(node, "list"));
  const { position } = finalProjection(transform?.ast) ?? {};
  if (source && position !== undefined && list === undefined && !perItem) {
    const message = "This gives null for no match, an object for one and an array for several.";
    context.report(
      "list_not_stated",
      new PlaceWithin(source, position - 2, position),
      message,
      'Add "list: true" to always get an array, or "list: false" if there is only ever one.',
    );
  }
  const orphan = field(node, "error_when") || isDamaged(node) ? undefined : entryOf(node, "error_message");
  if (orphan)
    context.report(
      "missing_key",
      orphan.key,
      '"error_message" has no effect without "error_when".',
      'Add "error_when", such as "ok = false".',
    );
  const unsaved = field(node, "save_to") || isDamaged(node) ? undefined : entryOf(node, "save_base64");
  if (unsaved)
    context.report(
      "missing_key",
      unsaved.key,
      '"save_base64" has no effect without "save_to".',
      "Add the file's path there.",
    );
  const format = textOf(field(node, "format"));
  const plan = compact({
    format: format === "auto" ? undefined : (format as OutputPlan["format"]),
    transform: transform?.plan,
    list: list || undefined,
    errorWhen: expressionAt("error_when"),
    errorMessage: expressionAt("error_message"),
    as: textOf(field(node, "as")) === "table" ? ("table" as const) : undefined,
    keep: textOf(field(node, "keep")) === "tail" ? ("tail" as const) : undefined,
    acceptStatus: unlessEmpty(itemsOf(field(node, "accept_status")).flatMap((item) => numberOf(item) ?? [])),
  });
  return Object.keys(plan).length > 0 ? plan : undefined;
}

/** Accepts the spellings that parameters allow: short type names, `required: true` and `nullable: true`. */
function standardize(schema: unknown): void {
  if (!isRecord(schema)) return;
  const types = schema.type === undefined ? [] : [schema.type, schema.nullable === true ? "null" : []].flat();
  const names = [
    ...new Set(types.map((type) => (isRecord(type) || Array.isArray(type) ? type : canonicalType(String(type))))),
  ];
  if (names.length > 0) schema.type = names.length === 1 ? names[0] : names;
  delete schema.nullable;
  const properties = Object.entries(isRecord(schema.properties) ? schema.properties : {});
  const marked = properties
    .filter(([, property]) => isRecord(property) && property.required === true)
    .map(([name]) => name);
  const required = [...new Set([...(Array.isArray(schema.required) ? schema.required : []), ...marked])];
  if (required.length > 0) schema.required = required;
  else if (typeof schema.required === "boolean") delete schema.required;
  const definitions = Object.values(isRecord(schema.$defs) ? schema.$defs : {});
  for (const inner of [
    properties.map(([, property]) => property),
    definitions,
    schema.items,
    schema.additionalProperties,
    schema.anyOf,
    schema.oneOf,
    schema.allOf,
  ].flat())
    standardize(inner);
}

let metaValidator: Ajv2020 | undefined;

function lowerSchema(node: Node | undefined, report: Report): JsonSchema | undefined {
  if (!node) return undefined;
  const { $schema: _, ...schema } = typedValue(node, ANYTHING, report) as JsonSchema;
  standardize(schema);
  metaValidator ??= new Ajv2020({ logger: false });
  const [error] = metaValidator.validateSchema(schema) ? [] : (metaValidator.errors ?? []);
  if (!error) return schema;
  const trail = error.instancePath.split("/").slice(1);
  const place = trail.reduce((current, key) => field(current, key) ?? current, node);
  const allowed = error.params.allowedValues ? ` (${error.params.allowedValues.join(", ")})` : "";
  report(
    "invalid_schema",
    place,
    `This is not valid JSON Schema: "${trail.at(-1)}" ${error.message}${allowed}.`,
    "Correct it by JSON Schema 2020-12.",
  );
  return undefined;
}

/** The schema of the result, from the `output` of each alternative. Any of them may be the one that runs. */
export function lowerOutputSchema(outputs: readonly (Node | undefined)[], report: Report): JsonSchema | undefined {
  const stated = outputs
    .map((output) => lowerSchema(field(output, "schema"), report))
    .filter((schema) => schema !== undefined);
  const schemas = [...new Map(stated.map((schema) => [JSON.stringify(schema), schema])).values()];
  if (schemas.length <= 1) return schemas[0];
  // References are resolved from the root.
  const definitions = schemas.flatMap(({ $defs }) => Object.entries(isRecord($defs) ? $defs : {}));
  return compact({
    anyOf: schemas.map(({ $defs: _, ...schema }) => schema),
    $defs: definitions.length > 0 ? Object.fromEntries(definitions) : undefined,
  });
}
