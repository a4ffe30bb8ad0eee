// Going through the folders under a path. Links are listed but never followed.
import { type Dirent, readdirSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import picomatch from "picomatch";
import type { CallControl } from "../../call/call-control.js";
import { ToolFailure } from "../../core/failure.js";
import { isWithin, type PathPolicy } from "../../local/path-policy.js";
import { withFolder } from "../../local/storage.js";
import { type IgnoreRules, isIgnored, rulesAbove, rulesOnEntering, withRulesOf } from "./ignore-rules.js";
import { trackedTest } from "./tracked-paths.js";
import { finishesIn, MATCHING_MS, tooSlow } from "./watchdog.js";

const NEVER_ENTERED = new Set([".git", "node_modules"]);
const ENTRIES_A_TURN = 500;

export interface Walk {
  root: string;
  glob: string | undefined;
  policy: PathPolicy;
  control: CallControl;
  /** Whether a file's name passes `allowed_extensions`. */
  allows(path: string): boolean;
  /** Told of a folder that cannot be read. */
  onUnreadable?(): void;
  /** Told of what is left out as ignored, if it could have mattered. */
  onIgnored?(path: string): void;
}

export interface Found {
  path: string;
  entry: Dirent;
  /** Those of its folder; undefined where none apply. In an ignored folder, all is ignored that Git does not track. */
  rules: IgnoreRules | "all" | undefined;
}

type Folder = Omit<Found, "entry">;

/** What the policy lets be seen of one folder. */
function entriesIn({ path: folder, rules: outer }: Folder, { root, policy, onUnreadable }: Walk): Found[] {
  let entries: Dirent[] = [];
  try {
    entries = withFolder(folder, (stable) => readdirSync(stable, { withFileTypes: true }));
  } catch (thrown) {
    if (folder === root) throw thrown;
    onUnreadable?.();
  }
  const holds = (name: string) => entries.some((entry) => entry.name === name);
  const rules = typeof outer === "object" ? withRulesOf(folder, outer, holds, policy) : outer;
  const prefix = join(folder, sep);
  return entries
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((entry) => ({ path: prefix + entry.name, entry, rules }))
    .filter(({ path }) => !policy.refusal(path, "read"));
}

function filterOf({ root, glob, allows }: Walk): (found: Found) => boolean {
  const isMatch = glob ? picomatch(glob, { dot: true, basename: !glob.includes("/") }) : undefined;
  const start = join(root, sep).length;
  return ({ path, entry }) =>
    (entry.isDirectory() || allows(path)) && (!isMatch || isMatch(path.slice(start).replaceAll(sep, "/")));
}

/** The path that a glob spells out before its first wildcard. It is named just as the root is. */
function baseOf({ root, glob }: Walk): string {
  const scanned = glob?.includes("/") ? picomatch.scan(glob, { unescape: true }) : undefined;
  return scanned && !scanned.negated ? resolve(root, scanned.base) : root;
}

export const entriesOfRoot = (walk: Walk) =>
  entriesIn({ path: walk.root, rules: undefined }, walk).filter(filterOf(walk));

/** All that the glob matches, nearest first and some hundreds at a time. What Git ignores is left out, or comes last. */
export async function* entriesUnder(walk: Walk, ignored: "left out" | "last"): AsyncGenerator<Found[]> {
  const { root, policy, control } = walk;
  const [isWanted, isTracked, base] = [filterOf(walk), trackedTest(policy), baseOf(walk)];
  const folders: Folder[] = [{ path: root, rules: rulesAbove(root, policy) }];
  const postponed: Found[] = [];
  let [waiting, nextFolder]: [Found[], number] = [[], 0];
  for (;;) {
    await breathe();
    if (control.failure) throw control.failure;
    for (let count = 0; waiting.length < ENTRIES_A_TURN && count < ENTRIES_A_TURN; count++) {
      if (nextFolder === folders.length) break;
      waiting = waiting.concat(entriesIn(folders[nextFolder++] as Folder, walk));
    }
    if (waiting.length === 0 && nextFolder === folders.length) {
      if (postponed.length === 0) return;
      waiting = postponed.splice(0);
    }
    const turn = waiting.splice(0, ENTRIES_A_TURN);
    const matched = new Set<Found>();
    const judge = () => {
      for (const found of turn) {
        const { path, entry, rules } = found;
        if (rules === "all" || (rules && isIgnored(rules, path, entry.isDirectory()))) found.rules = "all";
        else if (rules && entry.isDirectory()) found.rules = rulesOnEntering(rules, path);
      }
    };
    if (!finishesIn(MATCHING_MS, judge))
      throw new ToolFailure("file_error", `A .gitignore took more than ${MATCHING_MS} ms to match. Simplify it.`);
    const match = () => {
      for (const found of turn) if (isWanted(found)) matched.add(found);
    };
    if (!finishesIn(MATCHING_MS, match)) throw tooSlow("The glob");
    for (const found of turn) {
      const { path, entry, rules } = found;
      const isNamed = isWithin(base, path);
      const isEntered = entry.isDirectory() && (isNamed || (isWithin(path, base) && !NEVER_ENTERED.has(entry.name)));
      if (!isEntered && !matched.has(found)) continue;
      if (rules === "all" && !isNamed && !isTracked(path)) {
        matched.delete(found);
        if (ignored === "last") postponed.push({ ...found, rules: undefined });
        else if (isEntered || entry.isFile()) walk.onIgnored?.(path);
      } else if (isEntered) folders.push({ path, rules: path === base ? rules && rulesAbove(path, policy) : rules });
    }
    yield [...matched];
  }
}
