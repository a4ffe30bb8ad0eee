// The limiters on npm admit or refuse. A call here must instead book a turn, learn its wait, and be able to leave.
import type { CallControl } from "../../call/call-control.js";
import { WaitingLine } from "../../call/waiting-line.js";
import { ToolFailure } from "../../core/failure.js";
import { counted, describeDuration } from "../../core/quantities.js";
import type { RateLimitPlan } from "../../plan/http.js";

const limited = (message: string) => new ToolFailure("rate_limited", message, { retryable: true });

export function allBusy(concurrency: number): ToolFailure {
  return limited(
    `The limit of ${counted(concurrency, "request")} at a time was not free before the timeout. Try again when other calls have finished.`,
  );
}

export function usedUp(requests: number, windowMs: number, waitMs: number): ToolFailure {
  const rule = `${counted(requests, "request")} in ${describeDuration(windowMs)}`;
  return limited(`The limit of ${rule} is used up. Try again in ${Math.ceil(waitMs / 1000)} s.`);
}

export interface Limiter {
  /** Each that succeeds must be followed by `release`. */
  acquire(control: CallControl): Promise<void>;
  release(): void;
}

/** Lets through no more than so many requests in any window, and so many at a time, in the order that they came. */
export class RateLimiter implements Limiter {
  readonly #plan: RateLimitPlan;
  /** When each request of the last window started, and when each waiting one will; ascending. */
  readonly #turns: number[] = [];
  readonly #line = new WaitingLine();
  #running = 0;

  constructor(plan: RateLimitPlan) {
    this.#plan = plan;
  }

  async acquire(control: CallControl): Promise<void> {
    if (control.failure) throw control.failure;
    await this.#takeSlot(control);
    try {
      await this.#takeTurn(control);
    } catch (thrown) {
      this.release();
      throw thrown;
    }
  }

  release(): void {
    if (!this.#line.admitNext()) this.#running--;
  }

  #takeSlot(control: CallControl): Promise<void> | undefined {
    const { concurrency = Infinity } = this.#plan;
    if (this.#running < concurrency) return void this.#running++;
    return new Promise((enter, leave) =>
      this.#line.join({ control, explain: () => allBusy(concurrency), enter, leave }),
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
