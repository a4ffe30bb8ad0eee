import { parseBytes, parseMilliseconds } from "../../../runtime/core/quantities.js";
import { type Node, numberOf, textOf } from "../../source/nodes.js";

/** A number, or text with a unit. */
export function quantityOf(node: Node | undefined): number | string | undefined {
  return numberOf(node) ?? textOf(node);
}

export function millisecondsOf(node: Node | undefined): number | undefined {
  return parseMilliseconds(quantityOf(node));
}

export function bytesOf(node: Node | undefined): number | undefined {
  const bytes = parseBytes(quantityOf(node));
  // Beyond this, no buffer could hold the bytes anyway.
  return bytes && Math.min(bytes, 2 ** 31 - 1);
}
