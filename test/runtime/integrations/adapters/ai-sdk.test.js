import { generateText, jsonSchema, stepCountIs, streamText } from "ai";
import { convertArrayToReadableStream, MockLanguageModelV3 } from "ai/test";
import { withToolSearch } from "hermes-compile";
import { aiSdkApproval, aiSdkTools } from "hermes-compile/ai-sdk";
import { expect, test } from "vitest";
import { GUARDED_CALL, MIXED_CALLS, MIXED_RESULTS, notesRegistry, SEARCHED_CALLS } from "./notes.js";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const prompt = [{ role: "user", content: "Go." }];

async function agentCalling(calls, { view = (registry) => registry, ...options } = {}) {
  const state = notesRegistry();
  const turns = [
    calls.map(({ id, name, args }) => ({
      type: "tool-call",
      toolCallId: id,
      toolName: name,
      input: JSON.stringify(args),
    })),
  ];
  const next = () => {
    const content = turns.shift() ?? [];
    return { content, finishReason: { unified: content.length > 0 ? "tool-calls" : "stop" }, usage, warnings: [] };
  };
  const model = new MockLanguageModelV3({
    doGenerate: async () => next(),
    doStream: async () => {
      const { content, ...end } = next();
      return { stream: convertArrayToReadableStream([...content, { type: "finish", ...end }]) };
    },
  });
  const tools = await aiSdkTools(view(state.registry), { jsonSchema, ...options });
  const settings = { model, tools, stopWhen: stepCountIs(3), experimental_telemetry: { isEnabled: false } };
  return { ...state, model, settings };
}

test("a loop, with errors flagged", async () => {
  const { model, settings, notes } = await agentCalling(MIXED_CALLS);
  await generateText({ ...settings, prompt });
  const outputs = model.doGenerateCalls[1].prompt.at(-1).content.map(({ output }) => output);
  expect(outputs.map(({ type }) => type)).toEqual(["text", "text", "error-text"]);
  expect(outputs.map(({ value }) => JSON.parse(value))).toEqual(MIXED_RESULTS);
  expect(notes).toEqual([{ times: 2 }]);
});

test.each([
  ["generateText", true],
  ["generateText", false],
  ["streamText", true],
  ["streamText", false],
])("%s pauses for a confirm tool (approved: %s)", async (entry, approved) => {
  const { settings, notes } = await agentCalling([GUARDED_CALL]);
  const run = async (messages) => {
    const result = await { generateText, streamText }[entry]({ ...settings, messages });
    return { content: await result.content, messages: (await result.response).messages };
  };
  const paused = await run(prompt);
  const { approvalId } = paused.content.find(({ type }) => type === "tool-approval-request");
  expect(notes).toEqual([]);
  const answer = { role: "tool", content: [{ type: "tool-approval-response", approvalId, approved }] };
  await run([...prompt, ...paused.messages, answer]);
  expect(notes).toHaveLength(approved ? 1 : 0);
});

test("behind tool search, only the call of a confirm tool pauses", async () => {
  const { settings, notes } = await agentCalling(SEARCHED_CALLS, { view: withToolSearch });
  const paused = await generateText({ ...settings, prompt });
  const requests = paused.content.filter(({ type }) => type === "tool-approval-request");
  expect([requests.map(({ toolCall }) => toolCall.input.name), notes.length]).toEqual([["guarded"], 1]);
  const content = [{ type: "tool-approval-response", approvalId: requests[0].approvalId, approved: true }];
  await generateText({ ...settings, messages: [...prompt, ...paused.response.messages, { role: "tool", content }] });
  expect(notes).toHaveLength(2);
});

test("a confirm tool that is executed without an approval is refused", async () => {
  const { settings } = await agentCalling([]);
  await expect(settings.tools.guarded.execute({}, { toolCallId: "c", messages: [] })).rejects.toThrow("not_approved");
});

// Version 7 asks `toolApproval` and then calls `execute` with the same input, whether it said "approved" or nothing.
test.each([
  ["approved", true],
  [{ type: "approved", reason: "A small order." }, true],
  ["not-applicable", false],
  [undefined, false],
])("a toolApproval that gives %j lets a confirm tool run once: %s", async (status, runs) => {
  for (const ask of [
    (input) => aiSdkApproval({ guarded: status }).guarded?.(input, {}),
    (input) => aiSdkApproval({ guarded: async () => status }).guarded(input, {}),
    (input) => aiSdkApproval(() => status)({ toolCall: { input } }),
  ]) {
    const { settings, notes } = await agentCalling([]);
    const execute = (input) => settings.tools.guarded.execute(input, { toolCallId: "c", messages: [] });
    const input = { text: "hi" };
    expect(await ask(input)).toEqual(status);
    await expect(execute({ ...input })).rejects.toThrow("aiSdkApproval");
    await Promise.allSettled([execute(input), execute(input)]);
    expect(notes).toHaveLength(runs ? 1 : 0);
  }
});

test("a program's own execute may give any value", async () => {
  const { model, settings } = await agentCalling([MIXED_CALLS[0]]);
  settings.tools.add.execute = async () => [{ id: 1 }];
  await generateText({ ...settings, prompt });
  expect(model.doGenerateCalls[1].prompt.at(-1).content[0].output).toEqual({ type: "json", value: [{ id: 1 }] });
});

test("approve decides without a pause", async () => {
  const { settings, notes } = await agentCalling([GUARDED_CALL], { approve: () => true });
  await generateText({ ...settings, prompt });
  expect(notes).toHaveLength(1);
});

test("cancellation reaches the tool", async () => {
  const { settings, started, aborted } = await agentCalling([{ id: "c", name: "hang", args: {} }]);
  const controller = new AbortController();
  const running = generateText({ ...settings, prompt, abortSignal: controller.signal });
  await started;
  controller.abort();
  await Promise.all([aborted, running.catch(() => {})]);
});
