import { SharedWork } from "../../../call/shared-work.js";
import type { Host } from "../../../context/host.js";
import type { TokenStore } from "../../../core/api.js";
import type { Clock } from "../../../core/clock.js";
import { ToolFailure } from "../../../core/failure.js";
import { LIMITS } from "../../../core/limits.js";
import type { Soon } from "../../../core/soon.js";
import { idlePause } from "../../../platform/process.js";
import type { TokenLine } from "../../../tokens/token-line.js";
import { TokenLines } from "../../../tokens/token-lines.js";
import { Renewal, SAVE_PAUSE_MS } from "./renewal.js";
import type { TokenFetch, TokenNeed } from "./token-need.js";

/** Tokens, by the credentials that got them: tools with the same credentials share one, and no others do. */
export class Tokens {
  readonly #lines: TokenLines;
  /** Those under way, by line and slot. */
  readonly #renewals = new Map<string, { renewal: Renewal; token: SharedWork<string> }>();

  /** Rotations that their store has not taken yet. */
  readonly #unsaved = new Map<TokenLine, TokenStore>();

  constructor(readonly clock: Clock) {
    this.#lines = new TokenLines(clock);
  }

  #lineOf({ credential, refresh, context, store }: TokenNeed): Soon<TokenLine> {
    return this.#lines.find(credential, context.env, JSON.stringify(refresh?.plan.refreshToken ?? ""), store);
  }

  /** The same for a refresh token and for all that replace it. */
  async identify(need: TokenNeed): Promise<string> {
    return (await this.#lineOf(need)).secret;
  }

  /** A token, other than one that the server has just `rejected`. Concurrent calls wait for the same request. */
  async obtain(need: TokenNeed, fetch: TokenFetch, rejected?: string): Promise<string> {
    const line = await this.#lineOf(need);
    const { slot } = need;
    line.wantedAt = this.clock.now();
    if (rejected) line.reject(slot, rejected);
    let token = line.isUnsaved ? undefined : line.usable(slot);
    try {
      token ??= await this.#awaitRenewal(line, line.secret + slot, need, fetch);
      return token;
    } finally {
      for (const secret of [token, line.refreshToken]) need.context.secrets.remember(secret);
    }
  }

  /** The token that can be had without asking for one. */
  async current(need: TokenNeed): Promise<string | undefined> {
    const token = (await this.#lineOf(need)).usable(need.slot);
    need.context.secrets.remember(token);
    return token;
  }

  /** For a token that got a 403. If it has no stated lifetime, that may be how the server says that it has expired. */
  async distrust(need: TokenNeed, token: string): Promise<void> {
    const line = await this.#lineOf(need);
    const { slot } = need;
    if (line.hasLifetime(slot) || line.usable(slot) !== token) return;
    line.reject(slot, token);
    // The 403 is the news. If the store fails, the next process meets the same 403 and tries again.
    if (need.store) await new Renewal(line, this.#lines, need).publish().catch(() => {});
  }

  async #awaitRenewal(line: TokenLine, key: string, need: TokenNeed, fetch: TokenFetch): Promise<string> {
    const { control } = need.context;
    if (control.failure) throw control.failure;
    let running = this.#renewals.get(key);
    if (!running || running.renewal.control.failure) {
      const renewal = new Renewal(line, this.#lines, need);
      const token = new SharedWork(renewal.obtain(fetch), () => {
        if (this.#renewals.get(key)?.renewal === renewal) this.#renewals.delete(key);
        if (line.isUnsaved && need.store) void this.#keepSaving(line, need.store);
      });
      running = { renewal, token };
      this.#renewals.set(key, running);
    }
    const { renewal, token } = running;
    renewal.waiting++;
    try {
      return (await control.race(token.join())) ?? this.#awaitRenewal(line, key, need, fetch);
    } finally {
      if (--renewal.waiting === 0 && control.failure && !renewal.isSpending) renewal.control.stop(control.failure);
    }
  }

  async #keepSaving(line: TokenLine, store: TokenStore): Promise<void> {
    if (this.#unsaved.has(line)) return;
    this.#unsaved.set(line, store);
    while (line.isUnsaved) {
      // Closing tries once more.
      await idlePause(SAVE_PAUSE_MS);
      await line.flush(store);
    }
    this.#unsaved.delete(line);
  }

  /** Ends what this registry started. A refresh that has left gets some time, as its answer holds the only valid token. */
  async settle(host: Host): Promise<void> {
    const own = [...this.#renewals.values()].filter(({ renewal }) => renewal.need.context.host === host);
    const failure = new ToolFailure("cancelled", "The registry was closed.");
    for (const { renewal } of own) if (!renewal.isSpending) renewal.control.stop(failure);
    const finishing = Promise.allSettled(own.map(({ token }) => token.join())).then(() =>
      Promise.all([...this.#unsaved].map(([line, store]) => line.flush(store))),
    );
    await new Promise((done) => {
      const timer = this.clock.setTimer(() => done(undefined), LIMITS.closingMs);
      finishing.then(done).finally(() => this.clock.clearTimer(timer));
    });
    for (const { renewal } of own) renewal.control.stop(failure);
  }
}
