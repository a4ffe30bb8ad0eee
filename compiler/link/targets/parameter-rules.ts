// What each provider asks of a tool's parameters, in the form that its adapter sends by default.
// Tool names, top-level parameter names and the root of the schema already suit every provider.

import { allowedValues, propertiesOf, typesOf } from "../../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../../runtime/core/api.js";
import { strictForm } from "../../../runtime/integrations/adapters/strict-schema.js";
import { type SchemaPath, subschemas } from "../../../runtime/integrations/adapters/subschemas.js";
import type { Code } from "../../diagnostics/catalogue.js";
import type { Target } from "./names.js";

export interface Finding {
  code: Code;
  path: SchemaPath;
  message: string;
  hint: string;
}

type Rule = (schema: JsonSchema, path: SchemaPath) => Finding[];

const RENAME = 'Rename it, and map it to the name that the API wants under "execution".';

const propertyNames =
  (code: Code, allowed: RegExp, describe: (name: string) => string): Rule =>
  (schema, path) =>
    Object.keys(propertiesOf(schema))
      .filter((name) => !allowed.test(name))
      .map((name) => ({ code, path: [...path, "properties", name], message: describe(name), hint: RENAME }));

/** One definition cannot lack `items`, but overrides can: one removes a parameter, and a later one restates a part. */
const arrayItems =
  (provider: string): Rule =>
  (schema, path) => {
    if (!typesOf(schema).includes("array") || schema.items) return [];
    const message = `${provider} rejects an array without "items", which is what the overrides leave here.`;
    return [{ code: "target_rejects", path: [...path, "type"], message, hint: 'State "items" in this override too.' }];
  };

const unicodeClasses: Rule = ({ pattern }, path) => {
  if (typeof pattern !== "string" || !/\\[pP]\{/.test(pattern.replaceAll("\\\\", ""))) return [];
  const message = "OpenAI may reject a pattern with a Unicode class, which its validator does not read as a regex.";
  return [{ code: "target_may_reject", path: [...path, "pattern"], message, hint: "Use ranges, such as [A-Za-z]." }];
};

const plainEnums: Rule = (schema, path) => {
  const isPlain = (value: unknown) => value === null || typeof value === "string" || typeof value === "number";
  if (!Array.isArray(schema.enum) || allowedValues(schema)?.every(isPlain)) return [];
  const message = "Gemini documents only strings and numbers as enum values, and may reject or ignore these.";
  return [{ code: "target_may_reject", path: [...path, "enum"], message, hint: "Use strings, or remove the enum." }];
};

const RULES: Record<Target, Rule[]> = {
  openai: [arrayItems("OpenAI"), unicodeClasses],
  anthropic: [
    propertyNames(
      "target_rejects",
      /^[\w.-]{1,64}$/,
      (name) => `Anthropic rejects the property name "${name}": it takes 1 to 64 of A-Z, a-z, 0-9, "_", "." and "-".`,
    ),
  ],
  gemini: [
    arrayItems("Gemini"),
    plainEnums,
    // The rule is stated for `parameters`, and the adapter sends `parametersJsonSchema`.
    propertyNames(
      "target_may_reject",
      /^[A-Za-z_]\w{0,63}$/,
      (name) =>
        `Gemini may reject the property name "${name}": it documents up to 64 of A-Z, a-z, 0-9 and "_", with no digit first.`,
    ),
  ],
  mcp: [],
};

function strictFindings(tool: string, parameters: JsonSchema): Finding[] {
  return strictForm(parameters).obstacles.map(({ path, reason }) => ({
    code: "cannot_be_strict",
    path,
    message: `${tool} cannot use OpenAI's strict mode: this ${reason}.`,
    hint: "The tool still works, as it is sent without strict mode. Change this only if you want that mode for it.",
  }));
}

export function parameterFindings(target: Target, tool: string, parameters: JsonSchema): Finding[] {
  const found = [...subschemas(parameters)].flatMap((part) => RULES[target].flatMap((rule) => rule(...part)));
  const isRejected = found.some(({ code }) => code === "target_rejects");
  return target === "openai" && !isRejected ? [...found, ...strictFindings(tool, parameters)] : found;
}
