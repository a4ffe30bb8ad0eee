// Under `auto` a table or a list of lines is text, in which a transform finds no field.
import { ToolFailure } from "../../core/failure.js";
import { realOf } from "../../jsonata/masked.js";
import type { OutputPlan } from "../../plan/project.js";
import { mimeTypeOf } from "../../readers/decode.js";
import type { ReadReply } from "./message.js";

const FORMATS = { ndjson: /ndjson$|jsonl$/, csv: /csv$|tab-separated-values$/, sse: /event-stream$/, yaml: /yaml$/ };
const NAMES_A_FIELD = /(?<![\w$.])(?:\$\.|\$results|(?!(?:true|false|null|and|or|in|function)\b)[\p{L}_`])/u;
/** `$` itself, a function that takes it unasked, or the reply's head: with these, nothing may be the right result. */
const MAY_MEAN_TEXT =
  /\$(?![\w.[])|\$(?:match|split|substring|string|trim|contains|replace|length|eval|pad|upper|lower|base64|status|headers)/;

/** Gives the result back, unless it is empty only because the transform took the text for data. */
export function unlessUnread(result: unknown, { body, status = 0, headers }: ReadReply, output: OutputPlan): unknown {
  const value = realOf(result);
  if (typeof value !== "object" || Object.keys(value ?? {}).length > 0 || status >= 300) return result;
  const type = mimeTypeOf(String(headers?.["content-type"]));
  const [format] = Object.entries(FORMATS).find(([, pattern]) => pattern.test(type)) ?? [];
  const source = output.transform?.jsonata.replace(/"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\/\*.*?\*\//gs, "") ?? "";
  if (!format || !String(body).trim() || !NAMES_A_FIELD.test(source) || MAY_MEAN_TEXT.test(source)) return result;
  throw new ToolFailure(
    "invalid_response",
    `The reply (${type}) was read as text, in which the transform finds no field. State "format: ${format}" under "output".`,
  );
}
