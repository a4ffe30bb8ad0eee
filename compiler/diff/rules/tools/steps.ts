// When a step writes, how often, and with what. What its tool may do is compared as grants.
import { DEFAULT_MAX_ITEMS } from "../../../../runtime/kinds/steps/limits.js";
import type { StepPlan, ToolPlan } from "../../../../runtime/plan/project.js";
import { readingOf } from "../../../lower/kinds/steps/reading.js";
import { canonicalPlan } from "../../basis/canonical.js";
import type { TellOfTool } from "../../basis/finding.js";
import { quote } from "../../basis/wording.js";
import { argumentOf, filled, slotsWithin } from "../../reach/slots.js";
import type { Comparison } from "../comparison.js";
import { compareBindings, compareValues } from "./slots.js";

/** The id in `steps.ID`, as a template, a lowered expression or an expression's text has it in a plan. */
const STEP_ID = /(?<=\bsteps(?:",(?:\["where",)?"|\.))\w+/g;

const stepsOf = ({ executions }: ToolPlan, index: number) => {
  const execution = executions[index];
  return execution?.type === "steps" ? execution.steps : [];
};

/** For each step, the earlier one that it continues: by its id, or else by its turn among the calls of its tool. */
function pairsOf(before: readonly StepPlan[], after: readonly StepPlan[]): Map<StepPlan, StepPlan> {
  const pairs = new Map<StepPlan, StepPlan>();
  const left = new Set(before);
  for (const byId of [true, false])
    for (const step of after.filter((one) => !pairs.has(one))) {
      const earlier = [...left].find(({ id, tool }) => tool === step.tool && (!byId || id === step.id));
      if (earlier && left.delete(earlier)) pairs.set(step, earlier);
    }
  return pairs;
}

/** The steps whose results reach it, at any depth. */
function feedsOf(step: StepPlan, steps: readonly StepPlan[]): StepPlan[] {
  const feeds = new Set([step]);
  for (const one of feeds) {
    const read = readingOf(one.args, [one.when, one.forEach, ...(one.expressions ?? [])])?.steps;
    for (const earlier of steps.slice(0, steps.indexOf(one)))
      if (read?.includes(earlier.id) ?? true) feeds.add(earlier);
  }
  return [...feeds].slice(1);
}

function compareAlternative(
  before: ToolPlan,
  after: ToolPlan,
  index: number,
  { powers }: Comparison,
  tell: TellOfTool,
): void {
  const [olds, news] = [stepsOf(before, index), stepsOf(after, index)];
  const pairs = pairsOf(olds, news);
  const earlierIds = new Map([...pairs].map(([is, was]) => [is.id, was.id]));
  const asBefore = (text: string) => text.replace(STEP_ID, (id) => earlierIds.get(id) ?? id);
  const differs = (was: StepPlan, is: StepPlan, field: keyof StepPlan) =>
    canonicalPlan(was[field], "", was.expressions) !== asBefore(canonicalPlan(is[field], "", is.expressions));
  const slotsOf = ({ id, tool, args, expressions }: StepPlan, plan: ToolPlan) =>
    slotsWithin(args, argumentOf(tool), [`steps.${id}.args`]).map((slot) => filled(slot, plan, expressions));
  for (const step of news) {
    const was = pairs.get(step);
    const say = (predicate: string, key = "", at = step) =>
      tell("authority", predicate, [`steps.${at.id}${key && `.${key}`}`, `steps.${at.id}`]);
    const writes = powers.after.writes(step.tool);
    const name = `the step ${quote(step.id)}, which writes with ${quote(step.tool)}`;
    if (!was) {
      if (writes) say(`gained ${name}`, "tool");
      continue;
    }
    const [had, has] = [slotsOf(was, before), slotsOf(step, after).map((slot) => ({ ...slot, id: asBefore(slot.id) }))];
    compareBindings(had, has, powers.after.context(after.name).read, tell);
    if (!writes) continue;
    compareValues(had, has, after, tell);
    if (was.when && differs(was, step, "when"))
      say(`${step.when ? "changed" : "lost"} the condition of ${name}`, "when");
    const [most, mostNow] = [was, step].map(({ maxItems = DEFAULT_MAX_ITEMS }) => maxItems) as [number, number];
    if (step.forEach && differs(was, step, "forEach"))
      say(was.forEach ? `changed the list of ${name}` : `now repeats ${name}, up to ${mostNow} times`, "for_each");
    if (was.forEach && step.forEach && mostNow > most)
      say(`now repeats ${name}, up to ${mostNow} times and not ${most}`, "max_items");
    if (step.until && differs(was, step, "until"))
      say(`now repeats ${name}, until ${was.until ? "another" : "a"} condition holds`, "until");
    for (const feed of feedsOf(step, news)) {
      const earlier = pairs.get(feed);
      const fields = ["args", "when", "forEach", "until", "maxItems", "continuesOnError"] as const;
      if (!earlier || fields.some((field) => differs(earlier, feed, field)))
        say(`changed the step ${quote(feed.id)}, which feeds ${name}`, "", feed);
    }
  }
}

export function compareSteps(before: ToolPlan, after: ToolPlan, comparison: Comparison, tell: TellOfTool): void {
  for (const index of after.executions.keys()) compareAlternative(before, after, index, comparison, tell);
}
