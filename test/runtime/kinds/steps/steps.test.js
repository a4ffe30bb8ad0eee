import { expect, test } from "vitest";
import { registryOf } from "../../../support/project.js";
import { dataOf, expectError, offeredBy } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { arrival, quickRetry, text } from "../../../support/services.js";

const find = { name: "find", execution: { url: "${API}/find", retry: quickRetry } };
const save = {
  name: "save",
  parameters: { id: text, project: { type: "string" } },
  execution: { method: "POST", url: "${API}/save", body: { id: "{{id}}", project: "{{project}}" } },
};
const FIND = { id: "found", tool: "find" };
const SAVE = { id: "saved", tool: "save", args: { id: "{{steps.found.id}}" } };
const found = { json: { id: "7" } };

async function chain({
  steps = [FIND, SAVE],
  tool,
  timeout,
  inner = {},
  replies = [found, { json: "done" }],
  files,
  env,
  ...options
} = {}) {
  const api = await startServer(replies);
  const tools = [
    { ...find, ...inner.find },
    { ...save, ...inner.save },
    { ...tool, execution: { type: "steps", steps, timeout } },
  ];
  const registry = await registryOf(tools, { ...options, env: { API: api.url, ...env } }, files);
  return { api, registry, call: (args) => registry.call("t", args) };
}

test("when skips a step, and a transform sees the results by id", async () => {
  const { call } = await chain({
    steps: [FIND, { ...SAVE, when: "args.write and steps.found.id = '7'" }],
    tool: { parameters: { write: { type: "boolean" } }, output: { transform: "$" } },
    replies: found,
  });
  expect(await dataOf(call({ write: false }))).toEqual({ found: found.json });
  expect(await dataOf(call({ write: true }))).toEqual({ found: found.json, saved: found.json });
});

test("an internal tool serves steps only", async () => {
  const { registry, call } = await chain({ inner: { find: { internal: true } } });
  expect(await offeredBy(registry)).toEqual(["save", "t"]);
  await expectError(registry.call("find"), "unavailable");
  expect(await dataOf(call())).toBe("done");
});

test.each([
  ["lacks a variable", { inner: { save: { requires_env: ["MISSING"] } } }],
  ["is hidden", { inner: { save: { overrides: [{ hide: true }] } } }],
  ["is disabled", { disabledTools: ["save"] }],
  ["fails its check", { checks: { save: () => false } }],
])("is unavailable if a tool that it uses %s", async (_, setup) => {
  const { api, registry, call } = await chain(setup);
  expect(await offeredBy(registry)).toEqual(["find"]);
  await expectError(call(), "unavailable", "save");
  expect(api.requests).toEqual([]);
});

const pinned = {
  files: { "toolsets.yaml": { toolsets: { ops: { tools: ["t", "save"], config: { "save.project": "OPS" } } } } },
  enabledToolsets: ["ops"],
};

test("a step cannot set what its target has pinned", async () => {
  const { api, call } = await chain({
    ...pinned,
    steps: [FIND, { ...SAVE, args: { ...SAVE.args, project: "OTHER" } }],
  });
  await expectError(call(), "invalid_arguments", "project is fixed");
  expect(api.requests).toHaveLength(1);
});

test("a step gets its target's pins", async () => {
  const { api, call } = await chain(pinned);
  await dataOf(call());
  expect(JSON.parse(api.requests[1].body)).toEqual({ id: "7", project: "OPS" });
});

test("a step may state the value that its target has pinned", async () => {
  const { api, call } = await chain({ ...pinned, steps: [FIND, { ...SAVE, args: { ...SAVE.args, project: "OPS" } }] });
  await dataOf(call());
  expect(JSON.parse(api.requests[1].body)).toEqual({ id: "7", project: "OPS" });
});

test("with nobody to ask, nothing is written ahead of a step that is sure to be refused", async () => {
  const inner = { find: { read_only: false }, save: { confirm: true } };
  const { api, call } = await chain({ inner });
  await expectError(call(), "not_approved", '"saved"', "nobody can be asked");
  expect(api.requests).toEqual([]);

  const skipping = await chain({ inner, steps: [FIND, { ...SAVE, when: "steps.found.id = '8'" }] });
  expect(await dataOf(skipping.call())).toEqual({ id: "7" });
});

test("a step obeys its target's validation and confirm", async () => {
  const asked = [];
  const { api, call } = await chain({
    inner: { save: { confirm: true } },
    replies: [{ json: {} }, found],
    approve: (request) => asked.push(request) < 0,
  });
  await expectError(call(), "invalid_arguments", '"saved"', "id");
  await expectError(call(), "not_approved", '"saved"', "found");
  expect(asked).toEqual([{ tool: "save", args: { id: "7" } }]);
  expect(api.requests.map(({ path }) => path)).toEqual(["/find", "/find"]);
});

test("waiting for a step's approval is outside the timeout", async () => {
  const approve = () => new Promise((resolve) => setTimeout(resolve, 1100, true));
  const { call } = await chain({ inner: { save: { confirm: true } }, timeout: "1s", approve });
  expect(await dataOf(call())).toBe("done");
});

test("steps get real values, while middleware and the caller see them redacted", async () => {
  const API_TOKEN = "secret-token-value";
  const { api, registry, call } = await chain({
    inner: { find: { requires_env: ["API_TOKEN"] } },
    env: { API_TOKEN },
    replies: { json: { id: API_TOKEN } },
  });
  const seen = [];
  registry.use(async (inner, next) => {
    const result = await next(inner);
    seen.push(`${inner.tool} ${result.data.id}`);
    return result;
  });
  expect(await dataOf(call())).toEqual({ id: "[redacted]" });
  expect(JSON.parse(api.requests[1].body)).toEqual({ id: API_TOKEN });
  expect(seen).toEqual(["find [redacted]", "save [redacted]", "t [redacted]"]);
});

test("a big integer keeps its digits from step to step", async () => {
  const parameters = { ...save.parameters, id: { type: "integer" } };
  const { api, call } = await chain({
    inner: { save: { parameters } },
    replies: { body: '{"id":12345678901234567891}' },
  });
  await dataOf(call());
  expect(api.requests[1].body).toBe('{"id":12345678901234567891}');
});

const AGAIN = { id: "again", tool: "find" };
const hang = { hang: true };

test.each([
  ["a 503 before the write", [{ status: 503 }], "http_error", "found", true],
  ["a 503 after the write", [found, found, { status: 503 }], "http_error", "again", false],
  ["a timeout before the write", [hang], "timeout", "found", true],
  ["a timeout in the write", [found, hang], "outcome_unknown", "saved", false],
  ["a timeout after the write", [found, found, hang], "timeout", "again", false],
])("%s names its step and says whether to call again", async (_, replies, code, step, retryable) => {
  const { call } = await chain({
    steps: [FIND, SAVE, AGAIN],
    replies,
    timeout: replies.includes(hang) ? "700ms" : undefined,
  });
  expect(await expectError(call(), code, `Step "${step}"`)).toMatchObject({ retryable });
});

test("a step does not start a wait that its tool's deadline would cut", async () => {
  const { api, call } = await chain({ replies: { status: 429, headers: { "retry-after": "20" } }, timeout: "10s" });
  await expectError(call(), "rate_limited", 'Step "found"', "20 s");
  expect(api.requests).toHaveLength(1);
});

test("a cancelled write step says that it may have been applied", async () => {
  const { api, registry } = await chain({ replies: [found, hang] });
  const aborter = new AbortController();
  const pending = registry.call("t", {}, { signal: aborter.signal });
  await arrival(api, 2);
  aborter.abort();
  await expectError(pending, "cancelled", 'Step "saved"', "may have been applied");
});

test("hints follow from the steps", async () => {
  const readOnly = async (steps) =>
    (await (await chain({ steps })).registry.tools()).find(({ name }) => name === "t").readOnly;
  expect([await readOnly([FIND, AGAIN]), await readOnly([FIND, SAVE])]).toEqual([true, false]);
});

test("alternatives are chosen at each call, and a failure does not fall through", async () => {
  const api = await startServer({ json: { a: 1, b: 2 } });
  const env = { SECOND: api.url };
  const execution = [
    { url: "${FIRST}/a", output: { transform: "a" } },
    { url: "${SECOND}/b", output: { transform: "b" } },
  ];
  const registry = await registryOf({ execution }, { env });
  expect(await dataOf(registry.call("t"))).toBe(2);
  env.FIRST = api.url;
  expect(await dataOf(registry.call("t"))).toBe(1);
  api.replies = { status: 404 };
  await expectError(registry.call("t"), "http_error");
  expect(api.requests.map(({ path }) => path)).toEqual(["/b", "/a", "/a"]);
  await expectError(registry.select({ env: {} }).call("t"), "unavailable", "FIRST", "SECOND");
});
