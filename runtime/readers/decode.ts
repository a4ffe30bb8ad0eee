import { BoundedCache } from "../core/bounded-cache.js";
import { base64Of } from "../core/bytes.js";
import { ToolFailure } from "../core/failure.js";
import { parseKeepingDigits } from "../core/json/exact-numbers.js";
import { isUtf8, markedEncoding, namedEncoding, textOf } from "../core/text.js";
import type { OutputPlan } from "../plan/project.js";
import { summarizeBody } from "../result/error-body.js";

const JSON_TYPE = /[/+]json$/;
const TEXT_TYPE =
  /^text\/|[/+](?:xml|yaml|x-yaml|toml|javascript|x-ndjson|jsonl|x-www-form-urlencoded|sql|graphql|x-sh)$/;

export const charsetOf = (contentType: string) => /;\s*charset\s*=\s*"?([^\s;"]+)/i.exec(contentType)?.[1];

export function decodeText(bytes: Uint8Array, contentType: string): string {
  return textOf(bytes, charsetOf(contentType));
}

/** A server sends the same few content types, and reading one takes as long as parsing a short reply. */
const contentTypes = new BoundedCache<string, { mimeType: string; isJson: boolean; encoding: string }>(16);

function readContentType(contentType: string) {
  const mimeType = mimeTypeOf(contentType);
  return { mimeType, isJson: JSON_TYPE.test(mimeType), encoding: namedEncoding(charsetOf(contentType)) };
}

function parseJson(bytes: Uint8Array, encoding: string, mimeType: string): unknown {
  const text = textOf(bytes, encoding);
  try {
    return parseKeepingDigits(text, encoding === "utf-8" && !markedEncoding(bytes) ? bytes : undefined);
  } catch {
    if (text.trim() === "") return null;
    // The parser's own message quotes a few characters, which could be the start of a secret.
    const message = `The reply (${mimeType || "no content type"}) is not valid JSON: ${summarizeBody(text)}`;
    throw new ToolFailure("invalid_response", message);
  }
}

export function jsonOrText(text: string): unknown {
  try {
    return parseKeepingDigits(text);
  } catch {
    return text;
  }
}

export function mimeTypeOf(contentType: string): string {
  return (contentType.split(/[;,]/)[0] ?? "").trim().toLowerCase();
}

/** The markup to convert a reply from, if any. */
export function markupOf(contentType: string, format: OutputPlan["format"]): "xml" | "html" | undefined {
  if (format) return format === "xml" || format === "html" ? format : undefined;
  if (!contentType.includes("ml")) return undefined;
  const mimeType = mimeTypeOf(contentType);
  return /^text\/html$|\/xhtml\+xml$/.test(mimeType)
    ? "html"
    : /^(?:text|application)\/(?:.+\+)?xml$/.test(mimeType)
      ? "xml"
      : undefined;
}

/** Markup may declare its charset itself. */
export function decodeMarkup(bytes: Uint8Array, contentType: string): string {
  const declared = /<(?:\?xml|meta)\b[^>]*?\b(?:encoding|charset)\s*=\s*["']?([\w-]+)/i.exec(
    textOf(bytes.subarray(0, 1024)),
  )?.[1];
  // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
  return textOf(bytes, charsetOf(contentType) ?? (/^utf-16/i.test(declared ?? "") ? undefined : declared));
}

/** The value of a reply's body, by the stated format or else by its content type. */
export function decodeBody(bytes: Uint8Array, contentType: string, format: OutputPlan["format"]): unknown {
  if (bytes.length === 0) return null;
  const { mimeType, isJson, encoding } = contentTypes.obtain(contentType, readContentType);
  if (format === "json" || (!format && isJson)) return parseJson(bytes, encoding, mimeType);
  if (format === "text" || (!format && TEXT_TYPE.test(mimeType))) return decodeText(bytes, contentType);
  // Such as application/x-amz-json-1.1. Others, such as application/json-seq, are no single value.
  if (!format && mimeType.includes("json")) return jsonOrText(decodeText(bytes, contentType));
  if (!format && mimeType === "" && !bytes.includes(0) && isUtf8(bytes)) return jsonOrText(textOf(bytes));
  if (!format && /charset=/i.test(contentType) && !/^(?:image|audio|video)\/|octet-stream|pdf/.test(mimeType)) {
    return decodeText(bytes, contentType);
  }
  return { mime_type: mimeType || "application/octet-stream", base64: base64Of(bytes) };
}
