// Node gives a child sockets for its standard streams, and Linux cannot open a socket as /dev/stdin or /dev/stderr.
// Node cannot make a pipe either. So a shell makes three, and their ends are opened through /proc.
import { spawn } from "node:child_process";
import { closeSync, constants, openSync } from "node:fs";

/** The last stage holds the pipes as 4, 5 and 6. It says who it is, and waits until its input ends. */
const PIPE_MAKER =
  "exec 3<&0; : | { exec 4<&0; : | { exec 5<&0; : | { exec 6<&0; read -r p _ </proc/self/stat; echo $p; read -r _ <&3; }; }; }";

export interface Pipe {
  read: number;
  write: number;
}

export type Pipes = [stdin: Pipe, stdout: Pipe, stderr: Pipe];

function openEnds(pid: number): Pipes | undefined {
  const opened: number[] = [];
  const open = (descriptor: number, flags: number) => {
    opened.push(openSync(`/proc/${pid}/fd/${descriptor}`, flags));
    return opened.at(-1) as number;
  };
  try {
    return [4, 5, 6].map((at) => ({
      read: open(at, constants.O_RDONLY),
      write: open(at, constants.O_WRONLY),
    })) as Pipes;
  } catch {
    for (const descriptor of opened) closeSync(descriptor);
    return undefined;
  }
}

/** Undefined where sockets will do, or must: outside Linux, and with no shell or no /proc. */
export async function makePipes(): Promise<Pipes | undefined> {
  if (process.platform !== "linux") return undefined;
  // Neither can make a stream of a descriptor that is already open.
  if (process.versions.bun || process.versions.deno) return undefined;
  let pipes: Pipes | undefined;
  const maker = spawn("/bin/sh", ["-c", PIPE_MAKER], { env: {}, cwd: "/", stdio: ["pipe", "pipe", "ignore"] });
  maker.stdout?.once("data", (pid: Buffer) => {
    pipes = openEnds(Number(pid));
    maker.stdin.destroy();
  });
  await new Promise((ended) => maker.on("close", ended).on("error", ended));
  return pipes;
}
