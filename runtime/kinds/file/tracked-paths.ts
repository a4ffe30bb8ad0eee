// What Git tracks, which no ignore rule applies to. The index is read directly, since a file tool starts no program.
import { dirname, relative, sep } from "node:path";
import { gitFolderOf, indexIn, topAbove } from "../../local/git-folder.js";
import type { PathPolicy } from "../../local/path-policy.js";
import { orElse } from "../../local/process-identity.js";

const HEADER_BYTES = 12;
/** Of an entry: its times, owner and size, and a SHA-1. */
const BYTES_BEFORE_FLAGS = 60;
const HAS_MORE_FLAGS = 0x4000;
const LONGEST_PATH = 0xfff;

/** The files of an index of version 2 to 4, and their folders. It stops at an entry that it cannot make out. */
function pathsIn(index: Buffer): Set<string> {
  const paths = new Set<string>();
  const isCompressed = index.readUInt32BE(4) === 4;
  let [start, path] = [HEADER_BYTES, ""];
  for (let left = index.readUInt32BE(8); left > 0; left--) {
    const flags = index.readUInt16BE(start + BYTES_BEFORE_FLAGS);
    let at = start + BYTES_BEFORE_FLAGS + (flags & HAS_MORE_FLAGS ? 4 : 2);
    // Version 4 gives how much of the path before to drop, seven bits to a byte, and then what to add.
    let dropped = isCompressed ? -1 : path.length;
    for (let byte = 0x80; isCompressed && byte & 0x80; ) {
      byte = index.readUInt8(at++);
      dropped = (dropped + 1) * 0x80 + (byte & 0x7f);
    }
    const end = index.indexOf(0, at);
    path = path.slice(0, path.length - dropped) + index.toString("latin1", at, end);
    if (end < 0 || path.length !== (flags & LONGEST_PATH)) break;
    for (let part = path; part && !paths.has(part); part = part.slice(0, Math.max(0, part.lastIndexOf("/"))))
      paths.add(part);
    start = isCompressed ? end + 1 : start + ((end - start + 8) & ~7);
  }
  return paths;
}

/** Tells whether a path is a tracked file, or a folder that holds one. Each index is read once, when first needed. */
export function trackedTest(policy: PathPolicy): (path: string) => boolean {
  const tops = new Map<string, string | undefined>();
  const tracked = new Map<string, Set<string> | undefined>();
  const read = (top: string) => {
    const index = indexIn(gitFolderOf(top, policy), policy);
    return index && pathsIn(index);
  };
  return (path) => {
    const folder = dirname(path);
    if (!tops.has(folder)) tops.set(folder, topAbove(folder, policy));
    const top = tops.get(folder);
    if (!top) return false;
    if (!tracked.has(top))
      tracked.set(
        top,
        orElse(() => read(top), undefined),
      );
    return tracked.get(top)?.has(Buffer.from(relative(top, path).replaceAll(sep, "/")).toString("latin1")) ?? false;
  };
}
