import type { ToolFailure } from "../core/failure.js";
import { LONGEST_TIMER_MS } from "../core/limits.js";

type StopListener = (failure: ToolFailure) => void;

/** Ends one call early, on its timer or from outside. Cheaper than AbortSignals, which are made only on demand. */
export class CallControl {
  /** Why the call was stopped, once it has been. */
  failure: ToolFailure | undefined;
  /** The call of the tool that made this one. */
  parent: CallControl | undefined;
  /** Set by the work in hand when a stop would mean something particular, such as in the middle of a write. */
  rephrase: ((failure: ToolFailure) => ToolFailure) | undefined;
  #deadline = Infinity;
  #expire: (() => void) | undefined;
  #listeners: StopListener[] = [];
  #timer: NodeJS.Timeout | undefined;
  #aborter: AbortController | undefined;
  readonly #onFinish: () => void;

  constructor(onFinish: () => void) {
    this.#onFinish = onFinish;
  }

  get signal(): AbortSignal {
    if (!this.#aborter) {
      const aborter = new AbortController();
      this.#aborter = aborter;
      this.onStop(({ code, message }) =>
        aborter.abort(new DOMException(message, code === "cancelled" ? "AbortError" : "TimeoutError")),
      );
    }
    return this.#aborter.signal;
  }

  startTimer(ms: number, expired: () => ToolFailure): void {
    clearTimeout(this.#timer);
    this.#expire = () => this.stop(expired());
    this.#arm(ms);
  }

  #arm(ms: number): void {
    if (!this.#expire) return;
    this.#deadline = performance.now() + ms;
    this.#timer = setTimeout(this.#expire, Math.min(ms, LONGEST_TIMER_MS));
  }

  /** Until this call, or one that is waiting for it, times out. */
  get remainingMs(): number {
    return Math.min(this.#deadline - performance.now(), this.parent?.remainingMs ?? Infinity);
  }

  /** Waits with the clocks of this call and its callers stopped. */
  async offTheClock<Value>(wait: () => Promise<Value>): Promise<Value> {
    const left = this.#deadline - performance.now();
    clearTimeout(this.#timer);
    try {
      return await (this.parent ? this.parent.offTheClock(wait) : wait());
    } finally {
      this.#arm(left);
    }
  }

  /** Rejects as soon as the call is stopped, and leaves no timer behind. */
  sleep(ms: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const wake = () => {
        this.offStop(cancel);
        resolve();
      };
      const timer = setTimeout(wake, Math.min(Math.ceil(ms), LONGEST_TIMER_MS));
      const cancel = (failure: ToolFailure) => {
        clearTimeout(timer);
        reject(failure);
      };
      this.onStop(cancel);
    });
  }

  stop(cause: ToolFailure): void {
    if (this.failure) return;
    const failure = this.rephrase?.(cause) ?? cause;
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
    clearTimeout(this.#timer);
    // They lead to the result, which the collector would otherwise carry into the old generation along with this list.
    this.#listeners.length = 0;
    this.#onFinish();
  }
}
