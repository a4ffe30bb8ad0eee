// jose's remote key set refuses a new key for 30 s after any fetch, and asks a failing issuer again for every request.
import { createLocalJWKSet } from "jose/jwks/local";
import { messageOf } from "../../../core/failure.js";
import { type Fields, isRecord } from "../../../core/json/value.js";
import { isLoopback } from "../hosts.js";
import { readStream } from "../http-body.js";
import { isSecure, withoutEndSlash } from "./addresses.js";

const FRESH_MS = 600_000;
const TIMEOUT_MS = 5_000;
const MOST_BYTES = 2 ** 20;
/** Anyone can send a token with an unknown key, so the issuer is asked at most this often. */
export const FETCHES = { most: 3, withinMs: 2_000 };

export class IssuerUnavailable extends Error {}

export interface KeySet {
  /** As the issuer spells itself. */
  issuer: string;
  find: ReturnType<typeof createLocalJWKSet>;
  fetchedAt: number;
}

/** Those of RFC 8414 and OpenID Connect, in the order that MCP gives. */
function metadataUrls(issuer: string): string[] {
  const { origin, pathname } = new URL(issuer);
  const path = withoutEndSlash(pathname);
  const inserted = ["oauth-authorization-server", "openid-configuration"].map(
    (name) => `${origin}/.well-known/${name}${path}`,
  );
  return [...new Set([...inserted, `${origin}${path}/.well-known/openid-configuration`])];
}

/** Gives the document, or what came in its place. */
async function fetchDocument(url: string, signal: AbortSignal): Promise<Fields | string> {
  const { EnvHttpProxyAgent, Agent, fetch } = await import("undici");
  const dispatcher = isLoopback(url) ? new Agent() : new EnvHttpProxyAgent();
  try {
    const response = await fetch(url, {
      headers: { accept: "application/json" },
      redirect: "manual",
      signal,
      dispatcher,
    });
    if (response.status !== 200) return `${url} answered ${response.status}`;
    const bytes = await readStream(response.body as ReadableStream<Uint8Array> | null, MOST_BYTES);
    const document: unknown = bytes && (await new Response(bytes).json().catch(() => undefined));
    return isRecord(document) ? document : `${url} gave no JSON object of at most 1 MB`;
  } finally {
    await dispatcher.destroy();
  }
}

async function discover(issuer: string, signal: AbortSignal): Promise<{ issuer: string; keysUrl: string }> {
  const problems: string[] = [];
  for (const url of metadataUrls(issuer)) {
    const found = await fetchDocument(url, signal);
    if (typeof found === "string") problems.push(found);
    else if (typeof found.issuer !== "string" || withoutEndSlash(found.issuer) !== withoutEndSlash(issuer))
      problems.push(`${url} is about the issuer ${JSON.stringify(found.issuer)?.slice(0, 200)}`);
    else if (typeof found.jwks_uri !== "string" || !URL.canParse(found.jwks_uri) || !isSecure(new URL(found.jwks_uri)))
      problems.push(`${url} has no https:// jwks_uri`);
    else return { issuer: found.issuer, keysUrl: found.jwks_uri };
  }
  throw new Error(problems.join("; "));
}

async function fetchKeys(configured: string): Promise<KeySet> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const { issuer, keysUrl } = await discover(configured, signal);
  const keys = await fetchDocument(keysUrl, signal);
  if (typeof keys === "string") throw new Error(keys);
  return { issuer, find: createLocalJWKSet(keys as never), fetchedAt: Date.now() };
}

/** An issuer's public keys, found by discovery. */
export class IssuerKeys {
  readonly #issuer: string;
  readonly #report: (error: unknown) => void;
  #known: KeySet | undefined;
  #latest: Promise<KeySet> | undefined;
  #isFetching = false;
  #startedAt: number[] = [];
  #lastProblem: string | undefined;

  constructor(issuer: string, report: (error: unknown) => void) {
    this.#issuer = issuer;
    this.#report = report;
  }

  /** Old keys are not used while new ones cannot be had, as they may have been withdrawn. */
  current(): KeySet | Promise<KeySet> {
    return this.#known && Date.now() - this.#known.fetchedAt < FRESH_MS ? this.#known : this.refresh();
  }

  /** Asked too often, it repeats its last answer. */
  refresh(): Promise<KeySet> {
    const now = performance.now();
    this.#startedAt = this.#startedAt.filter((time) => now - time < FETCHES.withinMs);
    if (this.#latest && (this.#isFetching || this.#startedAt.length >= FETCHES.most)) return this.#latest;
    this.#startedAt.push(now);
    this.#latest = this.#fetch();
    return this.#latest;
  }

  async #fetch(): Promise<KeySet> {
    this.#isFetching = true;
    try {
      this.#known = await fetchKeys(this.#issuer);
      this.#lastProblem = undefined;
      return this.#known;
    } catch (thrown) {
      const cause = messageOf((thrown as Error).cause ?? thrown);
      const error = new IssuerUnavailable(`Cannot get the keys of the issuer ${this.#issuer}: ${cause}`);
      if (cause !== this.#lastProblem) this.#report(error);
      this.#lastProblem = cause;
      throw error;
    } finally {
      this.#isFetching = false;
    }
  }
}
