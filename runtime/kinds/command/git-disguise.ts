// A hidden file is blank inside the sandbox. Git would take a tracked one for emptied: it would show that as a change,
// and could stash or commit it. So Git is given a filter that reads such a file as what the index holds.
import { lstatSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { MEGABYTE } from "../../core/limits.js";
import { type PathPolicy, realPathOf } from "../../local/path-policy.js";
import { orElse } from "../../local/process-identity.js";
import { readBytes } from "../../local/storage.js";
import type { MadeFile } from "./launch.js";

const LARGEST_INDEX = 64 * MEGABYTE;
const LARGEST_BLANK = MEGABYTE;
const FILTER = '[filter "hermes-hidden"]\nclean = git cat-file blob :0:%f\n';

/** A pattern for just this path, which Git reads alike in its settings, attributes and excludes. */
const patternFor = (path: string) => path.replace(/[\\*?[]/g, "\\$&").replace(/[ \t\r\n]/g, "[[:space:]]");

function readAllowed(path: string, maxBytes: number, policy: PathPolicy): Buffer | undefined {
  return orElse(() => readBytes(policy.admit(path, "read"), maxBytes, path), undefined);
}

function repositoryOf(path: string, policy: PathPolicy): string | undefined {
  const folder = dirname(path);
  if (folder === path || policy.refusal(folder, "read")) return undefined;
  return orElse(() => lstatSync(join(folder, ".git")), undefined) ? folder : repositoryOf(folder, policy);
}

/** In a submodule or a worktree, `.git` is a file that names the folder. */
function gitFolderOf(top: string, policy: PathPolicy): string {
  const named = /^gitdir: (.+)/.exec(readAllowed(join(top, ".git"), 4096, policy)?.toString() ?? "")?.[1];
  return realPathOf(resolve(top, named ?? ".git"));
}

/** An index holds each path in full, unless it is of version 4 or is split. */
function mayTrack(index: Buffer | undefined, path: string): boolean {
  return index !== undefined && (index.includes(`${path}\0`) || index[7] === 4 || index.includes("link\0\0"));
}

/** Git takes a file of another size or mode for changed without reading it. */
function lookalikeOf(path: string): MadeFile {
  const { size, mode } = orElse(() => lstatSync(path), undefined) ?? { size: 0, mode: 0 };
  return { path, content: "\n".repeat(size > LARGEST_BLANK ? 0 : size), isExecutable: (mode & 0o100) !== 0 };
}

/** Git's settings for these hidden files, and what is to stand in for each one that it tracks. */
export function disguiseFromGit(hidden: readonly string[], policy: PathPolicy) {
  const repositories = new Map<string, string[]>();
  for (const path of hidden) {
    const top = repositoryOf(path, policy);
    if (top) repositories.set(top, [...(repositories.get(top) ?? []), relative(top, path)]);
  }
  const [settings, lookalikes]: [MadeFile[], MadeFile[]] = [[], []];
  let includes = "";
  for (const [number, [top, paths]] of [...repositories].entries()) {
    const gitFolder = gitFolderOf(top, policy);
    const index = readAllowed(join(gitFolder, "index"), LARGEST_INDEX, policy);
    const tracked = paths.filter((path) => mayTrack(index, path));
    // Where Git can write, `git add .` must not add a blank either.
    const excluded = policy.refusal(gitFolder, "write") ? [] : paths;
    if (tracked.length + excluded.length === 0) continue;
    const at = `/etc/hermes-git/${number}`;
    const lines = (listed: string[], ending: string) =>
      listed.map((path) => `/${patternFor(path)}${ending}\n`).join("");
    includes += `[includeIf "gitdir:${patternFor(gitFolder).replace(/["\\]/g, "\\$&")}"]\npath = ${at}.config\n`;
    settings.push(
      { path: `${at}.attributes`, content: lines(tracked, " filter=hermes-hidden") },
      { path: `${at}.exclude`, content: lines(excluded, "") },
      { path: `${at}.config`, content: `[core]\nattributesFile = ${at}.attributes\nexcludesFile = ${at}.exclude\n` },
    );
    lookalikes.push(...tracked.map((path) => lookalikeOf(join(top, path))));
  }
  if (includes) settings.push({ path: "/etc/gitconfig", content: FILTER + includes });
  return { settings, lookalikes };
}
