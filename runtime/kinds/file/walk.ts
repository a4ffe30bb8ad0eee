// Going through the folders under a path. Links are listed but never followed.
import { type Dirent, readdirSync } from "node:fs";
import { join, sep } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import picomatch from "picomatch";
import type { CallControl } from "../../call/call-control.js";
import { ToolFailure } from "../../core/failure.js";
import type { PathPolicy } from "../../local/path-policy.js";
import { withFolder } from "../../local/storage.js";
import { type IgnoreRules, isIgnored, rulesAbove, rulesOnEntering, withRulesOf } from "./ignore-rules.js";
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
}

export interface Found {
  path: string;
  entry: Dirent;
  /** Those of its folder; undefined where none apply. */
  rules: IgnoreRules | undefined;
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
  const rules = outer && withRulesOf(folder, outer, (name) => entries.some((entry) => entry.name === name), policy);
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

export const entriesOfRoot = (walk: Walk) =>
  entriesIn({ path: walk.root, rules: undefined }, walk).filter(filterOf(walk));

/** All that the glob matches, nearest first and some hundreds at a time. What Git ignores is left out, or comes last. */
export async function* entriesUnder(walk: Walk, ignored: "left out" | "last"): AsyncGenerator<Found[]> {
  const { root, policy, control } = walk;
  const isWanted = filterOf(walk);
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
    const [turn, wanted]: [Found[], Found[]] = [waiting.splice(0, ENTRIES_A_TURN), []];
    let isAtGlob = false;
    const sort = () => {
      for (const found of turn) {
        const { path, entry, rules } = found;
        isAtGlob = false;
        if (rules && isIgnored(rules, path, entry.isDirectory())) {
          if (ignored === "last") postponed.push({ ...found, rules: undefined });
          continue;
        }
        if (entry.isDirectory() && !NEVER_ENTERED.has(entry.name))
          folders.push({ path, rules: rules && rulesOnEntering(rules, path) });
        isAtGlob = true;
        if (isWanted(found)) wanted.push(found);
      }
    };
    if (finishesIn(MATCHING_MS, sort)) yield wanted;
    else if (isAtGlob) throw tooSlow("The glob");
    else throw new ToolFailure("file_error", `A .gitignore took more than ${MATCHING_MS} ms to match. Simplify it.`);
  }
}
