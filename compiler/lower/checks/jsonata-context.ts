// What an expression reads of `$context`.
import type { ExpressionPlan } from "../../../runtime/plan/project.js";
import type { Scalar } from "../../source/nodes.js";
import { declarationOf } from "../context/declaration.js";
import type { ToolContext } from "../context/tool-context.js";
import { placeOfToken } from "./jsonata-check.js";
import type { Ast, Names } from "./jsonata-names.js";

const isContext = (node: Ast | undefined) => node?.type === "variable" && node.value === "context";

function nameSelectedBy(node: Ast | undefined): Ast | undefined {
  const [first, second] = node?.steps ?? [];
  return isContext(first) && second?.type === "name" ? second : undefined;
}

function nodesOf(node: unknown): Ast[] {
  return typeof node === "object" && node !== null ? [node, ...Object.values(node).flatMap(nodesOf)] : [];
}

export function checkContextUse(
  scalar: Scalar,
  ast: Ast,
  { variables, bound }: Names,
  context: ToolContext,
): ExpressionPlan["contextUse"] {
  const mentions = variables.filter(isContext);
  if (!mentions[0]) return undefined;
  const isDeclared = Object.keys(context.declared.names).length > 0;
  // The author's own variable of that name may hide it in only a part of the text.
  if (bound.has("context")) return isDeclared && !context.contextRefusal ? { needs: [], readsMore: true } : undefined;
  const nodes = nodesOf(ast);
  const selected = nodes.flatMap((node) => nameSelectedBy(node) ?? []);
  // The parser copies the left side of `??`, so one name may come twice.
  for (const name of new Map(selected.map((node) => [node.position, node])).values())
    declarationOf(String(name.value), placeOfToken(scalar, name), context);
  if (selected.length === 0 && (!isDeclared || context.contextRefusal))
    declarationOf("", placeOfToken(scalar, mentions[0]), context);
  const tested = nodes.map(
    ({ procedure, arguments: given }) => procedure?.value === "exists" && nameSelectedBy(given?.[0])?.value,
  );
  const needs = [...new Set(selected.map(({ value }) => String(value)))].filter((name) => !tested.includes(name));
  const readsMore = tested.some(Boolean) || nodes.filter(isContext).length > selected.length;
  return readsMore ? { needs, readsMore } : { needs };
}
