import { closeSync } from "node:fs";
import type { Duplex, Readable } from "node:stream";
import type { CallContext } from "../context/call-context.js";
import type { Finished, Launch } from "./launch.js";
import { makePipes } from "./pipes.js";
import { type Started, startProcess } from "./start-process.js";
import { watchProcess } from "./watch-process.js";

export interface Supervision {
  maxOutputBytes: number;
  /** Gets the other end of the child's descriptor 3, which is destroyed when the child ends. */
  serve?: (channel: Duplex) => void;
}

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

async function supervise(
  started: Started,
  launch: Launch,
  { maxOutputBytes, serve }: Supervision,
  { control, host }: CallContext,
): Promise<Finished> {
  const { end, gone } = watchProcess(started, launch);
  let cut: Finished["cut"];
  const cutAt = (stream: Finished["cut"]) => () => {
    cut ??= stream;
    end();
  };
  const stdout = collect(started.stdout, maxOutputBytes, cutAt("stdout"));
  const stderr = collect(started.stderr, maxOutputBytes, cutAt("stderr"));
  const stop = () => host.calls.holdUntil(Promise.all([end(), gone]));

  control.onStop(stop);
  if (started.channel) serve?.(started.channel);
  const { exitCode, failure } = await gone;
  control.offStop(stop);

  if (failure ?? control.failure) throw failure ?? control.failure;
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
