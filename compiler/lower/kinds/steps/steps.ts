import type { StepPlan } from "../../../../runtime/plan/project.js";
import {
  entriesOf,
  entryOf,
  field,
  flagOf,
  isDamaged,
  itemsOf,
  type Node,
  numberOf,
  scalarOf,
} from "../../../source/nodes.js";
import { PlaceWithin } from "../../../source/scalar-place.js";
import { argumentsOf, type Settings, type StepUse, type ToolContext, unlessEmpty } from "../../context/tool-context.js";
import { millisecondsOf } from "../../literals/quantities.js";
import { itemSchema, treeOf } from "../../values/plain-paths.js";
import { lowerValue } from "../../values/value-tree.js";
import { expressionsIn, type LoweredStep } from "./flow.js";
import { readingOf } from "./reading.js";
import { checkItemFields, checkSecondNames, lowerOverSteps, lowerUntil, seeingSteps } from "./scopes.js";

const NEEDED_KEYS = { every: "until", max_items: "for_each", concurrency: "for_each" };

function checkKeys(step: Node, { report, parameters }: ToolContext): void {
  for (const [name, needed] of Object.entries(NEEDED_KEYS)) {
    const key = entryOf(step, name)?.key;
    if (key && !entryOf(step, needed) && !isDamaged(step))
      report("invalid_step", key, `"${name}" does nothing without "${needed}".`, `Add "${needed}", or remove this.`);
  }
  const clash = entryOf(step, "for_each") && parameters.entries.get("item")?.key;
  if (clash)
    report("duplicate_name", clash, 'In a step with "for_each", "item" is the item in hand.', "Rename this parameter.");
}

function timeoutOf(settings: Settings, { tool }: ToolContext): StepUse["timeout"] {
  const stated = field(settings, "timeout");
  const ms = millisecondsOf(stated);
  return ms === undefined ? undefined : { ms, isOwn: stated?.file === tool.file };
}

export function lowerSteps(settings: Settings, context: ToolContext): LoweredStep[] {
  const { report, parameters, toolMentions, stepUses } = context;
  const clash = parameters.entries.get("steps")?.key;
  if (clash)
    report("duplicate_name", clash, 'In a tool with steps, "steps" holds their results.', "Rename this parameter.");
  const isParallel = flagOf(field(settings, "parallel"));
  const earlier: string[] = [];
  let uncertain = false;
  return itemsOf(field(settings, "steps")).flatMap((node) => {
    const [id, tool, when, forEach, until] = ["id", "tool", "when", "for_each", "until"].map((key) =>
      scalarOf(field(node, key)),
    );
    const stated = field(node, "args");
    uncertain ||= !id;
    if (!id) return [];
    checkKeys(node, context);
    const within = { ...context, steps: { earlier: [...earlier], uncertain } };
    const anyEntry = { key: id, value: node };
    const item = entryOf(node, "for_each") && itemSchema(treeOf(forEach?.spelling), parameters.schema);
    const own = seeingSteps(within, anyEntry, item);
    const args = stated && lowerValue(stated, { position: "body", asText: false }, own);
    if (stated && args && ("const" in args || "text" in args))
      report(
        "invalid_step",
        stated,
        '"args" is a map of arguments.',
        'Write it as in args: { id: "{{steps.find.id}}" }.',
      );
    for (const source of expressionsIn(stated)) if (source.spelling.includes("steps")) checkSecondNames(source, within);
    if (item)
      for (const source of [...expressionsIn(stated), ...(until ? [until] : [])])
        checkItemFields(source, item, context);
    const step: StepPlan = {
      id: id.spelling,
      tool: tool?.spelling ?? "",
      args,
      readsSteps: argumentsOf(args).includes("steps") || undefined,
      when: when && lowerOverSteps("when", when, anyEntry, within),
      expressions: unlessEmpty(own.expressions),
      until: until && lowerUntil(until, id.spelling, item && anyEntry, within),
      everyMs: millisecondsOf(field(node, "every")),
      forEach: forEach && lowerOverSteps("for_each", forEach, anyEntry, within),
      maxItems: numberOf(field(node, "max_items")),
      concurrency: numberOf(field(node, "concurrency")),
      continuesOnError: field(node, "on_error") && true,
    };
    if (step.when && readingOf(undefined, [step.when])?.steps.length === 0) step.isKnownAhead = true;
    if (forEach) step.names = readingOf(args, own.expressions)?.names;
    if (isParallel) {
      const reading = readingOf(args, [step.when, step.forEach, ...own.expressions]);
      step.after = earlier.filter((other) => !reading || reading.steps.includes(other));
    }
    if (earlier.includes(step.id))
      report("duplicate_name", id, `An earlier step has the id "${step.id}".`, "Rename one of them.");
    earlier.push(step.id);
    if (!tool) return [];
    const mention = { name: tool.spelling, place: tool };
    toolMentions.push(mention);
    const every = scalarOf(field(node, "every"));
    const use: StepUse = {
      tool: mention,
      args: (args ? "map" in args : !isDamaged(node))
        ? entriesOf(stated).map(({ key }) => ({ name: key.spelling, place: key }))
        : undefined,
      until: until && entryOf(node, "until")?.key,
      every: every && step.everyMs ? { ms: step.everyMs, place: every, isBare: /\d$/.test(every.spelling) } : undefined,
      timeout: timeoutOf(settings, context),
      fields: [],
      loopsOver: [],
    };
    stepUses.push(use);
    return { plan: step, node, use };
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
