// Finds the names that a JSONata expression uses. The parser accepts any, and an unknown one just gives nothing.
import { isRecord } from "../../../runtime/core/json/value.js";

/** The parts of JSONata's syntax tree that are read here. `position` is where a token ends. */
export interface Ast {
  type?: string;
  value?: unknown;
  position?: number;
  steps?: Ast[];
  expressions?: Ast[];
  arguments?: Ast[];
  procedure?: Ast;
  lhs?: Ast | [Ast, Ast][];
  focus?: string;
  index?: string;
  group?: { lhs: [Ast, Ast][] };
  rhs?: Ast;
  expression?: Ast;
  condition?: Ast;
  then?: Ast;
  else?: Ast;
  body?: Ast;
  thunk?: boolean;
  consarray?: boolean;
  keepArray?: boolean;
  keepSingletonArray?: boolean;
  predicate?: { expr?: Ast; value?: unknown }[];
  stages?: { expr?: Ast; value?: unknown }[];
  terms?: { expression: Ast }[];
}

export interface Names {
  variables: Ast[];
  bound: Set<string>;
  /** Calls such as `count(a)` or `a.join(",")`, whose name lacks its `$`. */
  bareCalls: Ast[];
  /** Keys such as `{id: a}`, which JSONata looks up in the data. */
  bareKeys: Ast[];
  /** The parser copies the left side of `??` and `?:` through JSON, which empties a regex. */
  lostRegexes: Ast[];
  arguments: Ast[];
  /** The arguments are used as a whole, so any may be read. */
  readsAllArguments: boolean;
}

/** These children are evaluated against each item, not against their parent's context. */
const PER_ITEM = new Set(["predicate", "stages", "group", "terms", "pattern", "update", "delete"]);

export function singleName(node: Ast | undefined): Ast | undefined {
  const [step] = node?.steps ?? [];
  return node?.steps?.length === 1 && step?.type === "name" ? step : undefined;
}

/** `rootIsArguments` says whether `$` starts out as the arguments. */
export function collectNames(ast: Ast, rootIsArguments: boolean): Names {
  const names: Names = {
    variables: [],
    bound: new Set(),
    bareCalls: [],
    bareKeys: [],
    lostRegexes: [],
    arguments: [],
    readsAllArguments: false,
  };
  const isArguments = ({ type, value }: Ast, atRoot: boolean) =>
    type === "variable" && (value === "args" || (rootIsArguments && (value === "$" || (value === "" && atRoot))));

  const visitPath = (steps: Ast[], atRoot: boolean) => {
    const [first = {}, second] = steps;
    const selectsField = isArguments(first, atRoot) && second?.type === "name" && !("predicate" in first);
    if (selectsField) names.arguments.push(second);
    else if (first.type === "name" && atRoot && rootIsArguments) names.arguments.push(first);
    // After `@`, the next step is read from the same context again.
    if (first.focus && atRoot && rootIsArguments) names.readsAllArguments = true;
    for (const [index, step] of steps.entries()) if (index > 0 || !selectsField) visit(step, atRoot && index === 0);
  };

  const note = (node: Ast, atRoot: boolean) => {
    const { type } = node;
    const takesContext =
      type === "wildcard" || type === "descendant" || (type === "function" && node.arguments?.length === 0);
    if (isArguments(node, atRoot) || (takesContext && atRoot && rootIsArguments)) names.readsAllArguments = true;
    if (type === "variable") names.variables.push(node);
    if (type === "regex" && !(node.value instanceof RegExp)) names.lostRegexes.push(node);
    const binders = type === "bind" ? [node.lhs as Ast] : type === "lambda" ? (node.arguments ?? []) : [];
    for (const name of [...binders.map(({ value }) => value), node.focus, node.index, type === "index" && node.value]) {
      if (typeof name === "string") names.bound.add(name);
    }
    if (type === "unary" && node.value === "{")
      names.bareKeys.push(...(node.lhs as [Ast, Ast][]).flatMap(([key]) => singleName(key) ?? []));
  };

  const visit = (node: unknown, atRoot: boolean): void => {
    if (Array.isArray(node)) for (const child of node) visit(child, atRoot);
    if (!isRecord(node) || node instanceof RegExp) return;
    const bareCall = singleName((node as Ast).procedure);
    if (bareCall) names.bareCalls.push(bareCall);
    note(node, atRoot);
    for (const [key, child] of Object.entries(node)) {
      if (key === "steps") visitPath(child as Ast[], atRoot);
      else if (!(bareCall && key === "procedure")) visit(child, atRoot && !PER_ITEM.has(key));
    }
  };

  visit(ast, true);
  return names;
}
