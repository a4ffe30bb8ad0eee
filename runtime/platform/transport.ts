import type { Environment } from "../core/api.js";
import { readVariable } from "../core/environment.js";
import { fetchDispatcher } from "./fetch-dispatcher.js";
import { lackFailure } from "./lacks.js";
import type { ConnectionSettings, Dispatcher, Transport, TransportSettings } from "./network.js";
import type { Agents, ProxySettings } from "./node/agent.js";

/** For each origin. */
const DEFAULT_MAX_CONNECTIONS = 256;

/** By proxy settings, which may change while earlier calls are still under way. */
type Dispatchers = Map<string, Dispatcher | Promise<Dispatcher>>;

const loadGuard = () => import("./node/guard.js");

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

/** undici is loaded by the first request. */
class NodeTransport implements Transport {
  readonly #env: Environment;
  readonly #given: Dispatcher | undefined;
  readonly #usual: Dispatchers = new Map();
  readonly #bySettings = new WeakMap<ConnectionSettings, Dispatchers>();
  readonly #opening = new Set<Promise<Dispatcher>>();
  readonly #maxConnections: number;
  readonly #resolveHost: (hostname: string) => Promise<string[]>;
  #agents: Agents | undefined;

  constructor({ env, dispatcher, fetch, maxConnections, resolveHost }: TransportSettings) {
    this.#maxConnections = maxConnections ?? DEFAULT_MAX_CONNECTIONS;
    this.#env = env;
    this.#given = fetch ? fetchDispatcher(fetch) : ((dispatcher ?? undefined) as Dispatcher | undefined);
    this.#resolveHost = resolveHost ?? lookUpInDns;
  }

  async requirePublic(hostname: string): Promise<void> {
    const dialsDirectly = !this.#given && !readProxies(this.#env);
    await (await loadGuard()).checkBeforeDialling(hostname, dialsDirectly, this.#resolveHost);
  }

  async isPrivate(hostname: string): Promise<boolean> {
    return (await loadGuard()).isPrivateHost(hostname, this.#resolveHost);
  }

  /** Guarded connections are pooled apart, so that one made for a trusted host is never lent to an argument. */
  dispatcher(guarded = false, settings?: ConnectionSettings): Dispatcher | Promise<Dispatcher> {
    if (this.#given) return settings ? Promise.reject(lackFailure("connections")) : this.#given;
    const proxies = settings?.socket ? undefined : readProxies(this.#env);
    const key = proxies || guarded ? JSON.stringify([proxies, guarded]) : "";
    const dispatchers = settings ? this.#dispatchersFor(settings) : this.#usual;
    const known = dispatchers.get(key);
    if (known) return known;
    const opening = this.#open(proxies, guarded, settings);
    dispatchers.set(key, opening);
    this.#opening.add(opening);
    opening
      .then(
        (opened) => dispatchers.set(key, opened),
        // The next request tries again.
        () => dispatchers.delete(key),
      )
      .then(() => this.#opening.delete(opening));
    return opening;
  }

  #dispatchersFor(settings: ConnectionSettings): Dispatchers {
    const dispatchers = this.#bySettings.get(settings) ?? new Map();
    this.#bySettings.set(settings, dispatchers);
    return dispatchers;
  }

  async #open(
    proxies: ProxySettings | undefined,
    guarded: boolean,
    settings?: ConnectionSettings,
  ): Promise<Dispatcher> {
    const lookup = guarded ? (await loadGuard()).guardedLookup(this.#resolveHost) : undefined;
    const { Agents, loadUndici } = await import("./node/agent.js");
    const undici = await loadUndici();
    this.#agents ??= new Agents(undici, this.#maxConnections);
    return this.#agents.create(proxies, lookup, settings);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.#opening);
    await this.#agents?.close();
  }
}

export const openTransport = (settings: TransportSettings): Transport => new NodeTransport(settings);
