// The servers that a registry's calls share, from their first call until they have been idle.
import { CallControl } from "../../call/call-control.js";
import type { Host, Resource } from "../../context/host.js";
import { ToolFailure } from "../../core/failure.js";
import { LIMITS } from "../../core/limits.js";
import { type Connection, connect } from "./connection.js";
import type { Endpoint } from "./endpoint.js";
import type { Errand } from "./link.js";
import { StdioLink } from "./stdio-link.js";

const IDLE_MS = 5 * 60_000;
/** Past these, the idle one that was used longest ago is stopped. A session costs far less than a process. */
const MOST_PROGRAMS = 32;
const MOST_SESSIONS = 1_024;

class Server {
  /** The calls that use it or wait for it. */
  users = 0;
  isReady = false;
  /** It gets no more calls, and is stopped when those that it has are over. */
  isRetired = false;
  hangs = false;
  /** Calls wait for this: first the handshake, and later each look at whether it hangs. */
  ready: Promise<Connection>;
  connection: Connection | undefined;
  idleTimer: NodeJS.Timeout | undefined;
  readonly isProgram: boolean;
  /** Its own, since the call that starts it may end while others wait. */
  readonly #starting: CallControl;

  constructor(
    readonly key: string,
    endpoint: Endpoint,
    { context, channel }: Errand,
  ) {
    this.isProgram = !channel;
    const control = new CallControl(context.host.clock);
    this.#starting = control;
    const errand = { context: { ...context, control }, channel, maxBytes: LIMITS.responseBytes };
    this.ready = connect(endpoint, errand, false, (connection) => {
      this.connection = connection;
    }).catch((failure: ToolFailure) => {
      // Only the first call knows of a token that was obtained for the handshake.
      throw failure.with({ message: context.secrets.redactText(failure.message) });
    });
    this.ready.then(
      () => {
        this.isReady = true;
      },
      () => {
        this.isRetired = true;
      },
    );
  }

  get isUsable(): boolean {
    return !this.isRetired && !(this.isReady && this.connection?.link.isOver);
  }

  /** For a call whose time ran out while it waited. */
  explainDelay(failure: ToolFailure): ToolFailure {
    const { link } = this.connection ?? {};
    if (this.isReady || failure.code !== "timeout") return failure;
    const words = link instanceof StdioLink ? link.explainSilence(link.latest) + link.lastWords() : "";
    return failure.with({ message: `${failure.message} The MCP server had not answered the handshake.${words}` });
  }

  async close(): Promise<void> {
    clearTimeout(this.idleTimer);
    if (!this.isReady) this.#starting.stop(new ToolFailure("cancelled", "No call waits for the MCP server."));
    await this.connection?.link.close(this.hangs);
  }
}

class Servers {
  /** The one that was used longest ago comes first. */
  readonly #current = new Map<string, Server>();
  /** With those that are retired, or still stopping. */
  readonly #all = new Set<Server>();
  #latest: Server | undefined;

  constructor(readonly host: Host) {}

  #obtain(key: string, endpoint: Endpoint, errand: Errand): Server {
    const known = this.#current.get(key);
    if (known && !known.isUsable) this.#retire(known);
    const server = known?.isUsable ? known : new Server(key, endpoint, errand);
    server.users++;
    if (server === this.#latest) return server;
    this.#latest = server;
    this.#current.delete(key);
    this.#current.set(key, server);
    if (server === known) return server;
    this.#all.add(server);
    const alike = [...this.#current.values()].filter(({ isProgram }) => isProgram === server.isProgram);
    const excess = Math.max(0, alike.length - (server.isProgram ? MOST_PROGRAMS : MOST_SESSIONS));
    for (const idle of alike.filter(({ users }) => users === 0).slice(0, excess)) this.#retire(idle);
    return server;
  }

  #retire(server: Server): void {
    server.isRetired = true;
    if (this.#current.get(server.key) === server) this.#current.delete(server.key);
    if (server.users === 0) void server.close().then(() => this.#all.delete(server));
  }

  #release(server: Server): void {
    if (--server.users > 0) return;
    if (!server.isUsable || !server.isReady) this.#retire(server);
    else if (server.idleTimer) server.idleTimer.refresh();
    else server.idleTimer = setTimeout(() => server.users === 0 && this.#retire(server), IDLE_MS).unref();
  }

  /** A call that timed out or was cancelled may have left a program that answers nothing any more. */
  #examine(server: Server, connection: Connection): void {
    server.ready = connection.hasPulse().then((hasPulse) => {
      server.hangs = !hasPulse;
      if (!hasPulse) this.#retire(server);
      return connection;
    });
  }

  /** Lends the errand its server. A request that a server never took goes once more, to a new one. */
  async use<Value>(
    endpoint: Endpoint,
    errand: Errand,
    work: (connection: Connection) => Promise<Value>,
  ): Promise<Value> {
    const { control } = errand.context;
    const identifying = endpoint.key();
    const key = identifying instanceof Promise ? await identifying : identifying;
    for (let chances = 2; ; ) {
      if (control.failure) throw control.failure;
      const server = this.#obtain(key, endpoint, errand);
      const wasReady = server.isReady;
      let connection: Connection | undefined;
      let isHeld = true;
      const release = () => {
        if (isHeld) this.#release(server);
        isHeld = false;
      };
      // At once, so that a server which nobody waits for is gone before the call's failure is reported.
      const leave = () => {
        if (connection && server.isProgram) queueMicrotask(() => this.#examine(server, connection as Connection));
        else if (!server.isReady) release();
      };
      if (!wasReady) control.explainStops((failure) => server.explainDelay(failure));
      control.onStop(leave);
      try {
        const ready = await control.race(server.ready);
        if (wasReady && !server.isUsable) continue;
        connection = ready;
        return await work(ready);
      } catch (thrown) {
        if (!errand.wasNotTaken || --chances === 0) throw thrown;
        errand.wasNotTaken = false;
        errand.failure = undefined;
      } finally {
        control.offStop(leave);
        release();
      }
    }
  }

  close(): Promise<unknown> {
    const closing = Promise.all([...this.#all].map((server) => server.close()));
    // The end of a session needs the connections that the registry is about to close.
    this.host.calls.holdUntil(closing);
    return closing;
  }
}

export const SERVERS: Resource<Servers> = { open: (host) => new Servers(host), close: (servers) => servers.close() };
