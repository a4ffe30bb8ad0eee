import type { LookupFunction, Socket } from "node:net";
import { createSecureContext } from "node:tls";
import type { buildConnector, Dispatcher } from "undici";
import { messageOf, ToolFailure } from "../../core/failure.js";
import { type ConnectionSettings, MOST_HEADER_BYTES } from "../network.js";
import { handshakeFault } from "../tls-faults.js";
import { allowBundledRequire } from "./bundled-require.js";
import { ConnectionPool, type Route } from "./connection-pool.js";
import { readNoProxy } from "./no-proxy.js";

export interface ProxySettings {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
}

type Undici = typeof import("undici");

/** The call's one timer covers the whole exchange, so undici's own are off. */
const CLIENT_OPTIONS = { headersTimeout: 0, bodyTimeout: 0, maxHeaderSize: MOST_HEADER_BYTES };
/** A tunnel that is still being made counts as a connection, even after its call has ended. */
const TUNNEL_OPTIONS = { headersTimeout: 30_000, maxHeaderSize: MOST_HEADER_BYTES };

/** curl takes `proxy:3128` for `http://proxy:3128`, so people write it that way. */
const withScheme = (address: string) => (address.includes("://") ? address : `http://${address}`);

type DialOptions = buildConnector.BuildOptions;

/** The context is made once, as reading certificates costs more than a handshake. */
function tlsOptions(tls: NonNullable<ConnectionSettings["tls"]>): DialOptions {
  try {
    return { ...tls, secureContext: createSecureContext(tls) };
  } catch (thrown) {
    throw new ToolFailure("unavailable", `tls.ca, tls.cert or tls.key cannot be used: ${messageOf(thrown)}.`);
  }
}

/** Node leaves a socket open after a TLS 1.3 server has refused the client, and undici would report only its end. */
const keepingAlerts =
  (connect: buildConnector.connector): buildConnector.connector =>
  (options, callback) =>
    connect(options, (...outcome) => {
      const [, socket] = outcome;
      socket?.on("error", ({ code }: NodeJS.ErrnoException) => handshakeFault(code) && socket.destroy());
      callback(...outcome);
    });

/** Makes dispatchers that draw on one pool of connections. */
export class Agents {
  readonly #undici: Undici;
  readonly #pool: ConnectionPool;
  /** undici has no hold on a socket until it is connected. */
  readonly #dialling = new Set<Socket>();

  constructor(undici: Undici, maxConnections: number) {
    this.#undici = undici;
    this.#pool = new ConnectionPool(maxConnections);
  }

  /** A connection serves only the dispatcher that it was made for. */
  create(
    proxies: ProxySettings | undefined,
    lookup?: LookupFunction,
    { socket, tls }: ConnectionSettings = {},
  ): Dispatcher {
    const secure = tls && tlsOptions(tls);
    const direct = this.#direct({ ...secure, ...(lookup && { lookup }), socketPath: socket });
    const route = proxies ? this.#byProxySettings(proxies, direct, secure) : direct;
    return new this.#undici.Dispatcher().compose(() => (options, handler) => {
      this.#pool.dispatch(route, options, handler);
      return true;
    });
  }

  #direct(dialOptions: DialOptions): Route {
    // One connector for all, as it keeps the TLS sessions.
    const dial = this.#undici.buildConnector(dialOptions);
    const connect: buildConnector.connector = (options, callback) => {
      const socket = dial(options, (...outcome) => {
        this.#dialling.delete(socket);
        callback(...outcome);
      }) as unknown as Socket;
      this.#dialling.add(socket);
    };
    return (origin) => new this.#undici.Client(origin, { ...CLIENT_OPTIONS, connect: keepingAlerts(connect) });
  }

  #byProxySettings({ httpProxy, httpsProxy, noProxy }: ProxySettings, direct: Route, tls?: DialOptions): Route {
    const plain = httpProxy ? this.#through(httpProxy, tls) : direct;
    const secure = httpsProxy ? this.#through(httpsProxy, tls) : plain;
    const isExempt = readNoProxy(noProxy);
    return (origin) => {
      const url = new URL(origin);
      return (isExempt(url) ? direct : url.protocol === "https:" ? secure : plain)(origin);
    };
  }

  /** `requestTls` is for the server at the end of the tunnel. The proxy itself sees none of it. */
  #through(proxy: string, requestTls: DialOptions | undefined): Route {
    const { Client, ProxyAgent } = this.#undici;
    const route = () =>
      new ProxyAgent({
        uri: withScheme(proxy),
        requestTls,
        // As curl does: many proxies allow CONNECT to port 443 only.
        proxyTunnel: false,
        factory: (origin, options) => {
          const connect = keepingAlerts((options as { connect: buildConnector.connector }).connect);
          return new Client(origin, { ...options, ...CLIENT_OPTIONS, connect });
        },
        clientFactory: (origin, options) => new Client(origin, { ...options, ...TUNNEL_OPTIONS }),
      });
    try {
      route();
    } catch {
      // The value is not shown: it may hold a password.
      throw new ToolFailure(
        "network_error",
        "HTTP_PROXY or HTTPS_PROXY is not a valid address such as http://proxy:3128.",
      );
    }
    return route;
  }

  async close(): Promise<void> {
    const closing = this.#pool.close();
    for (const socket of this.#dialling) socket.destroy(new Error("The registry was closed."));
    await closing;
  }
}

export async function loadUndici(): Promise<Undici> {
  allowBundledRequire();
  // Bun answers to the bare name with a built-in of its own, which has no working dispatcher.
  // A bundler that splits its output gives a CommonJS module no named exports.
  return (await import("undici/index.js")).default as Undici;
}
