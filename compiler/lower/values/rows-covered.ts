import type { ExpressionPlan, StepPlan } from "../../../runtime/plan/project.js";
import type { SqlPlan } from "../../../runtime/plan/sql.js";
import { collectNames } from "../checks/jsonata-names.js";
import { countTaken, nameOf, type PathStep, rootPaths, treeOf } from "./plain-paths.js";

/** Only an index straight after `rows` counts: after a filter or a sort, the first may be any row. */
const countNeeded = ({ stages = [] }: PathStep = {}) => countTaken([{ stages: stages.slice(0, 1) }]) || Infinity;

/** A transform that reads `truncated` knows that it may have only a part. */
export function rowsCovered(transform: ExpressionPlan | undefined): SqlPlan["covers"] {
  if (!transform) return undefined;
  const tree = treeOf(transform.jsonata);
  const roots = rootPaths(tree).map(([root]) => root);
  if (roots.some((root) => nameOf(root) === "truncated")) return undefined;
  const counts = roots.filter((root) => nameOf(root) === "rows").map(countNeeded);
  const first = collectNames(tree, true).readsAllArguments ? Infinity : Math.max(0, ...counts);
  return first === Infinity ? {} : { first };
}

/** The same for the transform of a tool with steps, which reads `ID.rows`. */
export function stepRowsCovered(transform: ExpressionPlan | undefined, steps: StepPlan[]): StepPlan["covers"] {
  const paths = transform ? rootPaths(treeOf(transform.jsonata)) : [];
  const covers = steps.flatMap(({ id }) => {
    const fields = paths.filter(([root]) => nameOf(root) === id).map(([, next]) => next);
    const counts = fields.filter((next) => nameOf(next) === "rows").map(countNeeded);
    if (counts.length === 0 || fields.some((next) => nameOf(next) === "truncated")) return [];
    const first = Math.max(...counts);
    return first === Infinity ? { step: id } : { step: id, first };
  });
  return covers.length > 0 ? covers : undefined;
}
