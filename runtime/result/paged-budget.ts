import { isRecord } from "../core/json/value.js";
import { fitResult } from "./budget.js";

/** A paged result, with the means to resume it from any of its items. */
export interface PagedResult {
  items: readonly unknown[];
  nextCursor: string | undefined;
  cursorAt(index: number): string;
}

/** Where each item stood in the walk. Middleware may have changed the items, or dropped some and left the rest alone. */
export function positionsOf(items: readonly unknown[], walked: readonly unknown[]): number[] | undefined {
  if (items.length === walked.length) return [...items.keys()];
  const texts = walked.map((item) => JSON.stringify(item));
  const positions: number[] = [];
  for (const item of items) {
    const position = texts.indexOf(JSON.stringify(item), (positions.at(-1) ?? -1) + 1);
    if (position < 0) return undefined;
    positions.push(position);
  }
  return positions;
}

/** Cuts a paged result at a whole item and moves its cursor there. Undefined if the data is no longer that result. */
export function fitPage(data: unknown, paged: PagedResult, budget: number): string | undefined {
  if (!isRecord(data) || !Array.isArray(data.items) || data.next_cursor !== paged.nextCursor) return undefined;
  const positions = positionsOf(data.items, paged.items);
  if (!positions) return undefined;
  const { items: _, ...rest } = data;
  const frame = (items: string, count: number) => {
    const next = positions[count];
    const tail = JSON.stringify({ ...rest, next_cursor: next === undefined ? paged.nextCursor : paged.cursorAt(next) });
    return `{"items":[${items}]${tail === "{}" ? "" : ","}${tail.slice(1)}`;
  };
  const texts: string[] = [];
  let length = -1;
  for (const item of data.items) {
    const text = JSON.stringify(item);
    if (texts.length > 0 && length + 1 + text.length > budget) break;
    texts.push(text);
    length += 1 + text.length;
  }
  // Cursors differ in length, so each count is tried with its own.
  while (texts.length > 1 && length + frame("", texts.length).length > budget)
    length -= 1 + (texts.pop() as string).length;
  const [first] = texts;
  if (first === undefined || length + frame("", texts.length).length <= budget)
    return frame(texts.join(","), texts.length);
  // The cursor must move on, or the caller would ask for this item for ever. So it is shown in part.
  const preview = fitResult(isRecord(data.items[0]) ? data.items[0] : null, first, budget - frame("", 1).length);
  return frame(preview.length < first.length ? preview : first, 1);
}
