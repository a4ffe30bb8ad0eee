// Finding, weighing and ending all that a command started. Only Linux can look beyond the process group.

import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { namesIn } from "../local/path-policy.js";
import { orElse, statusOf } from "../local/process-identity.js";

/** A process that is stuck in the kernel cannot die, and must not hold the call for ever. */
const LONGEST_DYING_MS = 5_000;
/** Kernels can be built without these lists. */
const LISTS_CHILDREN = existsSync(`/proc/self/task/${process.pid}/children`);

const textOf = (path: string) => orElse(() => readFileSync(path, "latin1"), "");
const targetOf = (pid: number, descriptor: string) => orElse(() => readlinkSync(`/proc/${pid}/fd/${descriptor}`), "");
const signal = (pid: number, name: NodeJS.Signals | 0) => orElse(() => process.kill(pid, name), false);

const allProcesses = () => namesIn("/proc").flatMap((name) => (/^\d/.test(name) && statusOf(Number(name))) || []);

function listedChildrenOf(pid: number): number[] {
  return namesIn(`/proc/${pid}/task`).flatMap((task) =>
    textOf(`/proc/${pid}/task/${task}/children`).split(" ").filter(Boolean).map(Number),
  );
}

/** The memory that the processes hold themselves, without the program files that they share with others. */
export function memoryOf(pids: readonly number[], exact: boolean): number {
  const [file, fields] = exact
    ? ["smaps_rollup", /^Pss_(?:Anon|Shmem):\s+(\d+)/gm]
    : ["status", /^Rss(?:Anon|Shmem):\s+(\d+)/gm];
  return pids.reduce((sum, pid) => {
    const kilobytes = [...textOf(`/proc/${pid}/${file}`).matchAll(fields)].map(([, amount]) => Number(amount));
    // A process can hide its exact figure, but not the rough one.
    return (
      sum + (exact && kilobytes.length === 0 ? memoryOf([pid], false) : 1024 * kilobytes.reduce((a, b) => a + b, 0))
    );
  }, 0);
}

/** A child that has just been started in a session of its own, and whatever it goes on to start. */
export class ProcessTree {
  readonly #root: number;
  readonly #startedAt: number;
  /** A daemon leaves its parent and its session, but often keeps these. */
  readonly #outputs: string[];
  /** When each of those started that `remember` found. */
  readonly #remembered = new Map<number, number | undefined>();

  constructor(root: number) {
    this.#root = root;
    this.#startedAt = statusOf(root)?.startedAt ?? Infinity;
    this.#outputs = ["1", "2"].map((name) => targetOf(root, name)).filter((target) => /^(?:pipe|socket):/.test(target));
  }

  /** The child and those below it, as far as `most`. Cheap enough to ask often. */
  descendants(most: number): number[] {
    const all = LISTS_CHILDREN ? undefined : allProcesses();
    const pids = [this.#root];
    for (const pid of pids) {
      if (pids.length > most) break;
      pids.push(...(all?.filter(({ parent }) => parent === pid).map((child) => child.pid) ?? listedChildrenOf(pid)));
    }
    return pids;
  }

  /** Notes who is below the child now. Once it has ended, one with a session of its own could not be found. */
  remember(): void {
    for (const pid of this.descendants(Infinity).slice(1)) this.#remembered.set(pid, statusOf(pid)?.startedAt);
  }

  /** Whether its process group has anyone left, or some were remembered. */
  get hasSurvivors(): boolean {
    if (this.#remembered.size > 0) return true;
    return process.platform !== "win32" && signal(-this.#root, 0);
  }

  #members(): Set<number> {
    const younger = allProcesses().filter(({ startedAt }) => startedAt >= this.#startedAt);
    const holdsOutput = (pid: number) =>
      namesIn(`/proc/${pid}/fd`).some((descriptor) => this.#outputs.includes(targetOf(pid, descriptor)));
    // Another child of ours holds nothing of this one's once it runs, but may while it starts.
    const members = new Set(
      younger
        .filter(({ pid, session, parent }) => session === this.#root || (parent !== process.pid && holdsOutput(pid)))
        .map(({ pid }) => pid),
    );
    for (const { pid, startedAt } of younger) if (this.#remembered.get(pid) === startedAt) members.add(pid);
    members.delete(process.pid);
    for (const member of members) for (const { pid, parent } of younger) if (parent === member) members.add(pid);
    return members;
  }

  /** Kills them all before it returns. The promise is kept once they are dead. */
  async kill(isRootAlive: boolean): Promise<void> {
    if (process.platform === "win32") {
      if (isRootAlive) spawnSync("taskkill", ["/pid", String(this.#root), "/T", "/F"], { stdio: "ignore" });
      return;
    }
    // They are stopped first, because the children of a dead process can no longer be told from anyone else's.
    const stopped = new Set<number>();
    const deadline = performance.now() + LONGEST_DYING_MS;
    signal(-this.#root, "SIGSTOP");
    for (let known = -1; known < stopped.size && performance.now() < deadline; ) {
      known = stopped.size;
      for (const pid of this.#members()) if (signal(pid, "SIGSTOP")) stopped.add(pid);
    }
    for (const pid of [-this.#root, ...stopped]) signal(pid, "SIGKILL");
    while ([...stopped].some((pid) => statusOf(pid)?.isAlive) && performance.now() < deadline) await sleep(2);
  }
}
