// Reading and replacing files whose real paths have been admitted.
import { createHash } from "node:crypto";
import {
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readlinkSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf, ToolFailure } from "../core/failure.js";
import { describeBytes } from "../core/quantities.js";
import { decodeTextFile, type TextFile } from "./text-file.js";

const CAUSES: Record<string, string> = {
  ENOENT: "does not exist",
  EISDIR: "is a folder",
  ENOTDIR: "is not a folder, or lies under a file",
  EEXIST: "lies under a file",
  ENOTEMPTY: "is a folder that is not empty",
  EACCES: "may not be used by this process",
  EPERM: "may not be used by this process",
  EROFS: "is on a read-only file system",
  ENOSPC: "does not fit on the disk",
  EDQUOT: "does not fit in the disk quota",
  EFBIG: "is larger than this system allows a file to be",
  ENAMETOOLONG: "is too long a name",
};

export function fileFailure(thrown: unknown, shown: string): ToolFailure {
  if (thrown instanceof ToolFailure) return thrown;
  const cause = CAUSES[(thrown as NodeJS.ErrnoException).code ?? ""] ?? `could not be used (${messageOf(thrown)})`;
  return new ToolFailure("file_error", `${shown} ${cause}.`);
}

export function checkSize(bytes: number, maxBytes: number, shown: string): void {
  if (bytes <= maxBytes) return;
  throw new ToolFailure(
    "blocked",
    `${shown} has ${describeBytes(bytes)}, more than policy.filesystem.max_file_size (${describeBytes(maxBytes)}).`,
  );
}

/** A running script could swap a folder for a link after the path was judged. Linux can say what was really opened. */
function withOpen<Result>(path: string, flags: number, use: (descriptor: number) => Result): Result {
  const descriptor = openSync(path, flags | (constants.O_NOFOLLOW ?? 0) | (constants.O_NONBLOCK ?? 0));
  try {
    const opened = process.platform === "linux" ? readlinkSync(`/proc/self/fd/${descriptor}`) : path;
    if (opened !== path) throw new ToolFailure("blocked", "The path changed while it was being opened.");
    return use(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Works on a folder that cannot be swapped meanwhile, where the platform allows. */
export function withFolder<Result>(folder: string, use: (stable: string) => Result): Result {
  if (process.platform !== "linux") return use(folder);
  return withOpen(folder, constants.O_RDONLY | constants.O_DIRECTORY, (descriptor) =>
    use(`/proc/self/fd/${descriptor}`),
  );
}

export function readBytes(path: string, maxBytes: number, shown: string): Buffer {
  return withOpen(path, constants.O_RDONLY, (descriptor) => {
    const stats = fstatSync(descriptor);
    if (!stats.isFile())
      throw new ToolFailure("file_error", `${shown} is ${stats.isDirectory() ? "a folder" : "not an ordinary file"}.`);
    checkSize(stats.size, maxBytes, shown);
    // Files that the kernel makes up state no size.
    if (stats.size === 0) return readFileSync(descriptor);
    const bytes = Buffer.allocUnsafe(stats.size);
    let length = 0;
    for (let more = 1; more > 0 && length < bytes.length; length += more)
      more = readSync(descriptor, bytes, length, bytes.length - length, null);
    return bytes.subarray(0, length);
  });
}

export function readTextFile(path: string, maxBytes: number, shown: string): TextFile {
  const file = decodeTextFile(readBytes(path, maxBytes, shown));
  if (!file) throw new ToolFailure("file_error", `${shown} is a binary file, not text.`);
  return file;
}

/** Gives the folders that were missing, innermost first. */
export function ensureFolder(folder: string): string[] {
  if (lstatSync(folder, { throwIfNoEntry: false })) return [];
  const made = ensureFolder(dirname(folder));
  // With `recursive`, it is no error if another process has just made it.
  withFolder(dirname(folder), (parent) => mkdirSync(join(parent, basename(folder)), { recursive: true }));
  return [folder, ...made];
}

export function takeOver(descriptor: number, { uid, gid, mode }: Stats): void {
  try {
    fchownSync(descriptor, process.getuid?.() === 0 ? uid : -1, gid);
  } catch {
    // This user is not in the file's group, or the file system has no owners.
  }
  fchmodSync(descriptor, mode & 0o777);
}

/** A name beside a file that is always the same, so that the next edit clears what a killed one left. */
export function scratchName(path: string, ending: "lock" | "tmp"): string {
  const name = basename(path).normalize().toLowerCase();
  return `.hermes-edit-${createHash("sha256").update(name).digest("hex").slice(0, 16)}.${ending}`;
}

/** The file that is there, if any. Throws if it is nothing that may be replaced. */
export function replaceable(path: string, shown: string): Stats | undefined {
  const before = lstatSync(path, { throwIfNoEntry: false });
  if (before && !before.isFile())
    throw new ToolFailure("file_error", `${shown} is ${before.isDirectory() ? "a folder" : "not an ordinary file"}.`);
  if (before && (before.mode & 0o222) === 0) throw new ToolFailure("file_error", `${shown} is marked read-only.`);
  return before;
}

/** Replaces a file in one step, keeping its permissions and, where it may, its owner. The caller holds its lock. */
export function writeBytes(path: string, bytes: Buffer, shown: string): void {
  withFolder(dirname(path), (folder) => {
    const target = join(folder, path.slice(dirname(path).length));
    const before = replaceable(target, shown);
    const temporary = join(folder, scratchName(path, "tmp"));
    rmSync(temporary, { force: true });
    const descriptor = openSync(temporary, "wx");
    try {
      try {
        if (before) takeOver(descriptor, before);
        writeFileSync(descriptor, bytes);
        fsyncSync(descriptor);
      } finally {
        closeSync(descriptor);
      }
      renameSync(temporary, target);
    } finally {
      rmSync(temporary, { force: true });
    }
  });
}
