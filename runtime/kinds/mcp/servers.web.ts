// The sessions that a registry's calls share. Workers lets no request use another's I/O, and drops a request's timers
// with it. So between calls a session is only data, and all work is done by some call, in that call's request.
import { ifAbandoned } from "../../call/abandonment.js";
import { CallControl } from "../../call/call-control.js";
import { SharedWork } from "../../call/shared-work.js";
import type { Host, Resource } from "../../context/host.js";
import { ToolFailure } from "../../core/failure.js";
import { LIMITS } from "../../core/limits.js";
import { type Connection, connect } from "./connection.js";
import type { Endpoint } from "./endpoint.js";
import type { Errand } from "./link.js";

const IDLE_MS = 5 * 60_000;
/** Fewer than on Node, as a Worker has 128 MB. */
const MOST_SESSIONS = 256;
/** The client keeps a request that was dropped for as long as its session lasts. */
const MOST_ABANDONED_CALLS = 100;
/** A link's end waits for its notices, and one whose request has ended never arrives. */
const CLOSE_MS = 2_000;

interface Session {
  connection: Connection;
  users: number;
  abandonedCalls: number;
  usedAt: number;
}

class Servers {
  /** The one that was used longest ago comes first. */
  readonly #sessions = new Map<string, Session>();
  readonly #handshakes = new Map<string, SharedWork<void>>();

  constructor(readonly host: Host) {}

  async #end(key: string, { connection }: Session): Promise<void> {
    this.#sessions.delete(key);
    const control = new CallControl(this.host.clock);
    control.startTimer(CLOSE_MS, () => new ToolFailure("timeout", "The MCP session did not end in time."));
    await control.race(connection.link.close()).catch(() => {});
    control.finish();
  }

  /** No call waits for this. If its request ends first, the server is left to expire the session. */
  #endIdle(): void {
    const now = this.host.clock.now();
    for (const [key, session] of this.#sessions) {
      const isSpare = now - session.usedAt > IDLE_MS || this.#sessions.size > MOST_SESSIONS;
      if (!isSpare) return;
      if (session.users === 0) void this.#end(key, session);
    }
  }

  /** If its call is stopped it ends with no session, and a call that was waiting makes its own. */
  async #shakeHands(key: string, endpoint: Endpoint, { context, channel }: Errand): Promise<void> {
    try {
      const connection = await connect(endpoint, { context, channel, maxBytes: LIMITS.responseBytes }, false);
      this.#sessions.set(key, { connection, users: 0, abandonedCalls: 0, usedAt: this.host.clock.now() });
    } catch (thrown) {
      if (context.control.failure) return;
      // Only this call knows of a token that was obtained for the handshake.
      const failure = thrown as ToolFailure;
      throw failure.with({ message: context.secrets.redactText(failure.message) });
    }
  }

  async #obtain(key: string, endpoint: Endpoint, errand: Errand): Promise<Session> {
    const { control } = errand.context;
    for (;;) {
      if (control.failure) throw control.failure;
      const known = this.#sessions.get(key);
      if (known && !known.connection.link.isOver) {
        known.users++;
        return known;
      }
      const handshake =
        this.#handshakes.get(key) ??
        new SharedWork(this.#shakeHands(key, endpoint, errand), () => this.#handshakes.delete(key));
      this.#handshakes.set(key, handshake);
      const stopExplaining = control.explainStops((failure) =>
        failure.code === "timeout"
          ? failure.with({ message: `${failure.message} The MCP server had not answered the handshake.` })
          : failure,
      );
      await control.race(handshake.join()).finally(stopExplaining);
    }
  }

  #release(key: string, session: Session): void {
    session.users--;
    session.usedAt = this.host.clock.now();
    if (this.#sessions.get(key) !== session) return;
    this.#sessions.delete(key);
    if (session.abandonedCalls < MOST_ABANDONED_CALLS) this.#sessions.set(key, session);
  }

  /** Lends the errand its session. A request that a server never took goes once more, in a new one. */
  async use<Value>(
    endpoint: Endpoint,
    errand: Errand,
    work: (connection: Connection) => Promise<Value>,
  ): Promise<Value> {
    const key = await endpoint.key();
    this.#endIdle();
    // The request may end with the call, so the server must be told of a stop before the caller is.
    const tellServer = () => this.host.calls.holdUntil(Promise.resolve().then(() => errand.notice));
    const { control } = errand.context;
    for (let chances = 2; ; ) {
      const session = await this.#obtain(key, endpoint, errand);
      let isHeld = true;
      const release = () => {
        if (isHeld) this.#release(key, session);
        isHeld = false;
      };
      const unwatch = ifAbandoned(() => {
        session.abandonedCalls++;
        release();
      });
      control.onStop(tellServer);
      try {
        return await work(session.connection);
      } catch (thrown) {
        if (!errand.wasNotTaken || --chances === 0) throw thrown;
        errand.wasNotTaken = false;
        errand.failure = undefined;
      } finally {
        control.offStop(tellServer);
        unwatch();
        release();
      }
    }
  }

  close(): Promise<unknown> {
    return Promise.all([...this.#sessions].map(([key, session]) => this.#end(key, session)));
  }
}

export const SERVERS: Resource<Servers> = { open: (host) => new Servers(host), close: (servers) => servers.close() };
