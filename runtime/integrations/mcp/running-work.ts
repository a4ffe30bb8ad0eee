import { LONGEST_TIMER_MS } from "../../core/clock.js";

const DEFAULT_GRACE_MS = 10_000;
/** For calls that were cancelled to say so. */
const LAST_WORDS_MS = 1_000;

/** The requests that are still owed an answer, so that a server can stop without cutting them off. */
export class RunningWork {
  #count = 0;
  readonly #waiting = new Set<() => void>();

  /** Gives the function to call, once, when the work is over. */
  begin(): () => void {
    this.#count++;
    return () => {
      if (--this.#count === 0) for (const wake of this.#waiting) wake();
    };
  }

  async #idle(limitMs: number): Promise<void> {
    if (this.#count === 0) return;
    await new Promise<void>((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#waiting.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.min(limitMs, LONGEST_TIMER_MS));
      this.#waiting.add(wake);
    });
  }

  async finish(cancel: () => void, graceMs = DEFAULT_GRACE_MS): Promise<void> {
    await this.#idle(graceMs);
    cancel();
    await this.#idle(LAST_WORDS_MS);
  }
}
