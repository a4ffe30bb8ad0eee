// Paths, their steps and predicates.
import type { Form, LoweredPlan, Sort, SortTerm, Step } from "../../../runtime/plan/lowered.js";
import { lowerNode, type Place } from "./node.js";
import { type Predicate, refuse, required, type Syntax } from "./syntax.js";

export function refuseTuples(node: Syntax): void {
  if (!node.tuple) return;
  if (node.focus !== undefined) refuse("it binds the context with @");
  if (node.index !== undefined || node.stages?.some(({ type }) => type === "index"))
    refuse("it binds a position with #");
  refuse("it uses the parent operator %");
}

export function lowerPredicates(predicates: Predicate[], place: Place): LoweredPlan[] {
  return predicates.map(({ expr }) =>
    // The interpreter takes a number as an index at once, whatever follows it.
    expr.type === "number" && (expr.predicate || expr.group)
      ? refuse("it filters or groups an index")
      : lowerNode(expr, place),
  );
}

function lowerSort(step: Syntax, place: Place): Sort {
  refuseTuples(step);
  const terms = required(step.terms).map(
    ({ descending, expression }): SortTerm => [descending ? "desc" : "asc", lowerNode(expression, place)],
  );
  return ["sort", ...terms];
}

function lowerMapping(step: Syntax, place: Place): string | Form {
  const plan = lowerNode(step, place);
  if (!Array.isArray(plan)) return refuse("it sorts a literal");
  return plan[0] === "field" ? plan[1] : plan;
}

function lowerStep(step: Syntax, index: number, place: Place): Step {
  if (index === 0 && step.consarray) return ["once", lowerNode(step, place) as Form];
  const subject = step.type === "sort" ? lowerSort(step, place) : lowerMapping(step, place);
  return step.stages ? ["where", subject, ...lowerPredicates(step.stages, place)] : subject;
}

export function lowerPath(node: Syntax, place: Place): Form {
  const steps = required(node.steps).map((step, index) => lowerStep(step, index, place));
  return [node.keepSingletonArray ? "listPath" : "path", ...steps];
}
