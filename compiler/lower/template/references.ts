// Resolves the names in a template against the tool's parameters.

import { ANYTHING, asSchema, propertiesOf, typesOf } from "../../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../../runtime/core/api.js";
import { getOwn } from "../../../runtime/core/json/value.js";
import { nearMisses, suggest } from "../../../runtime/core/names.js";
import type { LoopFact, Operand } from "../../../runtime/plan/project.js";
import type { Place } from "../../diagnostics/source-file.js";
import { declarationOf } from "../context/declaration.js";
import type { ToolContext } from "../context/tool-context.js";

/** An operand, with what is known of its value. */
export interface Reference {
  operand: Operand;
  schema: JsonSchema;
  /** The optional arguments that it cannot do without, as dotted paths. */
  optional: string[];
  /** The paths that are known to be present when it is true. */
  proves: string[];
}

export interface Loop {
  item: JsonSchema;
  /** From `as |item key|`. */
  names: readonly string[];
}

/** A name as Handlebars parses it: `../a.b` has depth 1, and `@index` is data. */
export interface Name {
  parts: readonly string[];
  depth: number;
  data: boolean;
}

const LOOP_FACTS: readonly string[] = ["index", "key", "first", "last"] satisfies LoopFact[];

export function known(operand: Operand, schema: JsonSchema = ANYTHING): Reference {
  return { operand, schema, optional: [], proves: [] };
}

/** Stands in for what could not be resolved, so that checking can go on. */
export const UNRESOLVED = known({ literal: "" });

/** The schema of a field; undefined if the value cannot have it. */
function fieldSchema(parent: JsonSchema, key: string): JsonSchema | undefined {
  const types = typesOf(parent);
  const stated = getOwn(propertiesOf(parent), key);
  if (stated) return stated;
  if (key === "length" && (types.includes("array") || types.includes("string"))) return { type: "integer", default: 0 };
  if (types.includes("array") && /^\d+$/.test(key)) return asSchema(parent.items);
  const isOpen = (types.length === 0 || types.includes("object")) && parent.additionalProperties !== false;
  return isOpen ? asSchema(parent.additionalProperties) : undefined;
}

const requiredNames = new WeakMap<JsonSchema, ReadonlySet<unknown>>();

/** By a set, as a tool may have as many placeholders as required parameters. */
function isRequired(schema: JsonSchema, key: string): boolean {
  const names = requiredNames.get(schema) ?? new Set(Array.isArray(schema.required) ? schema.required : []);
  requiredNames.set(schema, names);
  return names.has(key);
}

function follow(
  root: JsonSchema,
  parts: readonly string[],
  label: string,
  unknown: (index: number, parent: JsonSchema) => void,
): Omit<Reference, "operand"> | undefined {
  let schema = root;
  let optional: string[] = [];
  const proves: string[] = [];
  for (const [index, key] of parts.entries()) {
    const next = fieldSchema(schema, key);
    if (!next) return void unknown(index, schema);
    const path = label + parts.slice(0, index + 1).join(".");
    const isDescribed = schema !== ANYTHING;
    if (isDescribed && !isRequired(schema, key) && next.default === undefined) optional = [path];
    proves.push(path);
    schema = next;
  }
  return { schema, optional, proves };
}

/** Postman and its like write a setting as `{{baseUrl}}`. */
function variableHint(name: string, parameters: Iterable<string>): string {
  if (/^[A-Z][A-Z0-9_]+$/.test(name)) return ` For a variable, write \${${name}}.`;
  const variable = name.replace(/(?<=[a-z\d])(?=[A-Z])|-/g, "_").toUpperCase();
  const isAddress = /(?:^|_)(?:BASE_?URL|URL|URI|HOST|HOSTNAME|SERVER|ENDPOINT|BASE)$/.test(variable);
  const isCredential = /(?:^|_)(?:API_?KEY|TOKEN|SECRET|PASSWORD)$/.test(variable);
  if ((!isAddress && !isCredential) || nearMisses(name, parameters).length > 0) return "";
  const service = isAddress ? ', or state "base_url" in a _service.yaml' : "";
  return ` {{ }} holds an argument, which the model gives. For a setting, write \${${variable}} and set that variable${service}.`;
}

function resolveArgument(parts: readonly string[], place: Place, context: ToolContext, literalHint: string): Reference {
  const { parameters, report, used, steps, tool } = context;
  for (const name of parts[0] === undefined ? parameters.entries.keys() : [parts[0]]) used.add(name);
  const found = follow(parameters.schema, parts, "", (index, parent) => {
    const name = parts[index] ?? "";
    const nearest = (plural: string) => suggest(name, Object.keys(propertiesOf(parent)), plural);
    if (steps && index === 1 && parts[0] === "steps") {
      if (!steps.uncertain)
        report("invalid_step", place, `No step before this one has the id "${name}".`, () => nearest("earlier steps"));
    } else if (index > 0)
      report("unknown_parameter", place, `"${parts.slice(0, index).join(".")}" has no field "${name}".`, () =>
        steps && index === 1 && parts[0] === "item" && !typesOf(parent).includes("object")
          ? `Each item is of type ${typesOf(parent).join(" or ")}. Write {{item}}.`
          : nearest("fields"),
      );
    else if (steps?.earlier.includes(name))
      report(
        "unknown_parameter",
        place,
        `Unknown parameter "${name}".`,
        `For the step's result, write steps.${parts.join(".")}.`,
      );
    else if (!parameters.uncertain) {
      const variable = variableHint(name, parameters.entries.keys());
      // A service's text is checked for each of its tools, and some of them may have the parameter.
      const isInherited = place.file !== tool.file && !variable;
      report(
        "unknown_parameter",
        place,
        isInherited
          ? `Unknown parameter "${name}": the tool in ${tool.file.path} does not have it.`
          : `Unknown parameter "${name}".`,
        () =>
          variable && !/^[A-Z0-9_]+$/.test(name)
            ? variable.trim()
            : `${isInherited ? "Add it to that tool, or move this setting to the tools that have it." : nearest("parameters")}${variable}${literalHint}`,
      );
    }
  });
  return found ? { operand: { arg: [...parts] }, ...found } : UNRESOLVED;
}

function resolveItem(
  parts: readonly string[],
  loop: number,
  loops: readonly Loop[],
  place: Place,
  context: ToolContext,
): Reference {
  const found = follow(loops[loop]?.item ?? ANYTHING, parts, `${loop}:`, (index, parent) => {
    const name = parts[index] ?? "";
    const outer = index === 0 && context.parameters.entries.has(name);
    const hint = outer
      ? `Inside #each, write @root.${name} for the parameter.`
      : () => `${suggest(name, Object.keys(propertiesOf(parent)), "fields")} The item itself is {{this}}.`;
    context.report("unknown_parameter", place, `The items of this #each have no field "${name}".`, hint);
  });
  return found ? { operand: { item: [...parts], loop }, ...found } : UNRESOLVED;
}

function resolveContext([name = "", ...fields]: readonly string[], place: Place, context: ToolContext): Reference {
  const declaration = declarationOf(name, place, context);
  if (!declaration) return UNRESOLVED;
  const { schema, required } = declaration;
  const root = { properties: { [name]: schema }, required: required === false ? [] : [name] };
  const parts = [name, ...fields];
  const found = follow(root, parts, "@context.", (index, parent) =>
    context.report(
      "unknown_context",
      place,
      `"@context.${parts.slice(0, index).join(".")}" has no field "${parts[index]}".`,
      () => suggest(parts[index] ?? "", Object.keys(propertiesOf(parent)), "fields"),
    ),
  );
  return found ? { operand: { context: parts }, ...found } : UNRESOLVED;
}

export function resolveName(
  { parts, depth, data }: Name,
  loops: readonly Loop[],
  place: Place,
  context: ToolContext,
  literalHint = "",
): Reference {
  const [first = "", ...rest] = parts;
  const loop = loops.length - 1 - depth;
  if (data && first === "context") return resolveContext(rest, place, context);
  if (data && first === "root") return resolveArgument(rest, place, context, "");
  if (data && loop >= 0 && LOOP_FACTS.includes(first))
    return known({ fact: first as LoopFact, loop }, { type: "integer" });
  if (data) {
    context.report(
      "unknown_parameter",
      place,
      `@${first} has no meaning here.`,
      "Inside #each there are @index, @key, @first, @last and @root.",
    );
    return UNRESOLVED;
  }
  const named = depth === 0 ? loops.findLastIndex(({ names }) => names.includes(first)) : -1;
  if (named >= 0)
    return loops[named]?.names[0] === first
      ? resolveItem(rest, named, loops, place, context)
      : known({ fact: "key", loop: named });
  return loop >= 0
    ? resolveItem(parts, loop, loops, place, context)
    : resolveArgument(parts, place, context, literalHint);
}
