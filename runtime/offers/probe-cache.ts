import { SharedWork } from "../call/shared-work.js";
import type { Resource } from "../context/host.js";
import { BoundedCache } from "../core/bounded-cache.js";

const FORGIVENESS_MS = 60_000;
const MOST_ENTRIES = 10_000;
/** The process had no file descriptor to spare, which says nothing of what was probed. */
const COULD_NOT_RUN = /\bE[MN]FILE\b/;

export type ProbeResult = { passed: true } | { passed: false; why: string };

interface Entry {
  result?: ProbeResult;
  expiresAt: number;
  passedAt: number;
  running?: SharedWork<ProbeResult>;
}

/** Remembers what availability probes found, and lets concurrent listings share one run. */
class ProbeCache {
  readonly #ttlMs: number;
  readonly #now: () => number;
  readonly #entries = new BoundedCache<string, Entry>(MOST_ENTRIES);
  readonly #identities = new WeakMap<object, number>();
  readonly #contents = new BoundedCache<string, number>(MOST_ENTRIES);
  #identityCount = 0;

  constructor(ttlMs: number, now: () => number) {
    this.#ttlMs = ttlMs;
    this.#now = now;
  }

  /** Lets a function or an environment be part of a key. */
  identify(object: object): number {
    const identity = this.#identities.get(object) ?? ++this.#identityCount;
    this.#identities.set(object, identity);
    return identity;
  }

  /** Equal plans are one probe, as when a service gives its check to each of its tools. */
  identifyByContent(plan: object): number {
    let identity = this.#identities.get(plan);
    if (identity === undefined) {
      identity = this.#contents.obtain(JSON.stringify(plan), () => ++this.#identityCount);
      this.#identities.set(plan, identity);
    }
    return identity;
  }

  lookup(key: string, run: () => Promise<ProbeResult>): ProbeResult | Promise<ProbeResult> {
    const entry = this.#entries.obtain(key, () => ({ expiresAt: 0, passedAt: -Infinity }));
    if (entry.result && this.#now() < entry.expiresAt) return entry.result;
    entry.running ??= new SharedWork(
      run().then((result) => this.#record(entry, result)),
      () => {
        entry.running = undefined;
      },
    );
    return entry.running.join().then((result) => result ?? this.lookup(key, run));
  }

  #record(entry: Entry, result: ProbeResult): ProbeResult {
    const now = this.#now();
    if (result.passed) entry.passedAt = now;
    // One hiccup must not pull a tool out from under a conversation.
    const forgivenUntil = entry.passedAt + FORGIVENESS_MS;
    const forgiven = !result.passed && now < forgivenUntil;
    entry.result = forgiven ? { passed: true } : result;
    const ttlMs = !result.passed && COULD_NOT_RUN.test(result.why) ? 0 : this.#ttlMs;
    entry.expiresAt = Math.min(now + ttlMs, forgiven ? forgivenUntil : Infinity);
    return entry.result;
  }
}

export const PROBE_CACHE: Resource<ProbeCache> = {
  open: ({ options, clock }) => new ProbeCache(options.checkTtlMs ?? 30_000, () => clock.date()),
};
