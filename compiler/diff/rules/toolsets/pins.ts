import { collectConfig } from "../../../../runtime/catalog/toolset-config.js";
import { getOwn, sameJson } from "../../../../runtime/core/json/value.js";
import type { Finding, Group } from "../../basis/finding.js";
import { union, without } from "../../basis/sets.js";
import type { Side, Sides } from "../../basis/side.js";
import { describeRepinning, quote, showValue } from "../../basis/wording.js";

import { layoutKey, type Selection } from "./selection.js";

/** A pin or a setting, as it binds one tool. */
export type Pins = Map<string, { tool: string; key: string; value: unknown; toolset: string; written: string }>;

const LOCAL_SETTINGS = ["allowed_commands", "allowed_extensions", "packages"];

export function pinsOf(side: Side, { toolsets }: Selection): Pins {
  const pins: Pins = new Map();
  for (const [base, settings] of collectConfig(side.graph, toolsets).settings)
    for (const [key, { value, toolset }] of settings)
      for (const tool of [base, ...side.facesOf(base)])
        if (tool === base || !pins.has(`${tool}.${key}`))
          pins.set(`${tool}.${key}`, { tool, key, value, toolset, written: `${base}.${key}` });
  return pins;
}

export function comparePins(
  { before, after }: Sides,
  olds: Pins,
  news: Pins,
  was: Selection,
  is: Selection,
  add: (finding: Finding) => void,
): void {
  let reachable: Set<string> | undefined;
  for (const id of union(olds.keys(), news.keys())) {
    const [old, now] = [olds.get(id), news.get(id)];
    const { tool, key, toolset, written } = (now ?? old) as NonNullable<typeof old>;
    if (sameJson(old?.value, now?.value) || !after.graph.toolNames.has(tool)) continue;
    // What a face pins itself, no toolset decides.
    if (getOwn(after.plans.get(tool)?.pinned?.args, key) !== undefined) continue;
    const entry = layoutKey(after, "toolsets", toolset, "config", written) ?? layoutKey(after, "toolsets", toolset);
    const tell = (group: Group, verb: string, rest = "") =>
      add({
        group,
        tool,
        place: entry?.key,
        say: (names) => `${names.toolset} ${verb} ${quote(key)} of ${names.tools}${rest}`,
      });
    const isSetting = !getOwn(after.plans.get(tool)?.parameters.properties, key) && LOCAL_SETTINGS.includes(key);
    const isHarmless = isSetting && key === "packages";
    const wasCallable =
      was.offered.has(tool) &&
      is.offered.has(tool) &&
      (isSetting || getOwn(before.plans.get(tool)?.parameters.properties, key));
    if (!now) {
      reachable ??= new Set([...is.offered].flatMap((name) => after.withNeeded(name)));
      const hasLeft = was.offered.has(tool) && !reachable.has(tool);
      tell(isHarmless || hasLeft ? "other" : "authority", isSetting ? "no longer sets" : "no longer pins");
    } else if (!old)
      tell(wasCallable ? "breaking" : "other", isSetting ? "now sets" : "now pins", ` to ${showValue(now.value, key)}`);
    else if (!isSetting) tell("authority", "now pins", ` ${describeRepinning(key, old.value, now.value)}`);
    else {
      const [had, has] = [old, now].map(({ value }) => [value].flat().map(String));
      const [gained, lost] = [without(has, had), without(had, has)];
      if (gained.length > 0) tell(isHarmless ? "other" : "authority", `adds ${showValue(gained)} to`);
      if (lost.length > 0) tell(isHarmless ? "other" : "breaking", `removes ${showValue(lost)} from`);
    }
  }
}
