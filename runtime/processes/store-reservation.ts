// A mount can hide only what exists, and a token store is made when its first token comes. So its folder is made before
// a sandbox starts. Each running command keeps an entry in it, since removing the folder would undo their mounts.
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import type { PathPolicy } from "../local/path-policy.js";
import { isRunning, orElse, ownIdentity } from "../local/process-identity.js";

const ENTRY = /^sandbox_([^_]+)_/;
/** Another command may remove the empty folder just after it is made. */
const MOST_TRIES = 5;

export interface Reservation {
  /** Whether a folder was removed, so that a new one in its place would not be hidden. */
  isLost(): boolean;
  /** Removes each folder that nobody else has put anything in. */
  release(): void;
}

const removeIfEmpty = (folder: string) => orElse(() => rmdirSync(folder), undefined);

/** Gives nothing where this user cannot write, and so cannot keep tokens either. */
function enter(store: string): string[] {
  const entry = join(store, `sandbox_${ownIdentity()}_${randomUUID()}`);
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    orElse(() => mkdirSync(store, 0o700), undefined);
    orElse(() => mkdirSync(entry), undefined);
    if (existsSync(entry)) return [entry];
  }
  return [];
}

function leave(entry: string): void {
  const store = dirname(entry);
  removeIfEmpty(entry);
  for (const name of orElse(() => readdirSync(store), [])) {
    const identity = ENTRY.exec(name)?.[1];
    if (identity && isRunning(identity) === false) removeIfEmpty(join(store, name));
  }
  removeIfEmpty(store);
}

export function reserveStores(policy: PathPolicy): Reservation {
  const entries = policy.stores.filter((store) => !policy.refusal(dirname(store), "read")).flatMap(enter);
  return { isLost: () => !entries.every(existsSync), release: () => entries.splice(0).forEach(leave) };
}
