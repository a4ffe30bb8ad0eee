// What those who call a tool, or deploy it, have to change.
import { patchParameters } from "../../../../runtime/catalog/offer.js";
import { getOwn } from "../../../../runtime/core/json/value.js";
import type { OverridePlan, ToolPlan } from "../../../../runtime/plan/project.js";
import { toolsUsedBy } from "../../../../runtime/plan/uses.js";
import { canonicalPlan, canonicalSchema } from "../../basis/canonical.js";
import type { Group, TellOfTool } from "../../basis/finding.js";
import { keysOf, union, without } from "../../basis/sets.js";
import type { Side } from "../../basis/side.js";
import { quote, theNamed } from "../../basis/wording.js";
import type { Powers } from "../../reach/powers.js";
import type { Comparison } from "../comparison.js";
import { parameterChanges, type SchemaChange, valueChanges } from "../schemas.js";
import { resultBreaks } from "./results.js";

const conditionOf = ({ env, notEnv, tools, notTools }: OverridePlan) => canonicalPlan({ env, notEnv, tools, notTools });
const ALWAYS = conditionOf({});

/** The parameters while this condition holds and no other does. */
function parametersUnder({ parameters, overrides = [], pinned }: ToolPlan, condition: string) {
  const applied = overrides.filter((override) => [ALWAYS, condition].includes(conditionOf(override)));
  const patched = applied.reduce((schema, override) => patchParameters(schema, override.parameters ?? {}), parameters);
  return patchParameters(patched, Object.fromEntries(keysOf(pinned?.args).map((name) => [name, null])));
}

const isHiddenUnder = ({ overrides = [] }: ToolPlan, condition: string) =>
  overrides.findLast((override) => override.hide !== undefined && [ALWAYS, condition].includes(conditionOf(override)))
    ?.hide === true;

const keysAt = (path: string[]) => {
  const nested = path.map((key, depth) => (key === "[]" ? "items" : depth === 0 ? key : `properties.${key}`));
  return [
    ...nested.map((_, cut) => ["parameters", ...nested.slice(0, nested.length - cut)].join(".")),
    "overrides",
    "parameters",
  ];
};

function judgeWidening(
  { name, destructive }: ToolPlan,
  parameter: string,
  widenings: readonly SchemaChange[],
  powers: Powers,
): [Group, why: string] | [] {
  if (powers.own(name).steering.has(parameter)) return ["authority", "which decides what it reaches or runs"];
  const limits = widenings.flatMap(({ limit }) => limit ?? []);
  if (limits.length === 0 || !powers.writes(name)) return [];
  if (powers.aiming(name).has(parameter)) return ["authority", "which chooses the path or the operation of a write"];
  if (destructive) return ["authority", "and can destroy data"];
  if (powers.asksApproval(name)) return ["authority", "and is a write that asks for approval"];
  if (limits.some((limit) => /maximum$/i.test(limit))) return ["authority", "whose maximum limited a write"];
  return ["other", "which it writes as data"];
}

function compareParameters(before: ToolPlan, after: ToolPlan, { powers }: Comparison, tell: TellOfTool): void {
  const told = new Set<string>();
  const conditions = new Set([ALWAYS, ...[before, after].flatMap(({ overrides = [] }) => overrides.map(conditionOf))]);
  for (const condition of conditions) {
    const when = condition === ALWAYS ? "" : ", under the condition of one of its overrides";
    const tellOnce: TellOfTool = (group, predicate, keys) => {
      if (!told.has(predicate)) tell(group, predicate + when, when ? ["overrides"] : keys);
      told.add(predicate);
    };
    const [was, is] = [parametersUnder(before, condition), parametersUnder(after, condition)];
    for (const { isNarrower, predicate, path } of parameterChanges(was, is))
      tellOnce(isNarrower ? "breaking" : "other", predicate, keysAt(path));
    for (const name of keysOf(is.properties)) {
      const [old, now] = [getOwn(was.properties, name), getOwn(is.properties, name)];
      // It is wider if going back would be narrower.
      const widenings =
        old && now ? valueChanges(now, old, [name], "parameter").filter(({ isNarrower }) => isNarrower) : [];
      const [group, why] = widenings.length > 0 ? judgeWidening(after, name, widenings, powers.after) : [];
      if (group) tellOnce(group, `takes more values for ${quote(name)}, ${why}`, keysAt([name]));
    }
    const [wasHidden, isHidden] = [isHiddenUnder(before, condition), isHiddenUnder(after, condition)];
    if (when && isHidden && !wasHidden) tellOnce("breaking", "is now hidden");
    if (when && wasHidden && !isHidden)
      tellOnce(powers.after.isPowerful(after.name) ? "authority" : "other", "is no longer hidden");
  }
  // An override may mask a change to the schema that it applies to.
  const [was, is] = [before, after].map(({ parameters }) => parameters.properties);
  const masked = keysOf(was).filter(
    (name) => getOwn(is, name) && canonicalSchema(was?.[name]) !== canonicalSchema(is?.[name]),
  );
  if (told.size === 0 && masked.length > 0)
    tell("other", `changed the schema of ${theNamed("parameter", masked)}`, ["parameters"]);
}

/** For each alternative, the variables that let it run. Of a tool that it uses, those count that every alternative needs. */
function waysOf({ requires, executions }: ToolPlan, side: Side): string[][] {
  const alwaysNeeded = (name: string) => {
    const plan = side.plans.get(name);
    const [first = [], ...others] = plan?.executions.map((execution) => execution.requires ?? []) ?? [];
    return [
      ...(plan?.requires ?? []),
      ...first.filter((variable) => others.every((other) => other.includes(variable))),
    ];
  };
  return executions.map((execution) => {
    const used = toolsUsedBy(execution).needs.flatMap((name) => side.withNeeded(name));
    return union(requires, execution.requires, used.flatMap(alwaysNeeded));
  });
}

export function compareNeeds(before: ToolPlan, after: ToolPlan, comparison: Comparison, tell: TellOfTool): void {
  const ways = waysOf(after, comparison.after);
  const lacking = waysOf(before, comparison.before).map(
    (old) => ways.map((way) => without(way, old)).sort((a, b) => a.length - b.length)[0],
  );
  const variables = union(...lacking);
  if (variables.length > 0) tell("breaking", `now needs ${theNamed("variable", variables)}`, ["requires_env", "*"]);
  const [was, is] = (["before", "after"] as const).map((side) =>
    comparison.powers[side]
      .context(after.name)
      .needed.filter((name) => getOwn(comparison[side].layout.context, name)?.schema.default === undefined),
  );
  const context = without(is, was);
  if (context.length > 0) tell("breaking", `now needs ${theNamed("context value", context)}`, ["args", "*"]);
}

export function compareInterface(before: ToolPlan, after: ToolPlan, comparison: Comparison, tell: TellOfTool): void {
  compareParameters(before, after, comparison, tell);
  for (const predicate of resultBreaks(before, after)) tell("breaking", predicate, ["output", "pagination", "stream"]);
}
