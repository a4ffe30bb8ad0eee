import type { LoweredPlan } from "../../../runtime/plan/lowered.js";
import { lowerNode } from "./node.js";
import { NotLowered, type Syntax } from "./syntax.js";

/** `reason` completes "It runs in the interpreter, because ...". */
export function lowerJsonata(ast: unknown): { plan: LoweredPlan } | { reason: string } {
  try {
    return { plan: lowerNode(ast as Syntax, { depth: 0 }) };
  } catch (thrown) {
    return { reason: thrown instanceof NotLowered ? thrown.reason : "its syntax tree is not understood" };
  }
}
