// Says why a transform gave nothing. It reads names only, so it runs no expression and quotes no value.
import { type Fields, getOwn, isRecord } from "../../runtime/core/json/value.js";
import { listNames, nearMisses } from "../../runtime/core/names.js";
import { resultsOf } from "../../runtime/jsonata/results-binding.js";
import type { Ast } from "../lower/checks/jsonata-names.js";
import { syntaxTreeOf } from "../lower/values/expression.js";

export interface EmptyMatch {
  tool: string;
  message: string;
  /** It reads a field that the reply does not have. Otherwise a filter may be right to find nothing. */
  isSuspect: boolean;
}

type Step = Ast & { stages?: { expr?: Step }[]; rhs?: Step };

const isVoid = (value: unknown): boolean =>
  value === undefined || value === null || (typeof value === "object" && Object.values(value).every(isVoid));

/** `$count` and `$join` make something of nothing. */
const isBlank = (value: unknown): boolean =>
  !value || (typeof value === "object" && Object.values(value).every(isBlank));

/** Follows an expression's paths through the data, with each filter taken to let everything pass. */
class Paths {
  missing: { name: string; keys: string[] } | undefined;
  /** A path ended at an empty list or a null. */
  metNothing = false;
  metData = false;

  constructor(readonly root: unknown[]) {}

  #field(name: string, values: unknown[]): unknown[] | undefined {
    const records = values.filter(isRecord) as Fields[];
    const found = records.map((record) => getOwn(record, name)).filter((value) => value !== undefined);
    if (found.length > 0) return found.flat(Infinity).filter((value) => value !== null);
    const keys = [...new Set(records.flatMap(Object.keys))];
    if (keys.length === 0 && records.length > 0) return [];
    this.missing ??= { name, keys };
    return undefined;
  }

  /** A filter may ask for a field that no item has, so only a misspelling counts. */
  #checkFilter(node: Step | undefined, items: unknown[]): void {
    if (node?.type === "binary") for (const side of [node.lhs as Step, node.rhs]) this.#checkFilter(side, items);
    if (node?.type !== "path") return;
    const inner = new Paths(this.root);
    inner.follow(node, items);
    if (inner.missing && nearMisses(inner.missing.name, inner.missing.keys).length > 0) this.missing ??= inner.missing;
  }

  /** Undefined where the values cannot be known. */
  follow(node: Step, values: unknown[]): unknown[] | undefined {
    if (node.type === "name") return this.#field(String(node.value), values);
    if (node.type === "variable") {
      if (node.value === "results") return this.root.map(resultsOf).flat(Infinity);
      return node.value === "" ? values : node.value === "$" ? this.root : undefined;
    }
    if (node.type === "path") {
      let current: unknown[] | undefined = values;
      for (const step of node.steps ?? []) {
        // After `@`, the next step starts from the same place again.
        if (step.focus) return undefined;
        current = this.follow(step, current);
        if (current?.length === 0) this.metNothing = true;
        if (!current?.length) return undefined;
        for (const { expr } of (step as Step).stages ?? []) this.#checkFilter(expr, current);
      }
      this.metData = true;
      return current;
    }
    // Of a choice, one side may well be absent.
    if (node.type === "condition" || /^(?:exists|not|boolean)$/.test(String(node.procedure?.value))) return undefined;
    const operands =
      node.type === "unary" && node.value === "{"
        ? (node.lhs as [Ast, Ast][]).flat()
        : node.type === "apply"
          ? [node.lhs as Ast]
          : node.type === "bind"
            ? [node.rhs as Ast]
            : [];
    const found = [...operands, ...(node.expressions ?? []), ...(node.arguments ?? [])].map((inner) =>
      this.follow(inner, values),
    );
    return node.type === "block" ? found.at(-1) : undefined;
  }
}

/** `values` are what the transform made of `inputs`. Undefined if it found something, or there was nothing to find. */
export function emptyMatch(tool: string, source: string, inputs: unknown[], values: unknown[]): EmptyMatch | undefined {
  if (!values.every(isBlank) || inputs.every(isVoid)) return undefined;
  const root = inputs.flat(Infinity);
  const paths = new Paths(root);
  paths.follow(syntaxTreeOf(source), root);
  const lead = `The transform of ${tool} matched nothing, though the reply has data`;
  const { missing, metNothing, metData } = paths;
  // A zero or a false that was read from the reply is an answer.
  if (metData && !values.every(isVoid)) return undefined;
  if (missing && !(metNothing && !values.every(isVoid) && nearMisses(missing.name, missing.keys).length === 0)) {
    const [near] = nearMisses(missing.name, missing.keys);
    const there =
      missing.keys.length > 0 ? `The fields there are ${listNames(missing.keys)}.` : "The value there has no fields.";
    const message = `${lead}: there is no field "${missing.name}". ${near ? `Did you mean "${near}"? ` : ""}${there}`;
    return { tool, message, isSuspect: true };
  }
  if (metNothing || !values.every(isVoid)) return undefined;
  return { tool, message: `${lead}. If a filter rightly found nothing, all is well.`, isSuspect: false };
}
