// What the templates and expressions of a step can see.

import { ANYTHING, propertiesOf, typesOf } from "../../../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../../../runtime/core/api.js";
import { suggest } from "../../../../runtime/core/names.js";
import type { ExpressionPlan } from "../../../../runtime/plan/project.js";
import type { Entry, Scalar } from "../../../source/nodes.js";
import { PlaceWithin } from "../../../source/scalar-place.js";
import { checkArgumentName, placeOfToken } from "../../checks/jsonata-check.js";
import { type Ast, collectNames } from "../../checks/jsonata-names.js";
import type { ToolContext } from "../../context/tool-context.js";
import { lowerExpression, planOf } from "../../values/expression.js";
import { nameOf, rootPaths, treeOf } from "../../values/plain-paths.js";

/** These are fields of what a step's expression sees, and no variables. */
function hintingAt(names: string[], report: ToolContext["report"]): ToolContext["report"] {
  return (code, place, message, hint) => {
    const name = code === "unknown_function" && names.find((each) => message.endsWith(` $${each}.`));
    report(code, place, message, name ? `Write ${name}, with no "$".` : hint);
  };
}

/** A context in which `steps` is one more parameter, whose fields are the steps so far. In a loop, so is `item`. */
export function seeingSteps(context: ToolContext, anyEntry: Entry, item: JsonSchema | undefined): ToolContext {
  const { earlier = [] } = context.steps ?? {};
  const { schema, entries, uncertain } = context.parameters;
  const steps = {
    type: "object",
    properties: Object.fromEntries(earlier.map((id) => [id, ANYTHING])),
    required: earlier,
    additionalProperties: false,
  };
  const added = { steps, ...(item && { item }) };
  const names = Object.keys(added);
  const parameters = {
    schema: {
      ...schema,
      properties: { ...schema.properties, ...added },
      required: [...(schema.required ?? []), ...names],
    },
    entries: new Map([...entries, ...names.map((name) => [name, anyEntry] as const)]),
    uncertain,
  };
  return { ...context, parameters, expressions: [], report: hintingAt(names, context.report) };
}

/** Checks the name after `item.` in JSONata, as that of a template is checked. */
export function checkItemFields(scalar: Scalar, item: JsonSchema, { report }: ToolContext): void {
  const types = typesOf(item);
  if (types.length === 0 || (types.includes("object") && item.additionalProperties !== false)) return;
  const fields = Object.keys(propertiesOf(item));
  for (const [root = {}, next = {}] of rootPaths(treeOf(scalar.spelling))) {
    const name = nameOf(next);
    if (isBareItem(root, scalar) && name !== undefined && !fields.includes(name))
      report("unknown_parameter", placeOfToken(scalar, next), `"item" has no field "${name}".`, () =>
        fields.length > 0 ? suggest(name, fields, "fields") : `Each item is of type ${types.join(" or ")}. Write item.`,
      );
  }
}

const isBareItem = (step: Ast, { spelling }: Scalar) =>
  nameOf(step) === "item" && /(?<!\.\s*)item$/.test(spelling.slice(0, step.position));

/** Checks the name after `args.` or `steps.`, which the check of JSONata does not reach. */
export function checkSecondNames(scalar: Scalar, context: ToolContext): void {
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

/** `when` and `for_each`, which see `args` and `steps`. */
export function lowerOverSteps(key: string, scalar: Scalar, anyEntry: Entry, context: ToolContext): ExpressionPlan {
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
      code === "unknown_parameter" || (code === "jsonata_syntax" && scalar.spelling.includes("{{"))
        ? `${code === "jsonata_syntax" ? "JSONata has no {{ }}. " : ""}In "${key}", write args.NAME for an argument and steps.ID for a result.${message.includes('"item"') ? ' To choose among items, filter them in "for_each", as in steps.all.rows[open].' : ""}`
        : hint,
    );
  checkSecondNames(scalar, context);
  return lowerExpression(scalar, "arguments", {
    ...context,
    report: hintingAt(["steps"], report),
    parameters: { ...context.parameters, entries },
  }).plan;
}

/** `$` is the result, so the runtime hands the item over as `$args.item`. No parameter can have that name. */
function withItemAsArgument(scalar: Scalar, ast: Ast): ExpressionPlan {
  const source = rootPaths(ast)
    .flatMap(([root = {}]) => (isBareItem(root, scalar) ? (root.position ?? 0) - "item".length : []))
    .sort((a, b) => b - a)
    .reduce((text, start) => `${text.slice(0, start)}$args.${text.slice(start)}`, scalar.spelling)
    .trim();
  return planOf(source, treeOf(source));
}

/**
 * `until` sees the step's result and, in a loop, its item. What else it reads would match nothing, and the wait would
 * never end.
 */
export function lowerUntil(scalar: Scalar, id: string, item: Entry | undefined, context: ToolContext): ExpressionPlan {
  const entries = new Map([...context.parameters.entries, ...(item ? [["item", item] as const] : [])]);
  const { plan, ast } = lowerExpression(scalar, "reply", {
    ...context,
    parameters: { ...context.parameters, entries },
    report: hintingAt(item ? ["item"] : [], context.report),
  });
  const ids = [...(context.steps?.earlier ?? []), id];
  for (const { 0: written, 1: name = "", index } of scalar.spelling.matchAll(
    /"[^"]*"|'[^']*'|(?<![\w.$])steps\.(\w+)/g,
  ))
    if (ids.includes(name))
      context.report(
        "invalid_step",
        new PlaceWithin(scalar, index, index + written.length),
        '"until" sees the result of this step, and no "steps".',
        'Name the fields of the result itself, as in state = "done". An argument is $args.NAME.',
      );
  const names = ast && collectNames(ast, false);
  for (const variable of names?.variables ?? [])
    if (/^(?:status|headers)$/.test(String(variable.value)) && !names?.bound.has(String(variable.value)))
      context.report(
        "invalid_step",
        placeOfToken(scalar, variable),
        `"until" sees the result of this step, which has no $${variable.value}.`,
        "Put what it needs into that result, with the transform of the step's tool.",
      );
  return item && ast ? withItemAsArgument(scalar, ast) : plan;
}
