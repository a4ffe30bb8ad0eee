// What a LangGraph state tells about the model's turn that made a call.
import type { InvokeResult } from "../../core/api.js";
import { type Fields, isRecord } from "../../core/json/value.js";
import { type Carrier, splitBinary } from "./binary.js";
import { responsesContent } from "./responses-content.js";
import { ifUnfinished } from "./unfinished-turn.js";

export interface TurnCall {
  id?: string | undefined;
  name: string;
  args: unknown;
}

export interface Turn {
  tool_calls?: TurnCall[];
  response_metadata?: Fields;
  additional_kwargs?: Fields;
}

/** Each provider's package keeps its API's own name. */
const REASON_KEYS = ["finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason", "status"];

export const isCall =
  (own: TurnCall) =>
  ({ id, name }: TurnCall) =>
    id !== undefined && id === own.id && name === own.name;

/** The message that holds the call. There is none for a tool that is invoked outside a graph. */
export function turnOf(own: TurnCall, state: unknown): Turn | undefined {
  const messages: unknown = isRecord(state) ? state.messages : state;
  if (!Array.isArray(messages)) return undefined;
  return messages.findLast((message: Turn | undefined) => message?.tool_calls?.some(isCall(own)));
}

const reasonsOf = ({ response_metadata, additional_kwargs }: Turn = {}) =>
  REASON_KEYS.flatMap((key) => response_metadata?.[key] ?? additional_kwargs?.[key] ?? []);

export const whyUnfinished = (turn: Turn | undefined) =>
  turn?.additional_kwargs?.refusal ? "refusal" : reasonsOf(turn).map(ifUnfinished).find(Boolean);

/**
 * A tool message's content. LangChain's packages for OpenAI and Gemini turn its standard image block into JSON text, or
 * put it where the API refuses it. So a turn that came from an API gets a picture only in a form known to arrive.
 */
export function contentFor(turn: Turn | undefined, result: InvokeResult, carrier: Carrier | undefined) {
  const { model_provider: provider, status } = turn?.response_metadata ?? {};
  // Only the Responses API gives a turn a status.
  if (provider === "openai" && status) return responsesContent(splitBinary(result, carrier));
  const takesBlocks = provider ? provider === "anthropic" : reasonsOf(turn).length === 0;
  const { text, attachments } = splitBinary(result, takesBlocks ? carrier : undefined);
  const pictures = attachments.map(({ mimeType, base64 }) => ({ type: "image", mimeType, data: base64 }));
  return pictures.length > 0 ? [{ type: "text", text }, ...pictures] : text;
}
