import { isTrue } from "../../../jsonata/output.js";
import { type HttpReply, waitIn } from "../message.js";
import { evaluateOnReply } from "../reply-expression.js";
import type { HttpCall, Layer } from "./layer.js";

async function judge(reply: HttpReply, call: HttpCall): Promise<HttpReply> {
  const { when, after } = call.plan.retry ?? {};
  const { status, request } = reply;
  const isThrottled = when !== undefined && isTrue(await evaluateOnReply(when, "retry.when", reply, call));
  if (!isThrottled && status !== 429 && status !== 503) return reply;
  if (isThrottled) request.write?.turnedAway();
  const found = after && (await evaluateOnReply(after, "retry.after", reply, call));
  // A wait that was worked out from a time may have passed already.
  const wait = typeof found === "number" ? Math.max(0, found).toFixed(3) : found;
  const waitMs = typeof wait === "string" ? waitIn(wait, call.control.clock) : undefined;
  return isThrottled ? { ...reply, status: 429, sentStatus: status, waitMs } : { ...reply, waitMs };
}

/** Applies `retry.when` and `retry.after`. The layers around it see a throttled reply as a 429. */
export const throttling: Layer = (next) => (request, call) => {
  const { retry } = call.plan;
  return retry?.when || retry?.after ? next(request, call).then((reply) => judge(reply, call)) : next(request, call);
};
