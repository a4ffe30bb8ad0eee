import { ANYTHING } from "../../../../runtime/arguments/schema-shape.js";
import { suggest } from "../../../../runtime/core/names.js";
import type { ExpressionPlan, StepPlan } from "../../../../runtime/plan/project.js";
import {
  type Entry,
  entriesOf,
  field,
  isDamaged,
  itemsOf,
  type Node,
  type Scalar,
  scalarOf,
} from "../../../source/nodes.js";
import { PlaceWithin } from "../../../source/scalar-place.js";
import { checkArgumentName } from "../../checks/jsonata-check.js";
import { argumentsOf, type ToolContext, unlessEmpty } from "../../context/tool-context.js";
import { lowerExpression } from "../../values/expression.js";
import { lowerValue } from "../../values/value-tree.js";

/** A context in which `steps` is one more parameter, whose fields are the steps so far. */
function seeingSteps(context: ToolContext, anyEntry: Entry): ToolContext {
  const { earlier = [] } = context.steps ?? {};
  const { schema, entries, uncertain } = context.parameters;
  const steps = {
    type: "object",
    properties: Object.fromEntries(earlier.map((id) => [id, ANYTHING])),
    required: earlier,
    additionalProperties: false,
  };
  const parameters = {
    schema: { ...schema, properties: { ...schema.properties, steps }, required: [...(schema.required ?? []), "steps"] },
    entries: new Map(entries).set("steps", anyEntry),
    uncertain,
  };
  return { ...context, parameters, expressions: [] };
}

/** Checks the name after `args.` or `steps.`, which the check of JSONata does not reach. */
function checkSecondNames(scalar: Scalar, context: ToolContext): void {
  const { earlier = [], uncertain } = context.steps ?? {};
  for (const { 1: root, 2: name, index } of scalar.spelling.matchAll(
    /"[^"]*"|'[^']*'|(?<![\w.$])(args|steps)\b(?:\.(\w+))?/g,
  )) {
    const place = new PlaceWithin(scalar, index, index + `${root}.${name}`.length);
    if (root === "args" && name) checkArgumentName(name, place, context);
    else if (root === "args") for (const parameter of context.parameters.entries.keys()) context.used.add(parameter);
    else if (name && !uncertain && !earlier.includes(name))
      context.report("invalid_step", place, `No step before this one has the id "${name}".`, () =>
        suggest(name, earlier, "earlier steps"),
      );
  }
}

function lowerWhen(scalar: Scalar, anyEntry: Entry, context: ToolContext): ExpressionPlan {
  const entries = new Map([
    ["args", anyEntry],
    ["steps", anyEntry],
    ...(scalar.spelling.includes("$args") ? context.parameters.entries : []),
  ]);
  const report: ToolContext["report"] = (code, place, message, hint) =>
    context.report(
      code,
      place,
      message,
      code === "unknown_parameter" ? 'In "when", write args.NAME for an argument and steps.ID for a result.' : hint,
    );
  checkSecondNames(scalar, context);
  return lowerExpression(scalar, "arguments", { ...context, report, parameters: { ...context.parameters, entries } })
    .plan;
}

function expressionsIn(node: Node | undefined): Scalar[] {
  const own = scalarOf(field(node, "$expr"));
  return own
    ? [own]
    : (node?.kind === "list" ? node.items : entriesOf(node).map(({ value }) => value)).flatMap(expressionsIn);
}

export function lowerSteps(list: Node | undefined, context: ToolContext): StepPlan[] {
  const { report, parameters, toolMentions, stepUses } = context;
  const clash = parameters.entries.get("steps")?.key;
  if (clash)
    report("duplicate_name", clash, 'In a tool with steps, "steps" holds their results.', "Rename this parameter.");
  const earlier: string[] = [];
  let uncertain = false;
  return itemsOf(list).flatMap((node) => {
    const [id, tool, when] = ["id", "tool", "when"].map((key) => scalarOf(field(node, key)));
    const stated = field(node, "args");
    uncertain ||= !id;
    if (!id) return [];
    const within = { ...context, steps: { earlier: [...earlier], uncertain } };
    const anyEntry = { key: id, value: node };
    const own = seeingSteps(within, anyEntry);
    const args = stated && lowerValue(stated, { position: "body", asText: false }, own);
    if (stated && args && ("const" in args || "text" in args))
      report(
        "invalid_step",
        stated,
        '"args" is a map of arguments.',
        'Write it as in args: { id: "{{steps.find.id}}" }.',
      );
    for (const source of expressionsIn(stated)) if (source.spelling.includes("steps")) checkSecondNames(source, within);
    const step = {
      id: id.spelling,
      tool: tool?.spelling ?? "",
      args,
      readsSteps: argumentsOf(args).includes("steps") || undefined,
      when: when && lowerWhen(when, anyEntry, within),
      expressions: unlessEmpty(own.expressions),
    };
    if (earlier.includes(step.id))
      report("duplicate_name", id, `An earlier step has the id "${step.id}".`, "Rename one of them.");
    earlier.push(step.id);
    if (!tool) return [];
    const mention = { name: tool.spelling, place: tool };
    toolMentions.push(mention);
    stepUses.push({
      tool: mention,
      args: (args ? "map" in args : !isDamaged(node))
        ? entriesOf(stated).map(({ key }) => ({ name: key.spelling, place: key }))
        : undefined,
    });
    return step;
  });
}

/** Templates say `steps.ID`, so authors write it in `output` too, where it would quietly match nothing. */
export function checkStepsPrefix(output: Node | undefined, steps: readonly StepPlan[], { report }: ToolContext): void {
  const ids = new Set(steps.map(({ id }) => id));
  const transform = ids.has("steps") ? undefined : scalarOf(field(output, "transform"));
  if (!transform) return;
  for (const { 0: written, 1: id = "", index } of transform.spelling.matchAll(
    /"[^"]*"|'[^']*'|(?<![\w.$])steps\.(\w+)/g,
  )) {
    if (ids.has(id))
      report(
        "invalid_step",
        new PlaceWithin(transform, index, index + written.length),
        'A transform sees the results by their ids, with no "steps" around them.',
        `Write ${id}.`,
      );
  }
}
