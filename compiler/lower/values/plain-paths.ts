// The plain paths in JSONata, from which the build can tell what a loop or a transform runs over.
import { ANYTHING, asSchema, propertiesOf, typesOf } from "../../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../../runtime/core/api.js";
import { getOwn, isRecord } from "../../../runtime/core/json/value.js";
import { type Ast, collectNames } from "../checks/jsonata-names.js";
import { syntaxTreeOf } from "./expression.js";

export function* nodesOf(tree: unknown): Iterable<Record<string, unknown>> {
  if (isRecord(tree)) yield tree;
  if (typeof tree === "object" && tree !== null) for (const child of Object.values(tree)) yield* nodesOf(child);
}

export interface PathStep extends Ast {
  stages?: { expr?: Ast }[];
}

/** An empty tree for a syntax error, which has been reported. */
export function treeOf(source: string | undefined): Ast {
  try {
    return source === undefined ? {} : syntaxTreeOf(source);
  } catch {
    return {};
  }
}

/** The paths that start at a field of `$` or `$$`, from that field on. */
export function rootPaths(tree: Ast): PathStep[][] {
  const roots = new Set(collectNames(tree, true).arguments);
  return ([...nodesOf(tree)] as Ast[]).flatMap(({ steps = [] }) => {
    const [first = {}, second = {}] = steps;
    if (roots.has(first)) return [steps];
    return first.type === "variable" && first.value !== "args" && roots.has(second) ? [steps.slice(1)] : [];
  });
}

export const nameOf = (step: Ast | undefined) => (step?.type === "name" ? String(step.value) : undefined);

export const hasRange = (tree: Ast) =>
  [...nodesOf(tree)].some(({ type, value }) => type === "binary" && value === "..");

/** How many of a list's first items `[2]` or `[[0..9]]` needs. Zero if an expression gives the number. */
export function countTaken(path: PathStep[]): number | undefined {
  for (const { expr = {} } of path.flatMap(({ stages = [] }) => stages)) {
    if (expr.type !== "number" && !(expr.type === "unary" && expr.value === "[")) continue;
    const nodes = [...nodesOf(expr)];
    const places = nodes.flatMap(({ type, value }) => (type === "number" ? Number(value) : []));
    if (nodes.some(({ type }) => type === "name" || type === "variable")) return 0;
    if (places.length > 0 && places.every((place) => place >= 0)) return Math.max(...places) + 1;
  }
  return undefined;
}

/** What the parameters say of the items of `args.a.b`, with or without filters. */
export function itemSchema({ steps = [], group }: Ast, parameters: JsonSchema): JsonSchema {
  const [root, ...fields] = steps.filter(({ type }) => type !== "sort");
  if (nameOf(root) !== "args" || fields.length === 0 || group || steps.some((step) => step.focus || step.group))
    return ANYTHING;
  let schema = parameters;
  for (const step of fields) {
    const name = nameOf(step);
    const stated = name === undefined ? undefined : getOwn(propertiesOf(schema), name);
    if (!stated) return ANYTHING;
    schema = typesOf(stated).join() === "array" ? asSchema(stated.items) : stated;
    // JSONata flattens lists within lists, at times.
    if (typesOf(schema).length === 0 || typesOf(schema).includes("array")) return ANYTHING;
  }
  return schema;
}
