import { collectConfig } from "../../../../runtime/catalog/toolset-config.js";
import { sameJson } from "../../../../runtime/core/json/value.js";
import { entryAt } from "../../basis/places.js";
import { without } from "../../basis/sets.js";
import type { Side } from "../../basis/side.js";

/** What enabling some toolsets gives. */
export interface Selection {
  toolsets: readonly string[];
  offered: ReadonlySet<string>;
  clashes: Clashes;
}

/** The faces that are not offered, as they and a toolset pin one argument differently. */
type Clashes = ReadonlyMap<string, { key: string; toolset: string; written: string }>;

function clashesOf(side: Side, toolsets: readonly string[]): Clashes {
  const clashes = new Map();
  for (const [base, settings] of collectConfig(side.graph, toolsets).settings)
    for (const face of side.facesOf(base))
      for (const [key, own] of Object.entries(side.plans.get(face)?.pinned?.args ?? {})) {
        const pin = settings.get(key);
        if (pin && !sameJson(pin.value, own))
          clashes.set(face, { key, toolset: pin.toolset, written: `${base}.${key}` });
      }
  return clashes;
}

export function selectionOf(side: Side, names: readonly string[]): Selection {
  const toolsets = names.includes("all") ? side.graph.names() : names;
  const [only] = toolsets;
  const offered =
    only !== undefined && toolsets.length === 1
      ? side.offeredBy(only)
      : new Set(toolsets.flatMap((name) => [...side.offeredBy(name)]));
  const clashes = clashesOf(side, toolsets);
  return { toolsets, clashes, offered: clashes.size > 0 ? new Set(without(offered, clashes.keys())) : offered };
}

export const layoutKey = ({ compiled }: Side, ...path: string[]) => entryAt(compiled.layoutSource, path);
