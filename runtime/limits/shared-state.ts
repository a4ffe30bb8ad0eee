import type { TokenStore } from "../core/api.js";
import type { RateLimitPlan } from "../plan/http.js";
import { RedisConnection } from "../redis/connection.js";
import { redisTokenStore } from "../redis/token-store.js";
import type { Limiter } from "./rate-limiter.js";
import { SharedLimiter } from "./shared-limiter.js";

/** What several processes share through Redis. */
interface SharedState {
  tokenStore: TokenStore;
  limiter(plan: RateLimitPlan): Limiter;
  close(): Promise<void>;
}

export function openSharedState(address: string): SharedState {
  const redis = new RedisConnection(address);
  return {
    tokenStore: redisTokenStore(redis),
    limiter: (plan) => new SharedLimiter(plan, redis),
    close: () => redis.close(),
  };
}
