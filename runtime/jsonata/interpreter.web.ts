import type { Host } from "../context/host.js";
import { onThread } from "../platform/on-thread.js";
import type { Answer, Job } from "../platform/worker-protocol.js";
import { answerLowered } from "./lowered-job.js";
import { checkLength } from "./out-of-memory.js";

/** About as much work as a worker's time limit allows. The clock of Workers stands still while code runs. */
const MOST_STEPS = 3_000_000;

const NOT_ALLOWED =
  "it met an error, a rare case or more data than it can handle without the JSONata interpreter, whose time and memory the web platform cannot limit. To see the cause, make the call on Node, or create the registry with allowUnboundedWork: true";

let lastJob: Promise<unknown> | undefined;

async function interpret(job: Job): Promise<Answer> {
  const { answerJob } = await import("./interpreted-job.js");
  let steps = 0;
  const afterStep = (result: unknown) => {
    if (++steps > MOST_STEPS) throw new Error(`it took more than ${MOST_STEPS.toLocaleString("en")} steps`);
    if (typeof result === "string" || Array.isArray(result)) checkLength(result.length);
  };
  const answer = Promise.resolve(lastJob).then(() => answerJob(job, afterStep));
  lastJob = answer.then(() => {});
  return answer;
}

function withoutInterpreter(job: Job): Answer {
  const [input, bindings] = JSON.parse(job.json);
  return answerLowered(job, input, bindings) ?? { error: NOT_ALLOWED };
}

export const INTERPRETER = {
  open: ({ options }: Host) => onThread(options.allowUnboundedWork ? interpret : withoutInterpreter),
};
