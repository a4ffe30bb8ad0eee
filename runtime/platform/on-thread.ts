import type { Soon } from "../core/soon.js";
import type { Answer, Job, JobRunner } from "./worker-protocol.js";

/** Runs jobs where there are no workers. Nothing can stop one that has begun. */
export function onThread(answer: (job: Job) => Soon<Answer>): JobRunner {
  return {
    async run(job, control) {
      if (control.failure) throw control.failure;
      const outcome = await answer(job);
      if ("outOfMemory" in outcome) throw new Error("it needed too much memory");
      if ("error" in outcome) throw new Error(outcome.error);
      return outcome.json;
    },
  };
}
