import { expect, test, vi } from "vitest";
import { DRIVERS } from "./drivers.js";
import { GUARDED_CALL, notesRegistry } from "./notes.js";

const CALLS = ["whole", "hal"].map((text) => ({ id: text, name: "add", args: { text } }));
const metadata = (response_metadata) => ({ response_metadata });

test.each([
  ["anthropic", { stop_reason: "max_tokens" }, "max_tokens"],
  ["anthropic", { stop_reason: "model_context_window_exceeded" }, "context_window"],
  ["anthropic", { stop_reason: "refusal" }, "refusal"],
  ["anthropic", { stop_reason: "schema_enforcement_failed" }, "schema_enforcement_failed"],
  ["anthropic", { stop_reason: "a_new_reason" }, "a_new_reason"],
  ["chat", { finish_reason: "length" }, "length"],
  ["chat", { finish_reason: "content_filter" }, "content_filter"],
  ["chat", { finish_reason: "stop", refusal: "No." }, "refusal"],
  ["responses", { status: "incomplete", incomplete_details: { reason: "max_output_tokens" } }, "max_output_tokens"],
  ["responses", { status: "failed" }, "failed"],
  ["responses", { status: "cancelled" }, "cancelled"],
  ["responses", { status: "completed", last: { status: "incomplete" } }, "incomplete"],
  ["responses", { status: "completed", before: [{ type: "message", content: [{ type: "refusal" }] }] }, "refusal"],
  ["gemini", { finishReason: "MAX_TOKENS" }, "MAX_TOKENS"],
  ["gemini", { finishReason: "SAFETY" }, "SAFETY"],
  ["gemini", { finishReason: "MALFORMED_FUNCTION_CALL" }, "MALFORMED"],
  ["gemini", { finishReason: "OTHER" }, "OTHER"],
  ["langChain", metadata({ stop_reason: "max_tokens" }), "max_tokens"],
  ["langChain", metadata({ finish_reason: "length" }), "length"],
  ["langChain", metadata({ status: "incomplete" }), "incomplete"],
  ["langChain", metadata({ finishReason: "SAFETY" }), "SAFETY"],
  ["langChain", { additional_kwargs: { stop_reason: "refusal" } }, "refusal"],
  ["agents", { status: "incomplete" }, "incomplete"],
])("%s runs no call of a turn with %j, and answers each", async (adapter, end, reason) => {
  const { registry, notes } = notesRegistry();
  const answers = await DRIVERS[adapter](registry, CALLS, end);
  expect(notes).toEqual([]);
  const error = { error: expect.stringContaining(reason), code: "unfinished_turn", retryable: false };
  expect(answers.map(({ text }) => JSON.parse(text))).toEqual([error, error]);
  for (const answer of answers) if ("isError" in answer) expect(answer.isError).toBe(true);
});

test.each([
  ["anthropic", { stop_reason: "tool_use" }],
  ["anthropic", { stop_reason: "pause_turn" }],
  ["anthropic", { stop_reason: null }],
  ["chat", { finish_reason: "tool_calls", refusal: null }],
  ["chat", { finish_reason: "eos_token" }],
  [
    "responses",
    { status: "completed", incomplete_details: null, before: [{ type: "web_search_call", status: "incomplete" }] },
  ],
  ["gemini", { finishReason: "STOP" }],
  ["langChain", metadata({ finish_reason: "TOOL_CALL", stop_reason: 2 })],
  ["agents", { status: "completed" }],
  ["aiSdk", {}],
])("%s runs the calls of a turn with %j", async (adapter, end) => {
  const { registry, notes } = notesRegistry();
  await DRIVERS[adapter](registry, CALLS, end);
  expect(notes).toHaveLength(2);
});

test.each(["length", "content-filter"])("the AI SDK itself runs no call of a turn that ends in %s", async (unified) => {
  const { registry, notes } = notesRegistry();
  await DRIVERS.aiSdk(registry, CALLS, { unified });
  expect(notes).toEqual([]);
});

test("nobody is asked to approve a call of a cut turn", async () => {
  const ask = vi.fn(() => true);
  const { registry } = notesRegistry();
  await DRIVERS.anthropic(registry, [GUARDED_CALL], { stop_reason: "max_tokens" }, { approve: ask });
  await DRIVERS.langChain(registry, [GUARDED_CALL], metadata({ finish_reason: "length" }), { interrupt: ask });
  expect(ask).not.toHaveBeenCalled();
});
