import { ANYTHING, asSchema, branchesOf, propertiesOf, typesOf } from "../../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../../runtime/core/api.js";
import { getOwn, type Json, setOwn } from "../../../runtime/core/json/value.js";
import type { Report } from "../../diagnostics/reporter.js";
import { flagOf, type Node, type Scalar } from "../../source/nodes.js";

export function reportNotFinite(node: Scalar, report: Report): void {
  report(
    "invalid_value",
    node,
    `${node.spelling} is not a number that JSON can hold.`,
    "Use a finite number, or put it in quotes if it is text.",
  );
}

function typedScalar(node: Scalar, schema: JsonSchema, report: Report): Json {
  const { value, spelling } = node;
  const types = (branchesOf(schema) ?? [schema]).flatMap(typesOf);
  if (value === null) return null;
  if (typeof value === "string") {
    if (types.includes("string")) return value;
    // Quotes around a number are dropped only if the number reads back the same.
    const takesNumbers = types.includes("number") || types.includes("integer");
    const number = Number(value);
    if (takesNumbers && String(number) === value && Math.abs(number) <= Number.MAX_SAFE_INTEGER) return number;
    return types.includes("boolean") ? (flagOf(node) ?? value) : value;
  }
  const fitsAsIs =
    typeof value === "boolean" ? types.includes("boolean") : types.includes("number") || types.includes("integer");
  if (types.includes("string") && !fitsAsIs) return spelling;
  if (typeof value === "bigint") return String(value);
  if (typeof value === "number" && !Number.isFinite(value)) reportNotFinite(node, report);
  return value;
}

/** A YAML value, read as the type that its schema wants: `01234` is text for a string, `yes` is true for a boolean. */
export function typedValue(node: Node, schema: JsonSchema, report: Report): Json {
  if (node.kind === "scalar") return typedScalar(node, schema, report);
  if (node.kind === "list") return node.items.map((item) => typedValue(item, asSchema(schema.items), report));
  const fields: Record<string, Json> = {};
  for (const [key, { value }] of node.entries) {
    setOwn(
      fields,
      key,
      typedValue(value, getOwn(propertiesOf(schema), key) ?? asSchema(schema.additionalProperties ?? ANYTHING), report),
    );
  }
  return fields;
}

/** Warns of `${NAME}` in a place where it stays as it is. */
export function warnOfUnreadVariable(node: Node | undefined, where: string, report: Report): void {
  const name = node?.kind === "scalar" ? /\$\{([A-Z_][A-Z0-9_]*)(?::-[^}]*)?\}/.exec(node.spelling)?.[1] : undefined;
  if (!node || name === undefined) return;
  report(
    "variable_not_read",
    node,
    `\${${name}} is plain text here: variables are not read in ${where}.`,
    `Read it under "execution" instead, as in "{{#if a}}{{a}}{{else}}\${${name}}{{/if}}".`,
  );
}
