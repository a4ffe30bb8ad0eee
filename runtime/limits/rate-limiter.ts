// The limiters on npm admit or refuse. A call here must instead book a turn, learn its wait, and be able to leave.

import { ifAbandoned } from "../call/abandonment.js";
import type { CallControl } from "../call/call-control.js";
import { WaitingLine } from "../call/waiting-line.js";
import { ToolFailure } from "../core/failure.js";
import { counted, describeDuration } from "../core/quantities.js";
import type { RateLimitPlan } from "../plan/http.js";

const limited = (message: string) => new ToolFailure("rate_limited", message, { retryable: true });

export function allBusy(concurrency: number): ToolFailure {
  return limited(
    `The limit of ${counted(concurrency, "request")} at a time was not free before the timeout. Other calls were still under way.`,
  );
}

export function usedUp(requests: number, windowMs: number, waitMs: number): ToolFailure {
  const rule = `${counted(requests, "request")} in ${describeDuration(windowMs)}`;
  return limited(`The limit of ${rule} is used up, and has room again in ${Math.ceil(waitMs / 1000)} s.`);
}

export interface Limiter {
  /** Each that succeeds must be followed by `release`. */
  acquire(control: CallControl): Promise<void>;
  release(control: CallControl): void;
  /** It is idle, and will not be used again. */
  retire?(): void;
}

/** Lets through no more than so many requests in any window, and so many at a time, in the order that they came. */
export class RateLimiter implements Limiter {
  readonly #plan: RateLimitPlan;
  /** When each request of the last window started, and when each waiting one will; ascending. */
  readonly #turns: number[] = [];
  readonly #line = new WaitingLine();
  /** The calls that have a slot, each with the end of its watch. */
  readonly #holders = new Map<CallControl, () => void>();

  constructor(plan: RateLimitPlan) {
    this.#plan = plan;
  }

  async acquire(control: CallControl): Promise<void> {
    if (control.failure) throw control.failure;
    await this.#takeSlot(control);
    try {
      await this.#takeTurn(control);
    } catch (thrown) {
      this.release(control);
      throw thrown;
    }
  }

  release(control: CallControl): void {
    this.#holders.get(control)?.();
    if (this.#holders.delete(control)) this.#line.admitNext();
  }

  #takeSlot(control: CallControl): Promise<void> | undefined {
    const { concurrency } = this.#plan;
    if (concurrency === undefined) return;
    const unwatch = ifAbandoned(() => {
      this.#line.turnAway((waiting) => (waiting === control ? allBusy(concurrency) : undefined));
      this.release(control);
    });
    const hold = () => void this.#holders.set(control, unwatch);
    if (this.#holders.size < concurrency) return hold();
    return new Promise((resolve, reject) =>
      this.#line.join({
        control,
        explain: () => allBusy(concurrency),
        enter: () => resolve(hold()),
        leave(failure) {
          unwatch();
          reject(failure);
        },
      }),
    );
  }

  async #takeTurn(control: CallControl): Promise<void> {
    const { requests, windowMs = 1000 } = this.#plan;
    if (requests === undefined) return;
    const turns = this.#turns;
    const now = control.clock.now();
    while ((turns[0] ?? now) < now - windowMs) turns.shift();
    const turn = Math.max(now, turns.at(-1) ?? now, (turns.at(-requests) ?? -Infinity) + windowMs);
    if (turn > now && turn - now >= control.remainingMs) throw usedUp(requests, windowMs, turn - now);
    turns.push(turn);
    try {
      // A timer may fire a little early.
      while (control.clock.now() < turn) await control.sleep(turn - control.clock.now());
    } catch (thrown) {
      if (turns.includes(turn)) turns.splice(turns.lastIndexOf(turn), 1);
      throw thrown;
    }
  }
}
