import type { CallControl } from "../call/call-control.js";
import type { LoweredPlan } from "../plan/lowered.js";

/** Values cross as JSON text: it is quicker than cloning, and sheds the interpreter's marks on its results. */
export interface Job {
  source: string;
  /** Tried before the interpreter, as it may have needed only a larger budget. */
  lowered?: LoweredPlan | undefined;
  /** `[input, bindings]` */
  json: string;
  asList: boolean;
  /** The input is a list of inputs, and the result holds `[value]` or `[]` for each. */
  each?: boolean;
  /** What `$now()` and `$millis()` give, in a test that fixes the time. */
  fixedDate?: number | undefined;
}

/** `json` is absent when nothing matched. */
export type Answer = { json?: string } | { error: string } | { outOfMemory: true };

/** Runs jobs in workers, or on the web platform on the caller's thread. */
export interface JobRunner {
  /** Gives the result's JSON text, or undefined for no match. Rejects with an Error, or with why the call stopped. */
  run(job: Job, control: CallControl): Promise<string | undefined>;
}
