import { randomUUID } from "node:crypto";
import { delimiter, dirname, resolve } from "node:path";
import type { CallContext } from "../context/call-context.js";
import { readVariable } from "../core/environment.js";
import { ToolFailure } from "../core/failure.js";
import { compact } from "../core/json/value.js";
import { MEGABYTE } from "../core/limits.js";
import { findProgram } from "../local/find-program.js";
import { isWithin, type PathPolicy, realPathOf } from "../local/path-policy.js";
import type { LocalSettings } from "../local/settings.js";
import { LOCAL_SETTINGS } from "../local/settings.js";
import { bubblewrapAt, inBubblewrap, type View, versionOf } from "./bubblewrap.js";
import { dockerArguments } from "./docker.js";
import { gitSettings } from "./git-disguise.js";
import { userIgnoreRules } from "./git-user-ignore.js";
import { fitToGit } from "./git-view.js";
import type { Command, Launch } from "./launch.js";
import { withLauncher } from "./launcher.js";
import { type Mount, planMounts } from "./mounts.js";
import { guardPaths } from "./path-guard.js";
import { runProcess } from "./run-process.js";
import { hintsFor } from "./sandbox-hints.js";
import type { Reservation } from "./store-reservation.js";
import { systemPaths } from "./system-view.js";

const DOCKER_SETTINGS = ["DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY"];
/**
 * The kernel counts what a process reserves, such as 8 MB of stack for each thread, though it is hardly used. So its
 * limit leaves room for 256 of those, and memory that is in use is left to the watch on the process tree.
 */
const ROOM_TO_RESERVE = 256 * 8 * MEGABYTE;
const MOST_SURVEY_BYTES = 64 * MEGABYTE;

function limitArguments({ maxMemoryBytes, maxFileBytes }: LocalSettings): string[] {
  return [`--data=${maxMemoryBytes + ROOM_TO_RESERVE}`, `--fsize=${maxFileBytes}`, "--core=0", "--"];
}

/** Variables of the machine. A view's own environment holds a user's credentials, and seldom these. */
export function machineVariables({ host }: CallContext, names: readonly string[]): Record<string, string> {
  const values = names.map((name) => [name, readVariable(host.env, name) ?? readVariable(process.env, name)]);
  return compact(Object.fromEntries(values));
}

/** Never from a folder that a script can write to, such as the node_modules/.bin that npm puts first on PATH. */
async function locate(program: string, { env }: Pick<Command, "env">, policy: PathPolicy): Promise<string> {
  const isTrusted = (folder: string) =>
    resolve(folder) === folder.replace(/(?<=.)\/$/, "") &&
    (/^\/(?:usr\/(?:local\/)?)?s?bin$/.test(folder) || policy.refusal(realPathOf(folder), "write"));
  const path = await findProgram(program, (env.PATH ?? "").split(delimiter).filter(isTrusted).join(delimiter));
  if (!path) throw new ToolFailure("unavailable", `${program} is not on PATH`);
  return path;
}

/** Such as "bubblewrap 0.8.0". */
export async function bubblewrapVersion(policy: PathPolicy, context: CallContext): Promise<string | undefined> {
  return versionOf(await locate("bwrap", { env: machineVariables(context, ["PATH"]) }, policy));
}

/** The PATH and HOME that make sense inside. */
function bubblewrapVariables(
  { env }: Command,
  { mounts, system }: Omit<View, "made">,
  policy: PathPolicy,
  local: LocalSettings,
) {
  const visible = [...system, ...mounts.map(({ path }) => path)];
  const inherited = (env.PATH ?? "")
    .split(delimiter)
    .filter((folder) => folder === dirname(process.execPath) || visible.some((path) => isWithin(folder, path)));
  const folders = new Set([...inherited, dirname(process.execPath), "/usr/local/bin", "/usr/bin", "/bin"]);
  // Programs want a home that they can write to, but a path that the policy spells with ~ must be found by that name.
  const HOME = local.allowedPaths.some((path) => path.startsWith("~")) ? realPathOf(policy.absolute("~")) : "/tmp";
  return { PATH: [...folders].join(delimiter), HOME, LANG: env.LANG ?? "C.UTF-8" };
}

/**
 * What to start so that a command runs in the policy's sandbox. Its `env` is the machine's; `variables` are its own.
 * With no `stores`, it is shown no paths.
 */
export async function sandboxed(
  command: Command,
  variables: Record<string, string>,
  { policy, stores }: { policy: PathPolicy; stores: Reservation | undefined },
  context: CallContext,
): Promise<Launch> {
  const settings = context.host.resource(LOCAL_SETTINGS);
  const { sandboxType, maxMemoryBytes } = settings;
  const { argv, carriers } = withLauncher(command.argv, variables);
  const inner = { ...command, argv, env: { ...command.env, ...carriers } };
  const paths = async (system: string[]) =>
    stores
      ? { mounts: await planMounts(policy, system, context.control), guard: guardPaths(policy, stores) }
      : { mounts: [] };
  if (sandboxType === "docker") {
    const [docker, name] = [await locate("docker", command, policy), `hermes-${randomUUID()}`];
    const { mounts, guard } = await paths([]);
    return {
      ...inner,
      argv: [docker, ...dockerArguments(inner, Object.keys(carriers), mounts, settings, name)],
      cwd: "/",
      env: { ...inner.env, ...machineVariables(context, DOCKER_SETTINGS) },
      cleanUp: [docker, "rm", "--force", name],
      guard,
    };
  }
  const prlimit = realPathOf(await locate("prlimit", command, policy));
  const limited = { ...inner, argv: [prlimit, ...limitArguments(settings), ...argv], maxMemoryBytes };
  if (sandboxType === "subprocess") return limited;
  const bubblewrap = await bubblewrapAt(await locate("bwrap", command, policy));
  // The limits are set inside, as the one on files would also bind those that bubblewrap makes.
  const shown = systemPaths(settings);
  const system = shown.some((path) => isWithin(prlimit, path)) ? shown : [...shown, prlimit];
  const { mounts, guard } = await paths(system);
  const launch = (inside: Command, view: View, network: boolean) => ({
    ...inside,
    ...inBubblewrap(bubblewrap, inside, view, { ...settings, network }),
    cwd: "/",
    maxMemoryBytes,
  });
  const env = { ...bubblewrapVariables(command, { mounts, system }, policy, settings), ...carriers };
  const git = stores && (await locate("git", command, policy).catch(() => undefined));
  if (!git) return { ...launch({ ...limited, env }, { mounts, system, made: [] }, settings.network), guard };
  const userIgnores = await userIgnoreRules(git, machineVariables(context, ["HOME", "XDG_CONFIG_HOME"]), policy);
  const view = await fitToGit(mounts, userIgnores, policy, async (script) => {
    const shell = { argv: [prlimit, ...limitArguments(settings), "/bin/sh"], stdin: script, cwd: "/" };
    const readOnly = mounts.map((mount): Mount => (mount.access === "write" ? { ...mount, access: "read" } : mount));
    const looking = launch(
      { ...shell, env: { HOME: env.HOME, PATH: `${dirname(git)}:/usr/bin:/bin` } },
      { mounts: readOnly, system, made: gitSettings([], userIgnores) },
      false,
    );
    return (await runProcess(looking, { maxOutputBytes: MOST_SURVEY_BYTES }, context)).stdout;
  });
  const changes = view.changes.map((path) => policy.shown(path)).join("\n");
  const told = { ...env, ...(changes && { HERMES_HIDDEN_CHANGES: changes }) };
  return {
    ...launch({ ...limited, env: told }, { mounts: view.mounts, system, made: view.settings }, settings.network),
    hints: (stderr) => hintsFor(stderr, command.cwd, view, policy),
    guard,
  };
}
