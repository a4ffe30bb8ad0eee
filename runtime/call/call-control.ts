import type { Clock } from "../core/clock.js";
import type { ToolFailure } from "../core/failure.js";

type Explainer = (failure: ToolFailure) => ToolFailure;
type StopListener = (failure: ToolFailure) => void;

export const abortReason = ({ code, message }: ToolFailure) =>
  new DOMException(message, code === "cancelled" ? "AbortError" : "TimeoutError");

/** Ends one call early, on its timer or from outside. Cheaper than AbortSignals, which are made only on demand. */
export class CallControl {
  /** Why the call was stopped, once it has been. */
  failure: ToolFailure | undefined;
  /** The call of the tool that made this one. */
  parent: CallControl | undefined;
  #deadline = Infinity;
  #expire: (() => void) | undefined;
  #listeners: StopListener[] = [];
  /** Outermost first. */
  #explainers: Explainer[] | undefined;
  #timer: unknown;
  /** While the clock is stopped: the time that was left, and how many wait. */
  #pause: { left: number; waiters: number } | undefined;
  #aborter: AbortController | undefined;
  readonly #onFinish: () => void;

  constructor(
    readonly clock: Clock,
    onFinish: () => void = () => {},
  ) {
    this.#onFinish = onFinish;
  }

  get signal(): AbortSignal {
    if (!this.#aborter) {
      const aborter = new AbortController();
      this.#aborter = aborter;
      this.onStop((failure) => aborter.abort(abortReason(failure)));
    }
    return this.#aborter.signal;
  }

  startTimer(ms: number, expired: () => ToolFailure): void {
    this.clock.clearTimer(this.#timer);
    this.#expire = () => this.stop(expired());
    this.#arm(ms);
  }

  #arm(ms: number): void {
    if (!this.#expire) return;
    this.#deadline = this.clock.now() + ms;
    this.#timer = this.clock.setTimer(this.#expire, ms);
  }

  /** Until this call, or one that is waiting for it, times out. */
  get remainingMs(): number {
    return Math.min(this.#pause?.left ?? this.#deadline - this.clock.now(), this.parent?.remainingMs ?? Infinity);
  }

  /** Waits with the clocks of this call and its callers stopped. */
  async offTheClock<Value>(wait: () => Promise<Value>): Promise<Value> {
    this.#pause ??= { left: this.#deadline - this.clock.now(), waiters: 0 };
    const pause = this.#pause;
    pause.waiters++;
    this.clock.clearTimer(this.#timer);
    try {
      return await (this.parent ? this.parent.offTheClock(wait) : wait());
    } finally {
      if (--pause.waiters === 0) {
        this.#pause = undefined;
        this.#arm(pause.left);
      }
    }
  }

  /** Rejects as soon as the call is stopped, and leaves no timer behind. */
  sleep(ms: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const wake = () => {
        this.offStop(cancel);
        resolve();
      };
      const timer = this.clock.setTimer(wake, Math.ceil(ms));
      const cancel = (failure: ToolFailure) => {
        this.clock.clearTimer(timer);
        reject(failure);
      };
      this.onStop(cancel);
    });
  }

  /** For work in hand in which a stop would mean something particular. Gives the function that ends this. */
  explainStops(explain: Explainer): () => void {
    this.#explainers = [...(this.#explainers ?? []), explain];
    return () => {
      this.#explainers = this.#explainers?.filter((other) => other !== explain);
    };
  }

  stop(cause: ToolFailure): void {
    if (this.failure) return;
    const failure = this.#explainers?.reduceRight((explained, explain) => explain(explained), cause) ?? cause;
    this.failure = failure;
    for (const listener of this.#listeners.splice(0)) listener(failure);
  }

  /** Calls the listener at once if the call is stopped already. */
  onStop(listener: StopListener): void {
    if (this.failure) listener(this.failure);
    else this.#listeners.push(listener);
  }

  offStop(listener: StopListener): void {
    if (this.#listeners.at(-1) === listener) this.#listeners.pop();
    else this.#listeners = this.#listeners.filter((other) => other !== listener);
  }

  /** Settles as the work does, or rejects as soon as the call is stopped. */
  race<Value>(work: Promise<Value>): Promise<Value> {
    return new Promise((resolve, reject) => {
      this.onStop(reject);
      work.then(resolve, reject);
    });
  }

  finish(): void {
    this.#expire = undefined;
    this.clock.clearTimer(this.#timer);
    // They lead to the result, which the collector would otherwise carry into the old generation along with this list.
    this.#listeners.length = 0;
    this.#onFinish();
  }
}
