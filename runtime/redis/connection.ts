import { isIP } from "node:net";
import type { Redis } from "ioredis";
import { messageOf, ToolFailure } from "../core/failure.js";
import { importLazily } from "../platform/node/lazy-import.js";

/** For connecting, and again for each command. */
const PATIENCE_MS = 1_500;
/** In a variable, so that bundlers leave the optional package alone. */
const CLIENT_PACKAGE: string = "ioredis";

/** What a primary that has become a replica answers. It has not run the command. */
const DEMOTED = /\b(?:READONLY|MASTERDOWN)\b/;
const CLUSTER = /^(?:MOVED|ASK|CROSSSLOT|CLUSTERDOWN) /;

export const KEY_PREFIX = "hermes-compile";

async function loadClient(): Promise<typeof Redis> {
  try {
    return (await importLazily(() => import(CLIENT_PACKAGE), CLIENT_PACKAGE)).default;
  } catch (thrown) {
    if (!messageOf(thrown).includes("not installed")) throw thrown;
    throw new Error('the optional package ioredis is not installed; run "npm install ioredis"');
  }
}

/** Hosted services tell their customers apart by the name in the handshake, which Node sends only when told to. */
function tlsOptionsFor(url: string): { tls?: { servername: string } } {
  const { protocol, hostname } = new URL(url);
  const isName = !hostname.startsWith("[") && !isIP(hostname);
  return protocol === "rediss:" && isName ? { tls: { servername: hostname } } : {};
}

/** QUIT waits its turn behind commands that give something back, such as a slot. */
async function quit(client: Redis): Promise<void> {
  await client.quit().catch(() => {});
  client.disconnect();
}

/** A connection that is made on demand, never queues a command, and does not keep the process alive. */
export class RedisConnection {
  readonly #url: string;
  #opening: Promise<Redis> | undefined;
  #closed = false;
  readonly #farewells = new Set<() => Promise<void>>();

  constructor(url: string) {
    this.#url = url;
  }

  /**
   * Throws `unavailable` if Redis does not answer. `need` is what depends on it, such as "its rate limit".
   * If a demoted primary refuses a write, `command` runs once more on a new connection.
   */
  async run<Value>(need: string, command: (client: Redis) => Promise<Value>): Promise<Value> {
    try {
      return await this.#send(command);
    } catch (thrown) {
      const message = `The call was stopped, because ${need} cannot be checked. ${this.#explain(thrown)}`;
      throw new ToolFailure("unavailable", message, { retryable: true });
    }
  }

  /** Why Redis cannot be used at this moment, if it cannot. */
  problem(): Promise<string | undefined> {
    // A replica or a Sentinel would answer a PING.
    return this.#send((client) => client.del(`${KEY_PREFIX}:nothing`)).then(
      () => undefined,
      (thrown) => this.#explain(thrown),
    );
  }

  async #send<Value>(command: (client: Redis) => Promise<Value>, mayRepeat = true): Promise<Value> {
    if (this.#closed) throw new Error("the connection was closed");
    const opening = this.#opening ?? this.#connect();
    const client = await opening;
    try {
      return await command(client);
    } catch (thrown) {
      const message = messageOf(thrown);
      // A peer that vanished leaves a socket that looks open for minutes.
      if (message.includes("timed out")) {
        this.#forget(opening);
        client.stream.destroy();
      } else if (DEMOTED.test(message)) {
        // The address leads to the new primary, or soon will. Other commands get their answers before QUIT does.
        if (this.#forget(opening)) quit(client);
        if (mayRepeat) return this.#send(command, false);
      }
      throw thrown;
    }
  }

  #connect(): Promise<Redis> {
    const forget = () => this.#forget(opening);
    const opening: Promise<Redis> = this.#open(forget);
    this.#opening = opening;
    opening.catch(forget);
    return opening;
  }

  /** Gives false if another connection has taken its place already. */
  #forget(opening: Promise<Redis>): boolean {
    if (this.#opening !== opening) return false;
    this.#opening = undefined;
    return true;
  }

  #explain(thrown: unknown): string {
    const { host, password } = new URL(this.#url);
    // Redis quotes the arguments of a command that it does not know.
    const cause = (thrown instanceof AggregateError ? messageOf(thrown.errors[0]) : messageOf(thrown))
      .replace(/, with args beginning with.*/s, "")
      .replace(/\.$/, "");
    const hint = CLUSTER.test(cause) ? " Redis Cluster is not supported." : "";
    return `Redis at ${host} cannot be used: ${password ? cause.replaceAll(password, "[redacted]") : cause}.${hint}`;
  }

  async #open(onEnd: () => void): Promise<Redis> {
    const Client = await loadClient();
    const client = new Client(this.#url, {
      lazyConnect: true,
      enableOfflineQueue: false,
      retryStrategy: null,
      connectTimeout: PATIENCE_MS,
      commandTimeout: PATIENCE_MS,
      disconnectTimeout: 0,
      disableClientInfo: true,
      ...tlsOptionsFor(this.#url),
    });
    client.once("end", onEnd);
    try {
      // The event has the cause, where `connect` only says that the connection closed.
      await new Promise((resolve, reject) => client.on("error", reject).connect().then(resolve, reject));
    } catch (thrown) {
      if (client.status !== "end") client.disconnect();
      throw thrown;
    }
    client.stream.unref();
    return client;
  }

  /** `farewell` may send one last command. Gives a function that withdraws it. */
  beforeClose(farewell: () => Promise<void>): () => void {
    this.#farewells.add(farewell);
    return () => this.#farewells.delete(farewell);
  }

  async close(): Promise<void> {
    const farewells = [...this.#farewells].map((farewell) => farewell());
    this.#farewells.clear();
    this.#closed = true;
    await Promise.allSettled([...farewells, this.#opening?.then(quit)]);
  }
}
