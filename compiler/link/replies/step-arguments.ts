// The `args` of a step read earlier results in placeholders and in `$expr`. An argument that finds nothing is left out.
import type { Report } from "../../diagnostics/reporter.js";
import type { Ast } from "../../lower/checks/jsonata-names.js";
import { follow } from "../../lower/shapes/follow.js";
import { checkReads } from "../../lower/shapes/path-check.js";
import type { Shape } from "../../lower/shapes/shape.js";
import { syntaxTreeOf } from "../../lower/values/expression.js";
import { entriesOf, field, type Node, type Scalar, scalarOf } from "../../source/nodes.js";

const PLACEHOLDER = /(\{\{\s*)((?:steps|item)(?:\.\w+)+)\s*\}\}/g;

/** Each placeholder as a JSONata path, without the indexes and `length` that only a template has. */
function pathsIn({ spelling }: Scalar): Ast[] {
  return [...spelling.matchAll(PLACEHOLDER)].map(({ 1: opening = "", 2: path = "", index }) => ({
    type: "path",
    steps: [...path.matchAll(/\w+/g)]
      .filter(([name]) => !/^(?:\d+|length)$/.test(name))
      .map(({ 0: value, index: at }) => ({
        type: "name",
        value,
        position: index + opening.length + at + value.length,
      })),
  }));
}

export function checkStepArguments(node: Node | undefined, root: Shape, report: Report): void {
  const expression = scalarOf(field(node, "$expr"));
  const scalar = expression ?? scalarOf(node);
  if (scalar) {
    const trees = expression ? [syntaxTreeOf(expression.spelling)] : pathsIn(scalar);
    const reads = trees.flatMap((tree) => follow(tree, root, "member").reads);
    // A number as a key was left out of the path above, so what follows it cannot be judged.
    const judged = reads.filter(
      ({ within }) => expression || ![...within.fields.keys()].some((key) => /^\d+$/.test(key)),
    );
    checkReads(scalar, judged, { parameters: new Set(), root }, report);
    return;
  }
  for (const child of node?.kind === "list" ? node.items : entriesOf(node).map(({ value }) => value))
    checkStepArguments(child, root, report);
}
