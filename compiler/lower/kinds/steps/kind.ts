import type { StepsPlan } from "../../../../runtime/plan/project.js";
import { toolsUsedBy } from "../../../../runtime/plan/uses.js";
import { field } from "../../../source/nodes.js";
import { type Draft, isCommonSetting, type Kind, type NamedExpression, namedComputations } from "../../context/kind.js";
import type { Settings, ToolContext } from "../../context/tool-context.js";
import { lowerOutput } from "../../values/output.js";
import { stepRowsCovered } from "../../values/rows-covered.js";
import { followResults } from "./flow.js";
import { checkStepsPrefix, lowerSteps } from "./steps.js";

function lower(settings: Settings, context: ToolContext): Draft<StepsPlan> {
  const output = field(settings, "output");
  const lowered = lowerSteps(settings, context);
  const plans = lowered.map(({ plan }) => plan);
  checkStepsPrefix(output, plans, context);
  const shaping = lowerOutput(output, "reply", context);
  followResults(lowered, { node: output, plan: shaping }, context);
  return { plan: { type: "steps", steps: plans, output: shaping, covers: stepRowsCovered(shaping?.transform, plans) } };
}

export const steps: Kind<StepsPlan> = {
  keys: ["steps", "parallel"],
  inherits: isCommonSetting,
  lower,
  credentials: () => ({}),
  hints: (plan, hintsOfTool) => toolsUsedBy(plan).needs.map(hintsOfTool),
  toolsetSettings: () => [],
  isPaged: () => false,
  runsModelCode: () => false,
  outline: (plan) => ({ steps: plan.steps.map(({ tool }) => ({ tool })) }),
  parts: () => ["stepsKind"],
  expressions: (plan) =>
    plan.steps.flatMap(({ id, when, forEach, until, expressions }): NamedExpression[] => [
      [`"when" of step ${id}`, when],
      [`"for_each" of step ${id}`, forEach],
      [`"until" of step ${id}`, until],
      ...namedComputations(expressions, ` in step ${id}`),
    ]),
};
