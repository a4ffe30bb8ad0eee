import type { CallControl } from "../../call/call-control.js";
import { WaitingLine } from "../../call/waiting-line.js";
import type { Resource } from "../../context/host.js";
import type { Connection } from "./engine/connection.js";

const MOST_POOLS = 32;
const IDLE_MS = 30_000;

/** The connections to one database. A call takes a place first, and then an idle connection or a new one. */
export class Pool {
  readonly #idle: { connection: Connection; since: number }[] = [];
  readonly #line = new WaitingLine();
  #taken = 0;
  #isClosed = false;
  #sweeper: NodeJS.Timeout | undefined;

  constructor(
    readonly size: number,
    readonly connect: () => Promise<Connection>,
  ) {}

  get isBusy(): boolean {
    return this.#taken > 0;
  }

  #waitForPlace(control: CallControl): Promise<void> {
    const busy = `All ${this.size} connections to the database were busy.`;
    return new Promise((enter, leave) =>
      this.#line.join({ control, enter, leave, explain: (late) => late.with({ message: `${late.message} ${busy}` }) }),
    );
  }

  #freePlace(): void {
    if (!this.#line.admitNext()) this.#taken--;
  }

  /** Each that succeeds must be followed by `release`. */
  async take(control: CallControl): Promise<Connection> {
    if (this.#taken < this.size) this.#taken++;
    else await this.#waitForPlace(control);
    for (let idle = this.#idle.pop(); idle; idle = this.#idle.pop()) {
      idle.connection.hold(true);
      if (idle.connection.isUsable) return idle.connection;
      idle.connection.close();
    }
    try {
      return await this.connect();
    } catch (thrown) {
      this.#freePlace();
      throw thrown;
    }
  }

  release(connection: Connection): void {
    if (connection.isUsable && !this.#isClosed) {
      connection.hold(false);
      this.#idle.push({ connection, since: performance.now() });
      this.#sweeper ??= setInterval(() => this.#closeIdle(IDLE_MS), IDLE_MS / 3).unref();
    } else connection.close();
    this.#freePlace();
  }

  #closeIdle(ms: number): void {
    while (this.#idle[0] && performance.now() - this.#idle[0].since >= ms) this.#idle.shift()?.connection.close();
    if (this.#idle.length > 0) return;
    clearInterval(this.#sweeper);
    this.#sweeper = undefined;
  }

  /** Connections in use are closed when they come back. */
  close(): void {
    this.#isClosed = true;
    this.#closeIdle(0);
  }
}

export class Pools {
  /** The one that was used longest ago comes first. */
  readonly #pools = new Map<string, Pool>();
  #latest: Pool | undefined;

  obtain(key: string, open: () => Pool): Pool {
    const pool = this.#pools.get(key) ?? open();
    if (pool === this.#latest) return pool;
    this.#latest = pool;
    this.#pools.delete(key);
    for (const [oldKey, old] of this.#pools) {
      if (this.#pools.size < MOST_POOLS) break;
      if (old.isBusy) continue;
      old.close();
      this.#pools.delete(oldKey);
    }
    this.#pools.set(key, pool);
    return pool;
  }

  close(): void {
    for (const pool of this.#pools.values()) pool.close();
  }
}

export const POOLS: Resource<Pools> = { open: () => new Pools(), close: (pools) => pools.close() };
