import { BoundedCache } from "../core/bounded-cache.js";
import type { Answer, Job } from "../platform/worker-protocol.js";
import { type Bindings, compilePlan, DEFERRED, type LoweredRun } from "./lowered/run.js";

const compiled = /* @__PURE__ */ new BoundedCache<string, LoweredRun>(1_000);

/** Tries a job's lowered form again, with the larger budget. Gives nothing if it still needs the interpreter. */
export function answerLowered(
  { source, lowered, asList, each }: Job,
  input: unknown,
  bindings: Bindings,
): Answer | undefined {
  if (lowered === undefined) return undefined;
  const run = compiled.obtain(source, () => compilePlan(lowered, true));
  if (!each) {
    const value = run(input, bindings, asList);
    return value === DEFERRED ? undefined : { json: JSON.stringify(value) };
  }
  const results: unknown[][] = [];
  for (const item of input as unknown[]) {
    const value = run(item, bindings, false);
    if (value === DEFERRED) return undefined;
    results.push(value === undefined ? [] : [value]);
  }
  return { json: JSON.stringify(results) };
}
