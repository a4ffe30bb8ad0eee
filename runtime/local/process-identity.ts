// Naming a process so that another can tell whether it still runs.
import { createHash } from "node:crypto";
import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";

/** A process can end between any two looks at it. */
export function orElse<Value>(look: () => Value, fallback: Value): Value {
  try {
    return look();
  } catch {
    return fallback;
  }
}

export interface ProcessStatus {
  pid: number;
  isAlive: boolean;
  parent: number;
  session: number;
  startedAt: number;
}

/** Only Linux has it. */
export function statusOf(pid: number): ProcessStatus | undefined {
  const line = orElse(() => readFileSync(`/proc/${pid}/stat`, "latin1"), "");
  if (!line) return undefined;
  const fields = line.slice(line.lastIndexOf(")") + 2).split(" ");
  return {
    pid,
    // A process whose first thread has ended looks like a zombie while its others run.
    isAlive: !"ZX".includes(fields[0] as string) || Number(fields[17]) > 1,
    parent: Number(fields[1]),
    session: Number(fields[3]),
    startedAt: Number(fields[19]),
  };
}

let own: string | undefined;

/** `PLACE.PID.START`. A process's number means something only in its place: one machine, one boot, one container. */
export function ownIdentity(): string {
  if (own) return own;
  const boot = orElse(() => readFileSync("/proc/sys/kernel/random/boot_id", "latin1"), hostname());
  const container = orElse(() => readlinkSync("/proc/self/ns/pid"), "");
  const place = createHash("sha256").update(`${boot}${container}`).digest("hex").slice(0, 16);
  own = [place, process.pid, statusOf(process.pid)?.startedAt ?? 0].join(".");
  return own;
}

/** Undefined if it cannot be told: the process is elsewhere, or its number may have passed to another. */
export function isRunning(identity: string): boolean | undefined {
  const [place, pid, startedAt] = identity.split(".");
  if (!ownIdentity().startsWith(`${place}.`)) return undefined;
  const status = statusOf(Number(pid));
  if (status) return status.isAlive && status.startedAt === Number(startedAt);
  try {
    process.kill(Number(pid), 0);
  } catch (thrown) {
    if ((thrown as NodeJS.ErrnoException).code === "ESRCH") return false;
  }
  return undefined;
}
