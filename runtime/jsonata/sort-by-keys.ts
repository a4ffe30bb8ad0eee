// For the interpreter, which `scripts/library-patches.mjs` makes call this. Most functions given to `$sort` compare a key
// of one item with a key of the other, and each key can then be evaluated once instead of at every comparison.
import { type Fields, getOwn } from "../core/json/value.js";

type Key = string | number;
type Comparison = (first: unknown, second: unknown) => unknown;

interface Lambda {
  arguments?: { value: string }[];
  signature?: unknown;
  body?: Fields;
}

/** A function as the interpreter hands it to a built-in. `withBody` calls it with another body. */
interface Comparator extends Comparison {
  lambda?: Lambda;
  withBody(body: unknown, args: unknown[]): Promise<unknown>;
}

const OPERATORS: Record<string, (left: Key, right: Key) => boolean> = {
  ">": (left, right) => left > right,
  ">=": (left, right) => left >= right,
  "<": (left, right) => left < right,
  "<=": (left, right) => left <= right,
};

/** Whether a node's value cannot depend on a variable, and it sets none. */
function isFreeOf(name: string, node: unknown): boolean {
  if (typeof node !== "object" || node === null) return true;
  const { type, value } = node as Fields;
  if (type === "bind" || (type === "variable" && (value === name || value === "eval"))) return false;
  return Object.values(node).every((part) => isFreeOf(name, part));
}

const isKey = (value: unknown) => value === undefined || typeof value === "string" || typeof value === "number";

/** A comparison with the same answers. Keys that do not compare go to the original, which has the right error. */
export function byKeys(comparator: Comparator): Comparison {
  const { arguments: parameters = [], signature, body = {} } = comparator.lambda ?? {};
  const operator = body.type === "binary" ? getOwn(OPERATORS, String(body.value)) : undefined;
  const [a, b] = parameters.map(({ value }) => value);
  if (!operator || signature || body.predicate || body.group || a === undefined || b === undefined) return comparator;
  const inOrder = isFreeOf(b, body.lhs) && isFreeOf(a, body.rhs);
  if (!inOrder && !(isFreeOf(a, body.lhs) && isFreeOf(b, body.rhs))) return comparator;
  const [lefts, rights] = [new Map<unknown, unknown>(), new Map<unknown, unknown>()];
  return async (first, second) => {
    const [leftItem, rightItem] = inOrder ? [first, second] : [second, first];
    if (!lefts.has(leftItem)) lefts.set(leftItem, await comparator.withBody(body.lhs, [first, second]));
    if (!rights.has(rightItem)) rights.set(rightItem, await comparator.withBody(body.rhs, [first, second]));
    const [left, right] = [lefts.get(leftItem), rights.get(rightItem)];
    if (!isKey(left) || !isKey(right)) return comparator(first, second);
    if (left === undefined || right === undefined) return undefined;
    return typeof left === typeof right ? operator(left, right) : comparator(first, second);
  };
}
