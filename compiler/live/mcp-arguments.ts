// Whether a server still takes what a tool's YAML can send it.
import { asSchema, isRequired, propertiesOf } from "../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../runtime/core/api.js";
import { type Fields, getOwn, isRecord } from "../../runtime/core/json/value.js";
import { suggest } from "../../runtime/core/names.js";
import type { McpPlan } from "../../runtime/plan/mcp.js";
import type { ToolPlan, ValuePlan } from "../../runtime/plan/project.js";
import type { Place } from "../diagnostics/source-file.js";
import { printYaml } from "../importing/print-yaml.js";
import { placeAt, placeInParameters } from "../link/targets/places.js";
import type { Settings } from "../lower/context/tool-context.js";
import type { LoweredTool } from "../lower/tool.js";
import { lowerProperties } from "../lower/values/parameter-schema.js";
import { entriesOf, entryOf, field } from "../source/nodes.js";
import { readYaml } from "../source/read-yaml.js";
import type { Rule } from "../upstream/argument-rules.js";
import type { ListedTool } from "../upstream/listed-tool.js";
import { type Argument, type Inputs, inputsOf } from "../upstream/tool.js";
import { breaches } from "./mcp-rules.js";
import { type Misfit, misfits } from "./schema-fit.js";

/** What the YAML sends for one argument. */
interface Sent {
  /** Absent if it is computed, and so cannot be known. */
  schema?: JsonSchema | undefined;
  /** Where that schema is among the parameters. */
  trail?: string[];
  isOptional: boolean;
}

export interface Mismatch {
  place: Place;
  /** Follows "The server". */
  clause: string;
  hint?: string;
}

export interface Comparison {
  mismatches: Mismatch[];
  /** What may not fit, though nothing shows it. */
  uncompared: string[];
}

function sentFrom(path: readonly string[], { parameters, pinned }: ToolPlan): Sent {
  if (getOwn(pinned?.templates ?? {}, path[0] ?? "")) return { isOptional: false };
  if (pinned && Object.hasOwn(pinned.args, path[0] ?? "")) {
    const value = path.reduce<unknown>(
      (outer, name) => (isRecord(outer) ? getOwn(outer, name) : undefined),
      pinned.args,
    );
    return { schema: value === undefined ? undefined : { const: value }, isOptional: value === undefined };
  }
  let [schema, isOptional]: [JsonSchema | undefined, boolean] = [parameters, false];
  for (const name of path) {
    const inner: JsonSchema | undefined = getOwn(propertiesOf(schema ?? {}), name);
    isOptional ||= inner !== undefined && !isRequired(schema ?? {}, name) && inner.default === undefined;
    schema = inner;
  }
  return { schema, isOptional, trail: path.flatMap((name) => ["properties", name]) };
}

/** By the server's names. Undefined if one expression gives them all. */
function argumentsSent(tool: ToolPlan, plan: McpPlan, wanted: Inputs["args"]): Map<string, Sent> | undefined {
  const sentAs = (value: ValuePlan, own: Argument | undefined): Sent => {
    if ("value" in value && "arg" in value.value) return sentFrom(value.value.arg, tool);
    if ("const" in value) return { schema: { const: value.const }, isOptional: false };
    // The import's own expression only renames, so the parameter can be compared with what an import would write now.
    const isRenaming =
      "expr" in value && typeof own?.value === "object" && plan.expressions?.[value.expr]?.jsonata === own.value.$expr;
    return isRenaming ? sentFrom([own.name], tool) : { isOptional: false };
  };
  const { args } = plan;
  if (args)
    return "map" in args
      ? new Map(args.map.map(([wire, value]) => [wire, sentAs(value, wanted.get(wire))]))
      : undefined;
  const names = [
    ...Object.keys(propertiesOf(tool.parameters)),
    ...Object.keys({ ...tool.pinned?.args, ...tool.pinned?.templates }),
  ];
  return new Map(names.map((name) => [name, sentFrom([name], tool)]));
}

function lowered(parameters: Fields): JsonSchema {
  const ignore = () => {};
  const [node] = readYaml("parameters.yaml", printYaml({ parameters }), ignore).documents;
  return lowerProperties(entriesOf(field(node, "parameters")), ignore);
}

/** `earlier` are the arguments that the server had at the import, and `rules` those that it has made since. */
export function compareArguments(
  { plan: tool, source }: LoweredTool,
  { plan, settings }: { plan: McpPlan; settings: Settings },
  listed: ListedTool,
  earlier: readonly string[],
  rules: readonly Rule[],
): Comparison {
  const { parameters, args, isOpen, isCut } = inputsOf(listed);
  const sent = argumentsSent(tool, plan, args);
  if (!sent) return { mismatches: [], uncompared: ["the computed arguments"] };
  const theirs = lowered(parameters);
  const mapping = entryOf(settings, "args");
  const list = mapping?.key ?? entryOf(source.node, "parameters")?.key ?? field(settings, "tool") ?? settings.key;
  const placeOf = (wire: string, { trail }: Sent, inner: Misfit["trail"] = []) =>
    trail ? placeInParameters(source.node, [], [...trail, ...inner]) : placeAt(mapping?.value, [wire], list);
  const found: Mismatch[] = [];
  for (const [wire, { name }] of args) {
    const own = sent.get(wire);
    if (!isRequired(theirs, name) || (own && !own.isOptional)) continue;
    const clause = `requires "${wire}", which this tool ${own ? "may leave out" : "does not send"}`;
    found.push({ place: own ? placeOf(wire, own) : list, clause });
  }
  for (const [wire, own] of sent) {
    const name = args.get(wire)?.name;
    if (name !== undefined && own.schema)
      for (const { trail, clause } of misfits(own.schema, asSchema(propertiesOf(theirs)[name]), wire))
        found.push({ place: placeOf(wire, own, trail), clause });
    else if (name === undefined && (!isOpen || earlier.includes(wire)))
      found.push({
        place: placeOf(wire, mapping ? { isOptional: false } : own),
        clause: `has no argument "${wire}"`,
        hint: suggest(wire, args.keys(), "arguments"),
      });
  }
  const uncompared = [
    ...(isCut ? ["what is too deep or too long for a parameter"] : []),
    ...[...sent].flatMap(([wire, { schema, isOptional }]) => (schema || isOptional ? [] : `the computed "${wire}"`)),
  ];
  for (const rule of rules) {
    const clauses = breaches(rule, sent, listed.input);
    if (clauses) found.push(...clauses.map((clause) => ({ place: list, clause })));
    else uncompared.push(`"${rule.keyword}"${rule.path.length > 0 ? ` of "${rule.path.join(".")}"` : ""}`);
  }
  return { mismatches: found, uncompared: [...new Set(uncompared)] };
}
