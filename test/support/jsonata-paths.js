// Runs one JSONata expression through the lowered plan, and through the interpreter's worker.

import jsonata from "jsonata";
import { lowerJsonata } from "../../dist/compiler/lower/jsonata/lower.js";
import { CallControl } from "../../dist/runtime/call/call-control.js";
import { SYSTEM_CLOCK } from "../../dist/runtime/core/clock.js";
import { compilePlan, DEFERRED } from "../../dist/runtime/jsonata/lowered/run.js";

/** `{ reason }`, `{ deferred: true }` or `{ value }`. The plan goes through JSON, as it does in a generated module. */
export function runLowered(source, input, bindings, asList = false) {
  const lowered = lowerJsonata(jsonata(source).ast());
  if ("reason" in lowered) return lowered;
  const value = compilePlan(JSON.parse(JSON.stringify(lowered.plan)))(input, bindings, asList);
  return value === DEFERRED ? { deferred: true } : { value };
}

/** `{ error }` or `{ value }`. */
export async function runInterpreted(pool, source, input, bindings, asList = false) {
  try {
    const json = await pool.run(
      { source, json: JSON.stringify([input, bindings]), asList },
      new CallControl(SYSTEM_CLOCK),
    );
    return { value: json === undefined ? undefined : JSON.parse(json) };
  } catch (error) {
    return { error: error.message };
  }
}
