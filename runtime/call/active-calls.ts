import type { Clock } from "../core/clock.js";
import { ToolFailure } from "../core/failure.js";
import { ifAbandoned } from "./abandonment.js";
import { CallControl } from "./call-control.js";
import { SharedWork } from "./shared-work.js";

interface Watch {
  controls: Set<CallControl>;
  listener(): void;
}

interface Running {
  control: CallControl;
  signal: AbortSignal | undefined;
  index: number;
}

const cancelled = () => new ToolFailure("cancelled", "The call was cancelled.");

/** The calls under way, so that a signal or `close()` can end them. */
export class ActiveCalls {
  /** A list: a set that empties after each call is rebuilt each time. */
  readonly #running: Running[] = [];
  /** One listener a signal: Node warns of a leak when many calls each add their own. */
  readonly #watches = new Map<AbortSignal, Watch>();
  readonly #holds = new Set<SharedWork<unknown>>();
  #closed = false;

  constructor(readonly clock: Clock) {}

  open(signal?: AbortSignal): CallControl {
    const unwatch = ifAbandoned(() => this.#forget(running));
    const control = new CallControl(this.clock, () => {
      unwatch();
      this.#forget(running);
    });
    const running: Running = { control, signal, index: this.#running.length };
    if (this.#closed) control.stop(new ToolFailure("unavailable", "The registry has been closed."));
    else if (signal?.aborted) control.stop(cancelled());
    else if (signal) this.#watch(signal).controls.add(control);
    this.#running.push(running);
    return control;
  }

  #watch(signal: AbortSignal): Watch {
    const known = this.#watches.get(signal);
    if (known) return known;
    const controls = new Set<CallControl>();
    const listener = () => {
      for (const control of controls) control.stop(cancelled());
    };
    signal.addEventListener("abort", listener);
    const watch = { controls, listener };
    this.#watches.set(signal, watch);
    return watch;
  }

  #forget({ control, signal, index }: Running): void {
    if (this.#running[index]?.control !== control) return;
    const last = this.#running.pop() as Running;
    if (last.control !== control) {
      last.index = index;
      this.#running[index] = last;
    }
    const watch = signal && this.#watches.get(signal);
    if (!watch?.controls.delete(control) || watch.controls.size > 0) return;
    signal?.removeEventListener("abort", watch.listener);
    this.#watches.delete(signal as AbortSignal);
  }

  /** For work that takes a moment to stop, such as a process tree. No stop is reported before it has. */
  holdUntil(stopped: Promise<unknown>): void {
    const hold = new SharedWork(stopped, () => this.#holds.delete(hold));
    this.#holds.add(hold);
  }

  released(): Promise<unknown> {
    return Promise.allSettled([...this.#holds].map((hold) => hold.join()));
  }

  close(): void {
    this.#closed = true;
    const failure = new ToolFailure("cancelled", "The call was cancelled, because the registry was closed.");
    for (const { control } of [...this.#running]) control.stop(failure);
  }
}
