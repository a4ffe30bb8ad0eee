// The visible rows of a reply. Only what is open is walked, so a reply of any size costs little.
import type { FieldPath } from "../protocol.js";
import { counted } from "../words.js";

export interface Row {
  id: string;
  parent: string;
  depth: number;
  label: string;
  summary: string;
  kind: "string" | "number" | "branch" | "more";
  isOpen?: boolean;
  /** What a click on it picks. An item of a list has none, as a transform treats all items alike. */
  field?: FieldPath;
}

/** What the user has changed, by a row's id. */
export interface Unfolding {
  open: ReadonlyMap<string, boolean>;
  shown: ReadonlyMap<string, number>;
}

const FIRST_ITEMS = 20;
const FIRST_KEYS = 200;
/** Once this many rows are out, nothing more is open unless it was opened. */
const OPEN_ROWS = 300;
const LONGEST_VALUE = 300;

export const isBranch = (value: unknown): value is object => typeof value === "object" && value !== null;

function summaryOf(value: unknown): string {
  if (Array.isArray(value)) return `[ ${counted(value.length, "item")} ]`;
  if (isBranch(value)) return `{ ${counted(Object.keys(value).length, "field")} }`;
  return JSON.stringify(
    typeof value === "string" && value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE)}…` : value,
  );
}

export function rowsOf(reply: object, { open, shown }: Unfolding): Row[] {
  const rows: Row[] = [];
  const walk = (holder: object, parent: string, depth: number, path: FieldPath | undefined) => {
    const isList = Array.isArray(holder);
    const limit = shown.get(parent) ?? (isList ? FIRST_ITEMS : FIRST_KEYS);
    const keys = isList ? holder.slice(0, limit).map((_, index) => String(index)) : Object.keys(holder);
    // JSONata flattens a list of lists, so one is kept whole or not at all.
    const inner = isList && path?.at(-1) === null ? undefined : path;
    for (const key of keys.slice(0, limit)) {
      const value = (holder as Record<string, unknown>)[key];
      const id = `${parent}/${encodeURIComponent(JSON.stringify(key))}`;
      const field = inner && [...inner, isList ? null : key];
      const opens = isBranch(value) && Object.keys(Array.isArray(value) ? value.slice(0, 1) : value).length > 0;
      const isOpen = opens ? (open.get(id) ?? (rows.length < OPEN_ROWS && (!isList || key === "0"))) : undefined;
      const kind = isBranch(value) ? "branch" : typeof value === "string" ? "string" : "number";
      rows.push({
        id,
        parent,
        depth,
        label: key,
        summary: summaryOf(value),
        kind,
        isOpen,
        field: isList ? undefined : field,
      });
      if (isOpen) walk(value as object, id, depth + 1, field);
    }
    const left = (isList ? holder : keys).length - limit;
    if (left > 0)
      rows.push({
        id: `${parent}/${limit}`,
        parent,
        depth,
        label: "",
        summary: `Show more (${left.toLocaleString("en")} left)`,
        kind: "more",
      });
  };
  walk(reply, "", 0, []);
  return rows;
}

export const withMore = ({ open, shown }: Unfolding, { parent }: Row): Unfolding => ({
  open,
  shown: new Map(shown).set(parent, (shown.get(parent) ?? FIRST_KEYS / 2) + FIRST_KEYS),
});

export const withOpen = ({ open, shown }: Unfolding, { id }: Row, isOpen: boolean): Unfolding => ({
  open: new Map(open).set(id, isOpen),
  shown,
});
