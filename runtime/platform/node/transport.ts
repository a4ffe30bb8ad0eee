import type { Agent, Dispatcher } from "undici";
import type { Environment, RegistryOptions } from "../../core/api.js";
import { readVariable } from "../../core/environment.js";
import type { Agents } from "./agent.js";

/** For each origin. */
const DEFAULT_MAX_CONNECTIONS = 256;
/** Of one reply, names and values together. */
export const MOST_HEADER_BYTES = 256 * 1024;

export interface ProxySettings {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
}

function readProxies(env: Environment): ProxySettings | undefined {
  const httpProxy = readVariable(env, "http_proxy") ?? readVariable(env, "HTTP_PROXY") ?? "";
  const httpsProxy = readVariable(env, "https_proxy") ?? readVariable(env, "HTTPS_PROXY") ?? "";
  if (!httpProxy && !httpsProxy) return undefined;
  return { httpProxy, httpsProxy, noProxy: readVariable(env, "no_proxy") ?? readVariable(env, "NO_PROXY") ?? "" };
}

async function lookUpInDns(hostname: string): Promise<string[]> {
  const { lookup } = await import("node:dns/promises");
  return (await lookup(hostname, { all: true })).map(({ address }) => address);
}

/** A registry's connections. undici is loaded by the first request. */
export class Transport {
  readonly #env: Environment;
  readonly #given: Dispatcher | undefined;
  /** By proxy settings, which may change while earlier calls are still under way. */
  readonly #dispatchers = new Map<string, Dispatcher | Promise<Dispatcher>>();
  readonly #maxConnections: number;
  #agents: Agents | undefined;

  constructor(
    env: Environment,
    given: RegistryOptions["dispatcher"],
    maxConnections = DEFAULT_MAX_CONNECTIONS,
    readonly resolveHost = lookUpInDns,
  ) {
    this.#maxConnections = maxConnections;
    this.#env = env;
    this.#given = (given ?? undefined) as Agent | undefined;
  }

  /** Whether every connection is made here, where its address can be judged. */
  dialsDirectly(): boolean {
    return !this.#given && !readProxies(this.#env);
  }

  /** Guarded connections are pooled apart, so that one made for a trusted host is never lent to an argument. */
  dispatcher(guarded = false): Dispatcher | Promise<Dispatcher> {
    if (this.#given) return this.#given;
    const proxies = readProxies(this.#env);
    const key = proxies || guarded ? JSON.stringify([proxies, guarded]) : "";
    let dispatcher = this.#dispatchers.get(key);
    if (!dispatcher) {
      dispatcher = this.#open(proxies, guarded);
      this.#dispatchers.set(key, dispatcher);
      dispatcher.then(
        (opened) => this.#dispatchers.set(key, opened),
        // The next request tries again.
        () => this.#dispatchers.delete(key),
      );
    }
    return dispatcher;
  }

  async #open(proxies: ProxySettings | undefined, guarded: boolean): Promise<Dispatcher> {
    const lookup = guarded ? (await import("./guard.js")).guardedLookup(this) : undefined;
    const { Agents, loadUndici } = await import("./agent.js");
    const undici = await loadUndici();
    this.#agents ??= new Agents(undici, this.#maxConnections);
    return this.#agents.create(proxies, lookup);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#dispatchers.values());
    await this.#agents?.close();
  }
}
