import type { Worker } from "node:worker_threads";
import type { CallControl } from "../../call/call-control.js";
import { messageOf } from "../../core/failure.js";
import { LIMITS, MEGABYTE } from "../../core/limits.js";
import { describeBytes, describeDuration } from "../../core/quantities.js";
import type { Answer, Job, JobRunner } from "../worker-protocol.js";
import { selfTimed } from "./self-timed-worker.js";

/** Several, so that one runaway expression does not hold up the others. */
const MOST_WORKERS = 4;
/** A worker costs tens of milliseconds to start, so another is added only when jobs have waited about as long. */
const PATIENCE_MS = 50;
const IDLE_MS = 30_000;
/** The worker enforces the real limit itself; this backstop leaves room for its largest single allocation. */
const HEAP_BACKSTOP_MB = (5 * LIMITS.transformBytes) / MEGABYTE;

const TOO_SLOW = `it ran longer than the limit of ${describeDuration(LIMITS.transformMs)}`;
const TOO_LARGE = `it needed more memory than the limit of ${describeBytes(LIMITS.transformBytes)}`;

interface Task {
  job: Job;
  settle(outcome: { json?: string } | Error): void;
}

interface Member {
  worker?: Worker;
  ready: boolean;
  task?: Task;
  /** The task's time limit, or else the end of the worker's idle time. */
  timer?: NodeJS.Timeout;
}

/** Runs JSONata, or with another source a markup reader, in workers, one job each at a time, under the limits on time and memory. */
export class WorkerPool implements JobRunner {
  readonly #members = new Set<Member>();
  readonly #waiting = new Set<Task>();
  #growth: NodeJS.Timeout | undefined;
  readonly #loadSource: () => Promise<string>;

  constructor(loadSource: () => Promise<string>) {
    this.#loadSource = loadSource;
  }

  run(job: Job, control: CallControl): Promise<string | undefined> {
    return new Promise((resolve, reject) => {
      const abandon = (failure: unknown) => {
        reject(failure);
        this.#waiting.delete(task);
        for (const member of this.#members) if (member.task === task) this.#dismiss(member);
        this.#assign();
      };
      const task: Task = {
        job,
        settle(outcome) {
          control.offStop(abandon);
          if (outcome instanceof Error) reject(outcome);
          else resolve(outcome.json);
        },
      };
      this.#waiting.add(task);
      control.onStop(abandon);
      this.#assign();
    });
  }

  #assign(): void {
    for (const member of this.#members) {
      const [task] = this.#waiting;
      if (!task) break;
      if (member.ready && !member.task) this.#start(member, task);
    }
    if (this.#waiting.size === 0) {
      clearTimeout(this.#growth);
      this.#growth = undefined;
    } else if (this.#members.size === 0) this.#hire();
    else this.#growth ??= setTimeout(() => this.#grow(), PATIENCE_MS);
  }

  #grow(): void {
    this.#growth = undefined;
    const allStarted = [...this.#members].every((member) => member.ready);
    if (allStarted && this.#members.size < MOST_WORKERS) this.#hire();
    this.#assign();
  }

  #start(member: Member, task: Task): void {
    this.#waiting.delete(task);
    member.task = task;
    clearTimeout(member.timer);
    member.timer = setTimeout(() => this.#fail(member, TOO_SLOW), LIMITS.transformMs);
    member.worker?.postMessage(task.job);
  }

  async #hire(): Promise<void> {
    const member: Member = { ready: false };
    this.#members.add(member);
    try {
      const [{ Worker }, workerSource] = await Promise.all([import("node:worker_threads"), this.#loadSource()]);
      if (!this.#members.has(member)) return;
      const resourceLimits = { maxOldGenerationSizeMb: HEAP_BACKSTOP_MB };
      const source = process.versions.deno ? selfTimed(workerSource) : workerSource;
      member.worker = new Worker(source, { eval: true, resourceLimits, execArgv: [], env: {} });
      member.worker.on("message", (answer: Answer | "ready") => this.#receive(member, answer));
      member.worker.on("error", (error: NodeJS.ErrnoException) =>
        this.#fail(member, error.code === "ERR_WORKER_OUT_OF_MEMORY" ? TOO_LARGE : error.message),
      );
    } catch (thrown) {
      this.#fail(member, `a worker could not start (${messageOf(thrown).replace(/\.$/, "")})`);
    }
  }

  #receive(member: Member, answer: Answer | "ready"): void {
    if (!this.#members.has(member)) return;
    if (answer !== "ready" && "outOfMemory" in answer) {
      this.#fail(member, TOO_LARGE);
      return;
    }
    // From here on, only the timer of a running task keeps the process alive.
    if (answer === "ready") member.worker?.unref();
    else member.task?.settle("error" in answer ? new Error(answer.error) : answer);
    member.ready = true;
    member.task = undefined;
    clearTimeout(member.timer);
    member.timer = setTimeout(() => this.#dismiss(member), IDLE_MS).unref();
    this.#assign();
  }

  #fail(member: Member, why: string): void {
    if (!this.#members.has(member)) return;
    // If no worker can start, one would be hired again and again, so the waiting tasks fail with it.
    const isHopeless = ![...this.#members].some(({ ready }) => ready);
    const victims = isHopeless ? [...this.#waiting] : [member.task];
    if (isHopeless) this.#waiting.clear();
    this.#dismiss(member);
    for (const task of victims) task?.settle(new Error(why));
    this.#assign();
  }

  async #dismiss(member: Member): Promise<void> {
    clearTimeout(member.timer);
    this.#members.delete(member);
    await member.worker?.terminate();
  }

  async close(): Promise<void> {
    clearTimeout(this.#growth);
    await Promise.all([...this.#members].map((member) => this.#dismiss(member)));
  }
}

/** A pool as a resource of a registry. */
export function pooled(loadWorker: () => Promise<{ workerSource: string }>) {
  return {
    open: () => new WorkerPool(async () => (await loadWorker()).workerSource),
    close: (pool: WorkerPool) => pool.close(),
  };
}
