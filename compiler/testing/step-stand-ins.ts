import { type Clock, SYSTEM_CLOCK } from "../../runtime/core/clock.js";
import type { ExecutionPlan } from "../../runtime/plan/project.js";

/** No script is this long, so by then its last reply repeats and the wait will never end. */
const MOST_SKIPS = 5_000;

/** Replies are recorded and played in the order of the requests, so that order must not be left to chance. */
export function oneCallAtATime(plan: ExecutionPlan): ExecutionPlan {
  if (plan.type !== "steps") return plan;
  return { ...plan, steps: plan.steps.map((step) => ({ ...step, concurrency: 1, after: undefined })) };
}

interface Timer {
  at: number;
  wake(): void;
  real?: unknown;
}

/** Real time, but for the waits of steps. They pass at once, and count against timeouts as if they had not. */
export function skippingClock(fixedDate?: number): Clock {
  const timers = new Set<Timer>();
  let [skipped, skips] = [0, 0];
  const now = () => SYSTEM_CLOCK.now() + skipped;
  const clear = (timer: Timer) => {
    if (timers.delete(timer)) SYSTEM_CLOCK.clearTimer(timer.real);
  };
  const fire = (timer: Timer) => {
    if (!timers.has(timer)) return;
    clear(timer);
    timer.wake();
  };
  return {
    now,
    fixedDate,
    date: () => (fixedDate ?? SYSTEM_CLOCK.date()) + skipped,
    setTimer(wake, ms) {
      const timer: Timer = { at: now() + ms, wake, real: SYSTEM_CLOCK.setTimer(() => fire(timer), ms) };
      timers.add(timer);
      return timer;
    },
    clearTimer: (timer) => clear(timer as Timer),
    skip(ms) {
      skipped += Math.ceil(ms) * 2 ** Math.max(0, ++skips - MOST_SKIPS);
      for (const timer of [...timers].sort((a, b) => a.at - b.at)) if (timer.at <= now()) fire(timer);
    },
  };
}
