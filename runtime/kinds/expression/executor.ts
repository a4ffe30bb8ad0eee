import type { Executor } from "../../context/kind.js";
import { withPlainNumbers } from "../../core/json/exact-numbers.js";
import { shapeOutput } from "../../jsonata/output.js";
import type { ExpressionExecutionPlan } from "../../plan/project.js";

export const prepareExpression: Executor<ExpressionExecutionPlan> = ({ output }, context) => ({
  preview: () => ({ type: "expression", args: withPlainNumbers(context.args) }),
  run: async () => shapeOutput(output, { body: withPlainNumbers(context.args) }, context),
});
