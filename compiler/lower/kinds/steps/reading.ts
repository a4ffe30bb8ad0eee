// What a step can read. Too much only costs time, and too little would give a wrong result, so any doubt means anything.
import type { ExpressionPlan, ValuePlan } from "../../../../runtime/plan/project.js";
import { type Ast, collectNames } from "../../checks/jsonata-names.js";
import { syntaxTreeOf } from "../../values/expression.js";
import { nodesOf } from "../../values/plain-paths.js";

/** `$$` and its other name, and the functions that can reach a field without naming it. */
const OPEN_VARIABLES = new Set(["$", "results", "lookup", "eval", "each", "sift"]);
const PLAIN_NAME_KEYS = new Set(["type", "value", "position"]);

interface Reading {
  /** Of arguments, steps and fields alike. */
  names: string[];
  steps: string[];
}

function templateReading(args: ValuePlan | undefined): Reading | undefined {
  const paths = [...nodesOf(args)].flatMap(({ arg }) => (Array.isArray(arg) ? [arg as string[]] : []));
  if (paths.some(([root = "steps", id]) => root === "steps" && id === undefined)) return undefined;
  return { names: paths.flat(), steps: paths.flatMap(([root, id = ""]) => (root === "steps" ? id : [])) };
}

function treeReading(ast: Ast): Reading | undefined {
  if (collectNames(ast, true).readsAllArguments) return undefined;
  const nodes = [...nodesOf(ast)] as Ast[];
  // By the node of the name `steps`, where a path starts plainly with `steps.ID`.
  const ids = new Map<Ast, string>();
  for (const { steps: [first, second] = [] } of nodes)
    if (
      first?.value === "steps" &&
      second?.type === "name" &&
      Object.keys(first).every((key) => PLAIN_NAME_KEYS.has(key))
    )
      ids.set(first, String(second.value));
  const isOpen = (node: Ast) =>
    node.type === "descendant" ||
    node.type === "parent" ||
    node.focus !== undefined ||
    (node.type === "variable" && OPEN_VARIABLES.has(String(node.value))) ||
    (node.type === "name" && node.value === "steps" && !ids.has(node));
  if (nodes.some(isOpen)) return undefined;
  return {
    names: nodes.flatMap(({ type, value }) => (type === "name" ? String(value) : [])),
    steps: [...ids.values()],
  };
}

function expressionReading({ jsonata }: ExpressionPlan): Reading | undefined {
  try {
    return treeReading(syntaxTreeOf(jsonata));
  } catch {
    // Its syntax error has been reported.
    return undefined;
  }
}

/** Undefined if they could read anything. */
export function readingOf(
  args: ValuePlan | undefined,
  expressions: (ExpressionPlan | undefined)[],
): Reading | undefined {
  const parts = [templateReading(args), ...expressions.flatMap((plan) => (plan ? [expressionReading(plan)] : []))];
  if (!parts.every((part) => part !== undefined)) return undefined;
  return { names: [...new Set(parts.flatMap(({ names }) => names))], steps: parts.flatMap(({ steps }) => steps) };
}
