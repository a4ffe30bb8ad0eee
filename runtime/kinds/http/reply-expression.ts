import { evaluateExpression } from "../../jsonata/evaluate.js";
import type { ExpressionPlan } from "../../plan/project.js";
import type { HttpCall } from "./layers/layer.js";
import type { HttpReply } from "./message.js";
import { readAnyReply } from "./reply.js";

/** The value of an expression that a layer asks of every reply, whatever its status and body. */
export async function evaluateOnReply(
  expression: ExpressionPlan,
  role: string,
  reply: HttpReply,
  { plan, context }: HttpCall,
): Promise<unknown> {
  try {
    return await evaluateExpression(expression, role, await readAnyReply(plan, reply, context), context);
  } catch (thrown) {
    // Error pages come in every shape, and one that the expression cannot read must not hide its status.
    if (reply.status < 300 || context.control.failure) throw thrown;
    return undefined;
  }
}
