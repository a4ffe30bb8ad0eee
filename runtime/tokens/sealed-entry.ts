// What a token store is given. Its key and its encryption both come from the credential in the variables, so a store
// alone gives nothing away, and a new value of a variable finds nothing that the old one left.

import type { TokenStore } from "../core/api.js";
import { base64UrlOf, fromBase64, joinBytes, utf8Of } from "../core/bytes.js";
import { messageOf, ToolFailure } from "../core/failure.js";
import { textOf } from "../core/text.js";
import { decrypt, encrypt, sha256 } from "../platform/crypto.js";
import { withoutPasswords } from "../result/redaction.js";

const FORMAT = "v1.";
const IV_BYTES = 12;

/** Stands in the file for an entry that has gone to Redis. */
export const MOVED_TO_REDIS = "redis";

/** Starts the keys of what signing in stores. */
export const SIGN_IN_PREFIX = "user-";
/** A store that no other machine shares may bring a key for sign-ins, which it keeps apart from its entries. */
export const OWN_KEY = Symbol("own key");

export const digestOf = (...parts: string[]) => base64UrlOf(sha256(JSON.stringify(parts)));

export function storeFailure(thrown: unknown): ToolFailure {
  if (thrown instanceof ToolFailure) return thrown;
  const message = `The token store cannot be used: ${withoutPasswords(messageOf(thrown)).replace(/\.$/, "")}.`;
  return new ToolFailure("unavailable", message, { retryable: true });
}

/** `secret` is a digest. */
export function seal(secret: string, content: unknown): string {
  const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES));
  return FORMAT + base64UrlOf(joinBytes([iv, encrypt(fromBase64(secret), iv, utf8Of(JSON.stringify(content)))]));
}

/** Gives nothing if the text is damaged, or was sealed with another secret. */
export function unseal<Content>(secret: string, sealed: string): Content | undefined {
  try {
    const bytes = fromBase64(sealed.startsWith(FORMAT) ? sealed.slice(FORMAT.length) : "");
    return JSON.parse(textOf(decrypt(fromBase64(secret), bytes.subarray(0, IV_BYTES), bytes.subarray(IV_BYTES))));
  } catch {
    return undefined;
  }
}

/** One entry of a store. `secret` is a digest of the credential that it belongs to. */
export class SealedEntry<Content> {
  readonly key: string;
  readonly #secret: string;

  constructor(
    readonly store: TokenStore,
    secret: string,
  ) {
    this.key = digestOf("key", secret);
    this.#secret = secret;
  }

  async read(): Promise<Content | undefined> {
    const sealed = await this.#ask(() => this.store.get(this.key));
    if (sealed === undefined || sealed === null) return undefined;
    if (sealed === MOVED_TO_REDIS) {
      const message = "Its newest refresh token is in Redis. Set HERMES_REDIS_URL, or set a new refresh token.";
      throw new ToolFailure("unavailable", message);
    }
    const content = unseal<Content>(this.#secret, sealed);
    if (content) return content;
    const message = `The token store's entry ${this.key} is damaged, or from a later version. Restore it, or set a new refresh token.`;
    throw new ToolFailure("unavailable", message);
  }

  async write(content: Content, expiresAt?: number): Promise<void> {
    await this.#ask(() => this.store.set(this.key, seal(this.#secret, content), expiresAt));
  }

  async remove(): Promise<void> {
    await this.#ask(() => this.store.set(this.key, undefined));
  }

  async #ask<Value>(question: () => Value): Promise<Awaited<Value>> {
    try {
      return await question();
    } catch (thrown) {
      throw storeFailure(thrown);
    }
  }
}
