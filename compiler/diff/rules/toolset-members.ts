// What each name that a program can select offers to a model: a toolset, an alias of one, or a platform.
import { patchParameters } from "../../../runtime/catalog/offer.js";
import { collectConfig } from "../../../runtime/catalog/toolset-config.js";
import { getOwn, sameJson } from "../../../runtime/core/json/value.js";
import { counted } from "../../../runtime/core/quantities.js";
import type { Place } from "../../diagnostics/source-file.js";
import { estimateTokens } from "../../emit/token-cost.js";
import { scalarsOf } from "../../source/nodes.js";
import type { Finding, Group, Subjects } from "../basis/finding.js";
import { entryAt } from "../basis/places.js";
import { keysOf, obtain, union, without } from "../basis/sets.js";
import type { Side } from "../basis/side.js";
import { quote, showValue } from "../basis/wording.js";
import type { Comparison } from "./comparison.js";

interface Selection {
  toolsets: readonly string[];
  offered: ReadonlySet<string>;
}

/** A pin or a setting, as it binds one tool. */
type Pins = Map<string, { tool: string; key: string; value: unknown; toolset: string; written: string }>;

const NARROWING_SETTINGS = ["allowed_commands", "allowed_extensions"];

function selectionOf(side: Side, names: readonly string[]): Selection {
  const toolsets = names.includes("all") ? side.graph.names() : names;
  const [only] = toolsets;
  const offered =
    only !== undefined && toolsets.length === 1
      ? side.offeredBy(only)
      : new Set(toolsets.flatMap((name) => [...side.offeredBy(name)]));
  return { toolsets, offered };
}

const layoutKey = ({ compiled }: Side, ...path: string[]) => entryAt(compiled.layoutSource, path);

/** The link that `side` has and `other` lacks, by which `toolset` holds the tool. */
function linkTo(
  tool: string,
  toolset: string,
  side: Side,
  other: Side,
): { at: string; key: string; included?: string } | undefined {
  if (other.graph.members(toolset).has(tool)) return undefined;
  for (let at = toolset; ; ) {
    if (other.graph.excludes(at, tool)) return { at, key: "exclude" };
    if (side.ownTools(at).has(tool)) return { at, key: "tools" };
    const included = side.graph.plan(at).includes?.find((name) => side.graph.members(name).has(tool)) as string;
    if (!other.graph.plan(at).includes?.includes(included)) return { at, key: "includes", included };
    at = included;
  }
}

class Members {
  readonly #faces = new Map<Side, Map<string, string[]>>();
  readonly #tokens = new Map<object, number>();

  constructor(readonly comparison: Comparison) {}

  #cause(tool: string, { toolsets }: Selection, others: Selection, isGain: boolean): { why: string; place?: Place } {
    const { before, after } = this.comparison;
    const [side, other] = isGain ? [after, before] : [before, after];
    const toolset = toolsets.find((name) => side.graph.members(name).has(tool)) as string;
    const ownPlace = (after.compiled.tools.get(tool) ?? before.compiled.tools.get(tool))?.place;
    const isOtherToolset =
      !others.toolsets.includes(toolset) && !(toolsets.length === 1 && others.toolsets.length === 0);
    if (isOtherToolset && (toolsets.length > 1 || other.graph.canonical(toolset)))
      return { why: `, as it ${isGain ? "now" : "no longer"} stands for ${quote(toolset)}` };
    const link = linkTo(tool, toolset, side, other);
    if (!link) {
      const isDisabling = !sameJson(before.layout.disabledToolsets, after.layout.disabledToolsets);
      const place = isDisabling
        ? (layoutKey(after, "disabled_toolsets") ?? layoutKey(before, "disabled_toolsets"))?.key
        : undefined;
      return { why: `, ${isGain ? "no longer" : "now"} disabled, hidden or internal`, place: place ?? ownPlace };
    }
    const { at, key, included } = link;
    const entry = layoutKey(after, "toolsets", at, key) ?? layoutKey(after, "toolsets", at);
    if (key === "tools") {
      const isListed = side.graph.plan(at).tools && side.graph.canonical(side.plans.get(tool)?.toolset ?? "") !== at;
      return { why: at === toolset ? "" : `, through ${quote(at)}`, place: (isListed && entry?.key) || ownPlace };
    }
    const what = included ? `${isGain ? "now" : "no longer"} includes ${quote(included)}` : `changed its "exclude"`;
    const item = scalarsOf(entry?.value).find(
      ({ spelling }) => included && after.graph.canonical(spelling) === included,
    );
    return { why: `, as ${quote(at)} ${what}`, place: item ?? entry?.key };
  }

  #gainOf(tool: string): [Group, one: string, many: string] {
    const { after, powers } = this.comparison;
    const plan = after.plans.get(tool);
    if (!plan) return ["authority", "is written in code and may write", "are written in code and may write"];
    if (plan.destructive) return ["authority", "can destroy data", "can destroy data"];
    return powers.after.writes(tool) ? ["authority", "writes", "write"] : ["other", "only reads", "only read"];
  }

  #pinsOf(side: Side, { toolsets }: Selection): Pins {
    const faces = obtain(this.#faces, side, () => {
      const byBase = new Map<string, string[]>();
      for (const { name, bases = [] } of side.plans.values())
        for (const base of bases) obtain(byBase, base, () => []).push(name);
      return byBase;
    });
    const pins: Pins = new Map();
    for (const [base, settings] of collectConfig(side.graph, toolsets).settings)
      for (const [key, { value, toolset }] of settings)
        for (const tool of [base, ...(faces.get(base) ?? [])])
          if (tool === base || !pins.has(`${tool}.${key}`))
            pins.set(`${tool}.${key}`, { tool, key, value, toolset, written: `${base}.${key}` });
    return pins;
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

  #comparePins(olds: Pins, news: Pins, was: Selection, is: Selection, add: (finding: Finding) => void): void {
    const { before, after } = this.comparison;
    for (const id of union(olds.keys(), news.keys())) {
      const [old, now] = [olds.get(id), news.get(id)];
      const { tool, key, toolset, written } = (now ?? old) as NonNullable<typeof old>;
      if (sameJson(old?.value, now?.value) || !after.graph.toolNames.has(tool)) continue;
      const entry = layoutKey(after, "toolsets", toolset, "config", written) ?? layoutKey(after, "toolsets", toolset);
      const tell = (group: Group, verb: string, rest = "") =>
        add({
          group,
          tool,
          place: entry?.key,
          say: (names) => `${names.toolset} ${verb} ${quote(key)} of ${names.tool}${rest}`,
        });
      const isSetting =
        !getOwn(after.plans.get(tool)?.parameters.properties, key) && [...NARROWING_SETTINGS, "packages"].includes(key);
      const isHarmless = isSetting && key === "packages";
      const wasCallable =
        was.offered.has(tool) &&
        is.offered.has(tool) &&
        (isSetting || getOwn(before.plans.get(tool)?.parameters.properties, key));
      if (!now) {
        const hasLeft =
          was.offered.has(tool) &&
          !is.offered.has(tool) &&
          ![...is.offered].some((name) => after.withNeeded(name).includes(tool));
        const isStillPinned = sameJson(getOwn(after.plans.get(tool)?.pinned?.args, key), old?.value);
        tell(
          isHarmless || hasLeft || isStillPinned ? "other" : "authority",
          isSetting ? "no longer sets" : "no longer pins",
        );
      } else if (!old)
        tell(
          wasCallable ? "breaking" : "other",
          isSetting ? "now sets" : "now pins",
          ` to ${showValue(now.value, key)}`,
        );
      else if (!isSetting)
        tell("authority", "now pins", ` to ${showValue(now.value, key)}, in place of ${showValue(old.value, key)}`);
      else {
        const [had, has] = [old, now].map(({ value }) => [value].flat().map(String));
        const [gained, lost] = [without(has, had), without(had, has)];
        if (gained.length > 0) tell(isHarmless ? "other" : "authority", `adds ${showValue(gained)} to`);
        if (lost.length > 0) tell(isHarmless ? "other" : "breaking", `takes ${showValue(lost)} from`);
      }
    }
  }

  /** `earlier` is absent if the name is new. */
  compare(earlier: readonly string[] | undefined, later: readonly string[], add: (finding: Finding) => void): void {
    const { before, after } = this.comparison;
    const [was, is] = [selectionOf(before, earlier ?? []), selectionOf(after, later)];
    const tools = ({ tool, toolCount }: Subjects) => (toolCount === 1 ? tool : counted(toolCount, "tool"));
    for (const tool of without(is.offered, was.offered)) {
      const [group, one, many] = this.#gainOf(tool);
      const { why, place } = this.#cause(tool, is, was, true);
      add({
        group,
        tool,
        place,
        say: (names) =>
          `${names.toolset} gained ${tools(names)}${names.toolCount === 1 ? `, which ${one}` : ` that ${many}`}${why}`,
      });
    }
    for (const tool of without(was.offered, is.offered)) {
      const { why, place } = this.#cause(tool, was, is, false);
      add({ group: "breaking", tool, place, say: (names) => `${names.toolset} lost ${tools(names)}${why}` });
    }
    const [olds, news] = [this.#pinsOf(before, was), this.#pinsOf(after, is)];
    this.#comparePins(olds, news, was, is, add);
    const [cost, costs] = [this.#tokensOf(before, was, olds), this.#tokensOf(after, is, news)];
    const change = `${counted(Math.abs(costs - cost), "token")} ${costs > cost ? "more" : "less"}`;
    if (cost !== costs)
      add({
        group: "other",
        say: ({ toolset }) => `${toolset} costs about ${change}, ${costs.toLocaleString("en-US")} in all`,
      });
  }
}

export function compareMembers(comparison: Comparison): void {
  const { before, after, add } = comparison;
  const members = new Members(comparison);
  for (const name of union(before.graph.namesAndAliases(), after.graph.namesAndAliases())) {
    const [was, is] = [before.graph.canonical(name), after.graph.canonical(name)];
    const place = is ? layoutKey(after, "toolsets", is)?.key : layoutKey(before, "toolsets", was as string)?.key;
    const addHere = (finding: Finding) => add({ ...finding, toolset: name, place: finding.place ?? place });
    const tell = (group: Group, predicate: string) =>
      addHere({ group, say: ({ toolset }) => `${toolset} ${predicate}` });
    if (!is) tell("breaking", was === name ? "is gone" : `is gone, as an alias of ${quote(was as string)}`);
    else if (is !== was)
      tell("other", is !== name ? `is now an alias of ${quote(is)}` : was ? "is no longer an alias" : "is new");
    // An alias is told of only if it stands for another toolset than before.
    if (is && (is === name || (was && was !== is))) members.compare(was ? [was] : undefined, [is], addHere);
  }
  for (const name of keysOf(before.layout.platforms, after.layout.platforms)) {
    const [was, is] = [getOwn(before.layout.platforms, name), getOwn(after.layout.platforms, name)];
    const place = layoutKey(is ? after : before, "platform_toolsets", name)?.key;
    const toolset = `platform ${quote(name)}`;
    const addHere = (finding: Finding) =>
      add({ ...finding, say: (names) => finding.say({ ...names, toolset }), place: finding.place ?? place });
    if (!is) addHere({ group: "breaking", say: () => `${toolset} is gone` });
    else if (!was || !sameJson(union(was), union(is)))
      addHere({
        group: "other",
        say: () => `${toolset} ${was ? "now" : "is new, and"} enables ${showValue(union(is))}`,
      });
    if (is) members.compare(was, is, addHere);
  }
}
