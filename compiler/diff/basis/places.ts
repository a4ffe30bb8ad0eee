// Finds the line that a change comes from, which may be in a service or in a tool's base.
import { sameJson } from "../../../runtime/core/json/value.js";
import type { Place } from "../../diagnostics/source-file.js";
import { type Entry, entryOf, field, type Node, plainValue, textOf } from "../../source/nodes.js";

type Maybe = Node | undefined;

const differ = (a: Maybe, b: Maybe) => !sameJson(a && plainValue(a), b && plainValue(b));

/** In a list, `key` is the id of a step. */
function entryOfAny(node: Maybe, key: string): Entry | undefined {
  if (node?.kind !== "list") return entryOf(node, key);
  const value = node.items.find((item) => textOf(field(item, "id")) === key);
  const id = entryOf(value, "id");
  return value && id && { key: id.key, value };
}

export function entryAt(root: Maybe, path: readonly string[]): Entry | undefined {
  const holder = path.slice(0, -1).reduce((node, key) => entryOfAny(node, key)?.value, root);
  return entryOfAny(holder, path.at(-1) ?? "");
}

/** The first entry within `after` that is new or changed. */
function narrowed(before: Maybe, { key, value }: { key: Place; value: Node }): Place {
  if (value.kind === "map" && before?.kind === "map")
    for (const [name, entry] of value.entries)
      if (differ(field(before, name), entry.value)) return narrowed(field(before, name), entry);
  if (value.kind === "list" && before?.kind === "list")
    for (const [index, item] of value.items.entries())
      if (differ(before.items[index], item)) return narrowed(before.items[index], { key: item, value: item });
  return key;
}

export interface Traced {
  /** The first of the paths whose value changed. */
  changed?: Place;
  /** The first that is gone, in the earlier text. */
  removed?: Place;
  stated?: Place;
}

const isWithin = (inner: readonly string[], outer: readonly string[]) => outer.every((key, at) => inner[at] === key);

export function trace(pairs: readonly [before: Maybe, after: Maybe][], paths: readonly (readonly string[])[]): Traced {
  const traced: Traced = {};
  let gone: readonly string[] = [];
  for (const path of paths) {
    // What is gone is more exact than the map that held it.
    if (traced.removed && isWithin(gone, path)) continue;
    for (const [before, after] of pairs) {
      const [was, is] = [entryAt(before, path), entryAt(after, path)];
      if (is && differ(was?.value, is.value)) return { changed: narrowed(was?.value, is) };
      if (is) traced.stated ??= is.key;
      else if (was && !traced.removed) [traced.removed, gone] = [was.key, path];
    }
  }
  return traced;
}
