// OpenAI's Chat Completions and Responses APIs, and the servers that copy them.
import type { JsonSchema } from "../../core/api.js";
import { PICTURES, type PicturesOption, splitBinary } from "./binary.js";
import { type ResponsesContent, responsesContent } from "./responses-content.js";
import { type Provider, runTurn } from "./run-calls.js";
import { strictForm } from "./strict-schema.js";
import type { CallOptionsOf, ToolSource } from "./tool-source.js";
import { ifUnfinished, unlessFinished } from "./unfinished-turn.js";
import type { ExpiryOption, TurnAnswers, TurnOptions, TurnProgress, TurnState } from "./waiting/api.js";
import { resumeTurn, startTurn } from "./waiting/turn.js";

export type { TurnAnswers, TurnQuestion, TurnState } from "./waiting/api.js";

interface DefinitionOptions {
  /** Use strict mode for each tool whose schema it can express. Default false. */
  strict?: boolean | undefined;
}

interface FunctionDefinition {
  name: string;
  description: string;
  parameters: JsonSchema;
  strict: boolean;
}

interface ChatMessage {
  role: "assistant";
  refusal?: string | null | undefined;
  tool_calls?: readonly { id: string; function?: { name: string; arguments: string } }[] | null | undefined;
}

interface ChatChoice {
  message: ChatMessage;
  finish_reason?: string | null | undefined;
}

type ToolMessage = { role: "tool"; tool_call_id: string; content: string };
type FunctionCallOutput = { type: "function_call_output"; call_id: string; output: ResponsesContent };

interface ResponsesTurn {
  output: readonly { type?: string | null | undefined; status?: unknown; content?: unknown }[];
  status?: string | null | undefined;
  incomplete_details?: { reason?: string | undefined } | null | undefined;
}

interface FunctionCallItem {
  type: "function_call";
  call_id: string;
  name: string;
  arguments: string;
}

/** `strict` is always stated: left out, the Responses API makes a schema strict by rules of its own. */
async function functionsOf(registry: ToolSource, options: DefinitionOptions): Promise<FunctionDefinition[]> {
  return (await registry.tools()).map(({ name, description, parameters }) => {
    const schema = options.strict ? strictForm(parameters).schema : undefined;
    return { name, description, parameters: schema ?? parameters, strict: schema !== undefined };
  });
}

/** The `tools` of a Chat Completions request. */
export async function chatTools(
  registry: ToolSource,
  options: DefinitionOptions = {},
): Promise<{ type: "function"; function: FunctionDefinition }[]> {
  return (await functionsOf(registry, options)).map((definition) => ({ type: "function", function: definition }));
}

const CHAT: Provider<ChatChoice | ChatMessage, ToolMessage> = {
  name: "Chat",
  read(turn, verb) {
    // Taken for a message, it would seem to hold no calls, and the agent's loop would end.
    if ("choices" in turn)
      throw new TypeError(`${verb}ChatCalls takes completion.choices[0] or choices[0].message, not the completion.`);
    const { message, finish_reason }: ChatChoice = "message" in turn ? turn : { message: turn };
    const calls = (message.tool_calls ?? []).flatMap(({ id, function: called }) =>
      called ? { id, name: called.name, args: called.arguments } : [],
    );
    return { calls, unfinished: message.refusal ? "refusal" : ifUnfinished(finish_reason) };
  },
  // A tool message holds only text.
  replyTo: ({ id }, result) => ({ role: "tool", tool_call_id: id, content: splitBinary(result, undefined).text }),
  join: (messages) => messages,
};

/**
 * Runs the function calls of a choice, and gives the messages to append after its message: none if it has none.
 * The message alone is taken too, but only the choice tells whether the turn was cut.
 */
export async function runChatCalls<Source extends ToolSource>(
  registry: Source,
  turn: ChatChoice | ChatMessage,
  options?: CallOptionsOf<Source>,
): Promise<ToolMessage[]> {
  return runTurn(CHAT, registry, turn, options);
}

/** As `runChatCalls`, but stops before the first call that needs approval, and then gives questions and a state. */
export function startChatCalls<Source extends ToolSource>(
  registry: Source,
  turn: ChatChoice | ChatMessage,
  options?: TurnOptions<Source> & ExpiryOption,
): Promise<TurnProgress<ToolMessage>> {
  return startTurn(CHAT, registry, turn, options);
}

/** Runs the rest of a turn that `startChatCalls` stopped, once, and gives the whole turn's results. */
export function resumeChatCalls<Source extends ToolSource>(
  registry: Source,
  state: TurnState,
  answers: TurnAnswers,
  options?: TurnOptions<Source>,
): Promise<TurnProgress<ToolMessage>> {
  return resumeTurn(CHAT, registry, state, answers, options);
}

/** The `tools` of a Responses request. */
export async function responsesTools(
  registry: ToolSource,
  options: DefinitionOptions = {},
): Promise<({ type: "function" } & FunctionDefinition)[]> {
  return (await functionsOf(registry, options)).map((definition) => ({ type: "function", ...definition }));
}

function whyUnfinished({ output, status, incomplete_details }: ResponsesTurn): string | undefined {
  if (output.some(({ content }) => Array.isArray(content) && content.some((part) => part?.type === "refusal")))
    return "refusal";
  // A hosted tool, such as a web search, may be incomplete in a turn that is whole.
  const hasCutCall = output.some((item) => item.type === "function_call" && item.status === "incomplete");
  return incomplete_details?.reason || unlessFinished(status) || (hasCutCall ? "incomplete" : undefined);
}

const RESPONSES: Provider<ResponsesTurn, FunctionCallOutput> = {
  name: "Responses",
  read: (response) => ({
    calls: response.output
      .filter((item): item is FunctionCallItem => item.type === "function_call")
      .map((item) => ({ id: item.call_id, name: item.name, args: item.arguments })),
    unfinished: whyUnfinished(response),
  }),
  replyTo: ({ id }, result, pictures) => ({
    type: "function_call_output",
    call_id: id,
    output: responsesContent(splitBinary(result, pictures ? PICTURES : undefined)),
  }),
  join: (items) => items,
};

/** Runs the function calls of a response, and gives the input items that answer them: none if it has none. */
export async function runResponsesCalls<Source extends ToolSource>(
  registry: Source,
  response: ResponsesTurn,
  options?: CallOptionsOf<Source> & PicturesOption,
): Promise<FunctionCallOutput[]> {
  return runTurn(RESPONSES, registry, response, options);
}

/** As `runResponsesCalls`, but stops before the first call that needs approval, and then gives questions and a state. */
export function startResponsesCalls<Source extends ToolSource>(
  registry: Source,
  response: ResponsesTurn,
  options?: TurnOptions<Source> & ExpiryOption & PicturesOption,
): Promise<TurnProgress<FunctionCallOutput>> {
  return startTurn(RESPONSES, registry, response, options);
}

/** Runs the rest of a turn that `startResponsesCalls` stopped, once, and gives the whole turn's results. */
export function resumeResponsesCalls<Source extends ToolSource>(
  registry: Source,
  state: TurnState,
  answers: TurnAnswers,
  options?: TurnOptions<Source>,
): Promise<TurnProgress<FunctionCallOutput>> {
  return resumeTurn(RESPONSES, registry, state, answers, options);
}
