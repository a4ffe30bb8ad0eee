import { withToolSearch } from "hermes-compile";
import { runChatCalls } from "hermes-compile/openai";
import { expect, test } from "vitest";
import { codeRegistry, gate } from "../../../support/runtime.js";
import { notesRegistry } from "./notes.js";

const turn = (...calls) => ({
  role: "assistant",
  tool_calls: calls.map(([name, args = "{}"], at) => ({ id: `c${at}`, function: { name, arguments: args } })),
});
const codesOf = (messages) => messages.map(({ content }) => JSON.parse(content).code);

test.each([
  ["directly", (registry) => registry, (name, args) => [name, JSON.stringify(args)]],
  ["behind tool search", withToolSearch, (name, args) => ["tool_call", JSON.stringify({ name, arguments: args })]],
])("%s, neighbouring reads overlap, and nothing crosses a write", async (_, view, encode) => {
  const log = [];
  const together = { a: gate(), d: gate() };
  const handler = async ({ id, opens }) => {
    log.push(`+${id}`);
    together[opens]?.open();
    // A read that waits here ends only if its neighbour starts meanwhile.
    await (together[id]?.opened ?? new Promise(setImmediate));
    if (opens) await new Promise(setImmediate);
    log.push(`-${id}`);
    return id;
  };
  const properties = { id: { type: "string" }, opens: { type: "string" } };
  const registry = codeRegistry([
    { name: "read", readOnly: true, properties, handler },
    { name: "write", properties, handler },
  ]);
  const call = (name, id, opens) => encode(name, { id, opens });
  const messages = await runChatCalls(
    view(registry),
    turn(
      call("read", "a"),
      call("read", "b", "a"),
      call("write", "x"),
      call("write", "y"),
      call("read", "d"),
      call("read", "e", "d"),
    ),
  );
  expect(log.join(" ")).toBe("+a +b -a -b +x -x +y -y +d +e -d -e");
  expect(messages.map(({ content }) => JSON.parse(content))).toEqual([..."abxyde"]);
});

test("a cancelled turn starts nothing more, and still answers every call", async () => {
  const { registry, notes, started } = notesRegistry();
  const controller = new AbortController();
  const running = runChatCalls(registry, turn(["hang"], ["add"]), { signal: controller.signal });
  await started;
  controller.abort();
  expect(codesOf(await running)).toEqual(["cancelled", "cancelled"]);
  expect(notes).toEqual([]);
});

test("broken JSON, a tool outside the view and a call that nobody can approve each get their error", async () => {
  const view = notesRegistry().registry.select({ disabledTools: ["hang"] });
  const messages = await runChatCalls(view, turn(["add", "{"], ["hang"], ["guarded"], ["add", ""]));
  expect(codesOf(messages)).toEqual(["invalid_arguments", "unavailable", "not_approved", undefined]);
});

test("a long integer keeps every digit", async () => {
  const registry = codeRegistry({ properties: { id: { type: "integer" } } });
  const [{ content }] = await runChatCalls(registry, turn(["t", '{"id":12345678901234567891}']));
  expect(content).toContain("12345678901234567891");
});
