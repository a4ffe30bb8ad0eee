import { withToolSearch } from "hermes-compile";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connect, dataIn, listen, modernCall } from "../../../support/mcp.js";
import { registryOf } from "../../../support/project.js";
import { startServer } from "../../../support/server.js";

const id = { type: "integer", required: true };
const write = (name, more) => ({
  name,
  parameters: { id },
  execution: { method: "POST", url: `\${API}/${name}/{{id}}` },
  ...more,
});
const steps = (name, tools, more) => ({
  name,
  parameters: { id },
  execution: { type: "steps", steps: tools.map((tool) => ({ id: tool, tool, args: { id: "{{id}}" } })) },
  ...more,
});
const TOOLS = [
  write("draft"),
  write("publish", { confirm: true }),
  write("announce", { confirm: true, internal: true }),
  steps("release", ["draft", "publish", "announce"]),
  steps("guarded", ["draft", "publish"], { confirm: true }),
  steps("prepare", ["draft"]),
];
const YES = { approval: { action: "accept", content: {} } };

async function setUp({ wrap = (registry) => registry, registryOptions, ...options } = {}) {
  const api = await startServer();
  const registry = await registryOf(TOOLS, { env: { API: api.url }, ...registryOptions });
  const { url } = await listen(wrap(registry), options);
  const ask = async (values, more) => (await modernCall(url, "publish", values, more)).result.requestState;
  return { url, ask, paths: () => api.requests.map(({ path }) => path) };
}

describe("an approval", () => {
  test("serves one call, also when it is sent many times at once", async () => {
    const { url, ask, paths } = await setUp();
    const answer = { requestState: await ask({ id: 1 }), inputResponses: YES };
    const replies = await Promise.all([1, 2, 3, 4].map(() => modernCall(url, "publish", { id: 1 }, answer)));
    expect(replies.map(({ error }) => error?.code).sort()).toEqual([-32602, -32602, -32602, undefined]);
    expect(paths()).toEqual(["/publish/1"]);
  });

  test("is asked for again if it was never asked for, or was for other arguments or another tool", async () => {
    const { url, ask, paths } = await setUp();
    for (const [name, values, requestState] of [
      ["publish", { id: 1 }, undefined],
      ["publish", { id: 2 }, await ask({ id: 1 })],
      ["release", { id: 1 }, await ask({ id: 1 })],
    ]) {
      const { result } = await modernCall(url, name, values, { requestState, inputResponses: YES });
      expect(result.resultType).toBe("input_required");
    }
    expect(paths()).toEqual([]);
  });

  test("lasts ten minutes", async () => {
    const { url, ask, paths } = await setUp();
    const states = [await ask({ id: 1 }), await ask({ id: 2 })];
    const now = performance.now.bind(performance);
    const clock = vi.spyOn(performance, "now");
    onTestFinished(() => clock.mockRestore());
    const answerAfter = (minutes, id) => {
      clock.mockImplementation(() => now() + minutes * 60_000);
      return modernCall(url, "publish", { id }, { requestState: states[id - 1], inputResponses: YES });
    };
    await answerAfter(9, 1);
    expect((await answerAfter(10, 2)).error).toMatchObject({
      code: -32602,
      message: expect.stringContaining("expired"),
    });
    expect(paths()).toEqual(["/publish/1"]);
  });

  test("is over after a no", async () => {
    const { url, ask, paths } = await setUp();
    const requestState = await ask({ id: 1 });
    const answer = (inputResponses) => modernCall(url, "publish", { id: 1 }, { requestState, inputResponses });
    expect(dataIn((await answer({ approval: { action: "cancel" } })).result).code).toBe("not_approved");
    expect((await answer(YES)).error.code).toBe(-32602);
    expect(paths()).toEqual([]);
  });

  test.each([
    ["token", { tokens: { ann: "ann", bob: "bob" } }, (user) => ({ authorization: `Bearer ${user}` })],
    [
      "header that chose the view",
      { wrap: (registry) => (request) => request.header("X-User") && registry },
      (user) => ({ "x-user": user }),
    ],
  ])("is bound to the caller's %s", async (_, options, headersOf) => {
    const { url, ask, paths } = await setUp(options);
    const requestState = await ask({ id: 1 }, { headers: headersOf("ann") });
    const answerAs = (user) =>
      modernCall(url, "publish", { id: 1 }, { requestState, inputResponses: YES, headers: headersOf(user) });
    expect((await answerAs("bob")).error.code).toBe(-32602);
    expect(paths()).toEqual([]);
    await answerAs("ann");
    expect(paths()).toEqual(["/publish/1"]);
  });

  test("is not asked for when the arguments are wrong", async () => {
    const { url } = await setUp();
    for (const name of ["publish", "release"])
      expect(dataIn((await modernCall(url, name, {})).result).code).toBe("invalid_arguments");
  });

  test("is the registry's to give only when the server is told so", async () => {
    const registryOptions = { approve: () => true };
    for (const [approver, expected] of [
      [undefined, []],
      ["registry", ["/publish/1"]],
    ]) {
      const { url, paths } = await setUp({ registryOptions, approver });
      await (await connect("1.x", { url })).call("publish", { id: 1 });
      expect(paths()).toEqual(expected);
    }
  });
});

describe.each([
  ["directly", undefined, (client, name) => client.call(name, { id: 1 })],
  ["through search", withToolSearch, (client, name) => client.call("tool_call", { name, arguments: { id: 1 } })],
])("a tool called %s", (_, wrap, call) => {
  test.each([
    ["release", 1, ["/draft/1", "/publish/1", "/announce/1"]],
    ["guarded", 1, ["/draft/1", "/publish/1"]],
    ["publish", 1, ["/publish/1"]],
    ["prepare", 0, ["/draft/1"]],
  ])("%s asks %i times and repeats no write", async (name, questions, expected) => {
    const { url, paths } = await setUp({ wrap });
    const client = await connect("2.x modern", { url }, { answer: () => ({ action: "accept" }) });
    expect((await call(client, name)).isError).toBeUndefined();
    expect(paths()).toEqual(expected);
    expect(client.seen.questions).toEqual(Array(questions).fill(expect.stringContaining(`Run ${name}`)));
  });

  test("takes no step after a no, or when nobody can be asked", async () => {
    const { url, paths } = await setUp({ wrap });
    for (const answer of [() => ({ action: "decline" }), undefined])
      expect(dataIn(await call(await connect("2.x modern", { url }, { answer }), "release")).code).toBe("not_approved");
    expect(paths()).toEqual([]);
  });
});
