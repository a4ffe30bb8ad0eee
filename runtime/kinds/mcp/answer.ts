// A tool's result as one value.
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { compact, isRecord } from "../../core/json/value.js";
import { jsonOrText } from "../../readers/decode.js";
import { binariesIn } from "../../result/binaries.js";
import { summarizeBody } from "../../result/error-body.js";
import type { McpAnswer } from "./stand-ins.js";

/** A version, a hash or a long decimal may look like a number, and would not survive as one. */
export function valueOfText(text: string): unknown {
  const value = jsonOrText(text);
  return typeof value === "number" && String(value) !== text.trim() ? text : value;
}

function valueOfBlock(block: ContentBlock): unknown {
  switch (block.type) {
    case "text":
      return valueOfText(block.text);
    case "resource_link":
      return compact({ uri: block.uri, name: block.name, description: block.description, mime_type: block.mimeType });
    case "resource": {
      const { resource } = block;
      const { uri, mimeType } = resource;
      return "text" in resource
        ? compact({ uri, mime_type: mimeType, text: resource.text })
        : { uri, mime_type: mimeType ?? "application/octet-stream", base64: resource.blob };
    }
    default:
      return { mime_type: block.mimeType, base64: block.data };
  }
}

const binaryBlocks = (content: ContentBlock[]) =>
  binariesIn(content.filter(({ type }) => type !== "text").map(valueOfBlock));

/** Text beside a structured result repeats it, but a picture may be found nowhere else. */
function withAttachments(structured: unknown, content: ContentBlock[]): unknown {
  const binaries = binaryBlocks(content);
  if (binaries.length === 0) return structured;
  const held = new Set(binariesIn(structured).map(({ base64 }) => base64));
  const attachments = binaries.filter(({ base64 }) => !held.has(base64)).map(({ holder }) => holder);
  if (attachments.length === 0) return structured;
  const isOpen = isRecord(structured) && !("attachments" in structured);
  return isOpen ? { ...structured, attachments } : { result: structured, attachments };
}

/** An error is only words. */
function errorOf(words: unknown, content: ContentBlock[]): unknown {
  const types = binaryBlocks(content).map(({ mimeType }) => mimeType);
  if (types.length === 0) return words;
  return `${summarizeBody(words)} (It came with ${types.join(", ")}, which an error cannot carry.)`.trim();
}

/** `wantsText` is for a tool that states a format, and so reads the text itself. */
export function answerOf({ content = [], structuredContent, isError }: CallToolResult, wantsText: boolean): McpAnswer {
  const isAllText = content.every(({ type }) => type === "text");
  if (isAllText && structuredContent !== undefined && !isError && !wantsText) return { body: structuredContent };
  const texts = content.flatMap((block) => (block.type === "text" ? block.text : []));
  if (isError) return { body: errorOf(texts.join("\n") || (structuredContent ?? null), content), isError };
  if (wantsText && texts.length > 0 && isAllText) return { body: texts.join("\n") };
  if (structuredContent !== undefined) return { body: withAttachments(structuredContent, content) };
  const values = content.map(valueOfBlock);
  return { body: values.length > 1 ? values : (values[0] ?? null) };
}
