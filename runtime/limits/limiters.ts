import type { Host, Resource } from "../context/host.js";
import type { RateLimitPlan } from "../plan/http.js";
import { type Limiter, RateLimiter } from "./rate-limiter.js";
import type { openSharedState } from "./shared-state.js";

/** One for all kinds, since a service's limit covers all of its tools. */
const LIMITERS: Resource<Map<string, Limiter>> = {
  open: () => new Map(),
  // A used-up limit must not be refilled. A shared one keeps its count in Redis, and its connection closes with its registry.
  inherit: (earlier, { options }) => (options.redis ? new Map() : earlier),
};

export function limiterOf(plan: RateLimitPlan, host: Host, shared?: ReturnType<typeof openSharedState>): Limiter {
  const limiters = host.resource(LIMITERS);
  const rule = `${plan.key} ${plan.requests} ${plan.windowMs} ${plan.concurrency}`;
  const limiter = limiters.get(rule) ?? shared?.limiter(plan) ?? new RateLimiter(plan);
  limiters.set(rule, limiter);
  return limiter;
}
