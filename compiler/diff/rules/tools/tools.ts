import type { ToolPlan } from "../../../../runtime/plan/project.js";
import type { Place } from "../../../diagnostics/source-file.js";
import type { LoweredTool } from "../../../lower/tool.js";
import { alternativesOf } from "../../../lower/tool-source.js";
import { field, type Node, textOf } from "../../../source/nodes.js";
import type { TellOfTool } from "../../basis/finding.js";
import { trace } from "../../basis/places.js";
import { obtain, union } from "../../basis/sets.js";
import type { Side, Sides } from "../../basis/side.js";
import type { Comparison } from "../comparison.js";
import { compareAuthority, compareSlots, tellNewTool } from "./authority.js";
import { compareInterface, compareNeeds } from "./interface.js";
import { compareSettings } from "./settings.js";
import { compareSignIns } from "./sign-ins.js";
import { compareSteps } from "./steps.js";

/** Finds the line for some keys. `origin` is whichever of `url` and `base_url` names the host. */
function placeFinder(
  before: LoweredTool | undefined,
  after: LoweredTool,
  sides: Sides,
): (keys: readonly string[]) => Place {
  const [olds, news] = [before ? alternativesOf(before.source) : [], alternativesOf(after.source)];
  const pairs: [Node | undefined, Node | undefined][] = news.map((settings, index) => [olds[index], settings]);
  const isAbsolute = news.some((settings) =>
    /^(?:\w+:\/\/|\$\{|\{\{[^/]*$)/.test(textOf(field(settings, "url")) ?? ""),
  );
  pairs.push([before?.source.service, after.source.service], [before?.source.node, after.source.node]);
  return (keys) => {
    const paths = keys.flatMap((key) =>
      key === "*"
        ? news.flatMap(({ entries }) => [...entries.keys()].map((name) => [name]))
        : [key === "origin" ? [isAbsolute ? "url" : "base_url"] : key.split(".")],
    );
    const { changed, removed, stated } = trace(pairs, paths);
    const declared = keys.flatMap((key) => (key.startsWith("@") ? [key.slice(1).split(".")] : []));
    const inLayout = trace([[sides.before.compiled.layoutSource, sides.after.compiled.layoutSource]], declared);
    return inLayout.changed ?? changed ?? removed ?? (keys.includes("*") ? undefined : stated) ?? after.place;
  };
}

const limitKeysOf = ({ executions }: ToolPlan) =>
  executions.map((one) => ("rateLimit" in one ? one.rateLimit?.key : undefined));

/** The tools that share a rate limit with other tools than before. */
function regrouped(before: Side, after: Side): string[] {
  const pairs = [...after.plans.values()].flatMap((plan) => {
    const earlier = before.plans.get(plan.name);
    const olds = earlier ? limitKeysOf(earlier) : [];
    return limitKeysOf(plan).flatMap((is, index) =>
      is && olds[index] ? { name: plan.name, was: olds[index], is } : [],
    );
  });
  const [successors, predecessors] = [new Map<string, Set<string>>(), new Map<string, Set<string>>()];
  for (const { was, is } of pairs) {
    obtain(successors, was, () => new Set()).add(is);
    obtain(predecessors, is, () => new Set()).add(was);
  }
  return pairs
    .filter(({ was, is }) => successors.get(was)?.size !== 1 || predecessors.get(is)?.size !== 1)
    .map(({ name }) => name);
}

export function compareTools(comparison: Comparison): void {
  const { before, after, powers, add } = comparison;
  const sharesAnew = new Set(regrouped(before, after));
  for (const name of union(before.graph.toolNames, after.graph.toolNames)) {
    const [was, is] = [before.plans.get(name), after.plans.get(name)];
    const [oldSource, source] = [before.compiled.tools.get(name), after.compiled.tools.get(name)];
    let find: ReturnType<typeof placeFinder> | undefined;
    const told = new Set<string>();
    const tell: TellOfTool = (group, predicate, keys = []) => {
      if (told.has(predicate)) return;
      told.add(predicate);
      if (source) find ??= placeFinder(oldSource, source, comparison);
      const listing = () =>
        field((after.graph.toolNames.has(name) ? after : before).compiled.layoutSource, "external_tools");
      add({
        group,
        tool: name,
        say: ({ tool }) => `${tool} ${predicate}`,
        place: find?.(keys) ?? oldSource?.place ?? listing(),
      });
    };
    const [wasOffered, isOffered] = [before.canOffer(name), after.canOffer(name)];
    if (!after.graph.toolNames.has(name)) tell(wasOffered ? "breaking" : "other", "is gone");
    else if (!is && (was || !before.graph.toolNames.has(name)))
      tell("authority", "is now expected from code, so what it does is not known");
    else if (is && !was) tellNewTool(is, comparison, tell);
    else {
      const keys = ["internal", "overrides"];
      if (wasOffered && !isOffered) tell("breaking", "can no longer be offered to a model", keys);
      if (isOffered && !wasOffered)
        tell(powers.after.isPowerful(name) ? "authority" : "other", "can now be offered to a model", keys);
    }
    if (!was || !is) continue;
    // No model calls an internal tool, and the build checks the steps that do.
    const tellCallers: TellOfTool = (group, ...rest) =>
      tell(group === "breaking" && was.internal ? "other" : group, ...rest);
    // Even if its own plan is the same, the tools that it uses and the policy may not be.
    const isEdited = JSON.stringify(was) !== JSON.stringify(is);
    if (isEdited) compareInterface(was, is, comparison, tellCallers);
    compareNeeds(was, is, comparison, tellCallers);
    compareAuthority(was, is, comparison, tell);
    if (isEdited) {
      compareSlots(is, comparison, tell);
      compareSteps(was, is, comparison, tell);
      compareSignIns(was, is, tell);
      compareSettings(was, is, tell);
    }
    if (sharesAnew.has(name)) tell("other", "shares its rate limit with other tools than before", ["rate_limit"]);
  }
}
