// YAML as the compiler sees it: aliases and merge keys resolved, and every value with its place.
import { type Fields, setOwn } from "../../runtime/core/json/value.js";
import type { Place } from "../diagnostics/source-file.js";

export interface Scalar extends Place {
  kind: "scalar";
  value: string | number | bigint | boolean | null;
  /** The value as text, as it was written: `01234`, `1.10`. */
  spelling: string;
}

export interface List extends Place {
  kind: "list";
  items: Node[];
}

export interface Entry {
  key: Scalar;
  value: Node;
}

export interface Mapping extends Place {
  kind: "map";
  entries: Map<string, Entry>;
  /** An invalid entry was reported and removed, so something missing here may not be news. */
  damaged?: boolean;
}

export type Node = Scalar | List | Mapping;
type Maybe = Node | undefined;

export function entryOf(node: Maybe, key: string): Entry | undefined {
  return node?.kind === "map" ? node.entries.get(key) : undefined;
}

export function field(node: Maybe, key: string): Maybe {
  return entryOf(node, key)?.value;
}

export function entriesOf(node: Maybe): Entry[] {
  return node?.kind === "map" ? [...node.entries.values()] : [];
}

export function isNull(node: Maybe): boolean {
  return node?.kind === "scalar" && node.value === null;
}

export function isDamaged(node: Maybe): boolean {
  return node?.kind === "map" && node.damaged === true;
}

/** A list's items; any other value counts as a list of one. */
export function itemsOf(node: Maybe): Node[] {
  return node?.kind === "list" ? node.items : node === undefined || isNull(node) ? [] : [node];
}

export function scalarOf(node: Maybe): Scalar | undefined {
  return node?.kind === "scalar" && node.value !== null ? node : undefined;
}

export function scalarsOf(node: Maybe): Scalar[] {
  return itemsOf(node).flatMap((item) => scalarOf(item) ?? []);
}

export function textOf(node: Maybe): string | undefined {
  return scalarOf(node)?.spelling;
}

/** The names in a list, or undefined for none, so that plans stay free of empty lists. */
export function namesOf(node: Maybe): string[] | undefined {
  const names = scalarsOf(node).map(({ spelling }) => spelling);
  return names.length > 0 ? [...new Set(names)] : undefined;
}

export function flagOf(node: Maybe): boolean | undefined {
  const value = scalarOf(node)?.value;
  if (typeof value !== "string") return typeof value === "boolean" ? value : undefined;
  return /^(?:yes|y|on|true)$/i.test(value) ? true : /^(?:no|n|off|false)$/i.test(value) ? false : undefined;
}

export function numberOf(node: Maybe): number | undefined {
  const value = scalarOf(node)?.value;
  return typeof value === "number" || typeof value === "bigint" ? Number(value) : undefined;
}

/** The plain value, in which an integer beyond 2^53 is rounded. */
export function plainValue(node: Node): unknown {
  if (node.kind === "scalar") return typeof node.value === "bigint" ? Number(node.value) : node.value;
  if (node.kind === "list") return node.items.map(plainValue);
  const fields: Fields = {};
  for (const [key, { value }] of node.entries) setOwn(fields, key, plainValue(value));
  return fields;
}
