import type { CallControl } from "../../call/call-control.js";
import type { Catalog } from "../../catalog/catalog.js";
import { ToolFailure } from "../../core/failure.js";
import { counted } from "../../core/quantities.js";
import type { StepPlan } from "../../plan/project.js";
import { onlyReads } from "./called-tools.js";

export const DEFAULT_EVERY_MS = 1_000;
export const DEFAULT_MAX_ITEMS = 100;
const DEFAULT_READS_AT_ONCE = 4;
/** Room for a loop within a loop at their defaults, but not for a third. */
const MOST_ITEMS_IN_ALL = 20_000;
const ITEMS_BETWEEN_PAUSES = 256;

export function concurrencyOf({ concurrency, tool }: StepPlan, catalog: Catalog): number {
  return concurrency ?? (onlyReads(tool, catalog) ? DEFAULT_READS_AT_ONCE : 1);
}

const allowances = new WeakMap<CallControl, Allowance>();

/** What all the loops of one call share, at any depth. */
export class Allowance {
  #admitted = 0;
  #begun = 0;
  #pause: Promise<void> | undefined;

  static of(control: CallControl): Allowance {
    if (control.parent) return Allowance.of(control.parent);
    const allowance = allowances.get(control) ?? new Allowance();
    allowances.set(control, allowance);
    return allowance;
  }

  /** Throws if a loop has too many items. */
  admit({ maxItems, tool }: StepPlan, count: number): void {
    const refusal = (why: string) =>
      new ToolFailure(
        "blocked",
        `"for_each" gave ${counted(count, "item")}, ${why}. ${tool} was called for none of them.`,
      );
    const limit = maxItems ?? DEFAULT_MAX_ITEMS;
    if (count > limit) throw refusal(`more than the ${limit} that "max_items" allows`);
    if (maxItems !== undefined) return;
    if (this.#admitted + count > MOST_ITEMS_IN_ALL)
      throw refusal(
        `and the loops of one call that state no "max_items" take ${counted(MOST_ITEMS_IN_ALL, "item")} in all`,
      );
    this.#admitted += count;
  }

  /** Calls that do no I/O never leave the event loop, where a timeout or a cancellation would be waiting. */
  breathe(): Promise<void> | undefined {
    if (++this.#begun % ITEMS_BETWEEN_PAUSES === 0) this.#pause = new Promise((resolve) => setTimeout(resolve));
    return this.#pause;
  }
}
