// Fits a sandbox's mounts to the repositories in it. To hide a `.env*` that a command can read from Git anyway would
// protect nothing, and would keep Git from moving or replacing it. What stays hidden must not look changed or deleted.
import { existsSync, lstatSync, readdirSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { MEGABYTE } from "../core/limits.js";
import { isGitName, isWithin, type PathPolicy, realPathOf } from "../local/path-policy.js";
import { orElse } from "../local/process-identity.js";
import { readBytes } from "../local/storage.js";
import { type Disguise, gitSettings } from "./git-disguise.js";
import {
  type Look,
  needsSurvey,
  type Repository,
  repositoriesOf,
  type Survey,
  survey,
  type Tracked,
} from "./git-repositories.js";
import type { MadeFile } from "./launch.js";
import type { Mount } from "./mounts.js";

const LARGEST_BLANK = MEGABYTE;
/** Each costs a mount and a descriptor. */
const MOST_STAND_INS = 200;

export interface GitView {
  mounts: Mount[];
  settings: MadeFile[];
  /** Hidden files that are new, or differ from what Git has stored. Git itself cannot tell. */
  changes: string[];
  /** Git folders that are read-only although the policy lets them be written, each with the reason. */
  locks: string[];
}

const statsOf = (path: string) => orElse(() => (realPathOf(path) === path ? lstatSync(path) : undefined), undefined);
/** From the first `.env*` in a path on, which a move of its parent leaves as it is. */
const tailOf = (path: string, top: string) => /(?:^|\/)(\.env.*)/is.exec(relative(top, path))?.[1];

function holds(path: string, { stored }: Tracked): boolean {
  if (!stored || !statsOf(path)?.isFile()) return false;
  const text = orElse(() => readBytes(path, 2 * stored.length, path).toString("latin1"), undefined);
  return [text, text?.replaceAll("\r\n", "\n")].includes(stored.toString("latin1"));
}

/**
 * One entry for each path, so that an index which a command made up is no list of guesses at a secret. Where the user
 * has opened `.git`, a file that is gone also counts at each hidden path that it may have moved to.
 */
function entriesOf({ top, gitFolder, hidden }: Repository, { tracked }: Survey, policy: PathPolicy) {
  const entries = new Map(tracked.map((entry) => [entry.path, entry]));
  if (!policy.allowed.some((root) => isGitName(basename(root)) && isWithin(gitFolder, root))) return entries;
  const moved = new Map<string, Tracked>();
  for (const entry of tracked.filter(({ path }) => !existsSync(path))) {
    const tail = tailOf(entry.path, top);
    for (const mount of hidden) {
      if (!tail || !isWithin(tail, basename(mount.path))) continue;
      const path = join(dirname(mount.path), tail);
      if (!moved.has(path) || holds(path, entry)) moved.set(path, { ...entry, path });
    }
  }
  return new Map([...moved, ...entries]);
}

/** Whether a file, or all in a folder, is a `.env*` that holds just what Git has stored of it. */
function isStored(path: string, entries: Map<string, Tracked>, policy: PathPolicy): boolean {
  if (!policy.isDeniedOnlyAsEnv(path)) return false;
  const entry = entries.get(path);
  if (entry) return holds(path, entry);
  const names = statsOf(path)?.isDirectory() ? orElse(() => readdirSync(path), []) : [];
  return names.length > 0 && names.every((name) => isStored(join(path, name), entries, policy));
}

/** Git takes a file of another size or mode than in its index for changed, without asking the filter. */
function blankFor({ path, mode, size = 0 }: Tracked): Mount {
  const blank = { content: "\n".repeat(size > LARGEST_BLANK ? 0 : size), isExecutable: mode === "100755" };
  return { path, access: "hidden", isFolder: false, blank };
}

interface Fit {
  shown: Mount[];
  standIns: Mount[];
  excluded: string[];
  changes: string[];
  /** Why Git could commit a blank or a deletion all the same. */
  danger?: string;
}

function fit(repository: Repository, found: Survey, policy: PathPolicy, room: number): Fit {
  const entries = entriesOf(repository, found, policy);
  const result: Fit = { shown: [], standIns: [], excluded: [], changes: [] };
  const tracked = [...entries.values()];
  for (const mount of repository.hidden) {
    if (isStored(mount.path, entries, policy)) {
      result.shown.push(mount);
      continue;
    }
    const inside = tracked.filter(({ path }) => isWithin(path, mount.path) && policy.refusal(path, "read"));
    const isNew = found.untracked.includes(mount.path) && inside.length === 0 && repository.isWritable;
    if (isNew) result.changes.push(mount.path);
    if (isNew || (mount.isFolder && inside.length === 0)) result.excluded.push(mount.path);
    if (result.standIns.length + inside.length > room) {
      result.danger = `Git tracks more than ${MOST_STAND_INS} hidden files, as in ${policy.shown(mount.path)}`;
      continue;
    }
    for (const entry of inside) {
      const { path, mode, size, stored } = entry;
      const stats = statsOf(path);
      if (!stats && !orElse(() => lstatSync(path), undefined)) continue;
      if (!stats?.isFile() || !mode.startsWith("100"))
        result.danger = `${policy.shown(path)} is tracked and hidden, and is no ordinary file`;
      else if (isStored(path, entries, policy)) result.standIns.push({ path, access: "read", isFolder: false });
      else {
        result.standIns.push(blankFor(entry));
        if ((stored && policy.isDeniedOnlyAsEnv(path)) || (size && size !== stats.size)) result.changes.push(path);
        if (found.hasOwnFilter(path))
          result.danger = `${policy.shown(path)} is tracked and hidden, and the repository sets its own filter or attributes file`;
      }
    }
  }
  return result;
}

export async function fitToGit(
  planned: readonly Mount[],
  userIgnores: string,
  policy: PathPolicy,
  look: Look,
): Promise<GitView> {
  const repositories = repositoriesOf(planned, policy);
  const asked = repositories.filter((repository) => needsSurvey(repository, policy));
  const surveys = await survey(asked, look);
  const mounts = new Map(planned.map((mount) => [mount.path, mount]));
  const loaded = [...[policy.cwd, ...policy.allowed].map((root) => join(root, ".env")), ...policy.envFiles].map(
    (path) => realPathOf(path),
  );
  const [disguises, changes, locks]: [Disguise[], string[], string[]] = [[], [], []];
  let room = MOST_STAND_INS;
  for (const repository of repositories) {
    const { top, gitFolder, isWritable } = repository;
    const found = surveys[asked.indexOf(repository)];
    const result = fit(repository, found ?? { tracked: [], untracked: [], hasOwnFilter: () => false }, policy, room);
    if (!found && asked.includes(repository) && existsSync(join(gitFolder, "index")))
      result.danger = "Git could not tell which hidden files it tracks";
    // Git's settings are laid over /etc, which is the machine's own if all of it is allowed.
    if (mounts.has("/") && result.standIns.length > 0) result.danger = "tracked files are hidden, and / is allowed";
    for (const mount of result.shown) {
      // The command line loads this one, so whoever writes it chooses where credentials go.
      if (loaded.some((path) => isWithin(path, mount.path))) mounts.set(mount.path, { ...mount, access: "read" });
      else mounts.delete(mount.path);
    }
    for (const mount of result.standIns) mounts.set(mount.path, mount);
    room -= result.standIns.length;
    changes.push(...result.changes);
    if (result.danger && isWritable) {
      mounts.set(gitFolder, { path: gitFolder, access: "read", isFolder: true });
      locks.push(`${policy.shown(gitFolder)} is read-only, since a commit could lose files: ${result.danger}`);
    }
    // Each of these costs descriptors, and an allowed path may hold many repositories.
    if (isWritable || result.standIns.length > 0 || isWithin(policy.cwd, top))
      disguises.push({ repository, excluded: result.excluded });
  }
  return {
    mounts: [...mounts.values()].sort((a, b) => a.path.length - b.path.length),
    settings: gitSettings(disguises, userIgnores),
    changes,
    locks,
  };
}
