// The command line of bubblewrap.
import { execFile } from "node:child_process";
import { lstatSync, readlinkSync } from "node:fs";
import { isWithin } from "../local/path-policy.js";
import type { LocalSettings } from "../local/settings.js";
import { type Command, FIRST_FILE_DESCRIPTOR, type Launch, type MadeFile } from "./launch.js";
import type { Mount } from "./mounts.js";
import { hostsFile, nodeLinks, PROGRAM_FOLDERS } from "./system-view.js";

const ASKING_MS = 5_000;

export interface Bubblewrap {
  path: string;
  /** From 0.7, unless it is installed setuid. */
  hasSize: boolean;
  /** From 0.5. */
  hasPerms: boolean;
}

const known = new Map<string, Bubblewrap>();

/** What the program prints for `--version` after these options; undefined if it refuses them. */
export function versionOf(path: string, ...options: string[]): Promise<string | undefined> {
  return new Promise((resolve, reject) =>
    execFile(path, [...options, "--version"], { env: {}, timeout: ASKING_MS }, (error, stdout) =>
      error && typeof error.code !== "number" ? reject(error) : resolve(error ? undefined : stdout.trim()),
    ),
  );
}

/** It is asked, since its version does not tell how it was installed. */
export async function bubblewrapAt(path: string): Promise<Bubblewrap> {
  let found = known.get(path);
  if (!found) {
    const hasSize = (await versionOf(path, "--size", "1", "--tmpfs", "/tmp")) !== undefined;
    const hasPerms = hasSize || (await versionOf(path, "--perms", "0755", "--tmpfs", "/tmp")) !== undefined;
    found = { path, hasSize, hasPerms };
    known.set(path, found);
  }
  return found;
}

function showSystem(path: string): string[] {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink() && PROGRAM_FOLDERS.includes(path)) return ["--symlink", readlinkSync(path), path];
  return stats ? ["--ro-bind-try", path, path] : [];
}

export interface View {
  mounts: readonly Mount[];
  system: readonly string[];
  /** Files to lay over the system. */
  made: readonly MadeFile[];
}

export function inBubblewrap(
  { path: bwrap, hasSize, hasPerms }: Bubblewrap,
  { argv, cwd }: Command,
  { mounts, system, made }: View,
  settings: LocalSettings,
): Pick<Launch, "argv" | "files" | "unsized"> {
  const root = mounts.find(({ path }) => path === "/");
  const hidden = mounts.filter(({ access }) => access === "hidden");
  const files: string[] = [];
  const make = ({ path, content, isExecutable }: MadeFile) => [
    ...(hasPerms ? ["--perms", isExecutable ? "0755" : "0644"] : []),
    ...["--ro-bind-data", String(FIRST_FILE_DESCRIPTOR + files.push(content) - 1), path],
  ];
  const show = ({ path, access, isFolder, blank }: Mount) => {
    if (access !== "hidden") return [access === "write" ? "--bind" : "--ro-bind", path, path];
    // An ordinary file, since a device in its place would fail git, grep, tar and cp.
    return isFolder ? ["--tmpfs", path] : make({ path, content: "", ...blank });
  };
  const machine = () => [
    ...system.flatMap(showSystem),
    ...nodeLinks().flatMap(({ link, target }) => ["--symlink", target, link]),
    ...[...hostsFile(settings), ...made].flatMap(make),
  ];
  // These live in memory that no process is charged for.
  const scratch = [...(root ? [] : ["/tmp"]), "/dev/shm"];
  const maxBytes = Math.ceil(settings.maxMemoryBytes / 4);
  const sealed = [...hidden.filter(({ isFolder }) => isFolder).map(({ path }) => path), "/dev", ...(root ? [] : ["/"])];
  const options = [
    ...["--unshare-all", ...(settings.network ? ["--share-net"] : []), "--die-with-parent", "--new-session"],
    // So that bwrap ends only when every process inside has.
    "--as-pid-1",
    ...["--cap-drop", "ALL"],
    ...(root ? show(root) : []),
    ...["--proc", "/proc", "--dev", "/dev"],
    ...scratch.flatMap((path) => [...(hasSize ? ["--size", String(maxBytes)] : []), "--tmpfs", path]),
    ...(root ? [] : machine()),
    ...mounts.filter((mount) => mount !== root).flatMap(show),
    // Root may write the kernel's settings by owning them, with no capability at all.
    ...[...sealed, "/proc"].flatMap((path) => ["--remount-ro", path]),
    ...["--chdir", cwd],
  ];
  const folders = scratch.filter((folder) => !mounts.some((mount) => mount !== root && isWithin(folder, mount.path)));
  return { argv: [bwrap, ...options, "--", ...argv], files, unsized: hasSize ? undefined : { folders, maxBytes } };
}
