// What each name that a program can select offers to a model: a toolset, an alias of one, or a platform.
import { patchParameters } from "../../../../runtime/catalog/offer.js";
import { getOwn, sameJson } from "../../../../runtime/core/json/value.js";
import { counted } from "../../../../runtime/core/quantities.js";
import { estimateTokens } from "../../../emit/token-cost.js";
import type { Finding, Group, Subjects } from "../../basis/finding.js";
import { keysOf, obtain, union, without } from "../../basis/sets.js";
import type { Side } from "../../basis/side.js";
import { quote, showValue } from "../../basis/wording.js";
import type { Comparison } from "../comparison.js";
import { causeOf } from "./causes.js";
import { comparePins, type Pins, pinsOf } from "./pins.js";
import { layoutKey, type Selection, selectionOf } from "./selection.js";

class Members {
  readonly #tokens = new Map<object, number>();

  constructor(readonly comparison: Comparison) {}

  #gainOf(tool: string, pins: Pins): [Group, one: string, many: string] {
    const { after, powers } = this.comparison;
    const plan = after.plans.get(tool);
    if (!plan) return ["authority", "is written in code and may write", "are written in code and may write"];
    if (plan.destructive) return ["authority", "can destroy data", "can destroy data"];
    if (!powers.after.writes(tool)) {
      const open = powers.after
        .openReads(tool)
        .find(({ parameters }) => parameters.some((key) => !pins.has(`${tool}.${key}`)));
      return open
        ? ["authority", `can read ${open.text}`, `can read ${open.text}`]
        : ["other", "only reads", "only read"];
    }
    const doubt = "may write, although marked read-only";
    return plan.readOnly ? ["authority", doubt, doubt] : ["authority", "writes", "write"];
  }

  #tokensOf(side: Side, { offered }: Selection, pins: Pins): number {
    const pinned = new Map<string, Record<string, null>>();
    for (const { tool, key } of pins.values()) pinned.set(tool, { ...pinned.get(tool), [key]: null });
    let tokens = 0;
    for (const name of offered) {
      const plan = side.plans.get(name);
      if (!plan) continue;
      const { description, parameters } = plan;
      const patch = pinned.get(name);
      tokens += patch
        ? estimateTokens({ name, description, parameters: patchParameters(parameters, patch) })
        : obtain(this.#tokens, plan, () => estimateTokens({ name, description, parameters }));
    }
    return tokens;
  }

  /** `earlier` is absent if the name is new. */
  compare(
    earlier: readonly string[] | undefined,
    later: readonly string[],
    add: (finding: Finding) => void,
    isAlias = false,
  ): void {
    const { before, after } = this.comparison;
    const [was, is] = [selectionOf(before, earlier ?? []), selectionOf(after, later)];
    const [olds, news] = [pinsOf(before, was), pinsOf(after, is)];
    const tools = ({ tool, toolCount }: Subjects) => (toolCount === 1 ? tool : counted(toolCount, "tool"));
    for (const tool of without(is.offered, was.offered)) {
      const [group, one, many] = this.#gainOf(tool, news);
      const { why, place } = causeOf(this.comparison, tool, is, was, { isGain: true, isAlias });
      add({
        group,
        tool,
        place,
        say: (names) =>
          `${names.toolset} gained ${tools(names)}${names.toolCount === 1 ? `, which ${one}` : ` that ${many}`}${why}`,
      });
    }
    for (const tool of without(was.offered, is.offered)) {
      const { why, place } = causeOf(this.comparison, tool, was, is, { isGain: false, isAlias });
      add({ group: "breaking", tool, place, say: (names) => `${names.toolset} lost ${tools(names)}${why}` });
    }
    comparePins(this.comparison, olds, news, was, is, add);
    const [cost, costs] = [this.#tokensOf(before, was, olds), this.#tokensOf(after, is, news)];
    const change = `${counted(Math.abs(costs - cost), "token")} ${costs > cost ? "more" : "less"}`;
    if (cost !== costs)
      add({
        group: "other",
        say: ({ toolset }) => `${toolset} costs about ${change}, ${costs.toLocaleString("en-US")} in all`,
        cost: ({ toolset }) =>
          `${toolset} ${costs > cost ? "+" : ""}${(costs - cost).toLocaleString("en-US")} (now ${costs.toLocaleString("en-US")})`,
      });
  }
}

/** One that toolsets.yaml does not describe exists only in its tools. */
function placeOfToolset(side: Side, name: string) {
  const [first = ""] = side.ownTools(name);
  return layoutKey(side, "toolsets", name)?.key ?? side.compiled.tools.get(first)?.place;
}

export function compareMembers(comparison: Comparison): void {
  const { before, after, add } = comparison;
  const members = new Members(comparison);
  for (const name of union(before.graph.namesAndAliases(), after.graph.namesAndAliases())) {
    const [was, is] = [before.graph.canonical(name), after.graph.canonical(name)];
    const place = is ? placeOfToolset(after, is) : placeOfToolset(before, was as string);
    const addHere = (finding: Finding) => add({ ...finding, toolset: name, place: finding.place ?? place });
    const tell = (group: Group, predicate: string) =>
      addHere({ group, say: ({ toolset }) => `${toolset} ${predicate}` });
    if (!is) tell("breaking", was === name ? "is gone" : `is gone, as an alias of ${quote(was as string)}`);
    else if (is !== was)
      tell("other", is !== name ? `is now an alias of ${quote(is)}` : was ? "is no longer an alias" : "is new");
    // An alias is told of only if it stands for another toolset than before.
    if (is && (is === name || (was && was !== is))) members.compare(was ? [was] : undefined, [is], addHere, was !== is);
  }
  for (const name of keysOf(before.layout.platforms, after.layout.platforms)) {
    const [was, is] = [getOwn(before.layout.platforms, name), getOwn(after.layout.platforms, name)];
    const place = layoutKey(is ? after : before, "platform_toolsets", name)?.key;
    const toolset = `platform ${quote(name)}`;
    const addHere = ({ say, cost, ...finding }: Finding) =>
      add({
        ...finding,
        ...(cost && { cost: (names) => cost({ ...names, toolset }) }),
        say: (names) => say({ ...names, toolset }),
        place: finding.place ?? place,
      });
    if (!is) addHere({ group: "breaking", say: () => `${toolset} is gone` });
    else if (!was || !sameJson(union(was), union(is)))
      addHere({
        group: "other",
        say: () => `${toolset} ${was ? "now" : "is new, and"} enables ${showValue(union(is))}`,
      });
    if (is) members.compare(was, is, addHere);
  }
}
