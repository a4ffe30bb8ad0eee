// What Git would ignore, by the .gitignore files from the top of a repository down to one folder.
import { existsSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import ignore, { type Ignore } from "ignore";
import { MEGABYTE } from "../../core/limits.js";
import type { PathPolicy } from "../../local/path-policy.js";
import { readTextFile } from "../../local/storage.js";

interface Level {
  /** Where, in a path below the rules' folder, the part that they judge begins. */
  start: number;
  matcher: Ignore;
}

/** Innermost first, which is the order of their rank. */
export type IgnoreRules = readonly Level[];

const newMatcher = () => ignore({ ignorecase: process.platform !== "linux", allowRelativePaths: true });
const judged = (path: string, { start }: Level) =>
  sep === "/" ? path.slice(start) : path.slice(start).replaceAll(sep, "/");

function levelOf(folder: string, name: string, policy: PathPolicy): Level[] {
  const path = join(folder, name);
  try {
    if (policy.refusal(path, "read")) return [];
    const matcher = newMatcher().add(readTextFile(path, MEGABYTE, name).text);
    return [{ start: join(folder, sep).length, matcher }];
  } catch {
    // Git too goes on without a file that it cannot read.
    return [];
  }
}

export function isIgnored(rules: IgnoreRules, path: string, isFolder: boolean): boolean {
  for (const level of rules) {
    const { ignored, unignored } = level.matcher.test(judged(path, level) + (isFolder ? "/" : ""));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/** For a folder that is not ignored. An outer file that an inner one overruled must not ignore all that is in it. */
export function rulesOnEntering(rules: IgnoreRules, folder: string): IgnoreRules {
  return rules.map((level, index) => {
    if (index === 0 || !level.matcher.ignores(`${judged(folder, level)}/`)) return level;
    const exception = `!/${judged(folder, level).replace(/[\\*?[]/g, "\\$&")}/`;
    return { ...level, matcher: newMatcher().add(level.matcher).add(exception) };
  });
}

/** Adds a folder's own rules. `holds` says whether it has an entry of some name. */
export function withRulesOf(
  folder: string,
  outer: IgnoreRules,
  holds: (name: string) => boolean,
  policy: PathPolicy,
): IgnoreRules {
  const inherited = holds(".git") ? levelOf(folder, ".git/info/exclude", policy) : outer;
  return holds(".gitignore") ? [...levelOf(folder, ".gitignore", policy), ...inherited] : inherited;
}

/** The rules that a walk from `root` starts with. Undefined if it is ignored itself: to name it is to ask for all in it. */
export function rulesAbove(root: string, policy: PathPolicy): IgnoreRules | undefined {
  const folders = [root];
  const isTop = (folder: string) => dirname(folder) === folder || existsSync(join(folder, ".git"));
  for (let at = root; !isTop(at) && !policy.refusal(dirname(at), "read"); at = dirname(at))
    folders.unshift(dirname(at));
  const enter = (folder: string, outer: IgnoreRules) =>
    withRulesOf(folder, outer, (name) => existsSync(join(folder, name)), policy);
  let rules: IgnoreRules = [];
  for (const [index, folder] of folders.slice(1).entries()) {
    rules = enter(folders[index] as string, rules);
    if (!isIgnored(rules, folder, true)) rules = rulesOnEntering(rules, folder);
    // Nobody named the working directory, so the rules from there down still count.
    else if (join(policy.cwd, sep).startsWith(join(folder, sep))) rules = [];
    else return undefined;
  }
  // Virtual environments and caches ignore themselves, with a "*" in a .gitignore of their own.
  const ignoresAll = root !== policy.cwd && isIgnored(enter(root, []), join(root, "\0"), false);
  return ignoresAll ? undefined : rules;
}
