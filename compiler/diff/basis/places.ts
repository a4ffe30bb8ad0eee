// Finds the line that a change comes from, which may be in a service or in a tool's base.
import { sameJson } from "../../../runtime/core/json/value.js";
import type { Place } from "../../diagnostics/source-file.js";
import { type Entry, entryOf, field, type Node, plainValue } from "../../source/nodes.js";

type Maybe = Node | undefined;

const differ = (a: Maybe, b: Maybe) => !sameJson(a && plainValue(a), b && plainValue(b));

export function entryAt(root: Maybe, path: readonly string[]): Entry | undefined {
  return entryOf(path.slice(0, -1).reduce(field, root), path.at(-1) ?? "");
}

/** The first entry within `after` that is new or changed. */
function narrowed(before: Maybe, { key, value }: Entry): Place {
  if (value.kind === "map" && before?.kind === "map")
    for (const [name, entry] of value.entries)
      if (differ(field(before, name), entry.value)) return narrowed(field(before, name), entry);
  if (value.kind === "list" && before?.kind === "list")
    return value.items.find((item, index) => differ(before.items[index], item)) ?? key;
  return key;
}

export interface Traced {
  /** The first of the paths whose value changed. */
  changed?: Place;
  /** The first that is gone, in the earlier text. */
  removed?: Place;
  stated?: Place;
}

export function trace(pairs: readonly [before: Maybe, after: Maybe][], paths: readonly (readonly string[])[]): Traced {
  const traced: Traced = {};
  for (const path of paths)
    for (const [before, after] of pairs) {
      const [was, is] = [entryAt(before, path), entryAt(after, path)];
      if (is && differ(was?.value, is.value)) return { changed: narrowed(was?.value, is) };
      if (is) traced.stated ??= is.key;
      else traced.removed ??= was?.key;
    }
  return traced;
}
