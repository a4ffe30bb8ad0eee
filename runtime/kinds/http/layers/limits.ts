import type { Layer, Send } from "./layer.js";

/** Waits for a turn under the tool's rate limit and the policy's. */
export const limits: Layer = (next) => {
  const sendInTurn: Send = async (request, call) => {
    const { plan, services, control } = call;
    const limiter = plan.rateLimit && !request.foreign ? services.limiter(plan.rateLimit) : undefined;
    await limiter?.acquire(control);
    try {
      await services.policy.limiter?.acquire(control);
      services.policy.limiter?.release(control);
      const { headersAfterWait } = request;
      return await next(headersAfterWait ? { ...request, headers: await headersAfterWait() } : request, call);
    } finally {
      limiter?.release(control);
    }
  };
  return (request, call) => (call.plan.rateLimit || call.services.policy.limiter ? sendInTurn : next)(request, call);
};
