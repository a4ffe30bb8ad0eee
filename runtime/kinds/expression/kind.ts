import type { Kind } from "../../context/kind.js";
import type { ExpressionExecutionPlan } from "../../plan/project.js";

export const EXPRESSION: Kind<ExpressionExecutionPlan> = {
  load: async () => (await import("./executor.js")).prepareExpression,
  reachesMachine: false,
  recordsWrites: true,
  isTimed: true,
};
