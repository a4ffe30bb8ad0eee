import type { Host } from "../../context/host.js";
import type { TokenStore } from "../../core/api.js";
import type { RateLimitPlan } from "../../plan/http.js";
import { InterpreterPool } from "../../platform/node/worker-pool.js";
import { RedisConnection } from "../../redis/connection.js";
import { redisTokenStore } from "../../redis/token-store.js";
import { Tokens } from "./auth/tokens.js";
import { WebPolicy } from "./policy/web-policy.js";
import { type Limiter, RateLimiter } from "./rate-limiter.js";
import { SharedLimiter } from "./shared-limiter.js";

/** What a registry's HTTP tools share, views included. */
export class Services {
  readonly tokens: Tokens;
  readonly tokenStore: TokenStore | undefined;
  readonly policy: WebPolicy;
  readonly markupReaders = new InterpreterPool(
    async () => (await import("../../readers/markup/worker-source.js")).workerSource,
  );
  readonly #limiters: Map<string, Limiter>;
  readonly #redis: RedisConnection | undefined;

  constructor(host: Host, earlier?: Services) {
    const { redis } = host.options;
    this.#redis = redis ? new RedisConnection(redis) : undefined;
    this.tokens = earlier?.tokens ?? new Tokens();
    this.tokenStore = host.options.tokenStore ?? (this.#redis && redisTokenStore(this.#redis));
    // A shared limiter keeps its count in Redis, and its connection closes with its registry.
    this.#limiters = earlier && !redis ? earlier.#limiters : new Map();
    this.policy = new WebPolicy(host.policy.web ?? {}, (plan) => this.limiter(plan));
  }

  static of(host: Host): Services {
    host.services ??= new Services(host);
    return host.services;
  }

  /** For a registry that replaces this one: a rotated token must not be lost, nor a used-up limit refilled. */
  handOverTo(successor: Host): void {
    successor.services ??= new Services(successor, this);
  }

  limiter(plan: RateLimitPlan): Limiter {
    const rule = `${plan.key} ${plan.requests} ${plan.windowMs} ${plan.concurrency}`;
    const limiter =
      this.#limiters.get(rule) ?? (this.#redis ? new SharedLimiter(plan, this.#redis) : new RateLimiter(plan));
    this.#limiters.set(rule, limiter);
    return limiter;
  }

  async close(): Promise<void> {
    await Promise.all([this.markupReaders.close(), this.#redis?.close()]);
  }
}
