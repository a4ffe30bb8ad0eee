import type { Execution } from "../../runtime/catalog/tool.js";
import { missingVariables } from "../../runtime/core/environment.js";
import type { ExpressionPlan } from "../../runtime/plan/project.js";
import type { OpenRegistry } from "../../runtime/tooling/index.js";
import { whyInterpreted } from "../lower/values/expression.js";

/** How a tool runs, as opposed to whether it is offered. */
export interface Workings {
  /** From 1; only for a tool with several, one of which can run. */
  alternative?: number;
  /** `reason` says why one is not lowered. */
  expressions: { role: string; lowered: boolean; reason?: string }[];
}

function expressionsOf(execution: Execution): [role: string, plan: ExpressionPlan | undefined][] {
  if (execution.type === "handler" || execution.type === "alias") return [];
  const { output, expressions = [] } = execution;
  const paging = execution.type === "http" ? execution.pagination : undefined;
  const steps = execution.type === "steps" ? execution.steps : [];
  type Found = [string, ExpressionPlan | undefined];
  const computed = (plans: ExpressionPlan[], suffix = "") =>
    plans.map((plan, index): Found => [`$expr${plans.length > 1 ? ` number ${index + 1}` : ""}${suffix}`, plan]);
  return [
    ["transform", output?.transform],
    ["error_when", output?.errorWhen],
    ["error_message", output?.errorMessage],
    ...(["items", "next", "total"] as const).map((key): Found => [`pagination.${key}`, paging?.[key]]),
    ...computed(expressions),
    ...steps.flatMap((step): Found[] => [
      [`"when" of step ${step.id}`, step.when],
      ...computed(step.expressions ?? [], ` in step ${step.id}`),
    ]),
  ];
}

export function workingsOf({ catalog, env }: OpenRegistry, name: string): Workings {
  const executions = catalog.get(name)?.executions ?? [];
  const inUse = executions.findIndex(
    (execution) => !("requires" in execution) || missingVariables(env, execution.requires).length === 0,
  );
  const execution = executions[Math.max(0, inUse)];
  const expressions = (execution ? expressionsOf(execution) : []).flatMap(([role, plan]) =>
    plan ? { role, lowered: plan.lowered !== undefined, reason: whyInterpreted(plan) } : [],
  );
  return { alternative: executions.length > 1 && inUse >= 0 ? inUse + 1 : undefined, expressions };
}
