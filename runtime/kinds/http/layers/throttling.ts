import { isTrue } from "../../../jsonata/output.js";
import type { HttpReply } from "../message.js";
import { evaluateOnReply } from "../reply-expression.js";
import type { HttpCall, Layer } from "./layer.js";

/** It may be text, as a header is. A wait that has already passed is none. */
function millisecondsIn(seconds: unknown): number | undefined {
  const count = typeof seconds === "string" && seconds.trim() ? Number(seconds) : seconds;
  return typeof count === "number" && Number.isFinite(count) ? Math.max(0, count * 1000) : undefined;
}

async function judge(reply: HttpReply, call: HttpCall): Promise<HttpReply> {
  const { when, after } = call.plan.retry ?? {};
  const { status, request } = reply;
  const isThrottled = when !== undefined && isTrue(await evaluateOnReply(when, "retry.when", reply, call));
  if (!isThrottled && status !== 429 && status !== 503) return reply;
  if (isThrottled) request.write?.turnedAway();
  const waitMs = after && millisecondsIn(await evaluateOnReply(after, "retry.after", reply, call));
  return isThrottled ? { ...reply, status: 429, sentStatus: status, waitMs } : { ...reply, waitMs };
}

/** Applies `retry.when` and `retry.after`. The layers around it see a throttled reply as a 429. */
export const throttling: Layer = (next) => (request, call) => {
  const { retry } = call.plan;
  return retry?.when || retry?.after ? next(request, call).then((reply) => judge(reply, call)) : next(request, call);
};
