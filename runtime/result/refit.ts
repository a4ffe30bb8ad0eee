// An adapter may change a result's data. Only the call knows the budget, and how a page's cursor moves with a cut.
import type { InvokeResult } from "../core/api.js";
import { LIMITS } from "../core/limits.js";
import { fitResult } from "./budget.js";

type Fit = (data: unknown, json: string) => string;

/** A hidden property, which no copy takes along. An entry in a WeakMap for each call costs the collector far more. */
const FIT = Symbol("fit");

export function withRefit(result: InvokeResult, fit: Fit): InvokeResult {
  return Object.defineProperty(result, FIT, { value: fit });
}

/** The text that the call would have given for other data. */
export function refit(result: InvokeResult & { ok: true }, data: unknown, json: string): string {
  const fit = (result as { [FIT]?: Fit })[FIT];
  if (fit) return fit(data, json);
  // A program's own wrapper may have copied the result. A text that was cut still shows about what the budget is.
  const wasCut = result.text !== JSON.stringify(result.data);
  return fitResult(data, json, wasCut ? result.text.length : Math.max(result.text.length, LIMITS.resultChars));
}
