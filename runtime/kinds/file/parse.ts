// `op: parse`: the value of a whole file or of a text, by `output.format`.
import type { CallContext } from "../../context/call-context.js";
import { messageOf, ToolFailure } from "../../core/failure.js";
import { parseKeepingDigits } from "../../core/json/exact-numbers.js";
import { LOCAL_SETTINGS } from "../../local/settings.js";
import { readBytes, readTextFile } from "../../local/storage.js";
import type { OutputPlan } from "../../plan/project.js";
import { readBody } from "../../readers/body.js";

type Format = OutputPlan["format"];

function parseJson(text: string): unknown {
  try {
    return parseKeepingDigits(text);
  } catch (thrown) {
    // The parser may quote a few characters, which could be a piece of a secret.
    const cause = messageOf(thrown).replace(/, (?:\.\.\.)?".*|^".*/s, "");
    throw new ToolFailure("invalid_response", `The data could not be read as JSON: ${cause || "it is no value"}.`);
  }
}

export function parseText(text: string, format: Format, context: CallContext): unknown {
  if (format === "json") return parseJson(text.replace(/^\ufeff/, ""));
  // The text is decoded already, whatever encoding its markup declares.
  return readBody(Buffer.from(text), format === "binary" ? "" : "; charset=utf-8", format, "", context);
}

export function parseFile(path: string, given: string, format: Format, context: CallContext): unknown {
  const { maxFileBytes } = context.host.resource(LOCAL_SETTINGS);
  return format === "binary"
    ? readBody(readBytes(path, maxFileBytes, given), "", format, "", context)
    : parseText(readTextFile(path, maxFileBytes, given).text, format, context);
}
