// A transform over a step's rows is held to the same rule as a SQL tool's own.
import type { CallContext } from "../../context/call-context.js";
import { isRecord } from "../../core/json/value.js";
import { withCutShown } from "../../jsonata/cut-rows.js";
import { realOf } from "../../jsonata/masked.js";
import type { StepsPlan } from "../../plan/project.js";
import { executionsBehind } from "./called-tools.js";
import type { StepState } from "./progress.js";

export function withCutsOfSteps(
  result: unknown,
  { covers = [] }: StepsPlan,
  states: readonly StepState[],
  context: CallContext,
): unknown {
  let shown = result;
  for (const covered of covers) {
    const source = states.find(({ step }) => step.id === covered.step);
    const sql = source && executionsBehind(source.step.tool, context.host.catalog).find((each) => each.type === "sql");
    if (!sql) continue;
    for (const given of [realOf(source.result)].flat()) {
      if (shown !== result || !isRecord(given) || given.truncated !== true || !Array.isArray(given.rows)) continue;
      shown = withCutShown(result, given.rows.length, { covers: covered, maxRows: sql.maxRows }, context);
    }
  }
  return shown;
}
