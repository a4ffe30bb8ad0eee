// Git's plumbing, which reads objects and touches neither the working tree nor the index.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { UserError } from "../terminal.js";

/** Status 1 is for the changes that `--fail-on` names. */
export const cannotCompare = (message: string) => new UserError(message, 2);

function run(cwd: string, args: string[], input?: string) {
  // A hook is given these, and with them Git would take any folder for the top of the repository.
  const { GIT_DIR: _, GIT_WORK_TREE: __, ...env } = process.env;
  const result = spawnSync("git", args, { cwd, input, env: { ...env, LC_ALL: "C" }, maxBuffer: Infinity });
  if ((result.error as NodeJS.ErrnoException | undefined)?.code === "ENOENT")
    throw cannotCompare('"diff" needs Git, and there is no "git" on PATH. Install it.');
  if (!result.stdout) throw cannotCompare(`Git could not be started: ${result.error?.message}.`);
  return { ok: result.status === 0, stdout: result.stdout, stderr: result.stderr.toString().trim() };
}

function output(cwd: string, args: string[], input?: string): Buffer {
  const { ok, stdout, stderr } = run(cwd, args, input);
  if (!ok) throw cannotCompare(`Git failed: ${stderr}`);
  return stdout;
}

const lineOf = (stdout: Buffer) => stdout.toString().replace(/\n$/, "");

export function topOfRepository(directory: string): string {
  if (!existsSync(directory))
    throw cannotCompare(`The folder ${directory} does not exist. Name the project's folder with -C.`);
  const { ok, stdout, stderr } = run(directory, ["rev-parse", "--show-toplevel"]);
  if (ok) return lineOf(stdout);
  if (!stderr.includes("not a git repository")) throw cannotCompare(`Git failed: ${stderr}`);
  throw cannotCompare(
    `${directory} is not in a Git repository, so there is nothing to compare with. Run "git init" and commit the project, or name its folder with -C.`,
  );
}

export function findCommit(top: string, revision: string): string | undefined {
  const resolve = (name: string) => {
    const { ok, stdout } = run(top, ["rev-parse", "--verify", "--quiet", "--end-of-options", name]);
    return ok && /^[\da-f]+$/.test(lineOf(stdout)) ? lineOf(stdout) : undefined;
  };
  // In one step, the suffix would become part of a search such as ":/fix".
  const object = resolve(revision);
  return object && resolve(`${object}^{commit}`);
}

export function unknownRevision(top: string, revision: string): UserError {
  const isShallow = lineOf(output(top, ["rev-parse", "--is-shallow-repository"])) === "true";
  const fix = revision.includes("..")
    ? 'Give one revision and not a range. For the point where a branch began, give "$(git merge-base main HEAD)".'
    : findCommit(top, `origin/${revision}`)
      ? `Did you mean "origin/${revision}"?`
      : isShallow
        ? 'This clone is shallow: fetch the revision, or all with "git fetch --unshallow". In GitHub Actions, raise "fetch-depth".'
        : 'Name a branch, a tag or a commit, and run "git fetch" if it is only on a remote.';
  return cannotCompare(`Git knows no revision "${revision}". ${fix}`);
}

/** The files that Git takes for renamed since the commit, by their paths from the top. */
export function renamesSince(top: string, commit: string): { from: string; to: string }[] {
  const listing = output(top, ["diff-index", "-M", "-z", "--name-status", "--diff-filter=R", commit, "--"]);
  return Array.from(listing.toString().matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g), ([, from = "", to = ""]) => ({
    from,
    to,
  }));
}

export interface GitEntry {
  mode: string;
  id: string;
  /** From the top of the repository, with forward slashes. */
  path: string;
}

export function listCommit(top: string, commit: string): GitEntry[] {
  const records = output(top, ["ls-tree", "-r", "-z", "--full-tree", commit]).toString().split("\0").slice(0, -1);
  return records.map((record) => {
    const tab = record.indexOf("\t");
    const [mode = "", , id = ""] = record.slice(0, tab).split(" ");
    return { mode, id, path: record.slice(tab + 1) };
  });
}

/** In the order of `ids`, from one process. */
export function readBlobs(top: string, ids: readonly string[]): Buffer[] {
  if (ids.length === 0) return [];
  const batch = output(top, ["cat-file", "--batch"], `${ids.join("\n")}\n`);
  let at = 0;
  return ids.map((id) => {
    const start = batch.indexOf("\n", at) + 1;
    const size = Number(batch.toString("latin1", at, start).split(" ")[2]);
    if (Number.isNaN(size)) throw cannotCompare(`This clone lacks the object ${id}. Fetch the revision again.`);
    at = start + size + 1;
    return batch.subarray(start, start + size);
  });
}
