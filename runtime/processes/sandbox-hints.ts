// A program that runs into the sandbox reports only what the system told it. These name the cause and the fix.
import { basename } from "node:path";
import { gitFolderOf, topAbove } from "../local/git-folder.js";
import type { PathPolicy } from "../local/path-policy.js";
import type { GitView } from "./git-view.js";

const MOST_NAMED = 5;

function unseenRepository(cwd: string, policy: PathPolicy): string[] {
  const top = topAbove(cwd);
  // A linked worktree's folder lies inside the main one, which Git needs too.
  const folder = top && gitFolderOf(top, policy).replace(/\/worktrees\/[^/]+$/, "");
  if (!top || !folder || !policy.refusal(folder, "read")) return [];
  const needed = policy.refusal(top, "read") ? top : folder;
  return [
    `Git keeps this repository in ${folder}, which the sandbox does not show. Git needs ${needed} in policy.filesystem.allowed_paths, and not denied`,
  ];
}

function heldInPlace(stderr: string, { mounts }: GitView, policy: PathPolicy): string[] {
  const lines = stderr.split("\n").filter((line) => /resource busy|read-only file system/i.test(line));
  const complaints = lines.join("\n");
  const names = mounts
    .filter(({ path, isFiller }) => !isFiller && policy.refusal(path, "read") && complaints.includes(basename(path)))
    .map(({ path }) => policy.shown(path));
  if (names.length === 0) return [];
  return [
    `The sandbox protects ${names.slice(0, MOST_NAMED).join(", ")}, which no command in it can change or remove unless policy.filesystem allows that by name. The rest of the command may have been done`,
  ];
}

export function hintsFor(stderr: string, cwd: string, view: GitView, policy: PathPolicy): string {
  return [
    ...(stderr.includes("not a git repository") ? unseenRepository(cwd, policy) : []),
    ...heldInPlace(stderr, view, policy),
    ...(/read-only file system/i.test(stderr) ? view.locks : []),
  ]
    .map((hint) => `hermes-compile: ${hint}.\n`)
    .join("");
}
