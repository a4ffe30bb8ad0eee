// Holds a started program to its limits, and sees that nothing of it is left when it ends, or when this process does.
import { execFile } from "node:child_process";
import type { EventEmitter } from "node:events";
import { constants } from "node:os";
import type { ToolFailure } from "../core/failure.js";
import type { Launch } from "./launch.js";
import { ProcessTree } from "./process-tree.js";
import { inspectResources } from "./resource-watch.js";
import type { Started } from "./start-process.js";

const FIRST_LOOK_MS = 20;
/** How long the output may stay open after the command's end, before whoever holds it is looked for. */
const DRAIN_MS = 200;
const CLEAN_UP_MS = 10_000;

export interface Watched {
  tree: ProcessTree;
  /** Kills the whole tree. */
  end(): Promise<unknown>;
  /** Kept when no process of the tree is left. `failure` is the limit or rule that it was ended for. */
  gone: Promise<{ exitCode: number; failure: ToolFailure | undefined }>;
}

/** The children of this process that must not outlive it. They lead their own sessions, so no terminal ends them. */
const running = new Set<() => void>();
const endAll = () => {
  for (const end of running) end();
};

function runCleanUp({ cleanUp: [program, ...args] = [], env }: Launch): Promise<unknown> | undefined {
  return program ? new Promise((done) => execFile(program, args, { env, timeout: CLEAN_UP_MS }, done)) : undefined;
}

const next = (source: EventEmitter, event: string) => new Promise((resolve) => source.once(event, resolve));

/** Whether the child's output came to its end in time. What is already written is read in any case. */
function drains(closed: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => setImmediate(resolve, false), DRAIN_MS);
    void closed.then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}

export function watchProcess(started: Started, launch: Launch): Watched {
  const { child, channel, streams } = started;
  const { maxMemoryBytes, guard } = launch;
  const tree = new ProcessTree(child.pid as number);
  const exited = next(child, "exit");
  const closed = Promise.all([next(started.stdout, "close"), next(started.stderr, "close")]);
  let failure: ToolFailure | undefined;
  let killed: Promise<unknown> | undefined;

  const end = () => {
    const isAlive = child.exitCode === null && child.signalCode === null;
    killed ??= Promise.all([tree.kill(isAlive), isAlive && runCleanUp(launch)]);
    return killed;
  };
  const inspect = () => {
    const found = inspectResources(tree, launch);
    if (typeof found !== "number") failure = found;
    if (typeof found !== "number" || guard?.isBreached()) end();
    else watch = setTimeout(inspect, found).unref();
  };
  let watch = maxMemoryBytes || guard ? setTimeout(inspect, FIRST_LOOK_MS).unref() : undefined;
  const leave = () => {
    end();
    guard?.restore();
  };
  if (running.size === 0) process.on("exit", endAll);
  running.add(leave);

  const gone = exited.then(async () => {
    clearTimeout(watch);
    channel?.destroy();
    if (killed || tree.hasSurvivors) await end();
    if (!(await drains(closed))) await end();
    await killed;
    for (const stream of streams) stream.destroy();
    failure = guard?.restore() ?? failure;
    running.delete(leave);
    if (running.size === 0) process.off("exit", endAll);
    return { exitCode: child.exitCode ?? 128 + constants.signals[child.signalCode ?? "SIGKILL"], failure };
  });
  return { tree, end, gone };
}
