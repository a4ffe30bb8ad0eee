// From a plan to closures: one case for each form.

import type { LoweredPlan } from "../../plan/lowered.js";
import { defer } from "./budget.js";
import { compileBlock, compileCall, compileLambda, compileName, compilePipe, compileTailCall } from "./call.js";
import { compileArray, compileGrouping } from "./construct.js";
import { compileFilters } from "./filter.js";
import { compileChoice, compileCondition, compileNegation, compileOperator, compileText } from "./operators.js";
import { compilePath, compileSettledPath } from "./path.js";
import { compileRegex } from "./regex.js";
import type { Evaluator, Scope } from "./scope.js";
import { isList, keep, settle, withoutDocument } from "./sequence.js";
import { checkUnmarked, lookUp } from "./values.js";
import { childrenOf, descendantsOf } from "./wildcards.js";

/** Forms that never give a sequence. */
const SETTLED = new Set(
  "object group array row lambda regex tailCall template negate + - * / % = != < <= > >= & in and or".split(" "),
);

export function compile(plan: LoweredPlan, scope: Scope): Evaluator {
  if (!Array.isArray(plan)) return () => plan;
  if (plan[0] === "path") return compileSettledPath(tail(plan), scope);
  const unsettled = compileUnsettled(plan, scope);
  return SETTLED.has(plan[0]) ? unsettled : (context, frame) => settle(unsettled(context, frame));
}

function tail<Rest extends unknown[]>([, ...rest]: [unknown, ...Rest]): Rest {
  return rest;
}

/** Predicates, grouping and `[]` see their subject before it settles. */
function compileUnsettled(plan: LoweredPlan, scope: Scope): Evaluator {
  if (!Array.isArray(plan)) return () => plan;
  switch (plan[0]) {
    case "context":
      return (context) => {
        checkUnmarked(context, "outerWrapper");
        return withoutDocument(context);
      };
    case "var":
      return compileName(plan[1], scope);
    case "field":
      return (context) => lookUp(context, plan[1]);
    case "children":
      return (context) => childrenOf(context, scope.findings.hasListPath);
    case "descendants":
      return descendantsOf;
    case "regex":
      return compileRegex(plan[1], plan[2]);
    case "path":
    case "listPath":
      return compilePath(tail(plan), plan[0] === "listPath", scope);
    case "keep":
      return compileKeep(plan[1], scope);
    case "filter":
      return feed(compileUnsettled(plan[1], scope), compileFilters(tail(tail(plan)), scope));
    case "group":
      return feed(compileUnsettled(plan[1], scope), compileGrouping(tail(tail(plan)), scope));
    case "object":
      return compileGrouping(tail(plan), scope);
    case "array":
    case "row":
      return compileArray(tail(plan), plan[0] === "row", scope);
    case "negate":
      return compileNegation(plan[1], scope);
    case "template":
    case "&":
      return compileText(tail<LoweredPlan[]>(plan), scope);
    case "if":
      return compileCondition(plan[1], plan[2], plan[3], scope);
    case "?:":
    case "??":
      return compileChoice(plan[0], plan[1], plan[2], scope);
    case "block":
      return compileBlock(tail(plan), scope);
    case "lambda":
      return compileLambda(plan[1], plan[2], scope);
    case "call":
      return compileCall(plan, scope);
    case "tailCall":
      return compileTailCall(plan[1], tail(tail(plan)), scope);
    case "~>":
      return compilePipe(plan[1], plan[2], scope);
    default:
      return compileOperator(plan[0], plan[1], plan[2], scope);
  }
}

/** Makes the first one's value the context of the second. */
export function feed(first: Evaluator, second: Evaluator): Evaluator {
  return (context, frame) => second(first(context, frame), frame);
}

function compileKeep(plan: LoweredPlan, scope: Scope): Evaluator {
  const subject = compileUnsettled(plan, scope);
  const isShared = Array.isArray(plan) && (plan[0] === "var" || plan[0] === "context");
  return (context, frame) => {
    const value = subject(context, frame);
    // The mark would change what other readers of the variable get, in an order that depends on promises.
    if (isShared && isList(value) && value.mark === "sequence" && value.length === 1) defer();
    return keep(value);
  };
}
