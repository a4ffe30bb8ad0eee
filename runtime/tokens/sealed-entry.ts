// What a token store is given. Its key and its encryption both come from the credential in the variables, so a store
// alone gives nothing away, and a new value of a variable finds nothing that the old one left.

import { createCipheriv, createDecipheriv, createHash, randomBytes } from "node:crypto";
import type { TokenStore } from "../core/api.js";
import { messageOf, ToolFailure } from "../core/failure.js";
import { withoutPasswords } from "../result/redaction.js";

const FORMAT = "v1.";
const CIPHER = "aes-256-gcm";
const IV_BYTES = 12;
const TAG_BYTES = 16;

/** Stands in the file for an entry that has gone to Redis. */
export const MOVED_TO_REDIS = "redis";

export const digestOf = (...parts: string[]) => createHash("sha256").update(JSON.stringify(parts)).digest("base64url");

export function storeFailure(thrown: unknown): ToolFailure {
  if (thrown instanceof ToolFailure) return thrown;
  const message = `The token store cannot be used: ${withoutPasswords(messageOf(thrown)).replace(/\.$/, "")}.`;
  return new ToolFailure("unavailable", message, { retryable: true });
}

/** One entry of a store. `secret` is a digest of the credential that it belongs to. */
export class SealedEntry<Content> {
  readonly key: string;
  readonly #cipherKey: Buffer;

  constructor(
    readonly store: TokenStore,
    secret: string,
  ) {
    this.key = digestOf("key", secret);
    this.#cipherKey = Buffer.from(secret, "base64url");
  }

  async read(): Promise<Content | undefined> {
    const sealed = await this.#ask(() => this.store.get(this.key));
    if (sealed === undefined || sealed === null) return undefined;
    if (sealed === MOVED_TO_REDIS) {
      const message = "Its newest refresh token is in Redis. Set HERMES_REDIS_URL, or set a new refresh token.";
      throw new ToolFailure("unavailable", message);
    }
    try {
      const bytes = Buffer.from(sealed.startsWith(FORMAT) ? sealed.slice(FORMAT.length) : "", "base64url");
      const decipher = createDecipheriv(CIPHER, this.#cipherKey, bytes.subarray(0, IV_BYTES));
      decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
      const plain = Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]);
      return JSON.parse(plain.toString());
    } catch {
      const message = `The token store's entry ${this.key} is damaged, or from a later version. Restore it, or set a new refresh token.`;
      throw new ToolFailure("unavailable", message);
    }
  }

  async write(content: Content, expiresAt?: number): Promise<void> {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv(CIPHER, this.#cipherKey, iv);
    const bytes = Buffer.concat([iv, cipher.update(JSON.stringify(content)), cipher.final(), cipher.getAuthTag()]);
    await this.#ask(() => this.store.set(this.key, FORMAT + bytes.toString("base64url"), expiresAt));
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
