import type { Policy } from "../../../core/api.js";
import { canonicalDomain, isUnderDomain } from "../../../core/domains.js";
import { ToolFailure } from "../../../core/failure.js";
import { rateOf } from "../../../core/rate.js";
import type { Limiter } from "../../../limits/rate-limiter.js";
import type { RateLimitPlan } from "../../../plan/http.js";
import type { OutputPlan } from "../../../plan/project.js";
import type { Transport } from "../../../platform/network.js";
import type { HttpRequest } from "../message.js";

type Format = NonNullable<OutputPlan["format"]> | "auto";

const ACCEPTED: Record<Format, string> = {
  auto: "application/json, */*;q=0.8",
  json: "application/json",
  xml: "application/xml, text/xml, */*;q=0.8",
  html: "text/html, */*;q=0.8",
  ndjson: "application/x-ndjson, application/jsonl, */*;q=0.8",
  sse: "text/event-stream",
  text: "*/*",
  binary: "*/*",
  csv: "text/csv, */*;q=0.8",
  yaml: "application/yaml, */*;q=0.8",
};

/** `policy.web`, ready to apply. */
export class WebPolicy {
  readonly limiter: Limiter | undefined;
  /** Nothing in it concerns a host that the author fixed. */
  readonly isEmpty: boolean;
  readonly #settings: NonNullable<Policy["web"]>;
  readonly #blocked: string[];
  readonly #allowed: string[];
  readonly #headers: Partial<Record<Format, Record<string, string>>> = {};

  constructor(settings: NonNullable<Policy["web"]>, limiterFor: (plan: RateLimitPlan) => Limiter) {
    this.#settings = settings;
    this.#blocked = settings.blocked_domains?.flatMap((domain) => canonicalDomain(domain) ?? []) ?? [];
    this.#allowed = settings.allowed_domains?.flatMap((domain) => canonicalDomain(domain) ?? []) ?? [];
    this.isEmpty = this.#blocked.length === 0;
    this.limiter = settings.rate_limit
      ? limiterFor({ key: "policy", ...rateOf(settings.rate_limit, 60_000) })
      : undefined;
  }

  defaultHeaders(format: Format = "auto"): Record<string, string> {
    this.#headers[format] ??= {
      "user-agent": this.#settings.user_agent ?? "hermes-compile",
      accept: ACCEPTED[format],
      "accept-encoding": "gzip, deflate, br",
    };
    return this.#headers[format];
  }

  /** Throws if the request may not go. Otherwise says whether the address that is dialled must still be judged. */
  async admit({ origin, untrusted, mayBePrivate }: HttpRequest, transport: Transport): Promise<boolean> {
    const { hostname } = new URL(origin);
    const blocked = this.#blocked.find((domain) => isUnderDomain(hostname, domain));
    if (blocked)
      throw new ToolFailure("blocked", `${hostname} is refused: policy.web.blocked_domains holds ${blocked}.`);
    if (!untrusted) return false;
    if (this.#allowed.length > 0 && !this.#allowed.some((domain) => isUnderDomain(hostname, domain))) {
      throw new ToolFailure(
        "blocked",
        `${hostname} is refused: policy.web.allowed_domains holds only ${this.#allowed.join(", ")}.`,
      );
    }
    if (mayBePrivate || this.#settings.allow_private_hosts) return false;
    await transport.requirePublic(hostname);
    return true;
  }
}
