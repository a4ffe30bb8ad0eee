import { sameJson } from "../../../../runtime/core/json/value.js";
import type { Place } from "../../../diagnostics/source-file.js";
import { entryOf, scalarsOf } from "../../../source/nodes.js";
import type { Side, Sides } from "../../basis/side.js";
import { quote } from "../../basis/wording.js";

import { layoutKey, type Selection } from "./selection.js";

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

/** Why the first selection offers the tool and the other does not, and the line that says so. */
export function causeOf(
  { before, after }: Sides,
  tool: string,
  { toolsets }: Selection,
  others: Selection,
  { isGain, isAlias }: { isGain: boolean; isAlias: boolean },
): { why: string; place?: Place } {
  const [side, other] = isGain ? [after, before] : [before, after];
  const toolset = toolsets.find((name) => side.graph.members(name).has(tool)) as string;
  const ownPlace = (after.compiled.tools.get(tool) ?? before.compiled.tools.get(tool))?.place;
  const isOtherToolset = !others.toolsets.includes(toolset) && !(toolsets.length === 1 && others.toolsets.length === 0);
  const clash = others.clashes.get(tool);
  if (clash) {
    const pinsOf = ({ plans }: Side) => plans.get(tool)?.pinned?.args;
    const place = sameJson(pinsOf(before), pinsOf(after))
      ? layoutKey(after, "toolsets", clash.toolset, "config", clash.written)?.key
      : entryOf(after.compiled.tools.get(tool)?.source.written, "args")?.key;
    const why = `, as its own pin of ${quote(clash.key)} ${isGain ? "no longer" : "now"} clashes with that of ${quote(clash.toolset)}`;
    return { why, place: place ?? ownPlace };
  }
  if (isOtherToolset && isAlias) return { why: `, as it ${isGain ? "now" : "no longer"} stands for ${quote(toolset)}` };
  if (isOtherToolset && (toolsets.length > 1 || other.graph.canonical(toolset)))
    return { why: `, as it ${isGain ? "now" : "no longer"} enables ${quote(toolset)}` };
  const link = linkTo(tool, toolset, side, other);
  if (!link) {
    const isDisabling = !sameJson(before.layout.disabledToolsets, after.layout.disabledToolsets);
    const place = isDisabling
      ? (layoutKey(after, "disabled_toolsets") ?? layoutKey(before, "disabled_toolsets"))?.key
      : undefined;
    return { why: `, ${isGain ? "no longer" : "now"} ${other.barrierOf(tool)}`, place: place ?? ownPlace };
  }
  const { at, key, included } = link;
  const entry = layoutKey(after, "toolsets", at, key) ?? layoutKey(after, "toolsets", at);
  if (key === "tools") {
    const isListed = side.graph.plan(at).tools && side.graph.canonical(side.plans.get(tool)?.toolset ?? "") !== at;
    return { why: at === toolset ? "" : `, through ${quote(at)}`, place: (isListed && entry?.key) || ownPlace };
  }
  const what = included ? `${isGain ? "now" : "no longer"} includes ${quote(included)}` : `changed its "exclude"`;
  const item = scalarsOf(entry?.value).find(({ spelling }) => included && after.graph.canonical(spelling) === included);
  return { why: `, as ${quote(at)} ${what}`, place: item ?? entry?.key };
}
