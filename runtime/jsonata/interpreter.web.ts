import type { Host } from "../context/host.js";
import { onThread } from "../platform/on-thread.js";
import type { Answer, Job } from "../platform/worker-protocol.js";
import { answerLowered } from "./lowered-job.js";
import { checkLength } from "./out-of-memory.js";

/** About as much work as a worker's time limit allows. The clock of Workers stands still while code runs. */
const MOST_STEPS = 3_000_000;

const HANDED_OVER = "it met an error, a rare case or more data than it can handle without the JSONata interpreter";
const NOT_ALLOWED = `${HANDED_OVER}, whose time and memory the web platform cannot limit. To see the cause, make the call on Node, or create the registry with allowUnboundedWork: true`;
const LEFT_OUT = `${HANDED_OVER}, which this module leaves out on the web platform. To see the error, make the call on Node. If it has none there, ask for less data or simplify the expression`;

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

function loweredOr(error: string): (job: Job) => Answer {
  return (job) => {
    const [input, bindings] = JSON.parse(job.json);
    return answerLowered(job, input, bindings) ?? { error };
  };
}

export const INTERPRETER = {
  open: ({ options }: Host) => onThread(options.allowUnboundedWork ? interpret : loweredOr(NOT_ALLOWED)),
};

/** The interpreter would be a quarter of the bundle, and could not run without the opt-in. */
export const LOWERED_FALLBACK = { open: () => onThread(loweredOr(LEFT_OUT)) };
