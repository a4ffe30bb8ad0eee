import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { compile } from "hermes-compile/compiler";
import { expect, test } from "vitest";
import { root, sourcesOf, toolFiles, writeProject } from "../../../support/project.js";
import { echoTool } from "../../../support/runtime.js";
import { typeCheck } from "../../../support/typescript.js";

const generated = compile(
  sourcesOf(toolFiles(echoTool("t", { parameters: { a: { type: "string", required: true } } }))),
  {
    output: "registry.mts",
  },
).files;

const WITH_SDKS = `
  import type Anthropic from "@anthropic-ai/sdk";
  import type { Content, GoogleGenAI } from "@google/genai";
  import { interrupt } from "@langchain/langgraph";
  import { Agent, tool } from "@openai/agents";
  import { generateText, jsonSchema, streamText } from "ai";
  import { aiSdkTools } from "hermes-compile/ai-sdk";
  import { anthropicTools, runAnthropicCalls } from "hermes-compile/anthropic";
  import { geminiTools, runGeminiCalls } from "hermes-compile/gemini";
  import { langChainTools } from "hermes-compile/langchain";
  import { chatTools, responsesTools, resumeChatCalls, runChatCalls, runResponsesCalls, startChatCalls } from "hermes-compile/openai";
  import { openAIAgentsTools } from "hermes-compile/openai-agents";
  import { createAgent, DynamicStructuredTool, ToolMessage } from "langchain";
  import type OpenAI from "openai";
  import { createRegistry } from "./registry.mjs";

  declare const openai: OpenAI, anthropic: Anthropic, google: GoogleGenAI;
  const registry = createRegistry();
  const model = "m";

  const messages: OpenAI.ChatCompletionMessageParam[] = [];
  const chat = await openai.chat.completions.create({ model, messages, tools: await chatTools(registry.select()) });
  messages.push(...(await runChatCalls(registry, chat.choices[0].message)));
  messages.push(...(await runChatCalls(registry, chat.choices[0])));
  // @ts-expect-error The choice is wanted, not the completion.
  await runChatCalls(registry, chat);
  let turn = await startChatCalls(registry, chat.choices[0], { expiresInMs: 1, signal: AbortSignal.abort() });
  while (turn.state) turn = await resumeChatCalls(registry, turn.state, { [turn.questions[0].id]: true });
  messages.push(...turn.results);

  const response = await openai.responses.create({ model, tools: await responsesTools(registry, { strict: true }) });
  await openai.responses.create({ model, input: await runResponsesCalls(registry, response) });

  const turns: Anthropic.MessageParam[] = [];
  const message = await anthropic.messages.create({ model, max_tokens: 1, messages: turns, tools: await anthropicTools(registry) });
  turns.push(...(await runAnthropicCalls(registry, message)));

  const contents: Content[] = [];
  const reply = await google.models.generateContent({ model, contents, config: { tools: await geminiTools(registry) } });
  contents.push(...(await runGeminiCalls(registry, reply)));

  await generateText({ model, prompt: "", tools: await aiSdkTools(registry, { jsonSchema }) });
  const forStream = await aiSdkTools(registry, { jsonSchema });
  streamText({ model, prompt: "", tools: forStream });
  const forChain = await langChainTools(registry, { DynamicStructuredTool, ToolMessage, interrupt });
  createAgent({ model, tools: forChain });
  // @ts-expect-error The tools keep their framework's type.
  forChain[0].nothing;
  const forAgent = await openAIAgentsTools(registry, { tool });
  new Agent({ name: "A", tools: forAgent });
  // @ts-expect-error Likewise.
  forAgent[0].nothing;
`;

test("the official SDKs and the frameworks take what the adapters give, without a cast", async () => {
  const directory = writeProject({ ...generated, "main.mts": WITH_SDKS });
  symlinkSync(join(root, "node_modules"), join(directory, "node_modules"), "junction");
  expect(await typeCheck(directory, ["main.mts"], { skipLibCheck: true })).toEqual({ status: 0, output: "" });
});

test("the adapters' types need no other package", async () => {
  const names = ["openai", "anthropic", "gemini", "ai-sdk", "langchain", "openai-agents"];
  const directory = writeProject({
    "main.mts": names.map((name) => `export * from "hermes-compile/${name}";`).join("\n"),
  });
  expect(await typeCheck(directory, ["main.mts"])).toEqual({ status: 0, output: "" });
});

test("no adapter imports a package", () => {
  const folder = join(root, "runtime/integrations/adapters");
  for (const file of readdirSync(folder, { recursive: true }).filter((path) => path.endsWith(".ts")))
    expect(readFileSync(join(folder, file), "utf8")).not.toMatch(/from "[^.]/);
});
