// Anthropic's Messages API. Its strict mode is left off: a whole request may have only 24 optional parameters in it.
import type { ParametersSchema } from "../../core/api.js";
import { type ModelResult, PICTURES, type PicturesOption, splitBinary } from "./binary.js";
import { type Provider, runTurn } from "./run-calls.js";
import type { CallOptionsOf, ToolSource } from "./tool-source.js";
import { unlessFinished } from "./unfinished-turn.js";
import type { ExpiryOption, TurnAnswers, TurnOptions, TurnProgress, TurnState } from "./waiting/api.js";
import { resumeTurn, startTurn } from "./waiting/turn.js";

export type { TurnAnswers, TurnQuestion, TurnState } from "./waiting/api.js";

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

const ANTHROPIC: Provider<Turn, ToolResults["content"][number], ToolResults> = {
  name: "Anthropic",
  read: ({ content, stop_reason }) => ({
    calls: (typeof content === "string" ? [] : content)
      .filter((block): block is ToolUse => block.type === "tool_use")
      .map(({ id, name, input }) => ({ id, name, args: input })),
    unfinished: unlessFinished(stop_reason),
  }),
  replyTo: ({ id }, result, pictures) => ({
    type: "tool_result",
    tool_use_id: id,
    content: contentOf(splitBinary(result, pictures ? PICTURES : undefined)),
    ...(!result.ok && { is_error: true }),
  }),
  join: (content) => (content.length > 0 ? [{ role: "user", content }] : []),
};

/**
 * Runs the tool calls of a message, and gives what to append after it: one user message, or none if it has no calls.
 * Pass the message as the API gave it, since its `stop_reason` tells whether it was cut.
 */
export async function runAnthropicCalls<Source extends ToolSource>(
  registry: Source,
  message: Turn,
  options?: CallOptionsOf<Source> & PicturesOption,
): Promise<ToolResults[]> {
  return runTurn(ANTHROPIC, registry, message, options);
}

/** As `runAnthropicCalls`, but stops before the first call that needs approval, and then gives questions and a state. */
export function startAnthropicCalls<Source extends ToolSource>(
  registry: Source,
  message: Turn,
  options?: TurnOptions<Source> & ExpiryOption & PicturesOption,
): Promise<TurnProgress<ToolResults>> {
  return startTurn(ANTHROPIC, registry, message, options);
}

/** Runs the rest of a turn that `startAnthropicCalls` stopped, once, and gives the whole turn's results. */
export function resumeAnthropicCalls<Source extends ToolSource>(
  registry: Source,
  state: TurnState,
  answers: TurnAnswers,
  options?: TurnOptions<Source>,
): Promise<TurnProgress<ToolResults>> {
  return resumeTurn(ANTHROPIC, registry, state, answers, options);
}
