import type { CallControl } from "../call/call-control.js";
import type { Limiter } from "./rate-limiter.js";

const FEWEST_TO_SWEEP = 256;

interface Entry {
  limiter: Limiter;
  /** The calls that wait for it or hold it. */
  users: number;
  lastUse: number;
}

/** A limiter for each value of a key. One is forgotten only when a new one would behave the same. */
export class KeyedLimiters {
  readonly #entries = new Map<string, Entry>();
  #sweepAtSize = FEWEST_TO_SWEEP;
  #sweptAt = -Infinity;

  constructor(
    readonly windowMs: number,
    readonly open: (value: string) => Limiter,
  ) {}

  get size(): number {
    return this.#entries.size;
  }

  /** For one request. */
  limiterFor(value: string): Limiter {
    let entry: Entry;
    const leave = ({ clock }: CallControl) => {
      entry.users--;
      entry.lastUse = clock.now();
    };
    return {
      acquire: async (control) => {
        this.#sweep(control.clock.now());
        entry = this.#entries.get(value) ?? { limiter: this.open(value), users: 0, lastUse: 0 };
        this.#entries.set(value, entry);
        entry.users++;
        try {
          await entry.limiter.acquire(control);
        } catch (thrown) {
          leave(control);
          throw thrown;
        }
      },
      release(control) {
        entry.limiter.release(control);
        leave(control);
      },
    };
  }

  /** Once a window or when the number has doubled, so that a call's share of the work is constant. */
  #sweep(now: number): void {
    if (this.size < this.#sweepAtSize && now - this.#sweptAt <= Math.max(this.windowMs, 1000)) return;
    for (const [value, { limiter, users, lastUse }] of this.#entries) {
      if (users > 0 || now - lastUse <= this.windowMs) continue;
      this.#entries.delete(value);
      limiter.retire?.();
    }
    this.#sweptAt = now;
    this.#sweepAtSize = Math.max(FEWEST_TO_SWEEP, 2 * this.size);
  }
}
