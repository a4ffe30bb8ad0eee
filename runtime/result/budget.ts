import type { ToolError } from "../core/api.js";
import { isRecord } from "../core/json/value.js";
import { previewObject } from "./object-preview.js";
import { prefixFittingJson } from "./text-cut.js";

export { cutText, prefixFittingJson } from "./text-cut.js";

/** Even under a tiny budget, an error must say something. */
const SHORTEST_ERROR_MESSAGE = 40;

function cutList(items: readonly unknown[], budget: number): string {
  const frame = (kept: string, omitted: number) => `{"truncated":true,"items":[${kept}],"omitted":${omitted}}`;
  let kept = "";
  let count = 0;
  for (const item of items) {
    const addition = (count > 0 ? "," : "") + JSON.stringify(item);
    if (kept.length + addition.length + frame("", items.length - count - 1).length > budget) break;
    kept += addition;
    count++;
  }
  return frame(kept, items.length - count);
}

/** JSON text of at most `budget` characters, given the data and its whole JSON text. */
export function fitResult(data: unknown, text: string, budget: number): string {
  if (text.length <= budget) return text;
  if (Array.isArray(data)) return cutList(data, budget);
  const preview = isRecord(data) && previewObject(text, budget);
  if (preview) return preview;
  const room = budget - JSON.stringify({ truncated: true, preview: "" }).length;
  return JSON.stringify({ truncated: true, preview: prefixFittingJson(typeof data === "string" ? data : text, room) });
}

export function fitError({ message, code, retryable, status }: ToolError, budget: number): string {
  const frame = (error: string) => JSON.stringify({ error, code, retryable, status });
  const whole = frame(message);
  if (whole.length <= budget || message.length <= SHORTEST_ERROR_MESSAGE) return whole;
  return frame(`${prefixFittingJson(message, Math.max(budget - frame("…").length, SHORTEST_ERROR_MESSAGE))}…`);
}
