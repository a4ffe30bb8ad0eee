// An adapter may change a result's data. Only the call knows the budget, and how a page's cursor moves with a cut.
import type { InvokeResult } from "../core/api.js";
import { LIMITS } from "../core/limits.js";
import type { OutputPlan } from "../plan/project.js";
import { fitResult } from "./budget.js";

type Fit = (data: unknown, json: string, asObjects: boolean) => string;

/** A hidden property, which no copy takes along. An entry in a WeakMap for each call costs the collector far more. */
const FIT = Symbol("fit");
const STYLE = Symbol("style");

type Style = Pick<OutputPlan, "as" | "keep">;

export function withRefit(result: InvokeResult, fit: Fit, style?: Style | null): InvokeResult {
  if (style) Object.defineProperty(result, STYLE, { value: style });
  return Object.defineProperty(result, FIT, { value: fit });
}

/** How the tool has its text made, if not in the ordinary way. */
export const styleOf = (result: InvokeResult) => (result as { [STYLE]?: Style })[STYLE];

/** The text that the call would have given for other data. `asObjects` gives the same items with no table. */
export function refit(result: InvokeResult & { ok: true }, data: unknown, json: string, asObjects = false): string {
  const fit = (result as { [FIT]?: Fit })[FIT];
  if (fit) return fit(data, json, asObjects);
  // A program's own wrapper may have copied the result. A text that was cut still shows about what the budget is.
  const wasCut = result.text !== JSON.stringify(result.data);
  return fitResult(data, json, wasCut ? result.text.length : Math.max(result.text.length, LIMITS.resultChars));
}
