/** A clock that stands still until a test turns it. */
export function manualClock() {
  const timers = new Set();
  const start = Date.now();
  let now = 0;
  return {
    now: () => now,
    date: () => start + now,
    setTimer(wake, ms) {
      const timer = { wake, at: now + ms };
      timers.add(timer);
      return timer;
    },
    clearTimer: (timer) => timers.delete(timer),
    /** How long each timer has left, soonest first. */
    waits: () => [...timers].map(({ at }) => at - now).sort((a, b) => a - b),
    turn(ms) {
      now += ms;
      for (const timer of [...timers]) if (timer.at <= now && timers.delete(timer)) timer.wake();
    },
  };
}
