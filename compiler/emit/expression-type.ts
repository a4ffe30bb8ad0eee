// The values that a JSONata expression can give, whatever its input. A sample proves nothing of later replies, so none is used.
import type { JsonSchema } from "../../runtime/core/api.js";
import { type Ast, collectNames } from "../lower/checks/jsonata-names.js";
import { RESULT_TYPES } from "../lower/shapes/function-types.js";
import { syntaxTreeOf } from "../lower/values/expression.js";

export interface ValueType {
  /** It is one of these. A schema with no `type` is any value. */
  options: JsonSchema[];
  /** It may match nothing. */
  mayBeAbsent: boolean;
}

export const ANY_VALUE: ValueType = { options: [{}], mayBeAbsent: true };
/** Past this, a type is too large to help, and a list's repeats its item's. */
const DEEPEST = 12;
const LONGEST_ITEM = 20_000;
const ALWAYS_ANSWERING = new Set(["count", "exists"]);
const ALWAYS_BOOLEAN = new Set(["=", "!=", "in", "and", "or"]);

const only = (type: string, mayBeAbsent = false): ValueType => ({ options: [{ type }], mayBeAbsent });
export const anyOf = (options: JsonSchema[]): JsonSchema =>
  options.length === 1 ? (options[0] as JsonSchema) : { anyOf: options };
export const listOf = (options: JsonSchema[]): JsonSchema => ({
  type: "array",
  items: options.length > 0 ? anyOf(options) : {},
});
const isRefined = (node: Ast) => Boolean(node.predicate || node.stages || node.group || node.keepArray || node.focus);
const isPlain = ({ type }: JsonSchema) => type !== undefined && type !== "array";

class Inference {
  constructor(readonly rebound: ReadonlySet<string>) {}

  typeOf(node: Ast, depth: number): ValueType {
    if (depth > DEEPEST) return ANY_VALUE;
    if (node.type === "path" && !node.group) return this.#path(node, depth);
    return isRefined(node) ? ANY_VALUE : this.#unrefined(node, depth);
  }

  #unrefined(node: Ast, depth: number): ValueType {
    const inner = (child: Ast) => this.typeOf(child, depth + 1);
    const operator = String(node.value);
    switch (node.type) {
      case "string":
      case "number":
        return only(node.type);
      case "value":
        return only(node.value === null ? "null" : "boolean");
      case "block": {
        const last = node.expressions?.at(-1);
        return last ? inner(last) : ANY_VALUE;
      }
      case "condition": {
        const [yes, no] = [inner(node.then as Ast), node.else ? inner(node.else) : { options: [], mayBeAbsent: true }];
        return { options: [...yes.options, ...no.options], mayBeAbsent: yes.mayBeAbsent || no.mayBeAbsent };
      }
      case "binary":
        if (operator === "&") return only("string");
        if (ALWAYS_BOOLEAN.has(operator)) return only("boolean");
        return operator === ".." ? ANY_VALUE : only(/^[<>]/.test(operator) ? "boolean" : "number", true);
      case "function": {
        const name =
          node.procedure?.type === "variable" && !isRefined(node.procedure) ? String(node.procedure.value) : "";
        const type = this.rebound.has(name) ? undefined : RESULT_TYPES.get(name);
        return type ? only(type === "text" ? "string" : type, !ALWAYS_ANSWERING.has(name)) : ANY_VALUE;
      }
      case "unary":
        if (operator === "{") return this.#object(node.lhs as [Ast, Ast][], depth);
        if (operator === "-") return only("number", true);
        return {
          options: [listOf((node.expressions ?? []).flatMap((item) => this.#itemsOf(item, depth + 1)))],
          mayBeAbsent: false,
        };
      default:
        return ANY_VALUE;
    }
  }

  /** What an expression adds to `[ ]`, which spreads a list unless that is itself written in brackets. */
  #itemsOf(node: Ast, depth: number): JsonSchema[] {
    const { options } = this.typeOf(node, depth);
    return node.value === "[" ? options : options.flatMap(itemOptions);
  }

  #object(pairs: [Ast, Ast][], depth: number): ValueType {
    if (!pairs.every(([key]) => key.type === "string" && !isRefined(key) && key.value !== "__proto__"))
      return ANY_VALUE;
    const fields = pairs.map(([key, value]) => [String(key.value), this.typeOf(value, depth + 1)] as const);
    const properties = Object.fromEntries(fields.map(([key, { options }]) => [key, anyOf(options)]));
    const required = fields.flatMap(([key, { mayBeAbsent }]) => (mayBeAbsent ? [] : key));
    return { options: [{ type: "object", properties, required }], mayBeAbsent: false };
  }

  /** A path gives nothing for no match, the item itself for one, and a list for several. */
  #path({ steps = [], keepSingletonArray }: Ast, depth: number): ValueType {
    const last = steps.findLast(({ type }) => type !== "sort");
    if (!last || last === steps[0] || steps.some(({ group, focus }) => group || focus)) return ANY_VALUE;
    // A path that starts with an empty `[ ]` gives that list, as if it were an item.
    if (steps[0]?.consarray) return ANY_VALUE;
    const { options } = this.#unrefined(last, depth + 1);
    if (!options.every(isPlain) || JSON.stringify(options).length > LONGEST_ITEM) return ANY_VALUE;
    return { options: [...(keepSingletonArray ? [] : options), listOf(options)], mayBeAbsent: true };
  }
}

/** What a value is as an item of a list into which it is spread. */
export function itemOptions(option: JsonSchema): JsonSchema[] {
  if (option.type !== "array") return [option];
  const items = option.items as JsonSchema;
  return (items.anyOf as JsonSchema[] | undefined) ?? [items];
}

export function expressionType(source: string): ValueType {
  const ast = syntaxTreeOf(source);
  return new Inference(/:=|function|λ|[@#]/.test(source) ? collectNames(ast, false).bound : new Set()).typeOf(ast, 0);
}
