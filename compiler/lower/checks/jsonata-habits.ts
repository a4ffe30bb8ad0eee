// Valid JSONata that was written by the habits of speech or of another language. No reply is needed to see it.
import type { Scalar } from "../../source/nodes.js";
import { PlaceWithin } from "../../source/scalar-place.js";
import type { ToolContext } from "../context/tool-context.js";
import { FUNCTIONS, placeOfToken } from "./jsonata-check.js";
import type { Ast } from "./jsonata-names.js";

const TAKES_FUNCTION = /^(?:map|filter|reduce|sift|each|single|sort|replace|match|contains|split|type|exists)$/;

function nodesOf(ast: Ast): Ast[] {
  const nodes = new Set<object>([ast]);
  for (const node of nodes)
    for (const child of Object.values(node)) if (typeof child === "object" && child !== null) nodes.add(child);
  return [...nodes];
}

const isOperator = (node: Ast | undefined, operator: RegExp) =>
  node?.type === "binary" && operator.test(String(node.value));

/** The children that must be data, and cannot be a function. */
function dataIn(node: Ast, bound: ReadonlySet<string>): (Ast | undefined)[] {
  if (node.type === "binary") return [node.lhs as Ast, node.rhs];
  if (node.type === "filter") return [(node as { expr?: Ast }).expr];
  if (node.type === "unary" && node.value === "{") return (node.lhs as [Ast, Ast][]).flat();
  if (node.type !== "function") return [node.condition, node.expression];
  const name = String(node.procedure?.value);
  return FUNCTIONS.includes(name) && !bound.has(name) && !TAKES_FUNCTION.test(name) ? (node.arguments ?? []) : [];
}

/** `bound` are the variables that the expression defines. */
export function checkHabits(scalar: Scalar, ast: Ast, bound: ReadonlySet<string>, context: ToolContext): void {
  const { report, parameters, used } = context;
  for (const node of nodesOf(ast)) {
    const { position = 0, value } = node;
    const sides = [node.lhs as Ast | undefined, node.rhs];
    const operator = () => new PlaceWithin(scalar, position - String(value).length, position);
    const literal =
      isOperator(node, /^(?:or|and)$/) && sides.find((side) => /^(?:string|number)$/.test(`${side?.type}`));
    if (literal)
      report(
        "constant_condition",
        operator(),
        `${JSON.stringify(literal.value)} stands alone beside "${value}", so it is compared with nothing and is always ${Boolean(literal.value)}.`,
        'Compare on both sides, or write field in ["a", "b"]. For a default, write field ?? "a".',
      );
    if (isOperator(node, /^[<>]=?$/) && isOperator(sides[0], /^[<>]=?$/))
      report(
        "type_mismatch",
        operator(),
        `Comparisons do not chain: this "${value}" gets the true or false of the one before it, and fails.`,
        "Join two comparisons with and, as in 1 < n and n < 9.",
      );
    for (const operand of dataIn(node, bound)) {
      const name = String(operand?.value);
      if (operand?.type !== "variable" || bound.has(name) || !parameters.entries.has(name) || !FUNCTIONS.includes(name))
        continue;
      used.add(name);
      report(
        "type_mismatch",
        placeOfToken(scalar, operand),
        `$${name} is JSONata's function of that name, not the argument.`,
        `Write $args.${name}.`,
      );
    }
  }
}
