import { createHash, timingSafeEqual } from "node:crypto";
import { isIP } from "node:net";
import { BoundedCache } from "../../core/bounded-cache.js";
import type { HandlerOptions } from "./api.js";
import { hostnameOf, isLoopback, nameIn } from "./hosts.js";

/** A request that is answered with an HTTP error before it reaches the protocol. */
export class Refusal {
  constructor(
    readonly status: number,
    readonly message: string,
    readonly headers: Record<string, string> = {},
    readonly code = -32000,
  ) {}
}

export const unauthorized = (hasToken: boolean) =>
  new Refusal(401, hasToken ? "The bearer token is not valid" : "A bearer token is required", {
    "www-authenticate": hasToken ? 'Bearer error="invalid_token"' : "Bearer",
  });

/** Digests have one length, so comparing them tells nothing of a token's. */
const fingerprint = (token: string) => createHash("sha256").update(token).digest();

function callerFinder(tokens: NonNullable<HandlerOptions["tokens"]>) {
  if (typeof tokens === "function") return tokens;
  const known = Object.entries(tokens).map(([caller, token]) => ({ caller, print: fingerprint(token as string) }));
  return (token: string) => {
    const given = fingerprint(token);
    // Every entry is compared, also after a match.
    return known.filter(({ print }) => timingSafeEqual(print, given))[0]?.caller;
  };
}

/** Who may talk to the server. */
export class HttpAccess {
  readonly #names: Set<string>;
  readonly #namesByHost = new BoundedCache<string, string>(16);
  readonly #isPublic: boolean;
  readonly #findCaller: ReturnType<typeof callerFinder> | undefined;

  /** A handler has no `host`. If it asks for tokens, it may be mounted on any address. */
  constructor(host: string | undefined, { tokens, audience, allowedHosts = [] }: HandlerOptions) {
    const asksForTokens = Boolean(tokens ?? audience);
    this.#isPublic = host === undefined ? asksForTokens : !isLoopback(host);
    if (this.#isPublic && !asksForTokens)
      throw new TypeError(`${host} is not a loopback address, so serving on it needs the option tokens or issuer.`);
    const names = ["localhost", "127.0.0.1", "::1", host ?? [], audience ?? [], allowedHosts].flat();
    this.#names = new Set(names.map(nameIn).filter(Boolean));
    this.#findCaller = tokens && callerFinder(tokens);
  }

  /** Keeps out web pages whose name has been pointed at this machine. */
  checkHost(host = ""): void {
    const name = this.#namesByHost.obtain(host, () => hostnameOf(`http://${host}`));
    // Rebinding needs a name, and a public server is reached by addresses that it cannot know.
    const isOwnAddress = this.#isPublic && isIP(name.replace(/^\[|\]$/g, "")) !== 0;
    if (!this.#names.has(name) && !isOwnAddress)
      throw new Refusal(403, "This Host is not allowed: add it with --allow-host (allowedHosts)");
  }

  checkOrigin(origin: string | undefined): void {
    if (origin !== undefined && !this.#names.has(hostnameOf(origin)))
      throw new Refusal(403, "This Origin is not allowed: add its host with --allow-host (allowedHosts)");
  }

  /** Whose token it is, if it is one of `tokens`. */
  async callerOf(token: string | undefined): Promise<string | undefined> {
    const caller = token && (await this.#findCaller?.(token));
    return typeof caller === "string" && caller ? caller : undefined;
  }
}
