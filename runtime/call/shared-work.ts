import { ifAbandoned } from "./abandonment.js";

/** Work that one call starts and others wait for. On Workers it belongs to the first one's request, and may end with it. */
export class SharedWork<Value> {
  readonly #waiters: ((outcome: PromiseSettledResult<Value | undefined>) => void)[] = [];
  #outcome: PromiseSettledResult<Value | undefined> | undefined;

  /** `onEnd` runs once, however the work ends, and before any waiter goes on. */
  constructor(work: Promise<Value>, onEnd: () => void) {
    const end = (outcome: PromiseSettledResult<Value | undefined>) => {
      if (this.#outcome) return;
      this.#outcome = outcome;
      onEnd();
      for (const wake of this.#waiters.splice(0)) wake(outcome);
    };
    let unwatch: (() => void) | undefined;
    Promise.allSettled([work]).then(([outcome]) => {
      unwatch?.();
      end(outcome);
    });
    unwatch = ifAbandoned(() => end({ status: "fulfilled", value: undefined }));
  }

  /** Gives undefined if the work was abandoned. Each waiter has its own promise, so that it goes on in its own request. */
  async join(): Promise<Value | undefined> {
    const unwatch = ifAbandoned();
    const outcome =
      this.#outcome ?? (await new Promise<PromiseSettledResult<Value | undefined>>((wake) => this.#waiters.push(wake)));
    unwatch();
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  }
}
