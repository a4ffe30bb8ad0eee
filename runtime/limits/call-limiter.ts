import type { CallContext } from "../context/call-context.js";
import type { Resource } from "../context/host.js";
import type { RateLimitPlan } from "../plan/http.js";
import { limiterOf } from "./limiters.js";
import { openSharedState } from "./shared-state.js";

const SHARED: Resource<ReturnType<typeof openSharedState> | undefined> = {
  open: ({ options }) => (options.redis ? openSharedState(options.redis) : undefined),
  close: (shared) => shared?.close(),
};

/** For a kind whose whole call takes one turn. */
export const callLimiter = (plan: RateLimitPlan, context: CallContext) =>
  limiterOf(plan, context.host, context.host.resource(SHARED), context);
