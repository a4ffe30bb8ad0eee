// Where Git keeps a repository, as far as the path policy lets that be read.
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { MEGABYTE } from "../core/limits.js";
import { type PathPolicy, realPathOf } from "./path-policy.js";
import { orElse } from "./process-identity.js";
import { readBytes } from "./storage.js";

const LARGEST_INDEX = 64 * MEGABYTE;

function readAllowed(path: string, maxBytes: number, policy: PathPolicy): Buffer | undefined {
  return orElse(() => readBytes(policy.admit(path, "read"), maxBytes, path), undefined);
}

/** The top of the working tree that holds a folder. With a policy, only among the folders that it lets be read. */
export function topAbove(folder: string, policy?: PathPolicy): string | undefined {
  if (policy?.refusal(folder, "read")) return undefined;
  if (existsSync(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : topAbove(dirname(folder), policy);
}

/** In a submodule or a worktree, `.git` is a file that names the folder. */
export function gitFolderOf(top: string, policy: PathPolicy): string {
  const named = /^gitdir: (.+)/.exec(readAllowed(join(top, ".git"), 4096, policy)?.toString() ?? "")?.[1];
  return realPathOf(resolve(top, named ?? ".git"));
}

export const indexIn = (gitFolder: string, policy: PathPolicy) =>
  readAllowed(join(gitFolder, "index"), LARGEST_INDEX, policy);
