// Runs a lowered plan, with the result that the interpreter would give.

import type { LoweredPlan } from "../../plan/lowered.js";
import { resultsOf } from "../results-binding.js";
import { DEFERRED, resetBudget } from "./budget.js";
import { resetCallDepth } from "./procedure.js";
import { compileResult, type Result } from "./result.js";
import type { Scope } from "./scope.js";
import { isList, marked } from "./sequence.js";

export { DEFERRED };

export interface Bindings {
  args: unknown;
  status?: number;
  headers?: unknown;
  context?: unknown;
}

/**
 * Gives plain JSON data, which may share parts of the input, or undefined for no match, or `DEFERRED` when the
 * interpreter has to run the expression. The input and the bindings must be plain JSON data, and are not changed.
 */
export type LoweredRun = (input: unknown, bindings: Bindings, asList: boolean) => unknown;

export function compilePlan(plan: LoweredPlan, isInWorker = false): LoweredRun {
  const findings = { variables: new Set<string>(), hasListPath: false };
  const scope: Scope = { names: ["$", "args", "status", "headers", "results", "context"], findings };
  let evaluate: Result;
  try {
    evaluate = compileResult(plan, scope);
  } catch {
    return () => DEFERRED;
  }
  const readsResults = findings.variables.has("results");
  // A missing input reaches the worker as null.
  return (input = null, { args, status, headers, context }, asList) => {
    resetBudget(isInWorker);
    resetCallDepth();
    try {
      const slots = [input, args, status, headers, readsResults ? resultsOf(input) : undefined, context];
      return evaluate(isList(input) ? marked([input], "document") : input, { slots }, asList);
    } catch {
      // Besides `defer`, the engine throws: on a stack overflow over deep data, or on a malformed URL.
      return DEFERRED;
    }
  };
}
