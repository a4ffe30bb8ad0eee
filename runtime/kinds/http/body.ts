import { joinBytes, utf8Of } from "../../core/bytes.js";
import { ToolFailure } from "../../core/failure.js";
import { stringifyExact } from "../../core/json/exact-numbers.js";
import { getOwn, isRecord } from "../../core/json/value.js";
import { isWellFormed } from "../../core/unicode.js";
import type { HttpPlan } from "../../plan/project.js";
import { toText } from "../../templates/helpers.js";
import { FileValue } from "../../templates/value-tree.js";
import { appendPairs, forEachLeaf } from "./query.js";

export interface Body {
  content: string | Uint8Array;
  contentType: string;
}

function fieldsOf(value: unknown): [string, unknown][] {
  if (isRecord(value)) return Object.entries(value);
  throw new ToolFailure("transform_error", "The body of a form must be an object.");
}

function wellFormed(text: string): string {
  if (isWellFormed(text)) return text;
  throw new URIError("unpaired surrogate");
}

function encodeForm(value: unknown, { paramStyles }: HttpPlan): Body {
  const pairs: string[] = [];
  for (const [key, field] of fieldsOf(value)) appendPairs(pairs, key, field, getOwn(paramStyles, key));
  return { content: pairs.join("&"), contentType: "application/x-www-form-urlencoded" };
}

/** Written here because FormData turns each line break in a field into CRLF, and the text must arrive as it is. */
function encodeMultipart(value: unknown, { paramStyles }: HttpPlan): Body {
  const boundary = `hermes-${crypto.randomUUID()}`;
  const quoted = (name: string) => `"${wellFormed(name).replace(/["\\\r\n]/g, encodeURIComponent)}"`;
  const chunks: Uint8Array[] = [];
  for (const [key, field] of fieldsOf(value)) {
    const style = getOwn(paramStyles, key);
    forEachLeaf(key, field, style, (name, leaf) => {
      const isFile = leaf instanceof FileValue;
      const filename = isFile && leaf.filename ? `; filename=${quoted(leaf.filename)}` : "";
      const details = isFile ? `${filename}\r\nContent-Type: ${leaf.contentType}` : "";
      const text = Array.isArray(leaf)
        ? leaf.map(toText).join(style === "space" ? " " : style === "pipe" ? "|" : ",")
        : isFile
          ? ""
          : toText(leaf);
      chunks.push(
        utf8Of(`--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}${details}\r\n\r\n`),
        isFile ? leaf.bytes : utf8Of(wellFormed(text)),
        utf8Of("\r\n"),
      );
    });
  }
  return {
    content: joinBytes([...chunks, utf8Of(`--${boundary}--\r\n`)]),
    contentType: `multipart/form-data; boundary=${boundary}`,
  };
}

/** Throws a URIError on broken Unicode, which only JSON can carry. */
export function encodeBody(value: unknown, plan: HttpPlan): Body {
  if (value instanceof FileValue) return { content: value.bytes, contentType: value.contentType };
  if (plan.bodyType === undefined) return { content: stringifyExact(value), contentType: "application/json" };
  if (plan.bodyType === "text") return { content: wellFormed(toText(value)), contentType: "text/plain; charset=utf-8" };
  return plan.bodyType === "form" ? encodeForm(value, plan) : encodeMultipart(value, plan);
}
