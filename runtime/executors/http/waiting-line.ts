import type { CallControl } from "../../dispatch/call-control.js";
import type { ToolFailure } from "../../failure.js";

export interface Waiter {
  /** Without one, the waiter cannot leave. */
  control: CallControl | undefined;
  /** Says what the call was waiting for when its time ran out. */
  explain(timeout: ToolFailure): ToolFailure;
  enter(): void;
  leave(failure: ToolFailure): void;
}

/** Calls that wait for something, in the order that they came. One that is stopped leaves at once. */
export class WaitingLine {
  readonly #entries = new Set<() => void>();
  /** A new iterator would step over the hole of every entry that has gone. */
  readonly #oldest = this.#entries.values();

  get size(): number {
    return this.#entries.size;
  }

  join({ control, explain, enter, leave }: Waiter): void {
    const outer = control?.rephrase;
    const stop = (failure: ToolFailure) => {
      this.#entries.delete(entry);
      leave(failure);
    };
    const entry = () => {
      this.#entries.delete(entry);
      control?.offStop(stop);
      if (control) control.rephrase = outer;
      enter();
    };
    this.#entries.add(entry);
    if (!control) return;
    control.rephrase = (cause) => {
      const failure = cause.code === "timeout" ? explain(cause) : cause;
      // The call may have written already, and is then not to be repeated.
      return outer?.(failure) ?? failure;
    };
    control.onStop(stop);
  }

  /** Gives false if nobody waits. */
  admitNext(): boolean {
    if (this.#entries.size === 0) return false;
    this.#oldest.next().value?.();
    return true;
  }
}
