import { statSync } from "node:fs";
import type { CallContext } from "../context/call-context.js";
import { ToolFailure } from "../core/failure.js";
import type { PathPolicy } from "../local/path-policy.js";
import { LOCAL_SETTINGS } from "../local/settings.js";
import type { Finished } from "./launch.js";
import { checkLaunched } from "./launcher.js";
import type { RenderedCommand } from "./render.js";
import { runProcess, type Supervision } from "./run-process.js";
import { machineVariables, sandboxed } from "./sandbox.js";
import { COMMAND_STAND_IN } from "./stand-in.js";
import { startObstacle } from "./start-obstacle.js";
import { reserveStores } from "./store-reservation.js";

/** Windows programs cannot start without `SystemRoot`. */
export const INHERITED = ["PATH", "HOME", "LANG", ...(process.platform === "win32" ? ["SystemRoot"] : [])];

export interface Circumstances extends Supervision {
  policy: PathPolicy;
  isSandboxed: boolean;
  /** An argument has a say in the folder. One that the author fixed is trusted, unless a sandbox would not show it. */
  isFolderChosen?: boolean;
  /** For trying the sandbox itself, so that a listing does not wait for the allowed paths to be searched. */
  showsNoPaths?: boolean;
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function folderFor(
  given: string | undefined,
  { policy, isSandboxed, isFolderChosen, showsNoPaths }: Omit<Circumstances, keyof Supervision>,
): string {
  if (showsNoPaths) return "/";
  if (!given && isSandboxed && policy.refusal(policy.cwd, "read"))
    return policy.allowed.find((path) => isFolder(path) && !policy.refusal(path, "read")) ?? "/tmp";
  const folder = given && (isSandboxed || isFolderChosen) ? policy.admit(given, "read") : policy.absolute(given ?? ".");
  if (!isFolder(folder)) throw new ToolFailure("command_error", `There is no folder ${given || folder} to run in.`);
  return folder;
}

/** Runs a command with a clean environment, in the sandbox if it is to have one. */
export async function runCommand(
  { argv, stdin, cwd, variables }: RenderedCommand,
  circumstances: Circumstances,
  context: CallContext,
): Promise<Finished> {
  const commandStandIn = context.host.resource(COMMAND_STAND_IN);
  const local = context.host.resource(LOCAL_SETTINGS);
  const command = { argv, stdin, cwd: folderFor(cwd, circumstances), env: machineVariables(context, INHERITED) };
  if (commandStandIn) return commandStandIn(command);
  if (!circumstances.isSandboxed || local.sandboxType === "none")
    return runProcess({ ...command, env: { ...command.env, ...variables } }, circumstances, context);
  const { policy, showsNoPaths } = circumstances;
  const stores = showsNoPaths || local.sandboxType === "subprocess" ? undefined : reserveStores(policy);
  try {
    const launch = await sandboxed(command, variables, { policy, stores }, context);
    const finished = await runProcess(launch, circumstances, context);
    const program = argv[0] as string;
    checkLaunched(finished, program, () => startObstacle(program, command.cwd, true, context.host));
    const hints = finished.cut ? "" : (launch.hints?.(finished.stderr.toString()) ?? "");
    return hints ? { ...finished, stderr: Buffer.concat([finished.stderr, Buffer.from(hints)]) } : finished;
  } finally {
    stores?.release();
  }
}
