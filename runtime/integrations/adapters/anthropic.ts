// Anthropic's Messages API. Its strict mode is left off: a whole request may have only 24 optional parameters in it.
import type { ParametersSchema } from "../../core/api.js";
import { type ModelResult, type PicturesOption, picturesIf, splitBinary } from "./binary.js";
import { runCalls } from "./run-calls.js";
import type { CallOptionsOf, ToolSource } from "./tool-source.js";
import { unlessFinished } from "./unfinished-turn.js";

interface Turn {
  content: string | readonly { type: string }[];
  stop_reason?: string | null | undefined;
}

interface ToolUse {
  type: "tool_use";
  id: string;
  name: string;
  input: unknown;
}

type PictureType = "image/png" | "image/jpeg" | "image/gif" | "image/webp";
type Block =
  { type: "text"; text: string } | { type: "image"; source: { type: "base64"; media_type: PictureType; data: string } };

interface ToolResults {
  role: "user";
  content: { type: "tool_result"; tool_use_id: string; content: string | Block[]; is_error?: true }[];
}

/** Anthropic refuses these at the root, where a tool in code may have them. The registry still enforces them. */
function withPlainRoot(parameters: ParametersSchema): ParametersSchema {
  const { anyOf, oneOf, allOf, ...plain } = parameters;
  if (!anyOf && !oneOf && !allOf) return parameters;
  const rule = `The arguments must also fit this schema: ${JSON.stringify({ anyOf, oneOf, allOf })}`;
  return { ...plain, description: [plain.description, rule].filter(Boolean).join(" ") };
}

/** The `tools` of a Messages request. */
export async function anthropicTools(
  registry: ToolSource,
): Promise<{ name: string; description: string; input_schema: ParametersSchema }[]> {
  const tools = await registry.tools();
  return tools.map(({ name, description, parameters }) => ({
    name,
    description,
    input_schema: withPlainRoot(parameters),
  }));
}

function contentOf({ text, attachments }: ModelResult): string | Block[] {
  const pictures = attachments.map(
    ({ mimeType, base64 }): Block => ({
      type: "image",
      source: { type: "base64", media_type: mimeType as PictureType, data: base64 },
    }),
  );
  return pictures.length > 0 ? [{ type: "text", text }, ...pictures] : text;
}

/**
 * Runs the tool calls of a message, and gives what to append after it: one user message, or none if it has no calls.
 * Pass the message as the API gave it, since its `stop_reason` tells whether it was cut.
 */
export async function runAnthropicCalls<Source extends ToolSource>(
  registry: Source,
  message: Turn,
  options?: CallOptionsOf<Source> & PicturesOption,
): Promise<ToolResults[]> {
  const calls = (typeof message.content === "string" ? [] : message.content)
    .filter((block): block is ToolUse => block.type === "tool_use")
    .map(({ id, name, input }) => ({ id, name, args: input }));
  const results = await runCalls(registry, calls, options, unlessFinished(message.stop_reason));
  const content = results.map(([{ id }, result]): ToolResults["content"][number] => ({
    type: "tool_result",
    tool_use_id: id,
    content: contentOf(splitBinary(result, picturesIf(options))),
    ...(!result.ok && { is_error: true }),
  }));
  return content.length > 0 ? [{ role: "user", content }] : [];
}
