import type { Host, Resource } from "../../context/host.js";
import type { TokenStore } from "../../core/api.js";
import type { RateLimitPlan } from "../../plan/http.js";
import { Transport } from "../../platform/node/transport.js";
import { RedisConnection } from "../../redis/connection.js";
import { redisTokenStore } from "../../redis/token-store.js";
import { Tokens } from "./auth/tokens.js";
import type { HttpReply } from "./message.js";
import { WebPolicy } from "./policy/web-policy.js";
import { type Limiter, RateLimiter } from "./rate-limiter.js";
import { SharedLimiter } from "./shared-limiter.js";
import { HOST_LOOKUP, REPLY_OBSERVER } from "./stand-ins.js";

/** What a registry's HTTP tools share, views included. */
export class Services {
  readonly transport: Transport;
  readonly tokens: Tokens;
  readonly tokenStore: TokenStore | undefined;
  readonly policy: WebPolicy;
  readonly observe: ((reply: HttpReply) => void) | undefined;
  readonly #host: Host;
  readonly #limiters: Map<string, Limiter>;
  readonly #redis: RedisConnection | undefined;

  constructor(host: Host, earlier?: Services) {
    const { redis, dispatcher, maxConnections, tokenStore } = host.options;
    const mostConnections = maxConnections ?? host.policy.web?.max_connections ?? undefined;
    this.#host = host;
    this.transport = new Transport(host.env, dispatcher, mostConnections, host.resource(HOST_LOOKUP));
    this.observe = host.resource(REPLY_OBSERVER);
    this.#redis = redis ? new RedisConnection(redis) : undefined;
    this.tokens = earlier?.tokens ?? new Tokens(host.clock);
    this.tokenStore = tokenStore ?? (this.#redis && redisTokenStore(this.#redis));
    // A shared limiter keeps its count in Redis, and its connection closes with its registry.
    this.#limiters = earlier && !redis ? earlier.#limiters : new Map();
    this.policy = new WebPolicy(host.policy.web ?? {}, (plan) => this.limiter(plan));
  }

  limiter(plan: RateLimitPlan): Limiter {
    const rule = `${plan.key} ${plan.requests} ${plan.windowMs} ${plan.concurrency}`;
    const limiter =
      this.#limiters.get(rule) ?? (this.#redis ? new SharedLimiter(plan, this.#redis) : new RateLimiter(plan));
    this.#limiters.set(rule, limiter);
    return limiter;
  }

  async close(): Promise<void> {
    await this.tokens.settle(this.#host);
    await Promise.all([this.transport.close(), this.#redis?.close()]);
  }
}

export const SERVICES: Resource<Services> = {
  open: (host) => new Services(host),
  close: (services) => services.close(),
  // A rotated token must not be lost, nor a used-up limit refilled.
  inherit: (earlier, host) => new Services(host, earlier),
};
