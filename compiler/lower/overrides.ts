import type { JsonSchema } from "../../runtime/core/api.js";
import { getOwn, sameJson } from "../../runtime/core/json/value.js";
import { suggest } from "../../runtime/core/names.js";
import type { OverridePlan, ParameterPatch } from "../../runtime/plan/project.js";
import {
  type Entry,
  entriesOf,
  field,
  flagOf,
  isNull,
  type Node,
  namesOf,
  scalarOf,
  scalarsOf,
} from "../source/nodes.js";
import { requiredVariables, type ToolContext, unlessEmpty, withoutParameters } from "./context/tool-context.js";
import { lowerTemplate } from "./template/lowering.js";
import { checkSegments } from "./template/placement.js";
import { lowerSchema } from "./values/parameter-schema.js";

/** Lowers the parameter with the patch merged in, so that the two are checked together, and keeps what changed. */
function lowerPatch({ key, value }: Entry, base: Entry, { parameters, report }: ToolContext): ParameterPatch | null {
  if (isNull(value) || value.kind !== "map") return null;
  const before = getOwn(parameters.schema.properties, key.spelling) ?? {};
  const entries = new Map([...entriesOf(base.value), ...entriesOf(value)].map((entry) => [entry.key.spelling, entry]));
  const after = lowerSchema({ ...value, entries }, key, (code, place, message, hint) =>
    report(
      code,
      place,
      message,
      code === "invalid_default"
        ? 'The override changes this parameter: give it a default that fits there, or "default: null".'
        : hint,
    ),
  );
  const schema: JsonSchema = {};
  for (const keyword of new Set([...Object.keys(before), ...Object.keys(after)])) {
    if (value.entries.has(keyword) || !sameJson(before[keyword], after[keyword]))
      schema[keyword] = after[keyword] ?? null;
  }
  return { schema, required: flagOf(field(value, "required")) };
}

function lowerPatches(node: Node | undefined, context: ToolContext): OverridePlan["parameters"] {
  const { parameters, report } = context;
  const patches = entriesOf(node).flatMap((entry) => {
    const name = entry.key.spelling;
    const base = parameters.entries.get(name);
    if (!base && !parameters.uncertain)
      report("unknown_parameter", entry.key, `Unknown parameter "${name}".`, () =>
        suggest(name, parameters.entries.keys(), "parameters"),
      );
    return base ? [[name, lowerPatch(entry, base, context)] as const] : [];
  });
  return patches.length > 0 ? Object.fromEntries(patches) : undefined;
}

/** Adds the variables that the description reads to `context.variables`. */
export function lowerOverride(node: Node, context: ToolContext): OverridePlan {
  const when = field(node, "when");
  for (const tool of [...scalarsOf(field(when, "tools")), ...scalarsOf(field(when, "not_tools"))])
    context.toolMentions.push({ name: tool.spelling, place: tool });
  const text = scalarOf(field(node, "description"));
  const own = withoutParameters(context);
  const description = text && lowerTemplate(text, "description", own);
  if (description) checkSegments(description, context.report);
  // A variable is needed only while its entry applies.
  context.variables.push(...own.variables.map((use) => ({ ...use, required: use.required && !when })));
  return {
    env: namesOf(field(when, "env")),
    notEnv: namesOf(field(when, "not_env")),
    tools: namesOf(field(when, "tools")),
    notTools: namesOf(field(when, "not_tools")),
    description: description?.template,
    requires: unlessEmpty(requiredVariables(own.variables)),
    parameters: lowerPatches(field(node, "parameters"), context),
    hide: flagOf(field(node, "hide")),
  };
}
