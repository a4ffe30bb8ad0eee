import { execFile } from "node:child_process";
import type { EventEmitter } from "node:events";
import { closeSync } from "node:fs";
import { constants } from "node:os";
import type { Duplex, Readable } from "node:stream";
import type { CallContext } from "../../context/call-context.js";
import type { ToolFailure } from "../../core/failure.js";
import type { Finished, Launch } from "./launch.js";
import { makePipes } from "./pipes.js";
import { ProcessTree } from "./process-tree.js";
import { inspectResources } from "./resource-watch.js";
import { type Started, startProcess } from "./start-process.js";

const FIRST_LOOK_MS = 20;
/** How long the output may stay open after the command's end, before whoever holds it is looked for. */
const DRAIN_MS = 200;
const CLEAN_UP_MS = 10_000;

export interface Supervision {
  maxOutputBytes: number;
  /** Gets the other end of the child's descriptor 3, which is destroyed when the child ends. */
  serve?: (channel: Duplex) => void;
}

/** The children of this process that must not outlive it. They lead their own sessions, so no terminal ends them. */
const running = new Set<() => void>();
const endAll = () => {
  for (const end of running) end();
};

function collect(stream: Readable, maxBytes: number, onExcess: () => void): () => Buffer {
  const chunks: Buffer[] = [];
  let size = 0;
  stream.on("data", (chunk: Buffer) => {
    if (size <= maxBytes) chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) onExcess();
  });
  return () => Buffer.concat(chunks).subarray(0, maxBytes);
}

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

async function supervise(
  started: Started,
  launch: Launch,
  { maxOutputBytes, serve }: Supervision,
  { control, host }: CallContext,
): Promise<Finished> {
  const { child, channel, streams } = started;
  const { maxMemoryBytes, guard } = launch;
  const tree = new ProcessTree(child.pid as number);
  const exited = next(child, "exit");
  const closed = Promise.all([next(started.stdout, "close"), next(started.stderr, "close")]);
  let failure: ToolFailure | undefined;
  let cut: Finished["cut"];
  let killed: Promise<unknown> | undefined;

  const end = () => {
    const isAlive = child.exitCode === null && child.signalCode === null;
    killed ??= Promise.all([tree.kill(isAlive), isAlive && runCleanUp(launch)]);
    return killed;
  };
  const cutAt = (stream: Finished["cut"]) => () => {
    cut ??= stream;
    end();
  };
  const stdout = collect(started.stdout, maxOutputBytes, cutAt("stdout"));
  const stderr = collect(started.stderr, maxOutputBytes, cutAt("stderr"));
  const inspect = () => {
    const found = inspectResources(tree, launch);
    if (typeof found !== "number") failure = found;
    if (typeof found !== "number" || guard?.isBreached()) end();
    else watch = setTimeout(inspect, found);
  };
  let watch = maxMemoryBytes || guard ? setTimeout(inspect, FIRST_LOOK_MS) : undefined;
  const gone = exited.then(async () => {
    clearTimeout(watch);
    channel?.destroy();
    if (killed || tree.hasSurvivors) await end();
    if (!(await drains(closed))) await end();
    await killed;
    for (const stream of streams) stream.destroy();
    failure = guard?.restore() ?? failure;
  });
  const stop = () => host.calls.holdUntil(Promise.all([end(), gone]));
  const leave = () => {
    end();
    guard?.restore();
  };

  if (running.size === 0) process.on("exit", endAll);
  running.add(leave);
  control.onStop(stop);
  if (channel) serve?.(channel);
  await gone;
  control.offStop(stop);
  running.delete(leave);
  if (running.size === 0) process.off("exit", endAll);

  if (failure ?? control.failure) throw failure ?? control.failure;
  const exitCode = child.exitCode ?? 128 + constants.signals[child.signalCode ?? "SIGKILL"];
  return { exitCode, stdout: stdout(), stderr: stderr(), cut };
}

/** Runs a program to its end. However that comes, it is not reported while a process of its tree is left. */
export async function runProcess(launch: Launch, supervision: Supervision, context: CallContext): Promise<Finished> {
  const pipes = await makePipes();
  if (context.control.failure) {
    for (const end of pipes?.flatMap(({ read, write }) => [read, write]) ?? []) closeSync(end);
    throw context.control.failure;
  }
  const started = startProcess(launch, pipes, supervision.serve !== undefined);
  return started instanceof Promise ? started : supervise(started, launch, supervision, context);
}
