import type { ToolFailure } from "../core/failure.js";
import type { CallControl } from "./call-control.js";

export interface Waiter {
  /** Without one, the waiter cannot leave. */
  control: CallControl | undefined;
  /** Says what the call was waiting for when its time ran out. */
  explain(timeout: ToolFailure): ToolFailure;
  enter(): void;
  leave(failure: ToolFailure): void;
}

interface Entry {
  waiter: Waiter;
  /** Takes the entry out of the line, and leaves its call as it was before. */
  remove(): void;
}

/** Calls that wait for something, in the order that they came. One that is stopped leaves at once. */
export class WaitingLine {
  readonly #entries = new Set<Entry>();
  /** A new iterator would step over the hole of every entry that has gone. */
  readonly #oldest = this.#entries.values();

  get size(): number {
    return this.#entries.size;
  }

  join(waiter: Waiter): void {
    const { control } = waiter;
    const endExplaining = control?.explainStops((cause) => (cause.code === "timeout" ? waiter.explain(cause) : cause));
    const stop = (failure: ToolFailure) => {
      entry.remove();
      waiter.leave(failure);
    };
    const entry: Entry = {
      waiter,
      remove: () => {
        this.#entries.delete(entry);
        control?.offStop(stop);
        endExplaining?.();
      },
    };
    this.#entries.add(entry);
    control?.onStop(stop);
  }

  /** Gives false if nobody waits. */
  admitNext(): boolean {
    const entry = this.#entries.size > 0 ? this.#oldest.next().value : undefined;
    entry?.remove();
    entry?.waiter.enter();
    return entry !== undefined;
  }

  /** Sends away each waiter for which `judge` gives a failure. `place` counts those that stay ahead of it. */
  turnAway(judge: (control: CallControl | undefined, place: number) => ToolFailure | undefined): void {
    let place = 0;
    for (const { waiter, remove } of this.#entries) {
      const failure = judge(waiter.control, place);
      if (failure) {
        remove();
        waiter.leave(failure);
      } else place++;
    }
  }
}
