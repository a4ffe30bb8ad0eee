// The user's own ignore file lies outside the sandbox. Without it, `git add -A` would commit what it names.
import { execFile } from "node:child_process";
import { readlinkSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { MEGABYTE } from "../core/limits.js";
import { isSecretName, isWithin, type PathPolicy, realPathOf } from "../local/path-policy.js";
import { orElse } from "../local/process-identity.js";
import { readBytes } from "../local/storage.js";

const ASKING_MS = 5_000;

/** Whether a command could have changed what this path holds, or where it leads. */
function isSteerable(path: string, policy: PathPolicy): boolean {
  if (dirname(path) === path) return false;
  const name = join(realPathOf(dirname(path)), basename(path));
  const target = orElse(() => resolve(dirname(name), readlinkSync(name)), undefined);
  return (
    !policy.refusal(name, "write") ||
    isSteerable(dirname(path), policy) ||
    (target !== undefined && isSteerable(target, policy))
  );
}

/** `env` holds the machine's HOME and XDG_CONFIG_HOME. Git runs outside any repository, and reads only the user's settings. */
export async function userIgnoreRules(git: string, env: Record<string, string>, policy: PathPolicy): Promise<string> {
  const asking = ["config", "--null", "--show-origin", "--path", "core.excludesFile"];
  const answer = await new Promise<string>((done) =>
    execFile(git, asking, { cwd: "/", env: { ...env, GIT_DIR: "/dev/null" }, timeout: ASKING_MS }, (_, stdout) =>
      done(stdout),
    ),
  );
  const [, origin, named] = /^file:([^\0]+)\0([^\0]*)/.exec(answer) ?? [];
  const path = resolve("/", named ?? join(env.XDG_CONFIG_HOME || policy.absolute("~/.config"), "git/ignore"));
  return orElse(() => {
    const real = realPathOf(path);
    // A command must not get a file that it may not read by passing it off as this one.
    const isWithheld =
      policy.refusal(real, "read") &&
      (real.split("/").some(isSecretName) ||
        [...policy.denied, ...policy.envTargets, ...policy.keyTargets].some((folder) => isWithin(real, folder)) ||
        [path, origin ?? path].some((source) => isSteerable(source, policy)));
    return isWithheld ? "" : readBytes(real, MEGABYTE, path).toString();
  }, "");
}
