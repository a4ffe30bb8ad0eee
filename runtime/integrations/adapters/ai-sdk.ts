// The Vercel AI SDK, version 6 and later. It runs no call of a turn that was cut or refused.
import type { ToolError } from "../../core/api.js";
import type { Json } from "../../core/json/value.js";
import { LIMITS } from "../../core/limits.js";
import { fitError } from "../../result/budget.js";
import { decisionOn, type Execution } from "./ai-sdk-approval.js";
import { type PicturesOption, picturesIf, splitBinary } from "./binary.js";
import { type ApprovalOption, approverFor, mustAsk } from "./framework-approval.js";
import type { ToolSource } from "./tool-source.js";

export { aiSdkApproval } from "./ai-sdk-approval.js";

interface Options<Schema, Source extends ToolSource> extends ApprovalOption<Source>, PicturesOption {
  /** `jsonSchema` of the package `ai`. */
  jsonSchema: (schema: object) => Schema;
}

/** `image-data` is the one form of a picture that versions 6 and 7 both take. */
type Content = ({ type: "text"; text: string } | { type: "image-data"; mediaType: string; data: string })[];

type ModelOutput =
  { type: "text"; value: string } | { type: "content"; value: Content } | { type: "json"; value: Json };

interface AiSdkTool<Schema> {
  description: string;
  inputSchema: Schema;
  strict: false;
  needsApproval: false | ((input: unknown) => Promise<boolean>);
  execute(input: unknown, execution: Execution): Promise<string | Content>;
  toModelOutput(result: { output: unknown }): ModelOutput;
}

/** It goes by the output alone, which may come from a stored conversation, or from a program's own `execute`. */
function toModelOutput({ output }: { output: unknown }): ModelOutput {
  if (typeof output === "string") return { type: "text", value: output };
  if (Array.isArray(output) && output.at(-1)?.type === "image-data") return { type: "content", value: output };
  return { type: "json", value: (output ?? null) as Json };
}

function withApprovalHint(error: ToolError): string {
  const hint = 'An "approved" of the setting toolApproval counts only if that is wrapped in aiSdkApproval().';
  return fitError({ ...error, message: `${error.message} ${hint}` }, LIMITS.resultChars);
}

/** The `tools` of `generateText`, `streamText` or an agent. A `confirm` tool pauses with an approval request. */
export async function aiSdkTools<Schema, Source extends ToolSource = ToolSource>(
  registry: Source,
  options: Options<Schema, Source>,
): Promise<Record<string, AiSdkTool<Schema>>> {
  const { jsonSchema, approve, context } = options;
  const listed = await registry.tools();
  const tools = listed.map(({ name, description, parameters, confirm }) => {
    const tool: AiSdkTool<Schema> = {
      description,
      inputSchema: jsonSchema(parameters),
      // Left out, OpenAI's Responses API makes the schema strict by rules of its own.
      strict: false,
      needsApproval: confirm && !approve && ((args) => mustAsk(registry, listed, { name, args })),
      async execute(input, execution) {
        const approver = approve ?? approverFor(confirm ? decisionOn(input, execution) : undefined);
        const result = await registry.invoke(name, input, {
          context,
          signal: execution.abortSignal,
          approve: approver,
        });
        // The SDK flags a thrown error as one, and gives the model its message.
        if (!result.ok)
          throw new Error(
            !approver && result.error.code === "not_approved" ? withApprovalHint(result.error) : result.text,
          );
        const { text, attachments } = splitBinary(result, picturesIf(options));
        const pictures = attachments.map(({ mimeType, base64 }) => ({
          type: "image-data" as const,
          mediaType: mimeType,
          data: base64,
        }));
        return pictures.length > 0 ? [{ type: "text", text }, ...pictures] : text;
      },
      toModelOutput,
    };
    return [name, tool] as const;
  });
  return Object.fromEntries(tools);
}
