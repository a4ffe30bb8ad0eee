import {
  chmodSync,
  chownSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";

type Content = string | Uint8Array;

const STAGED_NAME = /^(.+)\.([1-9]\d*)\.tmp$/;

/** Git may have checked the file out with CRLF, which is no reason to rewrite it. */
export function holds(path: string, text: string): boolean {
  try {
    const current = readFileSync(path, "utf8");
    return current === text || current.replaceAll("\r\n", "\n") === text;
  } catch {
    return false;
  }
}

function isAnotherProcess(id: number): boolean {
  try {
    // In a container, each run may get the same id.
    return id !== process.pid && process.kill(id, 0);
  } catch (thrown) {
    return (thrown as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Removes what a killed run had staged in a folder, for the files that `isOurs` accepts by name. */
export function removeLeftovers(folder: string, isOurs: (name: string) => boolean): void {
  for (const entry of existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : []) {
    const [, name, writer] = STAGED_NAME.exec(entry.name) ?? [];
    if (name && entry.isFile() && isOurs(name) && !isAnotherProcess(Number(writer)))
      rmSync(join(folder, entry.name), { force: true });
  }
}

/** The copy is at no time open to more people than the file that it is to replace. */
function stage(temporary: string, target: string, content: Content): void {
  const replaced = statSync(target, { throwIfNoEntry: false });
  try {
    writeFileSync(temporary, content, { mode: replaced?.mode });
  } catch (thrown) {
    // The error of a full disk names no file.
    throw Object.assign(thrown as Error, { path: target });
  }
  if (!replaced) return;
  try {
    // The umask may have narrowed the mode.
    chmodSync(temporary, replaced.mode);
    chownSync(temporary, replaced.uid, replaced.gid);
  } catch {
    // Some file systems have neither, and only root may give a file away.
  }
}

/**
 * Replaces files, in their order, so that none is ever half-written, and none changes unless all could be written.
 * Each keeps its mode.
 */
export function writeAtomically(files: readonly (readonly [path: string, content: Content])[]): void {
  const targets = new Map(files.map(([path, content]) => [existsSync(path) ? realpathSync(path) : path, content]));
  for (const folder of new Set([...targets.keys()].map(dirname))) {
    mkdirSync(folder, { recursive: true });
    removeLeftovers(folder, (name) => targets.has(join(folder, name)));
  }
  const temporaryOf = (target: string) => `${target}.${process.pid}.tmp`;
  try {
    for (const [target, content] of targets) stage(temporaryOf(target), target, content);
    for (const target of targets.keys()) renameSync(temporaryOf(target), target);
  } finally {
    for (const target of targets.keys()) rmSync(temporaryOf(target), { force: true });
  }
}

/** Returns false, and changes nothing, if the file exists. An empty one is what a full disk leaves, and is filled. */
export function writeIfAbsent(path: string, content: Content): boolean {
  const present = lstatSync(path, { throwIfNoEntry: false });
  const isKept = present !== undefined && !(present.isFile() && present.size === 0);
  if (isKept) removeLeftovers(dirname(path), (name) => name === basename(path));
  else writeAtomically([[path, content]]);
  return !isKept;
}
