import type { ExpressionExecutionPlan } from "../../../../runtime/plan/project.js";
import { field, isDamaged } from "../../../source/nodes.js";
import { type Draft, isCommonSetting, type Kind } from "../../context/kind.js";
import type { Settings, ToolContext } from "../../context/tool-context.js";
import { lowerOutput } from "../../values/output.js";

function lower(settings: Settings, context: ToolContext): Draft<ExpressionExecutionPlan> {
  const output = field(settings, "output");
  if (!field(output, "transform") && !isDamaged(output) && !isDamaged(context.tool)) {
    context.report(
      "missing_key",
      field(settings, "type") ?? settings.key,
      'An expression tool needs "output.transform".',
      'Add one; "transform: $" gives the arguments back.',
    );
  }
  return { plan: { type: "expression", output: lowerOutput(output, "arguments", context) } };
}

export const expression: Kind<ExpressionExecutionPlan> = {
  keys: [],
  inherits: isCommonSetting,
  lower,
  credentials: () => ({}),
  hints: () => [{ readOnly: true }],
  toolsetSettings: () => [],
  isPaged: () => false,
  runsModelCode: () => false,
  outline: () => ({}),
  parts: () => ["expressionKind"],
  expressions: () => [],
};
