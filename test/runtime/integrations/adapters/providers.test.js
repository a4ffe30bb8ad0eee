// Each official SDK, pointed at a loopback server, through a whole tool loop.
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { anthropicTools, runAnthropicCalls } from "hermes-compile/anthropic";
import { geminiTools, runGeminiCalls } from "hermes-compile/gemini";
import { chatTools, responsesTools, runChatCalls, runResponsesCalls } from "hermes-compile/openai";
import OpenAI from "openai";
import { expect, test } from "vitest";
import { codeRegistry } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { GUARDED_CALL, MIXED_CALLS, MIXED_RESULTS, notesRegistry } from "./notes.js";

const CALLS = [
  ...MIXED_CALLS,
  GUARDED_CALL,
  { id: "g2", name: "guarded", args: { text: "no" } },
  { id: "u1", name: "ad", args: {} },
];
const RESULTS = [
  ...MIXED_RESULTS,
  { count: 2 },
  expect.objectContaining({ code: "not_approved" }),
  expect.objectContaining({ code: "unknown_tool" }),
];
const FAILED = [false, false, true, false, true, true];
const IDS = CALLS.map(({ id }) => id);
const options = { approve: ({ args }) => args.text === "hi" };

/** Repeats `step` until it has nothing to send back, and gives the two requests that the server saw. */
async function converse(replies, step) {
  const api = await startServer(replies.map((json) => ({ json })));
  const { registry, notes } = notesRegistry();
  const history = [];
  for (let answers; answers?.length !== 0; history.push(...answers)) answers = await step(api.url, registry, history);
  expect(notes).toEqual([{ times: 2 }, { text: "hi", times: 1 }]);
  expect(api.requests).toHaveLength(2);
  return api.requests.map(({ body }) => JSON.parse(body));
}

test("OpenAI Chat Completions", async () => {
  const tool_calls = CALLS.map(({ id, name, args }) => ({
    id,
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  }));
  const replies = [{ tool_calls }, { content: "Done." }].map((turn) => ({
    choices: [{ message: { role: "assistant", ...turn } }],
  }));
  const [first, second] = await converse(replies, async (baseURL, registry, messages) => {
    const client = new OpenAI({ apiKey: "unused", baseURL });
    const tools = await chatTools(registry, { strict: true });
    const { message } = (await client.chat.completions.create({ model: "m", messages, tools })).choices[0];
    messages.push(message);
    return runChatCalls(registry, message, options);
  });
  expect(first.tools[0]).toMatchObject({
    type: "function",
    function: { name: "add", strict: true, parameters: { required: ["text", "times"] } },
  });
  const answers = second.messages.slice(1);
  expect(answers.map(({ role, tool_call_id }) => [role, tool_call_id])).toEqual(IDS.map((id) => ["tool", id]));
  expect(answers.map(({ content }) => JSON.parse(content))).toEqual(RESULTS);
});

test("a whole completion is not taken for a message without calls", async () => {
  const completion = { choices: [{ message: { role: "assistant", tool_calls: [] } }] };
  await expect(runChatCalls({}, completion)).rejects.toThrow("choices[0].message");
});

test("OpenAI Responses", async () => {
  const calls = CALLS.map(({ id, name, args }) => ({
    type: "function_call",
    id: `item_${id}`,
    call_id: id,
    name,
    arguments: JSON.stringify(args),
  }));
  const replies = [{ output: [{ type: "reasoning", summary: [] }, ...calls] }, { output: [] }];
  const [first, second] = await converse(replies, async (baseURL, registry, input) => {
    const client = new OpenAI({ apiKey: "unused", baseURL });
    const response = await client.responses.create({ model: "m", input, tools: await responsesTools(registry) });
    input.push(...response.output);
    return runResponsesCalls(registry, response, options);
  });
  expect(first.tools[0]).toMatchObject({ type: "function", name: "add", strict: false });
  const answers = second.input.filter(({ type }) => type === "function_call_output");
  expect(answers.map(({ call_id }) => call_id)).toEqual(IDS);
  expect(answers.map(({ output }) => JSON.parse(output))).toEqual(RESULTS);
});

test("Anthropic", async () => {
  const said = { type: "text", text: "On it." };
  const uses = CALLS.map(({ id, name, args }) => ({ type: "tool_use", id, name, input: args }));
  const [first, second] = await converse(
    [{ content: [said, ...uses] }, { content: [said] }],
    async (baseURL, registry, messages) => {
      const client = new Anthropic({ apiKey: "unused", baseURL });
      const tools = await anthropicTools(registry);
      const message = await client.messages.create({ model: "m", max_tokens: 100, messages, tools });
      messages.push({ role: "assistant", content: message.content });
      return runAnthropicCalls(registry, message, options);
    },
  );
  expect(first.tools[0]).toMatchObject({ name: "add", input_schema: { type: "object" } });
  expect(second.messages.map(({ role }) => role)).toEqual(["assistant", "user"]);
  const answers = second.messages[1].content;
  expect(answers.map(({ tool_use_id }) => tool_use_id)).toEqual(IDS);
  expect(answers.map(({ is_error }) => is_error === true)).toEqual(FAILED);
  expect(answers.map(({ content }) => JSON.parse(content))).toEqual(RESULTS);
});

test("Gemini", async () => {
  const calls = CALLS.map((functionCall) => ({ functionCall, thoughtSignature: "c2ln" }));
  const replies = [calls, [{ text: "Done." }]].map((parts) => ({
    candidates: [{ content: { role: "model", parts } }],
  }));
  const [first, second] = await converse(replies, async (baseUrl, registry, history) => {
    const client = new GoogleGenAI({ apiKey: "unused", vertexai: false, httpOptions: { baseUrl } });
    const contents = [{ role: "user", parts: [{ text: "Go." }] }, ...history];
    const config = { tools: await geminiTools(registry) };
    const response = await client.models.generateContent({ model: "m", contents, config });
    history.push(response.candidates[0].content);
    return runGeminiCalls(registry, response, options);
  });
  expect(first.tools[0].functionDeclarations[0]).toMatchObject({
    name: "add",
    parametersJsonSchema: { type: "object" },
  });
  const answers = second.contents[2].parts.map(({ functionResponse }) => functionResponse);
  expect(answers.map(({ id }) => id)).toEqual(IDS);
  expect(answers.map(({ response }) => "error" in response)).toEqual(FAILED);
  expect(answers.map(({ response }) => response.output ?? response)).toEqual(RESULTS);
});

test("Gemini gets const as an enum, results within the budget, and no empty declarations", async () => {
  const properties = { const: { const: "a", default: "a" } };
  const registry = codeRegistry({ properties, maxResultSizeChars: 200, handler: () => ["x".repeat(500)] });
  const [{ functionDeclarations }] = await geminiTools(registry);
  expect(functionDeclarations[0].parametersJsonSchema.properties).toEqual({ const: { enum: ["a"], default: "a" } });
  const candidates = [{ content: { parts: [{ functionCall: { name: "t" } }] } }];
  const [{ parts }] = await runGeminiCalls(registry, { candidates });
  expect(parts).toStrictEqual([
    { functionResponse: { name: "t", response: { output: expect.objectContaining({ truncated: true }) } } },
  ]);
  expect(await runGeminiCalls(registry, {})).toEqual([]);
  expect(await geminiTools(codeRegistry())).toEqual([]);
});

test("Anthropic gets no union at the root, which is still enforced", async () => {
  const parameters = { type: "object", properties: { a: { type: "string" } }, anyOf: [{ required: ["a"] }] };
  const registry = codeRegistry({ parameters });
  const [{ input_schema }] = await anthropicTools(registry);
  expect(input_schema).not.toHaveProperty("anyOf");
  expect(input_schema.description).toContain('"required":["a"]');
  const [answer] = await runAnthropicCalls(registry, {
    content: [{ type: "tool_use", id: "c", name: "t", input: {} }],
  });
  expect(answer.content[0].is_error).toBe(true);
});
