/** The time by which calls end, retries and limits wait, and tokens and checks expire. Tests put in one that they turn. */
export interface Clock {
  /** Milliseconds that only ever rise. */
  now(): number;
  /** Milliseconds since 1970. */
  date(): number;
  setTimer(wake: () => void, ms: number): unknown;
  clearTimer(timer: unknown): void;
  /** Only in offline tests: lets the time of a step's wait pass at once. */
  skip?(ms: number): void;
  /** Only in offline tests: the date that expressions see, in place of the real one. */
  fixedDate?: number | undefined;
}

/** Longer delays overflow `setTimeout`, which then fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const SYSTEM_CLOCK: Clock = {
  now: () => performance.now(),
  date: () => Date.now(),
  setTimer: (wake, ms) => setTimeout(wake, Math.min(ms, LONGEST_TIMER_MS)),
  clearTimer(timer) {
    // Node would take down its list of timers of this length, only to build it again for the next call.
    (timer as { unref?(): void } | undefined)?.unref?.();
    clearTimeout(timer as ReturnType<typeof setTimeout>);
  },
};
