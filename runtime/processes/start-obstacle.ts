// Why a program that is there cannot be started.
import { accessSync, constants, existsSync, readlinkSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Host } from "../context/host.js";
import { isWithin, PathPolicy, realPathOf } from "../local/path-policy.js";
import { orElse } from "../local/process-identity.js";
import { LOCAL_SETTINGS } from "../local/settings.js";
import { systemPaths } from "./system-view.js";

/** The first place that the sandbox does not show, on the way through a path's links. They must not form a circle. */
function hiddenStop(path: string, isShown: (path: string) => boolean): string | undefined {
  const stop = join(realPathOf(dirname(path)), basename(path));
  if (!isShown(stop)) return stop;
  const target = orElse(() => readlinkSync(stop), "");
  return target ? hiddenStop(resolve(dirname(stop), target), isShown) : undefined;
}

/** A clause about a program that is named by its path from `folder`. Nothing if it is missing, or seems sound. */
export function startObstacle(program: string, folder: string, isSandboxed: boolean, host: Host): string | undefined {
  const path = resolve(folder, program);
  if (basename(program) === program || !existsSync(path)) return undefined;
  const settings = host.resource(LOCAL_SETTINGS);
  if (isSandboxed && settings.sandboxType !== "none" && settings.sandboxType !== "subprocess") {
    const [policy, system] = [new PathPolicy(host), systemPaths(settings)];
    const isShown = (place: string) => !policy.refusal(place, "read") || system.some((root) => isWithin(place, root));
    const stop = isShown(path) && hiddenStop(path, isShown);
    if (stop)
      return `leads through a link to ${stop}, which the sandbox does not show. Add the folder that it is installed in to policy.filesystem.allowed_paths`;
  }
  const isExecutable = orElse(() => accessSync(path, constants.X_OK) === undefined, false);
  return isExecutable ? undefined : "is not executable. Run chmod +x on it, or put its interpreter before it";
}
