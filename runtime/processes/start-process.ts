import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { Socket } from "node:net";
import type { Duplex, Readable, Writable } from "node:stream";
import { messageOf, ToolFailure } from "../core/failure.js";
import { FIRST_FILE_DESCRIPTOR, type Launch } from "./launch.js";
import type { Pipes } from "./pipes.js";

export interface Started {
  child: ChildProcess;
  stdin: Writable | null;
  stdout: Readable;
  stderr: Readable;
  /** The other end of the child's descriptor 3. */
  channel: Duplex | undefined;
  /** All that has to be closed in the end. */
  streams: (Readable | Writable)[];
}

const START_CAUSES: Record<string, string> = {
  ENOENT: "it is not installed, or not on PATH",
  EACCES: "it is not a file that may be executed",
};

function startFailure(program: string, thrown: unknown): ToolFailure {
  const { code = "" } = thrown as NodeJS.ErrnoException;
  // No program is named, as it may be the sandbox's own.
  if (code === "E2BIG") return new ToolFailure("command_error", "The command is too long to be started. Shorten it.");
  const cause = START_CAUSES[code] ?? messageOf(thrown);
  return new ToolFailure("command_error", `${program} could not be started: ${cause}.`);
}

function spawnWith(
  { argv, cwd, env, stdin, keepsInput, files = [] }: Launch,
  pipes: Pipes | undefined,
  hasChannel: boolean,
) {
  const empty = files.includes("") ? openSync("/dev/null", "r") : undefined;
  try {
    return spawn(argv[0] as string, argv.slice(1), {
      cwd,
      env,
      detached: process.platform !== "win32",
      windowsHide: true,
      stdio: [
        // Some programs, such as rg, take even an empty pipe for their input.
        stdin === undefined && !keepsInput ? "ignore" : (pipes?.[0].read ?? "pipe"),
        pipes?.[1].write ?? "pipe",
        pipes?.[2].write ?? "pipe",
        hasChannel ? "pipe" : "ignore",
        ...files.map((content) => (content === "" ? empty : "pipe")),
      ],
    });
  } finally {
    if (empty !== undefined) closeSync(empty);
  }
}

/** Starts the program and sends it its input. The pipes are used up either way. Only a failure comes as a promise. */
export function startProcess(launch: Launch, pipes: Pipes | undefined, hasChannel: boolean): Started | Promise<never> {
  const ours = pipes && [
    new Socket({ fd: pipes[0].write, readable: false }),
    new Socket({ fd: pipes[1].read, writable: false }),
    new Socket({ fd: pipes[2].read, writable: false }),
  ];
  const fail = (thrown: unknown) => {
    for (const stream of ours ?? []) stream.destroy();
    return startFailure(launch.argv[0] as string, thrown);
  };
  let child: ChildProcess;
  try {
    child = spawnWith(launch, pipes, hasChannel);
  } catch (thrown) {
    throw fail(thrown);
  } finally {
    for (const theirs of pipes ? [pipes[0].read, pipes[1].write, pipes[2].write] : []) closeSync(theirs);
  }
  if (child.pid === undefined) return new Promise((_, reject) => child.once("error", (error) => reject(fail(error))));
  const [stdin, stdout, stderr] = (ours ?? [child.stdin, child.stdout, child.stderr]) as [
    Writable | null,
    Readable,
    Readable,
  ];
  const streams = [...(ours ?? []), ...child.stdio].filter((stream) => stream !== null && stream !== undefined);
  for (const stream of streams) stream.on("error", () => {});
  if (!launch.keepsInput) stdin?.end(launch.stdin);
  for (const [index, content] of (launch.files ?? []).entries())
    (child.stdio[FIRST_FILE_DESCRIPTOR + index] as Writable | null)?.end(content);
  return { child, stdin, stdout, stderr, channel: (child.stdio[3] as Duplex | null) ?? undefined, streams };
}
