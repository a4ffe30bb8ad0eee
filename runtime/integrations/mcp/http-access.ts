import { createHash, timingSafeEqual } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isIP } from "node:net";
import { BoundedCache } from "../../core/bounded-cache.js";
import type { HttpOptions } from "./api.js";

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

export const bracketed = (host: string) => (isIP(host) === 6 ? `[${host}]` : host);

const hostnameOf = (url: string) => (URL.canParse(url) ? new URL(url).hostname : "");
const nameIn = (host: string) => hostnameOf(host.includes("://") ? host : `http://${bracketed(host)}`);

export function isLoopback(host: string): boolean {
  const name = nameIn(host);
  return name === "localhost" || name === "[::1]" || (isIP(name) === 4 && name.startsWith("127."));
}

/** Digests have one length, so comparing them tells nothing of a token's. */
const fingerprint = (token: string) => createHash("sha256").update(token).digest();

function callerFinder(tokens: NonNullable<HttpOptions["tokens"]>) {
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

  constructor(host: string, { tokens, allowedHosts = [] }: HttpOptions) {
    this.#isPublic = !isLoopback(host);
    if (this.#isPublic && !tokens)
      throw new TypeError(`${host} is not a loopback address, so serving on it needs the option tokens.`);
    this.#names = new Set(["localhost", "127.0.0.1", "::1", host, ...allowedHosts].map(nameIn).filter(Boolean));
    this.#findCaller = tokens && callerFinder(tokens);
  }

  /** Keeps out web pages, also those whose name has been pointed at this machine. */
  checkSite({ host = "", origin }: IncomingHttpHeaders): void {
    const name = this.#namesByHost.obtain(host, () => hostnameOf(`http://${host}`));
    // Rebinding needs a name, and a public server is reached by addresses that it cannot know.
    const isOwnAddress = this.#isPublic && isIP(name.replace(/^\[|\]$/g, "")) !== 0;
    if (!this.#names.has(name) && !isOwnAddress)
      throw new Refusal(403, "This Host is not allowed: add it with --allow-host (allowedHosts)");
    if (origin !== undefined && !this.#names.has(hostnameOf(origin)))
      throw new Refusal(403, "This Origin is not allowed: add its host with --allow-host (allowedHosts)");
  }

  /** Gives the caller, if the server has tokens. */
  async authenticate({ authorization = "" }: IncomingHttpHeaders): Promise<string | undefined> {
    if (!this.#findCaller) return undefined;
    const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    const caller = token && (await this.#findCaller(token));
    if (typeof caller !== "string" || !caller) throw unauthorized(token !== undefined);
    return caller;
  }
}
