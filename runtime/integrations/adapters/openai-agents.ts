// The OpenAI Agents SDK.
import type { JsonSchema } from "../../core/api.js";
import { sameJson } from "../../core/json/value.js";
import { dataUrl, type PicturesOption, picturesIf, splitBinary } from "./binary.js";
import { type ApprovalOption, approverFor, mustAsk } from "./framework-approval.js";
import type { ToolSource } from "./tool-source.js";
import { unfinishedTurn } from "./unfinished-turn.js";

interface RunContext {
  isToolApproved(call: { toolName: string; callId: string }): boolean | undefined;
}

interface CallDetails {
  toolCall?: { callId: string; arguments: string; status?: string | undefined } | undefined;
  signal?: AbortSignal | undefined;
}

/** The SDK's type for any schema that is not strict. It sends the schema as it is, open or closed. */
interface LooseSchema {
  type: "object";
  properties: Record<string, JsonSchema>;
  required: string[];
  additionalProperties: true;
}

type Output = string | ({ type: "text"; text: string } | { type: "image"; image: string })[];

interface ToolFields {
  name: string;
  description: string;
  parameters: LooseSchema;
  strict: false;
  needsApproval: false | ((context: unknown, input: unknown) => Promise<boolean>);
  execute(input: unknown, context?: RunContext, details?: CallDetails): Promise<Output>;
}

interface Options<Tool, Source extends ToolSource> extends ApprovalOption<Source>, PicturesOption {
  /** `tool` of the package `@openai/agents`. */
  tool: (fields: ToolFields) => Tool;
}

/** The model's own text, in which a long integer has every digit, unless something has changed the input since. */
function exactArguments(input: unknown, text: string | undefined): unknown {
  try {
    return text !== undefined && sameJson(JSON.parse(text), input) ? text : input;
  } catch {
    return input;
  }
}

/** The `tools` of an `Agent`. A `confirm` tool interrupts the run until its call is approved or rejected. */
export async function openAIAgentsTools<Tool, Source extends ToolSource = ToolSource>(
  registry: Source,
  options: Options<Tool, Source>,
): Promise<Tool[]> {
  const { tool, approve } = options;
  const listed = await registry.tools();
  return listed.map(({ name, description, parameters, confirm }) =>
    tool({
      name,
      description,
      parameters: parameters as unknown as LooseSchema,
      // The SDK's own conversion marks maps as strict too, which fails the request.
      strict: false,
      needsApproval: confirm && !approve && ((_context, args) => mustAsk(registry, listed, { name, args })),
      // A failure is returned: a thrown one reaches the model without its message.
      async execute(input, context, { toolCall, signal } = {}) {
        if (toolCall?.status === "incomplete") return unfinishedTurn(toolCall.status).text;
        const decision =
          confirm && toolCall ? context?.isToolApproved({ toolName: name, callId: toolCall.callId }) : undefined;
        const args = exactArguments(input, toolCall?.arguments);
        const result = await registry.invoke(name, args, {
          context: options.context,
          signal,
          approve: approve ?? approverFor(decision),
        });
        const { text, attachments } = splitBinary(result, picturesIf(options));
        const pictures = attachments.map((picture) => ({ type: "image" as const, image: dataUrl(picture) }));
        return pictures.length > 0 ? [{ type: "text", text }, ...pictures] : text;
      },
    }),
  );
}
