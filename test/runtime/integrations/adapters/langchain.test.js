import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import { Command, interrupt, MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode } from "@langchain/langgraph/prebuilt";
import { withToolSearch } from "hermes-compile";
import { langChainTools } from "hermes-compile/langchain";
import { AIMessage, createAgent, DynamicStructuredTool, FakeToolCallingModel, ToolMessage } from "langchain";
import { describe, expect, test, vi } from "vitest";
import { registryOf } from "../../../support/project.js";
import { startServer } from "../../../support/server.js";
import { GUARDED_CALL, MIXED_CALLS, MIXED_RESULTS, notesRegistry, SEARCHED_CALLS } from "./notes.js";

for (const name of ["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2", "LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"])
  vi.stubEnv(name, undefined);

const input = { messages: [{ role: "user", content: "Go." }] };
const thread = { configurable: { thread_id: "1" } };
const answering = (...types) => new Command({ resume: { decisions: types.map((type) => ({ type })) } });
const answersIn = ({ messages }) => messages.filter(({ type }) => type === "tool");

async function agentCalling(registry, calls, { checkpointer, ...options } = {}) {
  const tools = await langChainTools(registry, { DynamicStructuredTool, ToolMessage, ...options });
  return createAgent({ model: new FakeToolCallingModel({ toolCalls: [calls, []] }), tools, checkpointer });
}

test("a loop, in which the registry repairs and refuses the arguments", async () => {
  const { registry, notes } = notesRegistry();
  const answers = answersIn(await (await agentCalling(registry, MIXED_CALLS)).invoke(input));
  expect(answers.map(({ status }) => status)).toEqual(["success", "success", "error"]);
  expect(answers.map(({ content }) => JSON.parse(content))).toEqual(MIXED_RESULTS);
  expect(notes).toEqual([{ times: 2 }]);
});

test("a model is shown the whole schema, also after a call", async () => {
  const { registry } = notesRegistry();
  const tools = await langChainTools(registry, { DynamicStructuredTool, ToolMessage });
  expect(await tools[0].invoke({ text: "a" })).toBe('{"count":1}');
  expect(tools.map((tool) => convertToOpenAITool(tool))).toEqual(await registry.definitions());
});

test.each(["approve", "reject", "edit"])("a confirm tool interrupts the graph (%s)", async (decision) => {
  const { registry, notes } = notesRegistry();
  const calls = [GUARDED_CALL, { id: "c", name: "add", args: {} }];
  const agent = await agentCalling(registry, calls, { interrupt, checkpointer: new MemorySaver() });
  const paused = await agent.invoke(input, thread);
  expect(paused.__interrupt__[0].value.actionRequests).toMatchObject([{ name: "guarded", args: { text: "hi" } }]);
  expect(notes).toEqual([]);
  const answers = answersIn(await agent.invoke(answering(decision), thread));
  expect(answers.find(({ name }) => name === "guarded").status).toBe(decision === "approve" ? "success" : "error");
  expect(notes).toHaveLength(decision === "approve" ? 2 : 1);
});

async function nodeCalling(registry, calls, { checkpointer, ...options }) {
  const tools = await langChainTools(registry, { DynamicStructuredTool, ToolMessage, ...options });
  return new StateGraph(MessagesAnnotation)
    .addNode("model", () => ({ messages: [new AIMessage({ content: "", tool_calls: calls })] }))
    .addNode("tools", new ToolNode(tools))
    .addEdge(START, "model")
    .addEdge("model", "tools")
    .compile({ checkpointer });
}

describe.each([
  ["createAgent", agentCalling],
  ["a ToolNode", nodeCalling],
])("in %s, a turn with two confirm calls and a write", (_, graphCalling) => {
  test.each([
    ["approve reject", ["first", "plain"]],
    ["reject approve", ["plain", "second"]],
    ["approve approve", ["first", "plain", "second"]],
    ["approve", ["plain"]],
  ])("is answered with %s, and runs each call at most once", async (decisions, expected) => {
    const { registry, notes } = notesRegistry();
    const call = (name, text) => ({ id: text, name, args: { text } });
    const calls = [call("add", "plain"), call("guarded", "first"), call("guarded", "second")];
    const graph = await graphCalling(registry, calls, { interrupt, checkpointer: new MemorySaver() });
    const paused = await graph.invoke(input, thread);
    expect(paused.__interrupt__[0].value.actionRequests.map(({ args }) => args.text)).toEqual(["first", "second"]);
    expect(answersIn(await graph.invoke(answering(...decisions.split(" ")), thread))).toHaveLength(3);
    expect(notes.map(({ text }) => text).sort()).toEqual(expected);
  });
});

test("behind tool search, only the call of a confirm tool is asked about", async () => {
  const { registry, notes } = notesRegistry();
  const options = { interrupt, checkpointer: new MemorySaver() };
  const agent = await agentCalling(withToolSearch(registry), SEARCHED_CALLS, options);
  const paused = await agent.invoke(input, thread);
  expect(paused.__interrupt__[0].value.actionRequests).toMatchObject([{ args: { name: "guarded" } }]);
  await agent.invoke(answering("approve"), thread);
  expect(notes).toHaveLength(2);
});

test("a step that needs approval is asked about before any step runs", async () => {
  const api = await startServer();
  const post = (name, more) => ({ name, execution: { method: "POST", url: `\${API}/${name}` }, ...more });
  const steps = ["first", "second"].map((tool) => ({ id: tool, tool }));
  const tools = [post("first"), post("second", { confirm: true }), { execution: { type: "steps", steps } }];
  const registry = await registryOf(tools, { env: { API: api.url } });
  const options = { interrupt, checkpointer: new MemorySaver() };
  const agent = await agentCalling(registry, [{ id: "c", name: "t", args: {} }], options);
  await agent.invoke(input, thread);
  expect(api.requests).toEqual([]);
  await agent.invoke(answering("approve"), thread);
  expect(api.requests.map(({ path }) => path)).toEqual(["/first", "/second"]);
});

test.each([
  ["no interrupt", {}, "not_approved"],
  ["no checkpointer", { interrupt }, "not_approved"],
  ["approve", { interrupt, approve: () => true }, undefined],
])("a confirm tool with %s", async (_, options, code) => {
  const agent = await agentCalling(notesRegistry().registry, [GUARDED_CALL], options);
  expect(JSON.parse(answersIn(await agent.invoke(input))[0].content).code).toBe(code);
});

test("cancellation reaches the tool", async () => {
  const { registry, started, aborted } = notesRegistry();
  const agent = await agentCalling(registry, [{ id: "c", name: "hang", args: {} }]);
  const controller = new AbortController();
  const running = agent.invoke(input, { signal: controller.signal });
  await started;
  controller.abort();
  await Promise.all([aborted, running.catch(() => {})]);
});
