import { Agent, RunContext, Runner, RunState, setTracingDisabled, tool } from "@openai/agents";
import { assistantMessage, functionCall, ScriptedModel } from "@openai/agents/testing";
import { withToolSearch } from "hermes-compile";
import { openAIAgentsTools } from "hermes-compile/openai-agents";
import { expect, test } from "vitest";
import { GUARDED_CALL, MIXED_CALLS, MIXED_RESULTS, notesRegistry, SEARCHED_CALLS } from "./notes.js";

setTracingDisabled(true);
const runner = new Runner({ tracingDisabled: true });

async function agentCalling(calls, { view = (registry) => registry, ...options } = {}) {
  const state = notesRegistry();
  const items = calls.map(({ id, name, args = {}, raw }) => ({
    ...functionCall(name, args, { callId: id }),
    ...(raw && { arguments: raw }),
  }));
  const model = new ScriptedModel([items, [assistantMessage("Done.")]]);
  const tools = await openAIAgentsTools(view(state.registry), { tool, ...options });
  return { ...state, tools, agent: new Agent({ name: "Notes", model, tools }) };
}

const outputsOf = ({ newItems }) =>
  newItems.filter(({ type }) => type === "tool_call_output_item").map(({ output }) => JSON.parse(output));

test("a loop, in which the model reads why a call failed", async () => {
  const { agent, notes } = await agentCalling(MIXED_CALLS);
  const result = await runner.run(agent, "Go.");
  expect(outputsOf(result)).toEqual(MIXED_RESULTS);
  expect([result.finalOutput, notes]).toEqual(["Done.", [{ times: 2 }]]);
});

test("a long integer keeps every digit", async () => {
  const { agent, notes } = await agentCalling([{ id: "c", name: "add", raw: '{"times":12345678901234567891}' }]);
  await runner.run(agent, "Go.");
  expect(notes).toEqual([{ times: "12345678901234567891" }]);
});

test.each([
  ["approve", {}],
  ["approve", { alwaysApprove: true }],
  ["reject", {}],
])("a confirm tool interrupts a run, which is stored and resumed (%s %j)", async (decision, options) => {
  const { agent, notes } = await agentCalling([GUARDED_CALL]);
  const paused = await runner.run(agent, "Go.");
  expect(notes).toEqual([]);
  const state = await RunState.fromString(agent, paused.state.toString());
  state[decision](state.getInterruptions()[0], options);
  expect((await runner.run(agent, state)).finalOutput).toBe("Done.");
  expect(notes).toHaveLength(decision === "approve" ? 1 : 0);
});

test("behind tool search, only the call of a confirm tool interrupts", async () => {
  const { agent, notes } = await agentCalling(SEARCHED_CALLS, { view: withToolSearch });
  const { interruptions, state } = await runner.run(agent, "Go.");
  expect([interruptions.map(({ rawItem }) => rawItem.callId), notes.length]).toEqual([["guarded"], 1]);
  state.approve(interruptions[0]);
  await runner.run(agent, state);
  expect(notes).toHaveLength(2);
});

test("a confirm tool that is invoked without an approval is refused", async () => {
  const { tools } = await agentCalling([GUARDED_CALL]);
  expect(await tools.find(({ name }) => name === "guarded").invoke(new RunContext(), "{}")).toContain("not_approved");
});

test("approve decides without an interruption", async () => {
  const { agent } = await agentCalling([GUARDED_CALL], { approve: () => true });
  expect(outputsOf(await runner.run(agent, "Go."))).toEqual([{ count: 1 }]);
});

test("cancellation reaches the tool", async () => {
  const { agent, started, aborted } = await agentCalling([{ id: "c", name: "hang" }]);
  const controller = new AbortController();
  const running = runner.run(agent, "Go.", { signal: controller.signal });
  await started;
  controller.abort();
  await Promise.all([aborted, running.catch(() => {})]);
});
