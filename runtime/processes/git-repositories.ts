// The repositories that hold what a sandbox hides, and what Git knows of those paths.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { MEGABYTE } from "../core/limits.js";
import { gitFolderOf, indexIn, topAbove } from "../local/git-folder.js";
import type { PathPolicy } from "../local/path-policy.js";
import type { Mount } from "./mounts.js";

const MOST_STORED_BYTES = 4 * MEGABYTE;

export interface Repository {
  top: string;
  gitFolder: string;
  isWritable: boolean;
  hidden: Mount[];
}

export interface Tracked {
  path: string;
  mode: string;
  /** As the index has it. Undefined if only the last commit holds the file. */
  size?: number;
  /** Only for a `.env*`, and only if a command could read it from Git. */
  stored?: Buffer;
}

export interface Survey {
  tracked: Tracked[];
  /** Hidden files that are neither tracked nor ignored. */
  untracked: string[];
  /** Files that the repository's own settings keep from any filter of ours. */
  hasOwnFilter(path: string): boolean;
}

/** Runs a shell script where it sees what the command will, changes nothing and has no network. Gives its stdout. */
export type Look = (script: string) => Promise<Buffer>;

export function repositoriesOf(mounts: readonly Mount[], policy: PathPolicy): Repository[] {
  const repositories = new Map<string, Repository>();
  for (const mount of mounts.filter(({ access }) => access === "hidden")) {
    const top = topAbove(dirname(mount.path), policy);
    if (!top) continue;
    if (!repositories.has(top)) {
      const gitFolder = gitFolderOf(top, policy);
      repositories.set(top, { top, gitFolder, isWritable: !policy.refusal(gitFolder, "write"), hidden: [] });
    }
    repositories.get(top)?.hidden.push(mount);
  }
  return [...repositories.values()].filter(({ gitFolder }) => !policy.refusal(gitFolder, "read"));
}

/** Saves starting Git. An index holds each path in full, unless it is of version 4 or is split. */
export function needsSurvey({ top, gitFolder, isWritable, hidden }: Repository, policy: PathPolicy): boolean {
  if (isWritable && hidden.some(({ path }) => !policy.stores.includes(path))) return true;
  const index = indexIn(gitFolder, policy);
  if (!index) return existsSync(join(gitFolder, "index"));
  return index[7] === 4 || index.includes("link\0\0") || hidden.some(({ path }) => index.includes(relative(top, path)));
}

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/** These commands read no file of the working tree, so they start no filter. The monitor and fetching are turned off. */
function scriptFor({ top, hidden }: Repository, mark: string): string {
  const named = (mounts: Mount[]) => mounts.map(({ path }) => quoted(`:(literal)${relative(top, path)}`)).join(" ");
  const files = named(hidden.filter(({ isFolder }) => !isFolder));
  const envs = "':(glob,icase)**/.env*' ':(glob,icase)**/.env*/**'";
  const [all, removed] = [`${envs} ${named(hidden)}`, "git diff-index --cached --diff-filter=D HEAD"];
  const steps = [
    `git ls-files -z --stage --debug -- ${all} || exit`,
    `${removed} -z -- ${all}`,
    files && `git ls-files -z --others --exclude-standard -- ${files}`,
    `git ls-files -z -- ${all} $(git config core.attributesFile >/dev/null || echo ':(exclude,attr:!filter)')`,
    `{ git ls-files --stage -- ${envs} | cut -d' ' -f2; ${removed} -- ${envs} | cut -d' ' -f3; } |
      git cat-file --batch | head -c ${MOST_STORED_BYTES}`,
  ];
  return `(cd ${quoted(top)} || exit\n${steps.map((step) => `${step}\nprintf ${mark},\n`).join("")})\nprintf ${mark}.\n`;
}

/** The output of `git cat-file --batch`, which may be cut short. */
function blobsIn(batch: string): Map<string, Buffer> {
  const blobs = new Map<string, Buffer>();
  const header = /(\w+) (?:missing|\w+ (\d+))\n/y;
  for (let found = header.exec(batch); found; found = header.exec(batch)) {
    if (found[2] === undefined) continue;
    const end = header.lastIndex + Number(found[2]);
    if (end < batch.length) blobs.set(found[1] as string, Buffer.from(batch.slice(header.lastIndex, end), "latin1"));
    header.lastIndex = end + 1;
  }
  return blobs;
}

function surveyIn(output: string, top: string, mark: string): Survey | undefined {
  const [index = "", removed = "", untracked = "", filtered = "", batch, end] = output.split(`${mark},`);
  if (batch === undefined || end === undefined) return undefined;
  const blobs = blobsIn(batch);
  const pathOf = (name = "") => join(top, Buffer.from(name, "latin1").toString());
  const pathsIn = (list: string) => list.split("\0").slice(0, -1).map(pathOf);
  const entries = [
    ...removed.matchAll(/:(\d+) \d+ (\w+) \w+ D\0([^\0]+)\0/gy),
    ...index.matchAll(/(\d+) (\w+) \d\t([^\0]+)\0[^\0]*?size: (\d+).*\n/gy),
  ].map(([, mode = "", id = "", name, size]) => ({
    path: pathOf(name),
    mode,
    size: size === undefined ? undefined : Number(size),
    stored: blobs.get(id),
  }));
  const ownFilter = new Set(pathsIn(filtered));
  return { tracked: entries, untracked: pathsIn(untracked), hasOwnFilter: (path) => ownFilter.has(path) };
}

/** Asks Git from inside a sandbox, so that the answer holds nothing that the command could not learn. Undefined where Git fails. */
export async function survey(repositories: Repository[], look: Look): Promise<(Survey | undefined)[]> {
  if (repositories.length === 0) return [];
  const mark = `m${randomUUID()}`;
  const start = `export GIT_ALLOW_PROTOCOL= GIT_NO_LAZY_FETCH=1
git() { command git -c core.fsmonitor= -c 'safe.directory=*' "$@" 2>/dev/null; }\n`;
  const output = await look(start + repositories.map((repository) => scriptFor(repository, mark)).join(""));
  const parts = output.toString("latin1").split(`${mark}.`);
  return repositories.map(({ top }, at) => surveyIn(parts[at] ?? "", top, mark));
}
