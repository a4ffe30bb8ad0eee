// What the meta-schema cannot say about a parameter's schema.

import { compilePattern } from "../../../runtime/arguments/pattern-cost.js";
import { typesOf } from "../../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../../runtime/core/api.js";
import { messageOf } from "../../../runtime/core/failure.js";
import type { Json } from "../../../runtime/core/json/value.js";
import type { Report } from "../../diagnostics/reporter.js";
import type { Place } from "../../diagnostics/source-file.js";
import { entryOf, field, isDamaged, itemsOf, type Node } from "../../source/nodes.js";
import { warnOfUnreadVariable } from "../literals/typed-value.js";
import { checkFormat } from "./format-check.js";
import { valueProblem } from "./value-check.js";

const KEYWORDS_BY_TYPE: Record<string, string[]> = {
  string: ["minLength", "maxLength", "pattern"],
  number: ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"],
  array: ["items", "minItems", "maxItems", "uniqueItems"],
  object: ["properties", "additionalProperties", "minProperties", "maxProperties"],
};
const BOUNDS = [
  ["minimum", "maximum"],
  ["minLength", "maxLength"],
  ["minItems", "maxItems"],
  ["minProperties", "maxProperties"],
] as const;

function checkKeywords(node: Node, schema: JsonSchema, report: Report): void {
  const types = typesOf(schema).map((type) => (type === "integer" ? "number" : type));
  for (const [type, keywords] of Object.entries(KEYWORDS_BY_TYPE)) {
    if (types.length === 0 || types.includes(type)) continue;
    for (const keyword of keywords) {
      const key = entryOf(node, keyword)?.key;
      if (key)
        report(
          "invalid_schema",
          key,
          `"${keyword}" has no effect on type ${typesOf(schema).join(" or ")}.`,
          `It applies to type ${type}: change the type, or remove it.`,
        );
    }
  }
  for (const [low, high] of BOUNDS) {
    if (!((schema[low] as number) > (schema[high] as number))) continue;
    report(
      "invalid_schema",
      field(node, low) ?? node,
      `"${low}" is above "${high}", so no value fits.`,
      "Swap or correct them.",
    );
  }
  try {
    if (typeof schema.pattern === "string") compilePattern(schema.pattern);
  } catch (thrown) {
    report(
      "invalid_schema",
      field(node, "pattern") ?? node,
      `${messageOf(thrown)}.`,
      "Write a JavaScript regular expression, without slashes or flags.",
    );
  }
}

function checkValues(node: Node, schema: JsonSchema, report: Report): void {
  const { enum: members, ...withoutEnum } = schema;
  const key = entryOf(node, "enum")?.key;
  const items = itemsOf(field(node, "enum"));
  const isForItems = schema.type === "array" && items.every(({ kind }) => kind === "scalar");
  if (key && isForItems)
    report(
      "invalid_enum",
      key,
      "This enum applies to the whole array, so no value fits.",
      'Move it under "items", to limit what the array holds.',
    );
  for (const [index, item] of isForItems ? [] : items.entries()) {
    const isBig = item.kind === "scalar" && typeof item.value === "bigint" && !typesOf(schema).includes("string");
    const problem = isBig
      ? "it is beyond 2^53, so use type string"
      : valueProblem((members as Json[])[index] ?? null, withoutEnum);
    if (problem)
      report(
        "invalid_enum",
        item,
        `This enum value breaks its own schema: ${problem}.`,
        "Correct the value or the schema.",
      );
  }
  const stated = field(node, "default");
  const problem = stated && schema.default !== undefined ? valueProblem(schema.default as Json, schema) : undefined;
  if (stated && problem)
    report(
      "invalid_default",
      stated,
      `The default breaks its own schema: ${problem}.`,
      "Correct the default or the schema.",
    );
  else warnOfUnreadVariable(stated, "a parameter's schema", report);
}

/** `owner` is where to point when something is missing. */
export function checkSchema(node: Node, schema: JsonSchema, owner: Place, report: Report): void {
  if (typesOf(schema).includes("array") && !schema.items && !isDamaged(node)) {
    report(
      "missing_items",
      owner,
      'This array has no "items", and model providers reject that.',
      'Say what it holds, as in "items: { type: string }".',
    );
  }
  checkKeywords(node, schema, report);
  checkFormat(field(node, "format"), report);
  checkValues(node, schema, report);
}
