// A tool's result as one value.
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/client";
import { compact } from "../../core/json/value.js";
import { jsonOrText } from "../../readers/decode.js";
import type { McpAnswer } from "./stand-ins.js";

function valueOfBlock(block: ContentBlock): unknown {
  switch (block.type) {
    case "text":
      return jsonOrText(block.text);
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

/** `wantsText` is for a tool that states a format, and so reads the text itself. */
export function answerOf({ content = [], structuredContent, isError }: CallToolResult, wantsText: boolean): McpAnswer {
  const texts = content.flatMap((block) => (block.type === "text" ? block.text : []));
  if (isError) return { body: texts.join("\n") || (structuredContent ?? null), isError };
  if (wantsText && texts.length > 0 && texts.length === content.length) return { body: texts.join("\n") };
  if (structuredContent !== undefined && structuredContent !== null) return { body: structuredContent };
  const values = content.map(valueOfBlock);
  return { body: values.length > 1 ? values : (values[0] ?? null) };
}
