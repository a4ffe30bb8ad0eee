// Turns what `register` and `alias` are given into tools, or throws with what to change.
import type { AliasOptions, CodeTool, JsonSchema, ParametersSchema } from "../core/api.js";
import { hasSecretName } from "../core/environment.js";
import { cloneJson, compact, isRecord } from "../core/json/value.js";
import { LIMITS } from "../core/limits.js";
import { suggest, TOOL_NAME, TOOLSET_NAME } from "../core/names.js";
import type { Catalog } from "./catalog.js";
import { isCodeTool, type Tool } from "./tool.js";
import { meansEveryToolset } from "./toolset-graph.js";

function checkName(name: unknown): void {
  if (typeof name === "string" && TOOL_NAME.test(name)) return;
  const rule = "start with a letter and hold at most 64 letters, digits and underscores";
  throw new TypeError(`Invalid tool name ${JSON.stringify(name)}: it must ${rule}.`);
}

export function isParametersSchema(schema: unknown): schema is JsonSchema {
  return isRecord(schema) && (schema.type ?? "object") === "object" && isRecord(schema.properties ?? {});
}

/** A private copy, with the two keys that every provider expects. */
export function completeParameters(schema: JsonSchema = { properties: {} }): ParametersSchema {
  const open = schema.properties === undefined && schema.additionalProperties === undefined;
  const { type: _, properties, ...rest } = compact(cloneJson(schema));
  return {
    type: "object",
    properties: (properties ?? {}) as ParametersSchema["properties"],
    ...(open && { additionalProperties: true }),
    ...rest,
  };
}

function problemWith(tool: CodeTool<never>): string | undefined {
  const { toolset, schema, requiresEnv = [], maxResultSizeChars = LIMITS.resultChars } = tool;
  if (typeof tool.handler !== "function") return "handler must be a function";
  if (typeof schema?.description !== "string") return "schema.description must be a string";
  if (!isParametersSchema(schema.parameters ?? {})) return 'schema.parameters must be a JSON Schema of type "object"';
  if (
    toolset !== undefined &&
    (typeof toolset !== "string" || !TOOLSET_NAME.test(toolset) || meansEveryToolset(toolset))
  ) {
    return 'toolset must be letters, digits, "_" and "-", and not "all"';
  }
  if (!Array.isArray(requiresEnv) || requiresEnv.some((name) => typeof name !== "string"))
    return "requiresEnv must be a list of variable names";
  if (!(maxResultSizeChars >= LIMITS.minResultChars))
    return `maxResultSizeChars must be ${LIMITS.minResultChars} or more`;
  const notCallable = (["checkFn", "dynamicSchemaOverrides"] as const).find(
    (member) => tool[member] != null && typeof tool[member] !== "function",
  );
  return notCallable && `${notCallable} must be a function`;
}

function checkNameIsFree(catalog: Catalog, { name, toolset }: CodeTool<never>): void {
  const existing = catalog.get(name);
  if (!existing) return;
  const { graph } = catalog;
  // A toolset that merely lists a tool does not own it, if the tool names one itself.
  const holders =
    existing.toolset === undefined
      ? graph.holdersOf(name).filter((holder) => graph.ownTools(holder).includes(name))
      : [graph.canonical(existing.toolset) ?? existing.toolset];
  const sameOwner =
    toolset === undefined
      ? existing.toolset === undefined && isCodeTool(existing)
      : holders.includes(graph.canonical(toolset) ?? toolset);
  if (sameOwner) return;
  const owner = holders.length > 0 ? `is held by toolset "${holders[0]}"` : "already exists";
  throw new Error(`Cannot register ${name}: it ${owner}. Choose another name, or pass override: true to replace it.`);
}

export function toolFromCode(catalog: Catalog, source: CodeTool<never>): Tool {
  checkName(source?.name);
  const problem = problemWith(source);
  if (problem) throw new TypeError(`Cannot register ${source.name}: ${problem}.`);
  if (!source.override) checkNameIsFree(catalog, source);
  const { checkFn, dynamicSchemaOverrides, requiresEnv = [] } = source;
  // A method on a prototype is shared by instances that may each answer differently.
  const identity = checkFn && Object.hasOwn(source, "checkFn") ? checkFn : source;
  return {
    name: source.name,
    toolset: source.toolset,
    description: source.schema.description,
    parameters: completeParameters(source.schema.parameters ?? undefined),
    requires: [...requiresEnv],
    secrets: requiresEnv.filter(hasSecretName),
    maxResultChars: source.maxResultSizeChars,
    readOnly: source.readOnly,
    destructive: source.destructive,
    confirm: source.confirm,
    codeCheck: checkFn ? { run: checkFn.bind(source), identity } : undefined,
    schemaOverride: dynamicSchemaOverrides?.bind(source),
    executions: [{ type: "handler", run: (args, context) => source.handler(args as never, context) }],
  };
}

export function toolFromAlias(catalog: Catalog, target: string, { name, description, args = {} }: AliasOptions): Tool {
  const original = catalog.get(target);
  if (!original) {
    const names = catalog.sorted.map((tool) => tool.name);
    throw new Error(`Cannot alias ${target}: there is no such tool. ${suggest(String(target), names, "tools")}`);
  }
  checkName(name);
  if (catalog.get(name)) throw new Error(`Cannot name an alias ${name}: that tool exists. Choose another name.`);
  if (!isRecord(args)) throw new TypeError(`Cannot alias ${target}: args must be an object.`);
  if (description !== undefined && typeof description !== "string")
    throw new TypeError(`Cannot alias ${target}: description must be a string.`);
  for (let link = catalog.originalOf(target); link !== undefined; link = catalog.originalOf(link)) {
    if (link === name) throw new Error(`Cannot name an alias ${name}: ${target} is already an alias of that name.`);
  }
  const { parameters } = original;
  const known = Object.keys(parameters.properties);
  const unknown = Object.keys(args).find((key) => !known.includes(key));
  if (unknown !== undefined && !parameters.additionalProperties) {
    throw new Error(
      `Cannot pin "${unknown}": ${target} has no such parameter. ${suggest(unknown, known, "parameters")}`,
    );
  }
  return {
    name,
    description: description ?? original.description,
    parameters,
    executions: [{ type: "alias", target, description, args: cloneJson(args) }],
  };
}
