// From a node of JSONata's syntax tree to a form of the plan.
import type { Item, LoweredPlan, Operator, Pair, Statement } from "../../../runtime/plan/lowered.js";
import { declaredName, lowerCall, lowerLambda, lowerPipe, lowerVariable } from "./functions.js";
import { lowerPath, lowerPredicates, refuseTuples } from "./path.js";
import { refuse, required, type Syntax, type SyntaxPair } from "./syntax.js";

const DEEPEST = 100;

export interface Place {
  depth: number;
  /** The node's value is that of a lambda, with nothing done to it on the way. */
  endsLambda?: boolean;
}

export function within({ depth }: Place): Place {
  return depth < DEEPEST ? { depth: depth + 1 } : refuse("it is nested too deeply");
}

export function lowerNode(node: Syntax, place: Place): LoweredPlan {
  refuseTuples(node);
  const inner = within(place);
  let plan = lowerBare(node, inner, node.predicate || node.group ? inner : { ...place, ...inner });
  if (node.predicate) plan = ["filter", plan, ...lowerPredicates(node.predicate, inner)];
  if (node.group) plan = ["group", plan, ...lowerPairs(node.group.lhs, inner)];
  return node.keepArray && plan !== null && typeof plan === "object" && plan[0] !== "listPath" ? ["keep", plan] : plan;
}

/** `last` is the place of a child whose value is the node's own. */
function lowerBare(node: Syntax, inner: Place, last: Place): LoweredPlan {
  const lower = (child: Syntax | SyntaxPair[] | undefined) => lowerNode(required(child) as Syntax, inner);
  switch (node.type) {
    case "string":
    case "number":
    case "value":
      // JSON has no -0.
      return node.value === 0 ? 0 : (node.value as LoweredPlan);
    case "name":
      return ["field", String(node.value)];
    case "variable":
      return lowerVariable(node);
    case "wildcard":
      return ["children"];
    case "descendant":
      return ["descendants"];
    case "regex":
      // The parser copies the left side of these operators through JSON, which loses a regex.
      if (!(node.value instanceof RegExp)) return refuse("it has a regex to the left of ?? or ?:");
      return ["regex", node.value.source, node.value.flags.replace("g", "")];
    case "path":
      return lowerPath(node, inner);
    case "binary":
      return [node.value as Operator, lower(node.lhs), lower(node.rhs)];
    case "unary":
      if (node.value === "-") return ["negate", lower(node.expression)];
      if (node.value === "{") return ["object", ...lowerPairs(node.lhs as SyntaxPair[], inner)];
      return [node.consarray ? "row" : "array", ...required(node.expressions).map((item) => lowerItem(item, inner))];
    case "template":
      return [
        "template",
        ...required(node.parts).map((part) => (typeof part === "string" ? part : lower(part.expression))),
      ];
    case "condition":
      return lowerCondition(node, inner, last);
    case "block":
      return ["block", ...lowerStatements(required(node.expressions), inner, last)];
    case "lambda":
      return lowerLambda(node, last);
    case "function":
      return lowerCall(node, inner, 0);
    case "apply":
      return lowerPipe(node, inner);
    case "bind":
      return refuse("it uses := other than as a statement of a block");
    case "parent":
      return refuse("it uses the parent operator %");
    case "partial":
      return refuse("it applies a function partially, with ?");
    case "transform":
      return refuse("it uses the transform operator |...|");
    default:
      return refuse("it uses syntax that only the interpreter knows");
  }
}

function lowerPairs(pairs: SyntaxPair[], place: Place): Pair[] {
  return pairs.map(([key, value]) => [lowerNode(key, place), lowerNode(value, place)]);
}

function lowerItem(item: Syntax, place: Place): Item {
  if (item.type === "binary" && item.value === "..") {
    return ["range", lowerNode(item.lhs as Syntax, place), lowerNode(required(item.rhs), place)];
  }
  const plan = lowerNode(item, place);
  return item.value === "[" && item.type !== "string" ? ["nested", plan] : plan;
}

/** Elsewhere, as in an array, the interpreter runs bindings concurrently, so their order is not defined. */
function lowerStatements(statements: Syntax[], inner: Place, last: Place): Statement[] {
  return statements.map((statement, index): Statement => {
    if (statement.type !== "bind" || statement.predicate || statement.group || statement.keepArray) {
      return lowerNode(statement, index === statements.length - 1 ? last : inner);
    }
    return ["let", declaredName(statement.lhs as Syntax), lowerNode(required(statement.rhs), inner)];
  });
}

/** The parser spells `a ?? b` and `a ?: b` out as conditions with `a` in them twice. The plan has it once. */
function lowerCondition(node: Syntax, inner: Place, last: Place): LoweredPlan {
  const test = required(node.condition);
  const condition = lowerNode(test, inner);
  const whenTrue = lowerNode(required(node.then), last);
  if (!node.else) return ["if", condition, whenTrue];
  const otherwise = lowerNode(node.else, last);
  const spelling = JSON.stringify(condition);
  if (spelling === JSON.stringify(whenTrue)) return ["?:", whenTrue, otherwise];
  if (spelling === JSON.stringify(["call", "exists", whenTrue])) return ["??", whenTrue, otherwise];
  return ["if", condition, whenTrue, otherwise];
}
