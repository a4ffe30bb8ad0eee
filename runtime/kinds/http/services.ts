import type { Host, Resource } from "../../context/host.js";
import type { TokenStore } from "../../core/api.js";
import { limiterOf } from "../../limits/limiters.js";
import type { Limiter } from "../../limits/rate-limiter.js";
import { openSharedState } from "../../limits/shared-state.js";
import type { RateLimitPlan } from "../../plan/http.js";
import type { Transport } from "../../platform/network.js";
import { openTransport } from "../../platform/transport.js";
import type { RenderInput } from "../../templates/template.js";
import { Tokens } from "./auth/tokens.js";
import type { HttpReply } from "./message.js";
import { WebPolicy } from "./policy/web-policy.js";
import { HOST_LOOKUP, REPLY_OBSERVER } from "./stand-ins.js";

/** What a registry's HTTP tools share, views included. */
export class Services {
  readonly transport: Transport;
  readonly tokens: Tokens;
  readonly tokenStore: TokenStore | undefined;
  readonly policy: WebPolicy;
  readonly observe: ((reply: HttpReply) => void) | undefined;
  /** Ends before the connections do. */
  lastWork: { settle(): Promise<void> } | undefined;
  readonly #host: Host;
  readonly #shared: ReturnType<typeof openSharedState> | undefined;

  constructor(host: Host, earlier?: Services) {
    const { redis, tokenStore } = host.options;
    const maxConnections = host.options.maxConnections ?? host.policy.web?.max_connections ?? undefined;
    this.#host = host;
    this.transport = openTransport({
      ...host.options,
      env: host.env,
      maxConnections,
      resolveHost: host.resource(HOST_LOOKUP),
    });
    this.observe = host.resource(REPLY_OBSERVER);
    this.#shared = redis ? openSharedState(redis) : undefined;
    this.tokens = earlier?.tokens ?? new Tokens(host.clock);
    this.tokenStore = tokenStore ?? this.#shared?.tokenStore;
    this.policy = new WebPolicy(host.policy.web ?? {}, (plan) => this.limiter(plan));
  }

  limiter(plan: RateLimitPlan, call?: RenderInput): Limiter {
    return limiterOf(plan, this.#host, this.#shared, call);
  }

  async close(): Promise<void> {
    await Promise.all([this.tokens.settle(this.#host), this.lastWork?.settle()]);
    await this.#host.calls.released();
    await Promise.all([this.transport.close(), this.#shared?.close()]);
  }
}

export const SERVICES: Resource<Services> = {
  open: (host) => new Services(host),
  close: (services) => services.close(),
  // A rotated token must not be lost.
  inherit: (earlier, host) => new Services(host, earlier),
};
