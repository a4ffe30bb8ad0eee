import { CallControl } from "../../../call/call-control.js";
import { SharedWork } from "../../../call/shared-work.js";
import type { Resource } from "../../../context/host.js";
import type { TokenStore } from "../../../core/api.js";
import type { Clock } from "../../../core/clock.js";
import { ToolFailure } from "../../../core/failure.js";
import { LIMITS } from "../../../core/limits.js";
import { describeDuration } from "../../../core/quantities.js";
import { idlePause } from "../../../platform/process.js";
import { memoryTokenStore } from "../../../tokens/memory-store.js";
import type { Vault } from "../../../tokens/vault.js";
import { SAVE_PAUSE_MS } from "../auth/renewal.js";

/** What a registry has in hand of its users' sign-ins. Between calls that is nothing, so it does not grow with them. */
export class Turns {
  /** For a registry that has no store. */
  readonly memory: TokenStore;
  /** Refreshes under way, which concurrent calls wait for. */
  readonly renewals = new Map<string, SharedWork<string>>();
  readonly #running = new Map<string, { join(): Promise<unknown> }>();
  /** Ways to store the rotated tokens that the store has not taken yet. */
  readonly #unsaved = new Map<string, () => Promise<void>>();
  readonly #flushing = new Map<string, SharedWork<boolean>>();

  constructor(readonly clock: Clock) {
    this.memory = memoryTokenStore(clock);
  }

  /** Runs `work` under the entry's lock, with a control of its own: a caller's stop must not lose a token on its way. */
  async take<Value>(vault: Vault, identity: string, work: (control: CallControl) => Promise<Value>): Promise<Value> {
    const control = new CallControl(this.clock);
    const limit = (lead: string) =>
      control.startTimer(
        LIMITS.callMs,
        () => new ToolFailure("timeout", `${lead} ${describeDuration(LIMITS.callMs)}.`, { retryable: true }),
      );
    const start = () => {
      limit("The issuer or the token store gave no answer in");
      return control.race(work(control));
    };
    for (let earlier = this.#running.get(identity); earlier; earlier = this.#running.get(identity))
      await earlier.join().catch(() => {});
    limit("The token store's lock was not free in");
    const running = control.race(vault.locked(identity, start, control.signal)).finally(() => control.finish());
    this.#running.set(identity, new SharedWork(running, () => this.#running.delete(identity)));
    return running;
  }

  /** Tries `save` until it succeeds, as it holds the only valid token. */
  async keepSaving(identity: string, save: () => Promise<void>): Promise<void> {
    this.#unsaved.set(identity, save);
    while (this.#unsaved.get(identity) === save) {
      await idlePause(SAVE_PAUSE_MS);
      await this.flush(identity).catch(() => {});
    }
  }

  /** One at a time, as a late one could write over the next rotation. It takes no lock: whoever has that waits for this. */
  async flush(identity: string): Promise<void> {
    const save = this.#unsaved.get(identity);
    if (!save) return;
    const flushing =
      this.#flushing.get(identity) ??
      new SharedWork(
        save().then(() => this.#unsaved.delete(identity)),
        () => this.#flushing.delete(identity),
      );
    this.#flushing.set(identity, flushing);
    await flushing.join();
  }

  /** Gives what is under way some time to end, before the connections close. */
  async settle(): Promise<void> {
    const finishing = Promise.allSettled([...this.#running.values()].map((turn) => turn.join())).then(() =>
      Promise.allSettled([...this.#unsaved.keys()].map((identity) => this.flush(identity))),
    );
    await new Promise((done) => {
      const timer = this.clock.setTimer(() => done(undefined), LIMITS.closingMs);
      finishing.then(done).finally(() => this.clock.clearTimer(timer));
    });
  }
}

export const TURNS: Resource<Turns> = { open: ({ clock }) => new Turns(clock), inherit: (earlier) => earlier };
