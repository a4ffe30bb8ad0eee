// `output.as` and `output.keep`: other ways to put a result into a model's text. Its data stays as it is.
import { type Fields, getOwn, isRecord } from "../core/json/value.js";
import type { OutputPlan } from "../plan/project.js";
import { previewObject } from "./object-preview.js";
import { type PagedResult, positionsOf } from "./paged-budget.js";
import { suffixFittingJson } from "./text-cut.js";

/** A table with more cells than this for each value is mostly nulls, and longer than the objects. */
const MOST_CELLS_FOR_A_VALUE = 4;
const SMALL_TABLE_CELLS = 1_000;

const isObjectList = (value: unknown): value is Fields[] =>
  Array.isArray(value) && value.length > 0 && value.every(isRecord);

/** Undefined for what is no list of objects, or has too few keys in common. */
function tableOf(list: unknown): { columns: string[]; rows: unknown[][] } | undefined {
  if (!isObjectList(list)) return undefined;
  const names = new Set<string>();
  let values = 0;
  for (const item of list)
    for (const name of Object.keys(item)) {
      names.add(name);
      values++;
    }
  if (names.size * list.length > Math.max(SMALL_TABLE_CELLS, MOST_CELLS_FOR_A_VALUE * values)) return undefined;
  const columns = [...names];
  return { columns, rows: list.map((item) => columns.map((name) => getOwn(item, name) ?? null)) };
}

/** The result with a table for itself, or for each of its own fields, that is a list of objects. */
function withTables(data: unknown): unknown {
  if (!isRecord(data)) return tableOf(data) ?? data;
  return Object.fromEntries(Object.entries(data).map(([name, value]) => [name, tableOf(value) ?? value]));
}

/** The list that a cut shortens, and the result with only some of its items. */
interface Cut {
  items: unknown[];
  resultWith(kept: unknown[], asTable: boolean): unknown;
}

function cutOfList(items: unknown[]): Cut {
  return {
    items,
    resultWith: (kept, asTable) => ({
      truncated: true,
      ...((asTable && tableOf(kept)) || { items: kept }),
      omitted: items.length - kept.length,
    }),
  };
}

function cutOfPage(data: Fields, paged: PagedResult): Cut | undefined {
  const { items } = data;
  if (!Array.isArray(items) || data.next_cursor !== paged.nextCursor) return undefined;
  const positions = positionsOf(items, paged.items);
  return (
    positions && {
      items,
      resultWith(kept, asTable) {
        const page = { ...data, items: kept, next_cursor: paged.cursorAt(positions[kept.length] as number) };
        return asTable ? withTables(page) : page;
      },
    }
  );
}

/** For an object around one list, such as a stream's result. With several, a preview shares the room among them. */
function cutOfEnvelope(data: Fields): Cut | undefined {
  const lists = Object.keys(data).filter((name) => (name === "items" ? Array.isArray : isObjectList)(data[name]));
  const [name] = lists;
  if (name === undefined || lists.length > 1 || "truncated" in data || "omitted" in data) return undefined;
  const items = data[name] as unknown[];
  return {
    items,
    resultWith(kept, asTable) {
      const ending = { ...(data.complete === true && { complete: false }), omitted: items.length - kept.length };
      const result = { truncated: true, ...data, [name]: kept, ...ending };
      return asTable ? withTables(result) : result;
    },
  };
}

/** The most items, short of all, with which the text fits. */
function mostThatFit(count: number, budget: number, textWith: (count: number) => string): number {
  let low = 0;
  for (let high = Math.min(count - 1, budget); low < high; ) {
    // Growing by doubles keeps the work in proportion to the budget, however long the list is.
    const tried = Math.min(2 * low + 1, Math.ceil((low + high) / 2));
    if (textWith(tried).length <= budget) low = tried;
    else high = tried - 1;
  }
  return low;
}

function endOf(data: unknown, json: string, budget: number): string | undefined {
  if (isRecord(data)) return previewObject(json, budget, true);
  // Even a last item that is too long says more in part than not at all.
  const text = typeof data === "string" ? data : json;
  const room = budget - JSON.stringify({ truncated: true, preview: "" }).length;
  return JSON.stringify({ truncated: true, preview: suffixFittingJson(text, room) });
}

/**
 * The text of a result, or undefined where the ordinary one serves.
 * `asObjects` gives the same items with no table, for a program to read beside that text.
 */
export function presentResult(
  { as, keep }: OutputPlan,
  { data, json }: { data: unknown; json: string },
  budget: number,
  paged: PagedResult | undefined,
  asObjects: boolean,
): string | undefined {
  const asTable = as === "table";
  if (!asTable && json.length <= budget) return json;
  // As its JSON has it: a handler's or middleware's data may hold dates and undefined fields.
  const plain: unknown = asTable ? JSON.parse(json) : data;
  const whole = asTable ? JSON.stringify(withTables(plain)) : json;
  if (whole.length <= budget) return asObjects ? json : whole;
  if (json.length <= budget) return json;

  const page = paged && isRecord(plain) ? cutOfPage(plain, paged) : undefined;
  // A cursor leads on from the start of a page, so its end cannot be what is kept.
  const keepsEnd = keep === "tail" && !page;
  const cut = page ?? (Array.isArray(plain) ? cutOfList(plain) : isRecord(plain) ? cutOfEnvelope(plain) : undefined);
  if (cut) {
    const textWith = (count: number, tabled = asTable) =>
      JSON.stringify(cut.resultWith(keepsEnd ? cut.items.slice(-count) : cut.items.slice(0, count), tabled));
    const count = mostThatFit(cut.items.length, budget, textWith);
    if (count > 0) return textWith(count, asTable && !asObjects);
  }
  return keepsEnd ? endOf(plain, json, budget) : undefined;
}
