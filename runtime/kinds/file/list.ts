import { lstatSync } from "node:fs";
import { entriesOfRoot, entriesUnder, type Walk } from "./walk.js";

const MOST_ENTRIES = 1_000;

/** One folder or, with a glob, all that matches under it. */
export async function listFolder(walk: Walk): Promise<unknown> {
  const entries: unknown[] = [];
  for await (const found of walk.glob ? entriesUnder(walk, "last") : [entriesOfRoot(walk)]) {
    for (const { path, entry } of found) {
      if (entries.length === MOST_ENTRIES) return { entries, truncated: true };
      const type = entry.isDirectory() ? "folder" : entry.isSymbolicLink() ? "link" : "file";
      entries.push({
        path: walk.policy.shown(path),
        type,
        ...(entry.isFile() && { size: lstatSync(path, { throwIfNoEntry: false })?.size ?? 0 }),
      });
    }
  }
  return { entries };
}
