// One turn through each adapter. `end` is what the turn says about how it ended, in that API's own fields.
// Each driver gives, for each call, the text and the pictures that the model is sent.
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { Agent, Runner, setTracingDisabled, tool } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { generateText, jsonSchema, stepCountIs } from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { aiSdkTools } from "hermes-compile/ai-sdk";
import { runAnthropicCalls } from "hermes-compile/anthropic";
import { runGeminiCalls } from "hermes-compile/gemini";
import { langChainTools } from "hermes-compile/langchain";
import { runChatCalls, runResponsesCalls } from "hermes-compile/openai";
import { openAIAgentsTools } from "hermes-compile/openai-agents";
import { AIMessage, DynamicStructuredTool, ToolMessage } from "langchain";
import { vi } from "vitest";

setTracingDisabled(true);
for (const name of ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"])
  vi.stubEnv(name, undefined);

const urlOf = (type, data) => `data:${type};base64,${data}`;
const read = (content, pictureIn) =>
  typeof content === "string"
    ? { text: content, pictures: [] }
    : { text: content[0].text, pictures: content.slice(1).map(pictureIn) };

export const DRIVERS = {
  async chat(registry, calls, { refusal, ...end } = {}) {
    const tool_calls = calls.map(({ id, name, args }) => ({ id, function: { name, arguments: JSON.stringify(args) } }));
    const answers = await runChatCalls(registry, { message: { role: "assistant", refusal, tool_calls }, ...end });
    return answers.map(({ content }) => read(content));
  },

  async responses(registry, calls, { before = [], last, ...end } = {}, options = {}) {
    const items = calls.map(({ id, name, args }) => ({
      type: "function_call",
      call_id: id,
      name,
      arguments: JSON.stringify(args),
    }));
    Object.assign(items.at(-1), last);
    const answers = await runResponsesCalls(registry, { output: [...before, ...items], ...end }, options);
    return answers.map(({ output }) => read(output, (block) => block.image_url));
  },

  async anthropic(registry, calls, end, options) {
    const content = calls.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args }));
    const [answer] = await runAnthropicCalls(registry, { content, ...end }, options);
    return answer.content.map((block) => ({
      ...read(block.content, ({ source }) => urlOf(source.media_type, source.data)),
      isError: block.is_error,
    }));
  },

  async gemini(registry, calls, { modelVersion, ...end } = {}, options = {}) {
    const candidates = [{ content: { parts: calls.map((functionCall) => ({ functionCall })) }, ...end }];
    const [answer] = await runGeminiCalls(registry, { candidates, modelVersion }, options);
    return answer.parts.map(({ functionResponse: { response, parts = [] } }) => ({
      text: JSON.stringify(response.output ?? response),
      pictures: parts.map(({ inlineData }) => urlOf(inlineData.mimeType, inlineData.data)),
      isError: "error" in response,
    }));
  },

  async aiSdk(registry, calls, { unified = "tool-calls" } = {}, options = {}) {
    const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
    const content = calls.map(({ id, name, args }) => ({
      type: "tool-call",
      toolCallId: id,
      toolName: name,
      input: JSON.stringify(args),
    }));
    const turns = [
      { content, finishReason: { unified } },
      { content: [], finishReason: { unified: "stop" } },
    ];
    const model = new MockLanguageModelV3({ doGenerate: async () => ({ ...turns.shift(), usage, warnings: [] }) });
    const tools = await aiSdkTools(registry, { jsonSchema, ...options });
    await generateText({ model, tools, prompt: "Go.", stopWhen: stepCountIs(2) });
    const answers = model.doGenerateCalls[1]?.prompt.at(-1).content ?? [];
    return answers.map(({ output }) => read(output.value, (block) => urlOf(block.mediaType, block.data)));
  },

  async langChain(registry, calls, end, options) {
    const tools = await langChainTools(registry, { DynamicStructuredTool, ToolMessage, ...options });
    const turn = new AIMessage({ content: "", tool_calls: calls, ...end });
    const { messages } = await new ToolNode(tools).invoke({ messages: [turn] });
    return messages.map(({ content, status }) => ({
      ...read(content, (block) => block.image_url ?? urlOf(block.mimeType, block.data)),
      isError: status === "error",
    }));
  },

  async agents(registry, calls, end, options) {
    const items = calls.map(({ id, name, args }) => ({ ...functionCall(name, args, { callId: id }), ...end }));
    const model = new ScriptedModel([items, [assistantMessage("Done.")]]);
    const agent = new Agent({ name: "A", model, tools: await openAIAgentsTools(registry, { tool, ...options }) });
    const { history } = await new Runner({ tracingDisabled: true }).run(agent, "Go.");
    const answers = history.filter(({ type }) => type === "function_call_result");
    return answers.map(({ output }) => read(output.text ?? output, (block) => block.image));
  },
};
