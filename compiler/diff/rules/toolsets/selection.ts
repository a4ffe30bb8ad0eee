import { entryAt } from "../../basis/places.js";
import type { Side } from "../../basis/side.js";

/** What enabling some toolsets gives. */
export interface Selection {
  toolsets: readonly string[];
  offered: ReadonlySet<string>;
}

export function selectionOf(side: Side, names: readonly string[]): Selection {
  const toolsets = names.includes("all") ? side.graph.names() : names;
  const [only] = toolsets;
  const offered =
    only !== undefined && toolsets.length === 1
      ? side.offeredBy(only)
      : new Set(toolsets.flatMap((name) => [...side.offeredBy(name)]));
  return { toolsets, offered };
}

export const layoutKey = ({ compiled }: Side, ...path: string[]) => entryAt(compiled.layoutSource, path);
