import { missingVariables } from "../../../runtime/core/environment.js";
import type { OpenRegistry } from "../../../runtime/tooling/index.js";
import { expressionsOf } from "../../lower/kinds/table.js";
import { whyInterpreted } from "../../lower/values/expression.js";

/** How a tool runs, as opposed to whether it is offered. */
export interface Workings {
  /** From 1; only for a tool with several, one of which can run. */
  alternative?: number;
  /** `reason` says why one is not lowered. */
  expressions: { role: string; lowered: boolean; reason?: string }[];
}

export function workingsOf({ catalog, env }: OpenRegistry, name: string): Workings {
  const executions = catalog.get(name)?.executions ?? [];
  const inUse = executions.findIndex(
    (execution) => !("requires" in execution) || missingVariables(env, execution.requires).length === 0,
  );
  const execution = executions[Math.max(0, inUse)];
  const isPlanned = execution && execution.type !== "handler" && execution.type !== "alias";
  const expressions = (isPlanned ? expressionsOf(execution) : []).flatMap(([role, plan]) =>
    plan ? { role, lowered: plan.lowered !== undefined, reason: whyInterpreted(plan) } : [],
  );
  return { alternative: executions.length > 1 && inUse >= 0 ? inUse + 1 : undefined, expressions };
}
