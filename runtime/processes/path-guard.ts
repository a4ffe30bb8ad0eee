// A mount can protect neither a name that does not exist yet nor a link. A script could use either to change the policy
// of the next run, by making a toolsets.yaml or by pointing an allowed path elsewhere. So those names are watched.
import { randomUUID } from "node:crypto";
import { lstatSync, readlinkSync, renameSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ToolFailure } from "../core/failure.js";
import { type PathPolicy, realPathOf } from "../local/path-policy.js";
import { STORE_FOLDER } from "../local/settings.js";
import type { Launch } from "./launch.js";
import type { Reservation } from "./store-reservation.js";

interface State {
  exists: boolean;
  link?: string;
}

function stateOf(path: string): State {
  try {
    return { exists: true, link: lstatSync(path).isSymbolicLink() ? readlinkSync(path) : undefined };
  } catch {
    return { exists: false };
  }
}

/** Each name that finding this path goes through, links' targets included. */
function namesOnTheWay(path: string, names: Set<string>): void {
  for (let at = path; dirname(at) !== at; at = dirname(at)) {
    const name = join(realPathOf(dirname(at)), basename(at));
    if (names.has(name)) continue;
    names.add(name);
    if (stateOf(name).link) namesOnTheWay(realPathOf(name), names);
  }
}

export function guardPaths(policy: PathPolicy, stores: Reservation): Launch["guard"] {
  const names = new Set<string>();
  for (const path of policy.named) namesOnTheWay(path, names);
  const watched = [...names]
    .filter((path) => !policy.refusal(dirname(path), "write"))
    .map((path) => ({ path, before: stateOf(path), isProtected: policy.refusal(path, "write") !== undefined }));
  const changed = () =>
    watched.filter(({ path, before, isProtected }) => {
      const now = stateOf(path);
      return now.link !== before.link || (isProtected && now.exists && !before.exists);
    });
  /** Nothing is deleted, as it may have been the user who made it meanwhile. */
  const undo = ({ path, before }: (typeof watched)[number]) => {
    const aside = stateOf(path).exists ? `${path}.refused-${randomUUID().slice(0, 8)}` : undefined;
    try {
      if (aside) renameSync(path, aside);
      if (before.link) symlinkSync(before.link, path);
    } catch {
      return `${policy.shown(path)} (which could not be undone: check it)`;
    }
    return `${policy.shown(path)}${aside ? ` (now ${basename(aside)})` : ""}`;
  };
  return {
    isBreached: () => stores.isLost() || changed().length > 0,
    restore() {
      const undone = changed().map(undo);
      const isLost = stores.isLost();
      stores.release();
      if (undone.length === 0)
        return isLost
          ? new ToolFailure("blocked", `The command was ended, because ${STORE_FOLDER} was removed while it ran.`)
          : undefined;
      return new ToolFailure(
        "blocked",
        `The command was ended, because it made or replaced what policy.filesystem protects: ${undone.join(", ")}.`,
      );
    },
  };
}
