import type { TokenStore } from "../core/api.js";
import type { Clock } from "../core/clock.js";
import { OWN_KEY } from "./sealed-entry.js";

const FIRST_SWEEP = 1_000;

/** For the sign-ins of a registry that has no store. No other process sees it, so its lock has nothing to do. */
export function memoryTokenStore(clock: Clock): TokenStore {
  const entries = new Map<string, { value: string; expiresAt: number }>();
  const ownKey = crypto.randomUUID();
  let sweepAt = FIRST_SWEEP;
  const store: TokenStore = {
    get: (key) => entries.get(key)?.value,
    set(key, value, expiresAt = Infinity) {
      if (value === undefined) entries.delete(key);
      else entries.set(key, { value, expiresAt });
      if (entries.size < sweepAt) return;
      for (const [other, entry] of entries) if (entry.expiresAt < clock.date()) entries.delete(other);
      sweepAt = Math.max(FIRST_SWEEP, 2 * entries.size);
    },
    lock: (_, work) => work(),
  };
  return Object.assign(store, { [OWN_KEY]: async () => ownKey });
}
