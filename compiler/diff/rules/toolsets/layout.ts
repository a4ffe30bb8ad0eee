// The settings of toolsets.yaml, apart from the policy and from what each toolset offers.
import { getOwn, sameJson } from "../../../../runtime/core/json/value.js";
import type { LayoutPlan, ToolsetPlan } from "../../../../runtime/plan/project.js";
import type { Group } from "../../basis/finding.js";
import { trace } from "../../basis/places.js";
import { keysOf, obtain, union, without } from "../../basis/sets.js";
import type { Side } from "../../basis/side.js";
import { describeChange, describeText, quote, quoteAll, showValue, theNamed } from "../../basis/wording.js";
import type { Comparison } from "../comparison.js";
import { valueChanges } from "../schemas.js";
import { compareMembers } from "./members.js";
import { compareObstacles } from "./obstacles.js";
import { comparePolicy } from "./policy.js";

type Tell = (group: Group, predicate: string) => void;
type Rule<Plan> = (before: Plan, after: Plan, tell: Tell) => void;

function placeOf({ before, after }: Comparison, ...paths: string[][]) {
  const { changed, stated, removed } = trace([[before.compiled.layoutSource, after.compiled.layoutSource]], paths);
  return changed ?? stated ?? removed;
}

function tellList(
  key: string,
  was: readonly string[] | undefined,
  is: readonly string[] | undefined,
  tell: Tell,
): void {
  const [gained, lost] = [without(is, was), without(was, is)];
  if (gained.length > 0) tell("other", `now lists ${quoteAll(gained)} under ${quote(key)}`);
  if (lost.length > 0) tell("other", `no longer lists ${quoteAll(lost)} under ${quote(key)}`);
}

const listRule = (field: "tools" | "includes" | "exclude"): [string, Rule<ToolsetPlan>] => [
  field,
  (before, after, tell) => tellList(field, before[field], after[field], tell),
];

/** Each field's YAML key and rule. */
const TOOLSET: Record<keyof ToolsetPlan, [key: string, Rule<ToolsetPlan>] | null> = {
  tools: listRule("tools"),
  includes: listRule("includes"),
  exclude: listRule("exclude"),
  aliases: null,
  // What the pins in force mean is told with the toolset's tools.
  config: [
    "config",
    (before, after, tell) => {
      const [was, is] = [before, after].map(({ config = [] }) => config.map(([tool, key]) => `${tool}.${key}`));
      tellList("config", was, is, tell);
    },
  ],
  description: [
    "description",
    ({ description: was }, { description: is }, tell) =>
      was !== is && tell("other", describeText("its description", was, is)),
  ],
  enableWhenEnv: [
    "enable_when_env",
    ({ enableWhenEnv: was }, { enableWhenEnv: is }, tell) => {
      if (is && is !== was) tell("authority", `now joins every selection while ${quote(is)} is set`);
      if (was && is !== was) tell("breaking", `is no longer enabled by ${quote(was)}`);
    },
  ],
  scopes: [
    "scopes",
    ({ scopes: was }, { scopes: is }, tell) => {
      if (without(was, is).length > 0) tell("authority", `no longer needs ${theNamed("scope", without(was, is))}`);
      if (without(is, was).length > 0) tell("breaking", `now needs ${theNamed("scope", without(is, was))}`);
    },
  ],
  bundle: [
    "bundle",
    ({ bundle: was }, { bundle: is }, tell) => was !== is && tell("other", describeChange('"bundle"', was, is, String)),
  ],
};

function compareToolsets(comparison: Comparison): void {
  const { before, after, add } = comparison;
  for (const name of after.graph.names()) {
    const earlier = before.graph.canonical(name);
    for (const [key, rule] of Object.values(TOOLSET).filter((row) => row !== null))
      rule(before.graph.plan(earlier ?? name), after.graph.plan(name), (group, predicate) => {
        // Nobody relies on a new toolset yet, and its tools are told.
        if (!earlier && group !== "authority") return;
        const place = placeOf(comparison, ["toolsets", name, key]);
        add({ group, toolset: name, say: ({ toolset }) => `${toolset} ${predicate}`, place });
      });
  }
}

/** A token must open every lock of a tool, each by holding one of its sets of scopes. */
function locksOf(side: Side): (tool: string) => string[][][] {
  const held = new Map<string, string[][]>();
  for (const toolset of side.graph.names()) {
    const { scopes } = side.graph.plan(toolset);
    if (scopes)
      for (const tool of side.ownTools(toolset))
        if (!side.graph.excludes(toolset, tool)) obtain(held, tool, () => []).push(scopes);
  }
  return (tool) =>
    side
      .withNeeded(tool)
      .flatMap((name) => [name, ...(side.plans.get(name)?.bases ?? [])])
      .flatMap((name) => (held.has(name) && !side.plans.get(name)?.internal ? [held.get(name) as string[][]] : []));
}

function compareScopes({ before, after, add }: Comparison): void {
  const [oldLocks, newLocks] = [locksOf(before), locksOf(after)];
  // A lock still holds if some lock of the other side cannot be opened without opening it too.
  const lapsed = (locks: string[][][], others: string[][][]) =>
    locks.find(
      (lock) => !others.some((other) => other.every((scopes) => lock.some((way) => without(way, scopes).length === 0))),
    );
  for (const name of after.graph.toolNames) {
    if (!before.canOffer(name) || !after.canOffer(name)) continue;
    const place = after.compiled.tools.get(name)?.place;
    const [lost, gained] = [lapsed(oldLocks(name), newLocks(name)), lapsed(newLocks(name), oldLocks(name))];
    const tell: Tell = (group, predicate) =>
      add({ group, tool: name, place, say: ({ tool }) => `${tool} ${predicate}` });
    if (lost) tell("authority", `is now served to tokens without ${theNamed("scope", union(...lost))}`);
    if (gained) tell("breaking", `is now served only to tokens with ${theNamed("scope", union(...gained))}`);
  }
}

function compareContext(comparison: Comparison): void {
  const { before, after, add } = comparison;
  for (const name of keysOf(before.layout.context, after.layout.context)) {
    const [was, is] = [getOwn(before.layout.context, name), getOwn(after.layout.context, name)];
    const tell: Tell = (group, predicate) =>
      add({ group, say: () => `the project ${predicate}`, place: placeOf(comparison, ["context", name]) });
    const value = theNamed("context value", [name]);
    if (!is) tell("breaking", `no longer declares ${value}`);
    else if (!was) tell("other", `now declares ${value}`);
    else {
      // `credentials` follows from the tools that send it.
      const { schema, claim, required, credentials: _, ...rest } = is;
      rest satisfies Record<string, never>;
      for (const { isNarrower, predicate } of valueChanges(was.schema, schema, [name], "context value"))
        tell(isNarrower ? "breaking" : "other", predicate);
      if (schema.default !== undefined && !sameJson(was.schema.default, schema.default))
        tell(
          "authority",
          `now lets a caller who lacks ${value} act with ${was.schema.default === undefined ? "a" : "another"} default`,
        );
      if (was.claim !== claim) tell("authority", describeChange(`"claim" of ${value}`, was.claim, claim, quote));
      if (was.required !== required)
        tell("other", describeChange(`"required" of ${value}`, was.required, required, showValue));
    }
  }
}

/** A core tool stays on offer when a program disables a bundle that holds it. */
function compareCore(comparison: Comparison): void {
  const { before, after, powers, add } = comparison;
  if (!after.layout.coreTools) return;
  for (const name of after.graph.names()) {
    if (!before.graph.canonical(name)) continue;
    for (const tool of after.offeredBy(name))
      if (before.graph.removes(name, tool) && !after.graph.removes(name, tool) && powers.after.isPowerful(tool))
        add({
          group: "authority",
          tool,
          toolset: name,
          place: placeOf(comparison, ["core_tools"], ["toolsets", name, "bundle"]),
          say: ({ toolset, tools }) => `disabling ${toolset} no longer takes away ${tools}, because of "core_tools"`,
        });
  }
}

const projectList =
  (field: "externalToolsets" | "coreTools" | "disabledToolsets", key: string) => (comparison: Comparison) =>
    tellList(key, comparison.before.layout[field], comparison.after.layout[field], (group, predicate) =>
      comparison.add({ group, say: () => `the project ${predicate}`, place: placeOf(comparison, [key]) }),
    );

const LAYOUT: Record<keyof LayoutPlan, ((comparison: Comparison) => void)[]> = {
  toolsets: [compareMembers, compareToolsets, compareScopes],
  // These two are told with the toolsets and the tools.
  platforms: [],
  externalTools: [],
  context: [compareContext],
  externalToolsets: [projectList("externalToolsets", "external_toolsets")],
  coreTools: [compareCore, projectList("coreTools", "core_tools")],
  disabledToolsets: [projectList("disabledToolsets", "disabled_toolsets")],
  policy: [comparePolicy, compareObstacles],
};

export function compareLayout(comparison: Comparison): void {
  for (const rule of Object.values(LAYOUT).flat()) rule(comparison);
}
