// Where sign-ins are kept. They come from no credential in the variables, so they need a key of their own. A client's
// secret will not do: a public client has none, and a new one would sign everybody out.
import type { Environment, TokenStore } from "../core/api.js";
import { readVariable } from "../core/environment.js";
import { ToolFailure } from "../core/failure.js";
import { digestOf, MOVED_TO_REDIS, OWN_KEY, SIGN_IN_PREFIX, seal, storeFailure, unseal } from "./sealed-entry.js";

const KEY_VARIABLE = "HERMES_TOKEN_KEY";
const SHORTEST_KEY = 32;
const KEY_ADVICE = `Set ${KEY_VARIABLE} to the same ${SHORTEST_KEY} or more random characters in every process, as from "openssl rand -hex 32".`;

const asked = async <Value>(question: () => Value): Promise<Awaited<Value>> => {
  try {
    return await question();
  } catch (thrown) {
    throw storeFailure(thrown);
  }
};

/** An entry's name does not depend on the key, so that a wrong key is told from a user who never signed in. */
export const entryName = (identity: string) => SIGN_IN_PREFIX + digestOf("name", identity);

export class Vault {
  /** The first encrypts, and any decrypts. */
  readonly #stated: string[];
  readonly #ownKey: ((mayCreate: boolean) => Promise<string | undefined>) | undefined;

  constructor(
    readonly store: TokenStore,
    env: Environment,
  ) {
    this.#stated = readVariable(env, KEY_VARIABLE)?.match(/[^\s,]+/g) ?? [];
    this.#ownKey = (store as { [OWN_KEY]?: () => Promise<string | undefined> })[OWN_KEY];
    if (this.#stated.some((key) => key.length < SHORTEST_KEY))
      throw new ToolFailure("unavailable", `${KEY_VARIABLE} is too short. ${KEY_ADVICE}`);
    if (this.#stated.length === 0 && !this.#ownKey)
      throw new ToolFailure("unavailable", `Sign-ins in a shared token store need a key. ${KEY_ADVICE}`);
  }

  async read<Content>(identity: string): Promise<Content | undefined> {
    const sealed = await asked(() => this.store.get(entryName(identity)));
    if (sealed === undefined || sealed === null) return undefined;
    if (sealed === MOVED_TO_REDIS)
      throw new ToolFailure("unavailable", "This sign-in has moved to Redis. Set HERMES_REDIS_URL, or sign in again.");
    const open = (key: string | undefined) => (key ? unseal<Content>(digestOf(key, identity), sealed) : undefined);
    const content =
      this.#stated.reduce<Content | undefined>((found, key) => found ?? open(key), undefined) ??
      open(await asked(() => this.#ownKey?.(false)));
    if (content) return content;
    throw new ToolFailure(
      "unavailable",
      `The stored sign-in is damaged, or was encrypted under another key. Add that key to ${KEY_VARIABLE} after a comma, or sign in again.`,
    );
  }

  /** Each identity has a cipher key of its own, so an entry that is copied to another user's name does not open. */
  async write(identity: string, content: object, expiresAt?: number): Promise<void> {
    const key = this.#stated[0] ?? ((await asked(() => this.#ownKey?.(true))) as string);
    await asked(() => this.store.set(entryName(identity), seal(digestOf(key, identity), content), expiresAt));
  }

  async remove(identity: string): Promise<void> {
    await asked(() => this.store.set(entryName(identity), undefined));
  }

  /** Once the work has begun, its own outcome is what counts. */
  async locked<Value>(identity: string, work: () => Promise<Value>, signal: AbortSignal): Promise<Value> {
    let running: Promise<Value> | undefined;
    const start = () => {
      signal.throwIfAborted();
      running = work();
      return running;
    };
    await asked(() => this.store.lock(entryName(identity), start, signal)).catch((failure) => {
      if (!running) throw failure;
    });
    return running ?? start();
  }
}
