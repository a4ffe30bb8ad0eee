// What the expressions of a tool with steps see: the results of other tools, made from the replies that they get.
import type { ExecutionPlan, StepPlan, StepsPlan } from "../../../runtime/plan/project.js";
import { Shape } from "../../lower/shapes/shape.js";
import type { LoweredTool } from "../../lower/tool.js";
import { field, itemsOf, type Node } from "../../source/nodes.js";
import { madeOf, type Visit, visitExpressions } from "./expressions.js";
import { type Sample, samplesOf, statusOf } from "./samples.js";

export interface StepSurroundings {
  tools: ReadonlyMap<string, LoweredTool>;
  /** Follows an expression of another tool, which has its own check. */
  quietly: Visit;
  visit: Visit;
  parameters: string[];
  /** `at` leads to the `args` of a step, whose placeholders and expressions see `root`. */
  visitArguments(at: string[], root: Shape): void;
}

function executionOf({ tool }: StepPlan, { tools }: StepSurroundings): ExecutionPlan | undefined {
  const called = tools.get(tool);
  return called && !called.broken && called.plan.executions.length === 1 ? called.plan.executions[0] : undefined;
}

/** Each step's samples. From the first step whose number of requests is open, only a last step's replies are certain. */
function shareOut(tests: readonly Node[], steps: StepPlan[], around: StepSurroundings): (Sample[] | undefined)[] {
  const scripts = tests
    .map((test) => ({
      test,
      responses: itemsOf(field(test, "response")),
    }))
    .filter(({ responses }) => responses.every((response) => statusOf(response) < 300));
  let isAligned = true;
  return steps.map((step, index) => {
    const plan = executionOf(step, around);
    if (!isAligned || (plan?.type !== "http" && plan?.type !== "mcp")) {
      isAligned = false;
      return undefined;
    }
    const isLast = index === steps.length - 1;
    isAligned = !(
      step.when ||
      step.until ||
      step.forEach ||
      (plan.type === "http" && (plan.pagination || plan.retry?.when))
    );
    if (!isAligned && !isLast) return undefined;
    return scripts.flatMap(({ test, responses }) =>
      samplesOf(test, responses.slice(index, isLast ? undefined : index + 1), plan),
    );
  });
}

export function visitSteps({ steps, output }: StepsPlan, tests: readonly Node[], around: StepSurroundings): void {
  const { visit, quietly } = around;
  const shares = shareOut(tests, steps, around);
  const results: [string, Shape][] = [];
  for (const [index, step] of steps.entries()) {
    const at = (key: string) => ["steps", String(index), key];
    const root = madeOf(["args"], { steps: Shape.made(results) });
    visit(step.when, { at: at("when"), root, need: "branch" });
    const item = visit(step.forEach, { at: at("for_each"), root, need: "essential" });
    const given = madeOf(around.parameters, { steps: Shape.made(results), item });
    around.visitArguments(at("args"), given);
    const plan = executionOf(step, around);
    const result = plan && plan.type !== "steps" ? visitExpressions(plan, shares[index] ?? [], quietly) : Shape.UNKNOWN;
    visit(step.until, { at: at("until"), root: result, need: "member" });
    const failure = result.hasData ? madeOf(["error", "code"]) : Shape.UNKNOWN;
    results.push([step.id, step.continuesOnError ? Shape.union([result, failure]) : result]);
  }
  const root = Shape.made(results);
  visit(output?.errorWhen, { at: ["output", "error_when"], root, need: "branch" });
  visit(output?.transform, { at: ["output", "transform"], root, need: "essential" });
}
