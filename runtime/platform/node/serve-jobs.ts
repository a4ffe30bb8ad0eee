import { parentPort } from "node:worker_threads";
import type { Soon } from "../../core/soon.js";
import type { Answer, Job } from "../worker-protocol.js";

/** A worker's side of the pool. */
export function serveJobs(answer: (job: Job) => Soon<Answer>): void {
  parentPort?.on("message", async (job: Job) => parentPort?.postMessage(await answer(job)));
  parentPort?.postMessage("ready");
}
