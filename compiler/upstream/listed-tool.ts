// A tool as an MCP server lists it. Nothing in it is trusted to be of the type that the protocol states.
import { canonicalJson, compact, type Fields, isRecord } from "../../runtime/core/json/value.js";
import { Unsupported } from "../importing/errors.js";
import { digest } from "../importing/names.js";
import type { Listed } from "../importing/record.js";
import { References, unlessBroken } from "../importing/references.js";
import { SchemaMerger } from "../importing/schema/merge.js";
import { asRecord, asText, unlessBlank } from "../importing/values.js";
import { type Rule, rulesIn } from "./argument-rules.js";
import { fieldsOf, resultSchemaOf } from "./result-schema.js";

export interface ListedTool {
  name: string;
  fields: Fields;
  input: SchemaMerger;
  /** Its `outputSchema`, as ours. */
  result: Fields | undefined;
}

export interface Hints {
  readOnly: boolean;
  destructive: boolean;
  /** All of them, in words. */
  told: string;
}

/** The keys below these are names, not keywords. */
const NAMING = /^(?:properties|patternProperties|\$defs|definitions)$/;
const DEEPEST = 200;

/** A reference never leads out of its schema, to a file or the web. */
async function mergerOf(schema: unknown): Promise<SchemaMerger> {
  const outside = new Unsupported("leads out of the tool's schema");
  const options = { read: () => Promise.reject(outside), allowRemote: true };
  return new SchemaMerger(
    asRecord(schema),
    await References.load(asRecord(schema), new URL("file:///schema"), options),
  );
}

/** Of two with one name, a call could reach only one, so the first stands. */
export async function readListing(tools: readonly unknown[]): Promise<Map<string, ListedTool>> {
  const listing = new Map<string, ListedTool>();
  for (const fields of tools.map(asRecord)) {
    const name = asText(fields.name);
    if (listing.has(name)) continue;
    const output = isRecord(fields.outputSchema) && (await mergerOf(fields.outputSchema));
    const result = output ? unlessBroken(() => resultSchemaOf(fields.outputSchema, output)) : undefined;
    listing.set(name, { name, fields, input: await mergerOf(fields.inputSchema), result });
  }
  return listing;
}

/** By the protocol, a tool that says nothing may destroy, and one that only reads does not. */
export function hintsOf({ fields }: ListedTool): Hints {
  const { readOnlyHint, destructiveHint, idempotentHint, openWorldHint } = asRecord(fields.annotations);
  const readOnly = readOnlyHint === true;
  const destructive = !readOnly && destructiveHint !== false;
  const told = [
    readOnlyHint === true ? "read-only" : readOnlyHint === false && "writes",
    !readOnly && (destructiveHint === true ? "destructive" : destructiveHint === false && "not destructive"),
    !readOnly && idempotentHint === true && "idempotent",
    openWorldHint === true ? "open world" : openWorldHint === false && "closed world",
  ];
  return { readOnly, destructive, told: told.filter(Boolean).join(", ") || "none" };
}

export interface Text {
  /** The names of the properties that lead to it. Empty for the tool's own. */
  path: string[];
  text: string;
  digest: string;
}

/** Takes the descriptions out of a schema. */
function withoutTexts(value: unknown, path: string[], texts: Text[], depth = 0, isNaming = false): unknown {
  if (depth > DEEPEST) return undefined;
  if (Array.isArray(value)) return value.map((item) => withoutTexts(item, path, texts, depth + 1));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).flatMap(([key, inner]) => {
    if (isNaming) return [[key, withoutTexts(inner, [...path, key], texts, depth + 1)]];
    if (key === "description" && typeof inner === "string")
      texts.push({ path, text: inner, digest: digest(JSON.stringify([path, inner]), 16) });
    const isIdle = /^(?:description|title|\$schema)$/.test(key);
    return isIdle ? [] : [[key, withoutTexts(inner, path, texts, depth + 1, NAMING.test(key))]];
  });
  return Object.fromEntries(entries);
}

/** What it tells a model, and a digest of the rest of its schemas. */
export function wordingOf({ fields }: ListedTool): { texts: Text[]; schemas: string } {
  const texts: Text[] = [];
  withoutTexts({ description: asText(fields.description) }, [], texts);
  const input = withoutTexts({ ...asRecord(fields.inputSchema), description: undefined }, [], texts);
  const output = withoutTexts(asRecord(fields.outputSchema), ["the result"], texts);
  return { texts, schemas: digest(canonicalJson([input, output]), 16) };
}

export const rulesOf = ({ fields, input }: ListedTool): Rule[] =>
  rulesIn(fields.inputSchema, input, (schema) => withoutTexts(schema, [], []));

export const isTaskOnly = ({ fields }: ListedTool) => asRecord(fields.execution).taskSupport === "required";

export function recordOf(tool: ListedTool, argumentNames: string[]): Listed {
  const { texts, schemas } = wordingOf(tool);
  return compact({
    texts: texts.map((text) => text.digest),
    schemas,
    hints: hintsOf(tool).told,
    arguments: unlessBlank(argumentNames),
    fields: unlessBlank([...fieldsOf(tool.result).keys()]),
    rules: unlessBlank([...new Set(rulesOf(tool).map((rule) => rule.digest))]),
    taskOnly: isTaskOnly(tool) || undefined,
  });
}
