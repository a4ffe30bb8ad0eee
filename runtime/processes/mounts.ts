// The file system that a sandbox shows: the same paths as the file tools', under the same policy.
import { type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import type { CallControl } from "../call/call-control.js";
import { ToolFailure } from "../core/failure.js";
import { isGitName, isSecretName, isWithin, type PathPolicy, realPathOf } from "../local/path-policy.js";
import { cutText } from "../result/budget.js";
import type { MadeFile } from "./launch.js";

const MOST_FOLDERS = 100_000;
const FOLDERS_A_TURN = 100;
/** A sandbox has its own. */
const NEVER_SEARCHED = ["/proc", "/dev", "/sys"];

export interface Mount {
  path: string;
  access: "write" | "read" | "hidden";
  isFolder: boolean;
  /** It hides nothing, and only makes the way to an allowed path read-only. */
  isFiller?: boolean;
  /** What a hidden file shows, if not nothing. */
  blank?: Omit<MadeFile, "path">;
}

const codeOf = (thrown: unknown) => (thrown as NodeJS.ErrnoException).code ?? "";
/** A name that is not UTF-8 is read with U+FFFD in it, and then cannot be found again. */
const isAbsent = (thrown: unknown, path: string) =>
  ["ENOENT", "ENOTDIR"].includes(codeOf(thrown)) && !path.includes("\ufffd");

function uninspectable(path: string, policy: PathPolicy): ToolFailure {
  return new ToolFailure(
    "blocked",
    `The sandbox cannot tell what to protect in ${cutText(policy.shown(path), 200)}, as its path is too long or not UTF-8. Rename it, or put its parent in policy.filesystem.denied_paths.`,
  );
}

function entriesIn(folder: string, policy: PathPolicy): Dirent[] {
  try {
    // The dot makes it fail for a folder that can be listed but not entered.
    return readdirSync(`${folder}/.`, { withFileTypes: true });
  } catch (thrown) {
    // What cannot be searched is hidden: a script may own it, and could open it up.
    if (["EACCES", "EPERM"].includes(codeOf(thrown))) policy.denied.push(folder);
    else if (!isAbsent(thrown, folder)) throw uninspectable(folder, policy);
    return [];
  }
}

function statsOf(path: string, policy: PathPolicy): Stats | undefined {
  try {
    return lstatSync(path);
  } catch (thrown) {
    // A folder above it that cannot be entered is hidden, or is not the script's to open up.
    if (isAbsent(thrown, path) || codeOf(thrown) === "EACCES") return undefined;
    throw uninspectable(path, policy);
  }
}

/** The `.env*`, `.git` and token stores under the allowed paths. A mount cannot match a name, so each has to be found. */
async function findProtected(policy: PathPolicy, control: CallControl): Promise<string[]> {
  const found: string[] = [];
  const folders = new Set(policy.allowed.filter((path) => !policy.refusal(path, "read")));
  const skipped = new Set([...NEVER_SEARCHED, ...policy.denied]);
  let count = 0;
  for (const folder of folders) {
    if (++count % FOLDERS_A_TURN === 0) await breathe();
    if (control.failure) throw control.failure;
    if (folders.size > MOST_FOLDERS) {
      throw new ToolFailure(
        "blocked",
        `The allowed paths hold more than ${MOST_FOLDERS} folders, too many to find every .env in. Narrow policy.filesystem.allowed_paths.`,
      );
    }
    for (const entry of entriesIn(folder, policy)) {
      const isProtected = isSecretName(entry.name) || isGitName(entry.name);
      if (!isProtected && !entry.isDirectory()) continue;
      const path = join(folder, entry.name);
      if (isProtected) found.push(entry.isSymbolicLink() ? realPathOf(path) : path);
      else if (!skipped.has(path)) folders.add(path);
    }
  }
  return found;
}

/** In the sandbox's own /tmp, a write beside an allowed path would seem to work, and be lost. */
function fillersFor(policy: PathPolicy): Mount[] {
  const tops = new Set(policy.allowed.flatMap((path) => /^\/tmp\/[^/]+(?=\/)/.exec(path) ?? []));
  return [...tops]
    .filter((top) => !policy.allowed.some((root) => isWithin(top, root)))
    .map((path) => ({ path, access: "hidden", isFolder: true, isFiller: true }));
}

/** Outermost first, which is the order to make them in. `system` are the folders that the sandbox shows besides. */
export async function planMounts(
  policy: PathPolicy,
  system: readonly string[],
  control: CallControl,
): Promise<Mount[]> {
  const found = await findProtected(policy, control);
  const accessTo = (path: string): Mount["access"] =>
    policy.refusal(path, "read") ? "hidden" : policy.refusal(path, "write") ? "read" : "write";
  const isShown = (path: string) => [...policy.allowed, ...system].some((root) => isWithin(path, root));
  const fixed = [...policy.denied, ...policy.envTargets, ...policy.keyTargets, ...policy.stores, ...policy.readOnly];
  const special = [...found, ...fixed].filter(isShown);
  const paths = new Set([...policy.allowed, ...special]);
  // A mount point cannot be renamed. Otherwise a script could move a folder, and its denied file, out from under the policy.
  for (const path of fixed) {
    for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder))
      if (policy.allowed.some((root) => isWithin(folder, root))) paths.add(folder);
  }
  const mounts = fillersFor(policy);
  for (const path of [...paths].sort((a, b) => a.length - b.length)) {
    const stats = statsOf(path, policy);
    const access = accessTo(path);
    const nearest = mounts.findLast((mount) => isWithin(path, mount.path));
    if (stats && !(access === "hidden" && nearest?.access === "hidden"))
      mounts.push({ path, access, isFolder: stats.isDirectory() });
  }
  return mounts;
}
