import type { TokenStore } from "../core/api.js";
import type { RateLimitPlan } from "../plan/http.js";
import type { Limiter } from "./rate-limiter.js";

type SharedState = { tokenStore: TokenStore; limiter(plan: RateLimitPlan): Limiter; close(): Promise<void> };

/** The option `redis` is refused on the web platform, so nothing is shared. */
export const openSharedState = (_address: string): SharedState | undefined => undefined;
