import { ToolFailure } from "../../core/failure.js";
import { isRecord } from "../../core/json/value.js";
import { counted } from "../../core/quantities.js";
import { prefixFittingJson } from "../../result/budget.js";

const linesOf = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** The lines from `first`, with where to go on from if there are more. */
export function readLines(text: string, first: number, limit = Infinity) {
  const lines = linesOf(text);
  if (first > Math.max(1, lines.length))
    throw new ToolFailure("file_error", `There is no line ${first}: the file has ${counted(lines.length, "line")}.`);
  const next = first + limit;
  return {
    content: lines.slice(first - 1, next - 1).join(""),
    total_lines: lines.length,
    ...(next <= lines.length && { next_offset: next }),
  };
}

/** Cuts what `readLines` gave at a whole line, and moves `next_offset` there. */
export function fitLines(data: unknown, first: number, total: number, budget: number): string | undefined {
  if (!isRecord(data) || typeof data.content !== "string" || data.total_lines !== total) return undefined;
  const frame = (content: string, next: number | undefined) =>
    JSON.stringify({ truncated: true, content, total_lines: total, next_offset: next });
  const room = budget - frame("", total).length;
  if (room <= 0) return undefined;
  const start = prefixFittingJson(data.content, room);
  // One line that is too long is shown in part, so that the reader can still get past it.
  const content = start.slice(0, start.lastIndexOf("\n") + 1) || start;
  const next = first + linesOf(content).length;
  return frame(content, next <= total ? next : undefined);
}
