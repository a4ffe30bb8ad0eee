// Starts and stops the process of a server that speaks on its standard streams.
import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import type { CallContext } from "../../context/call-context.js";
import { PathPolicy } from "../../local/path-policy.js";
import { orElse } from "../../local/process-identity.js";
import { LOCAL_SETTINGS } from "../../local/settings.js";
import type { CommandPlan } from "../../plan/local.js";
import type { McpPlan } from "../../plan/mcp.js";
import type { Launch } from "../../processes/launch.js";
import type { RenderedCommand } from "../../processes/render.js";
import { folderFor, INHERITED } from "../../processes/run-command.js";
import { machineVariables, sandboxed } from "../../processes/sandbox.js";
import { startObstacle } from "../../processes/start-obstacle.js";
import { type Started, startProcess } from "../../processes/start-process.js";
import { reserveStores } from "../../processes/store-reservation.js";
import { type Watched, watchProcess } from "../../processes/watch-process.js";

const NETWORK_SETTINGS = [
  ...["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"].flatMap((name) => [name, name.toLowerCase()]),
  ...["NODE_USE_ENV_PROXY", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR"],
  ...["REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"],
];
/** For ending by itself when its input ends, and then as long again after SIGTERM. */
const GRACE_MS = 500;
/** Its input ends when this process does, even by SIGKILL. It then ends the server's group, and runs the clean-up. */
const UNDERTAKER = 'g=$1; shift; read -r _; kill -s TERM -- "-$g"; sleep 1; kill -s KILL -- "-$g"; "$@"';

export interface ServerCommand extends RenderedCommand {
  isSandboxed: boolean;
  isFolderChosen: boolean;
}

export interface Program extends Started, Pick<Watched, "gone"> {
  stop(isUrgent: boolean): void;
}

export function commandOf({ argv = [], cwd, variables, sandbox }: McpPlan): CommandPlan {
  return { type: "command", argv, cwd, variables, sandbox };
}

function startUndertaker({ pid }: ChildProcess, { cleanUp = [], env }: Launch): ChildProcess | undefined {
  if (process.platform === "win32") return undefined;
  return spawn("/bin/sh", ["-c", UNDERTAKER, "sh", String(pid), ...cleanUp], {
    cwd: "/",
    env: cleanUp.length > 0 ? env : { PATH: process.env.PATH },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  }).on("error", () => {});
}

function keep(started: Started, launch: Launch, release: () => void): Program {
  const { child, stdin, streams } = started;
  const { tree, end, gone } = watchProcess(started, launch);
  const undertaker = startUndertaker(child, launch);
  // A call's own timer keeps this process alive for as long as it needs the server.
  for (const handle of [child, undertaker, undertaker?.stdin, ...streams])
    (handle as Partial<Socket> | undefined)?.unref?.();
  const timers: NodeJS.Timeout[] = [];
  return {
    ...started,
    gone: gone.then(async (ending) => {
      for (const timer of timers) clearTimeout(timer);
      release();
      undertaker?.ref();
      if (undertaker?.kill("SIGKILL")) await new Promise((done) => undertaker.once("exit", done));
      return ending;
    }),
    stop(isUrgent) {
      if (child.exitCode !== null || child.signalCode !== null) return;
      child.ref();
      if (isUrgent) return void end();
      tree.remember();
      stdin?.end();
      const terminate = () => orElse(() => process.kill(-(child.pid as number), "SIGTERM"), false);
      // Ending Docker's client gently would leave its container without a clean-up.
      timers.push(setTimeout(launch.cleanUp ? end : terminate, GRACE_MS), setTimeout(end, 2 * GRACE_MS));
    },
  };
}

export function obstacleTo(server: ServerCommand, { host }: CallContext): string | undefined {
  const folder = folderFor(server.cwd, { ...server, policy: new PathPolicy(host) });
  return startObstacle(server.argv[0] as string, folder, server.isSandboxed, host);
}

export async function startProgram(server: ServerCommand, context: CallContext): Promise<Program> {
  const { sandboxType, network } = context.host.resource(LOCAL_SETTINGS);
  const policy = new PathPolicy(context.host);
  const isConfined = server.isSandboxed && sandboxType !== "none";
  const isOffline = isConfined && sandboxType !== "subprocess" && !network;
  const variables = { ...machineVariables(context, isOffline ? [] : NETWORK_SETTINGS), ...server.variables };
  const cwd = folderFor(server.cwd, { ...server, policy });
  const command = { argv: server.argv, stdin: undefined, cwd, env: machineVariables(context, INHERITED) };
  const stores = isConfined && sandboxType !== "subprocess" ? reserveStores(policy) : undefined;
  const release = () => stores?.release();
  try {
    const launch = isConfined
      ? await sandboxed(command, variables, { policy, stores }, context)
      : { ...command, env: { ...command.env, ...variables } };
    if (context.control.failure) throw context.control.failure;
    return keep(await startProcess({ ...launch, keepsInput: true }, undefined, false), launch, release);
  } catch (thrown) {
    release();
    throw thrown;
  }
}
