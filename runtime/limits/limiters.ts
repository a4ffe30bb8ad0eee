import type { Host, Resource } from "../context/host.js";
import { base64UrlOf } from "../core/bytes.js";
import type { RateLimitPlan } from "../plan/http.js";
import { sha256 } from "../platform/crypto.js";
import { type RenderInput, renderText } from "../templates/template.js";
import { KeyedLimiters } from "./keyed-limiters.js";
import { type Limiter, RateLimiter } from "./rate-limiter.js";
import type { openSharedState } from "./shared-state.js";

/** One for all kinds, since a service's limit covers all of its tools. */
const LIMITERS: Resource<Map<string, Limiter | KeyedLimiters>> = {
  open: () => new Map(),
  // A used-up limit must not be refilled. A shared one keeps its count in Redis, and its connection closes with its registry.
  inherit: (earlier, { options }) => (options.redis ? new Map() : earlier),
};

function openLimiter(plan: RateLimitPlan, shared?: ReturnType<typeof openSharedState>): Limiter | KeyedLimiters {
  if (!plan.per) return shared?.limiter(plan) ?? new RateLimiter(plan);
  // Redis keeps the record of a shared one.
  const windowMs = shared || plan.requests === undefined ? 0 : (plan.windowMs ?? 1000);
  return new KeyedLimiters(
    windowMs,
    (value) => shared?.limiter({ ...plan, key: `${plan.key}#${value}` }) ?? new RateLimiter(plan),
  );
}

/** `call` gives the value of the plan's `per`. */
export function limiterOf(
  plan: RateLimitPlan,
  host: Host,
  shared?: ReturnType<typeof openSharedState>,
  call?: RenderInput,
): Limiter {
  const limiters = host.resource(LIMITERS);
  const rule = `${plan.key} ${plan.requests} ${plan.windowMs} ${plan.concurrency} ${!plan.per}`;
  const limiter = limiters.get(rule) ?? openLimiter(plan, shared);
  limiters.set(rule, limiter);
  if (!(limiter instanceof KeyedLimiters)) return limiter;
  const value = plan.per && call ? renderText(plan.per, { ...call, problems: [] }) : "";
  // It may be long, or a secret, and goes to Redis.
  return limiter.limiterFor(base64UrlOf(sha256(value).subarray(0, 16)));
}
