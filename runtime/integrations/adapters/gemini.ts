// Gemini's generateContent API.
import type { JsonSchema } from "../../core/api.js";
import { cloneJson } from "../../core/json/value.js";
import { type Carrier, type ModelResult, PICTURES, type PicturesOption, splitBinary } from "./binary.js";
import { type Provider, runTurn } from "./run-calls.js";
import { subschemas } from "./subschemas.js";
import type { CallOptionsOf, ToolSource } from "./tool-source.js";
import { unlessFinished } from "./unfinished-turn.js";
import type { ExpiryOption, TurnAnswers, TurnOptions, TurnProgress, TurnState } from "./waiting/api.js";
import { resumeTurn, startTurn } from "./waiting/turn.js";

export type { TurnAnswers, TurnQuestion, TurnState } from "./waiting/api.js";

interface Content {
  parts?: readonly { functionCall?: { id?: string; name?: string; args?: unknown } }[] | undefined;
}

interface Turn {
  candidates?: readonly { content?: Content | undefined; finishReason?: string | undefined }[] | undefined;
  modelVersion?: string | undefined;
}

interface Answer {
  response: Record<string, unknown>;
  parts?: { inlineData: { mimeType: string; data: string } }[];
}

interface FunctionResponses {
  role: "user";
  parts: { functionResponse: Answer & { id?: string; name: string } }[];
}

const GEMINI_PICTURES: Carrier = { ...PICTURES, types: /^image\/(?:png|jpeg|webp)$/ };
/** These refuse a request that has `parts` in a function response. */
const BEFORE_GEMINI_3 = /gemini-(?:live-)?[12]\b/;

/** Gemini does not list `const` among the keywords that it honours. */
function withoutConst(parameters: JsonSchema): JsonSchema {
  const copy = cloneJson(parameters);
  for (const [schema] of subschemas(copy)) {
    if (typeof schema.const !== "string" && typeof schema.const !== "number") continue;
    schema.enum = [schema.const];
    delete schema.const;
  }
  return copy;
}

/** The `tools` of a request's config. `parametersJsonSchema` takes JSON Schema, where `parameters` refuses much of it. */
export async function geminiTools(
  registry: ToolSource,
): Promise<{ functionDeclarations: { name: string; description: string; parametersJsonSchema: JsonSchema }[] }[]> {
  const functionDeclarations = (await registry.tools()).map(({ name, description, parameters }) => ({
    name,
    description,
    parametersJsonSchema: withoutConst(parameters),
  }));
  return functionDeclarations.length > 0 ? [{ functionDeclarations }] : [];
}

/** Read from the text, which keeps to the tool's budget where the data does not. */
function answerOf({ ok, text, attachments }: ModelResult): Answer {
  if (!ok) return { response: JSON.parse(text) };
  // Gemini takes the key `$ref`, at any depth, for the name of a part, and refuses the request if there is none.
  const output = text.includes('"$ref":') ? text : JSON.parse(text);
  const parts = attachments.map(({ mimeType, base64 }) => ({ inlineData: { mimeType, data: base64 } }));
  return { response: { output }, ...(parts.length > 0 && { parts }) };
}

const GEMINI: Provider<Turn, FunctionResponses["parts"][number], FunctionResponses, string | undefined> = {
  name: "Gemini",
  read: ({ candidates, modelVersion }) => ({
    calls: (candidates?.[0]?.content?.parts ?? []).flatMap(({ functionCall: call }) =>
      call ? { id: call.id, name: call.name ?? "", args: call.args } : [],
    ),
    unfinished: unlessFinished(candidates?.[0]?.finishReason),
    refusesPictures: BEFORE_GEMINI_3.test(modelVersion ?? ""),
  }),
  replyTo: ({ id, name }, result, pictures) => ({
    functionResponse: {
      ...(id !== undefined && { id }),
      name,
      ...answerOf(splitBinary(result, pictures ? GEMINI_PICTURES : undefined)),
    },
  }),
  join: (parts) => (parts.length > 0 ? [{ role: "user", parts }] : []),
};

/**
 * Runs the function calls of a response's first candidate, and gives what to append after that candidate's content:
 * one user turn, or none if it has no calls.
 */
export async function runGeminiCalls<Source extends ToolSource>(
  registry: Source,
  response: Turn,
  options?: CallOptionsOf<Source> & PicturesOption,
): Promise<FunctionResponses[]> {
  return runTurn(GEMINI, registry, response, options);
}

/** As `runGeminiCalls`, but stops before the first call that needs approval, and then gives questions and a state. */
export function startGeminiCalls<Source extends ToolSource>(
  registry: Source,
  response: Turn,
  options?: TurnOptions<Source> & ExpiryOption & PicturesOption,
): Promise<TurnProgress<FunctionResponses>> {
  return startTurn(GEMINI, registry, response, options);
}

/** Runs the rest of a turn that `startGeminiCalls` stopped, once, and gives the whole turn's results. */
export function resumeGeminiCalls<Source extends ToolSource>(
  registry: Source,
  state: TurnState,
  answers: TurnAnswers,
  options?: TurnOptions<Source>,
): Promise<TurnProgress<FunctionResponses>> {
  return resumeTurn(GEMINI, registry, state, answers, options);
}
