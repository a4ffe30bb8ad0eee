import type { CallControl } from "../call/call-control.js";
import { WaitingLine } from "../call/waiting-line.js";
import type { ToolFailure } from "../core/failure.js";
import type { RateLimitPlan } from "../plan/http.js";
import type { RedisConnection } from "../redis/connection.js";
import { SharedSlots } from "../redis/shared-slots.js";
import { SharedWindow } from "../redis/shared-window.js";
import type { SharedLimit } from "../redis/turns.js";
import { allBusy, type Limiter, usedUp } from "./rate-limiter.js";

/** A process that has been refused for this long is served before the others. */
const STARVING_MS = 200;

interface LineRules {
  limit: SharedLimit;
  /** Why a call ran out of time in the line. `waitMs` is how long it is until Redis is asked again. */
  expired(waitMs: number): ToolFailure;
  /** Refuses a call that cannot have its turn in time. */
  hopeless?(control: CallControl, place: number, waitMs: number): ToolFailure | undefined;
  /** Takes back what was granted for a call that has left. */
  giveBack?(): void;
}

/** The calls of this process that wait under one limit. One question to Redis serves them all, so they keep their order. */
class SharedLine {
  readonly #rules: LineRules;
  readonly #line = new WaitingLine();
  #isAsking = false;
  /** Something has changed since the question that is under way was asked. */
  #isOutdated = false;
  #refusedSince = Infinity;
  #pause: { timer: NodeJS.Timeout; until: number } | undefined;

  constructor(rules: LineRules) {
    this.#rules = rules;
  }

  get #waitMs(): number {
    return Math.max(0, (this.#pause?.until ?? 0) - performance.now());
  }

  join(control: CallControl): Promise<void> {
    return new Promise((enter, reject) => {
      const refusal = control.failure ?? this.#rules.hopeless?.(control, this.#line.size, this.#waitMs);
      if (refusal) return reject(refusal);
      const leave = (failure: ToolFailure) => {
        if (this.#line.size === 0) this.#rest();
        reject(failure);
      };
      this.#line.join({ control, explain: () => this.#rules.expired(this.#waitMs), enter, leave });
      if (!this.#pause) this.askNow();
    });
  }

  #rest(): void {
    clearTimeout(this.#pause?.timer);
    this.#pause = undefined;
    if (this.#line.size === 0) this.#refusedSince = Infinity;
  }

  async askNow(): Promise<void> {
    this.#rest();
    this.#isOutdated = this.#isAsking;
    if (this.#isAsking || this.#line.size === 0) return;
    const { limit, hopeless, giveBack } = this.#rules;
    const wanted = this.#line.size;
    this.#isAsking = true;
    try {
      const { granted, waitMs } = await limit.take(wanted, performance.now() - this.#refusedSince > STARVING_MS);
      for (let turn = 0; turn < granted; turn++) if (!this.#line.admitNext()) giveBack?.();
      this.#refusedSince = Math.min(granted > 0 ? Infinity : this.#refusedSince, performance.now());
      if (hopeless) this.#line.turnAway((control, place) => control && hopeless(control, place, waitMs));
      if (granted < wanted && this.#line.size > 0 && !this.#isOutdated)
        this.#pause = { timer: setTimeout(() => this.askNow(), waitMs), until: performance.now() + waitMs };
    } catch (thrown) {
      this.#line.turnAway(() => thrown as ToolFailure);
    }
    this.#isAsking = false;
    if (!this.#pause) this.askNow();
  }
}

/** A limit that every process with the same Redis obeys together. When Redis does not answer, nothing is let through. */
export class SharedLimiter implements Limiter {
  readonly #slots: SharedSlots | undefined;
  readonly #forSlots: SharedLine | undefined;
  readonly #forTurns: SharedLine | undefined;

  constructor({ key, requests, windowMs = 1000, concurrency }: RateLimitPlan, redis: RedisConnection) {
    if (concurrency !== undefined) {
      const slots = new SharedSlots(redis, key, concurrency);
      this.#slots = slots;
      this.#forSlots = new SharedLine({
        limit: slots,
        expired: () => allBusy(concurrency),
        giveBack: () => slots.release(),
      });
    }
    if (requests !== undefined)
      this.#forTurns = new SharedLine({
        limit: new SharedWindow(redis, key, requests, windowMs),
        expired: (waitMs) => usedUp(requests, windowMs, Math.max(1, waitMs)),
        hopeless(control, place, waitMs) {
          const soonest = waitMs + Math.floor(place / requests) * windowMs;
          return soonest > 0 && soonest >= control.remainingMs ? usedUp(requests, windowMs, soonest) : undefined;
        },
      });
  }

  async acquire(control: CallControl): Promise<void> {
    await this.#forSlots?.join(control);
    try {
      await this.#forTurns?.join(control);
    } catch (thrown) {
      this.release();
      throw thrown;
    }
  }

  retire(): void {
    this.#slots?.retire();
  }

  release(): void {
    // In this order, one report to Redis both frees the slot and asks for the next.
    this.#forSlots?.askNow();
    this.#slots?.release();
  }
}
