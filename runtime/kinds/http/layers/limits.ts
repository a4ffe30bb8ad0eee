import { trace } from "../../../context/trace.js";
import type { Layer, Send } from "./layer.js";

/** A turn that is free takes a moment too. */
const SHORTEST_WAIT_MS = 5;

/** Waits for a turn under the tool's rate limit and the policy's. */
export const limits: Layer = (next) => {
  const sendInTurn: Send = async (request, call) => {
    const { plan, services, control, context } = call;
    const start = context.host.onTrace && control.clock.now();
    const limiter = plan.rateLimit && !request.foreign ? services.limiter(plan.rateLimit, context) : undefined;
    await limiter?.acquire(control);
    try {
      await services.policy.limiter?.acquire(control);
      services.policy.limiter?.release(control);
      const ms = start === undefined ? 0 : Math.round(control.clock.now() - start);
      if (ms >= SHORTEST_WAIT_MS) trace(context, { type: "wait", reason: "rate_limit", ms });
      const { headersAfterWait } = request;
      return await next(headersAfterWait ? { ...request, headers: await headersAfterWait() } : request, call);
    } finally {
      limiter?.release(control);
    }
  };
  return (request, call) => (call.plan.rateLimit || call.services.policy.limiter ? sendInTurn : next)(request, call);
};
