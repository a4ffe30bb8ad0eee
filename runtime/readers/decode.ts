import { isAscii, isUtf8 } from "node:buffer";
import { ToolFailure } from "../core/failure.js";
import { parseKeepingDigits } from "../core/json/exact-numbers.js";
import type { OutputPlan } from "../plan/project.js";
import { summarizeBody } from "../result/error-body.js";

const JSON_TYPE = /[/+]json$/;
const TEXT_TYPE =
  /^text\/|[/+](?:xml|yaml|x-yaml|toml|javascript|x-ndjson|jsonl|x-www-form-urlencoded|sql|graphql|x-sh)$/;
const BYTE_ORDER_MARKS: [hex: string, charset: string][] = [
  ["efbbbf", "utf-8"],
  ["fffe", "utf-16le"],
  ["feff", "utf-16be"],
];

function charsetOf(bytes: Buffer, contentType: string): string | undefined {
  const start = (bytes[0] ?? 0) >= 0xef ? bytes.toString("hex", 0, 3) : "";
  const marked = start && BYTE_ORDER_MARKS.find(([hex]) => start.startsWith(hex));
  return marked ? marked[1] : /;\s*charset\s*=\s*"?([^\s;"]+)/i.exec(contentType)?.[1]?.toLowerCase();
}

/** Most replies are ASCII, which need only be copied. */
const utf8Text = (bytes: Buffer) => bytes.toString(bytes.length > 1024 && isAscii(bytes) ? "latin1" : "utf8");

const isPlainUtf8 = (bytes: Buffer, contentType: string) =>
  bytes[0] !== 0xef && (charsetOf(bytes, contentType) ?? "utf-8") === "utf-8";

export function decodeText(bytes: Buffer, contentType: string): string {
  if (isPlainUtf8(bytes, contentType)) return utf8Text(bytes);
  try {
    const decoder = new TextDecoder(charsetOf(bytes, contentType));
    // Streaming avoids a shortcut in Node that reads windows-1252 as Latin-1 and so loses the euro sign.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    return bytes.toString();
  }
}

function parseJson(utf8: Buffer, mimeType: string): unknown {
  const text = utf8Text(utf8);
  try {
    return parseKeepingDigits(text, utf8);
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
export function decodeMarkup(bytes: Buffer, contentType: string): string {
  const declared = /<(?:\?xml|meta)\b[^>]*?\b(?:encoding|charset)\s*=\s*["']?([\w-]+)/i.exec(
    bytes.toString("latin1", 0, 1024),
  )?.[1];
  return decodeText(
    bytes,
    declared && !/^utf-16/i.test(declared) ? `${contentType}; charset=${declared}` : contentType,
  );
}

/** The value of a reply's body, by the stated format or else by its content type. */
export function decodeBody(bytes: Buffer, contentType: string, format: OutputPlan["format"]): unknown {
  if (bytes.length === 0) return null;
  // By far the commonest reply, which need not be taken apart.
  const isPlainJson = contentType === "application/json" || contentType === "application/json; charset=utf-8";
  if (isPlainJson && (format ?? "json") === "json" && (bytes[0] as number) < 0x80)
    return parseJson(bytes, "application/json");
  const mimeType = mimeTypeOf(contentType);
  if (format === "json" || (!format && JSON_TYPE.test(mimeType)))
    return parseJson(isPlainUtf8(bytes, contentType) ? bytes : Buffer.from(decodeText(bytes, contentType)), mimeType);
  if (format === "text" || (!format && TEXT_TYPE.test(mimeType))) return decodeText(bytes, contentType);
  // Such as application/x-amz-json-1.1. Others, such as application/json-seq, are no single value.
  if (!format && mimeType.includes("json")) return jsonOrText(decodeText(bytes, contentType));
  if (!format && mimeType === "" && isUtf8(bytes) && !bytes.includes(0)) return jsonOrText(decodeText(bytes, ""));
  if (!format && /charset=/i.test(contentType) && !/^(?:image|audio|video)\/|octet-stream|pdf/.test(mimeType)) {
    return decodeText(bytes, contentType);
  }
  return { mime_type: mimeType || "application/octet-stream", base64: bytes.toString("base64") };
}
