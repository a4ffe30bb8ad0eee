import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { manualClock } from "../../../support/clock.js";
import { connect, listen } from "../../../support/mcp.js";
import { registryOf } from "../../../support/project.js";
import { dataOf, expectError, gate } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { openedWith } from "../../../support/services.js";

const SECRET = "sk-0123456789abcdefghij";
const id = { id: { type: "string", required: true } };
const once = { attempts: 1 };
const anyList = { type: "array", items: {} };
const TOOLS = {
  start: { execution: { method: "POST", url: "${API}/start", headers: { "x-key": "${API_TOKEN}" } } },
  get: { parameters: id, execution: { url: "${API}/get/{{id}}", retry: once } },
  put: { parameters: id, execution: { method: "POST", url: "${API}/put/{{id}}", retry: once } },
  echo: { parameters: { value: anyList }, execution: { type: "expression" }, output: { transform: "value" } },
};
const START = { id: "job", tool: "start" };
const get = (name, more) => ({ id: name, tool: "get", args: { id: name }, ...more });
const each = (tool, more) => ({ id: "each", tool, for_each: "args.ids", args: { id: "{{item}}" }, ...more });
const WAIT = get("state", { until: "done", every: "2ms" });
const PATIENTLY = { timeout: 20_000, interval: 5 };
const ABCD = { ids: ["a", "b", "c", "d"] };

/** `replies` is by the last part of the path, which is also what any other request gets back. */
async function job(steps, { replies = {}, tools = {}, execution, output, clock, ...options } = {}) {
  const api = await startServer(async ({ path }) => {
    const name = path.split("/").at(-1);
    const reply = replies[name] ?? { json: name };
    return typeof reply === "function" ? reply() : reply;
  });
  const all = {
    ...TOOLS,
    t: { parameters: { ids: anyList }, execution: { type: "steps", steps, ...execution }, output },
  };
  for (const [name, more] of Object.entries(tools)) all[name] = { ...all[name], ...more };
  const definitions = Object.entries(all).map(([name, tool]) => ({ name, ...tool }));
  const settings = { ...options, env: { API: api.url, API_TOKEN: SECRET } };
  const registry = clock
    ? openedWith(definitions, settings, {}, { clock }).registry
    : await registryOf(definitions, settings);
  const seen = () => api.requests.map(({ path }) => path.split("/").at(-1));
  return { api, registry, seen, call: (args = ABCD, more) => registry.call("t", args, more) };
}

const inTurn =
  (...replies) =>
  () =>
    replies.length > 1 ? replies.shift() : replies[0];
const after = (opened, reply) => () => opened.then(() => reply);
const passThrough = (call, next) => next(call);

test("a wait calls until it is true, and starts the job once", async () => {
  const state = inTurn({ json: {} }, { json: {} }, { json: { done: true } });
  const { call, seen } = await job([START, WAIT], { replies: { state } });
  expect(await dataOf(call())).toEqual({ done: true });
  expect(seen()).toEqual(["start", "state", "state", "state"]);
});

test.each([
  ["the tool itself", [START, WAIT], {}],
  [
    "a tool that it calls",
    [START, { id: "inner", tool: "wait" }],
    { wait: { execution: { type: "steps", steps: [WAIT] } } },
  ],
])("a wait in %s that times out gives its last result, redacted and bounded", async (_, steps, tools) => {
  const replies = {
    state: { json: { step: 3, key: SECRET, log: "x".repeat(50_000) } },
    start: { json: { id: "job-7" } },
  };
  const clock = manualClock();
  const pending = (await job(steps, { replies, tools, clock })).call();
  await vi.waitUntil(() => clock.waits()[0] === 2, PATIENTLY);
  clock.turn(30_000);
  const error = await expectError(pending, "timeout", '"step":3', 'Step "job" gave {"id":"job-7"}', "do not repeat");
  expect(error.message).not.toContain(SECRET.slice(0, 10));
  expect(error.message.length).toBeLessThan(1_200);
  expect(error.retryable).toBe(false);
});

test("cancellation ends a long wait", async () => {
  const { call, seen } = await job([{ ...WAIT, every: "1h", on_error: "continue" }]);
  const aborter = new AbortController();
  const pending = call({}, { signal: aborter.signal });
  await vi.waitUntil(() => seen().length > 0, PATIENTLY);
  aborter.abort();
  await expectError(pending, "cancelled");
});

test("each item is waited for, and one whose call fails is data", async () => {
  const replies = {
    a: inTurn({ json: {} }, { json: { done: 1 } }),
    b: inTurn({ json: {} }, { status: 404, body: SECRET }),
  };
  const { call } = await job([each("get", { until: "done", every: "1ms", on_error: "continue" })], { replies });
  const data = await dataOf(call({ ids: ["a", "b"] }));
  expect(data).toEqual([{ done: 1 }, { error: expect.stringContaining("404"), code: "http_error" }]);
  expect(JSON.stringify(data)).not.toContain(SECRET);
});

test("a wait on a tool in code that is not read-only is refused before any step", async () => {
  const files = { "toolsets.yaml": { external_tools: ["mine"] } };
  const steps = [{ id: "a", tool: "mine", until: "done" }];
  const registry = await registryOf({ execution: { type: "steps", steps } }, {}, files);
  const handler = vi.fn();
  registry.register({
    name: "mine",
    schema: { description: "A tool.", parameters: { type: "object", properties: {} } },
    handler,
  });
  await expectError(registry.call("t"), "blocked", "not read-only");
  expect(handler).not.toHaveBeenCalled();
});

test.each([
  ["args.ids[false]", []],
  ["args.ids[0]", ["a"]],
  ["null", []],
  ["args.ids", ABCD.ids],
])("for_each: %s", async (for_each, expected) => {
  const { call } = await job([each("get", { for_each })]);
  expect(await dataOf(call())).toEqual(expected);
});

test("items that are lists, false or null stay whole", async () => {
  const { call } = await job([each("echo", { args: { value: ["{{item}}"] } })]);
  expect(await dataOf(call({ ids: [[1, 2], [], false, 0, null] }))).toEqual([[[1, 2]], [[]], [false], [0], [null]]);
  expect(await dataOf(call({ ids: [[1, 2]] }))).toEqual([[[1, 2]]]);
});

test("an expression in a loop reads its item, the arguments and earlier steps", async () => {
  const value = { $expr: "[item, $count(ids), $args.ids[0], steps.x]" };
  const { call } = await job([get("x"), each("echo", { args: { value } })]);
  expect(await dataOf(call({ ids: ["a", "b"] }))).toEqual([
    ["a", 2, "a", "x"],
    ["b", 2, "a", "x"],
  ]);
});

test("big integers keep their digits, and those of the arguments stay numbers", async () => {
  const row = { type: "object", properties: { n: { type: "integer" } } };
  const tools = {
    t: { parameters: { ids: { type: "array", items: row } } },
    put: { parameters: { row: { type: "object" } }, execution: { method: "POST", url: "${API}/put", body: "{{row}}" } },
  };
  const { call, api } = await job([each("put", { args: { row: "{{item}}" } })], { tools });
  await dataOf(call('{"ids":[{"n":9007199254740993}]}'));
  expect(api.requests[0].body).toBe('{"n":9007199254740993}');
});

test("four reads run at once, and their results keep the items' order", async () => {
  const { open, opened } = gate();
  const replies = Object.fromEntries(ABCD.ids.map((name) => [name, after(opened, { json: name })]));
  const { call, seen } = await job([each("get")], { replies });
  const pending = call({ ids: [...ABCD.ids, "e"] });
  await vi.waitUntil(() => seen().length >= 4, PATIENTLY);
  await sleep(20);
  expect(seen().sort()).toEqual(ABCD.ids);
  open();
  expect(await dataOf(pending)).toEqual([...ABCD.ids, "e"]);
});

test("too many items are refused before the first call", async () => {
  const { call, seen } = await job([each("put", { max_items: 3 })]);
  await expectError(call(), "blocked", "4 items", "max_items");
  expect(seen()).toEqual([]);
});

test("a failed loop of writes accounts for every item", async () => {
  const { call, seen } = await job([each("put")], { replies: { c: { status: 429 } } });
  const told = 'Written: 1 ("a"), 2 ("b"). Not written: 3 ("c"). Not tried: 4 ("d").';
  const error = await expectError(call(), "rate_limited", told, 'failed at item 3 ("c")');
  expect(error.retryable).toBe(false);
  expect(seen()).toEqual(["a", "b", "c"]);
});

test("writes under way are left to finish, and a doubt among them decides the code", async () => {
  const { open, opened } = gate();
  const replies = { a: { status: 400 }, b: after(opened, { json: 1 }), c: after(opened, { reset: true }) };
  const { call, seen } = await job([each("put", { concurrency: 3 })], { replies });
  const pending = call();
  await vi.waitUntil(() => seen().length === 3, PATIENTLY);
  await sleep(100);
  open();
  const told = 'In doubt: 3 ("c"). Written: 2 ("b"). Not written: 1 ("a"). Not tried: 4 ("d").';
  await expectError(pending, "outcome_unknown", told);
});

test.each([
  ["a timeout", "outcome_unknown", false],
  ["a cancellation", "cancelled", false],
  ["a cancellation behind middleware", "cancelled", true],
])("%s accounts for every item, once", async (_, code, hasMiddleware) => {
  const aborter = new AbortController();
  const clock = manualClock();
  const b = () => {
    if (code === "cancelled") aborter.abort();
    else clock.turn(1_000);
    return { hang: true };
  };
  const { call, registry, seen } = await job([each("put", { on_error: "continue" })], {
    replies: { b },
    execution: { timeout: "1s" },
    clock,
  });
  if (hasMiddleware) registry.use(passThrough);
  const told = 'In doubt: 2 ("b"). Written: 1 ("a"). Not tried: 3 ("c"), 4 ("d").';
  const { message } = await expectError(call(ABCD, { signal: aborter.signal }), code, told);
  expect(message.split("Not tried")).toHaveLength(2);
  expect(seen()).toEqual(["a", "b"]);
});

test("a long list is told in ranges, with no secret", async () => {
  const ids = Array.from({ length: 100 }, (_, index) => `${index}-${SECRET}`);
  const { call } = await job([each("put")], { replies: { [ids[60]]: { status: 400 } } });
  const { message } = await expectError(call({ ids }), "http_error");
  expect(message).toMatch(/Written: 1 \("0-.*\) to 60 \("59-.*\)\. Not written: 61 .* Not tried: 62 .* to 100 /);
  expect(message).not.toContain(SECRET.slice(0, 6));
});

test("pieces that for_each cuts from a secret are sent, and never named", async () => {
  const for_each = "[$substring(steps.job, 3, 6), $substring(steps.job, 9, 6)]";
  const replies = { start: { json: SECRET }, "6789ab": { status: 400 } };
  const { call, seen } = await job([START, each("put", { for_each })], { replies });
  const { message } = await expectError(call(), "http_error", "Written: 1");
  expect(seen()).toEqual(["start", "012345", "6789ab"]);
  expect(message).not.toContain("012345");
});

test("a loop within a loop accounts for both", async () => {
  const inner = {
    parameters: { ids: anyList },
    execution: { type: "steps", steps: [{ ...each("put"), id: "parts" }] },
  };
  const { call } = await job([each("inner", { args: { ids: "{{item}}" } })], {
    tools: { inner },
    replies: { c: { status: 400 } },
  });
  const { message } = await expectError(
    call({ ids: [["a"], ["b", "c"], ["d"]] }),
    "http_error",
    'Partly written: 2 (["b","c"]). Written: 1 (["a"]). Not tried: 3 (["d"]).',
    'Step "parts" has 2 items. Written: 1 ("b"). Not written: 2 ("c").',
  );
  expect(message.split('Step "parts" has')).toHaveLength(2);
});

test("nested loops that do no I/O still time out, and are bounded in all", async () => {
  const loop = (tool, more) => ({
    execution: { type: "steps", steps: [{ id: "all", tool, for_each: "[1..100]", ...more }] },
  });
  const steps = [{ id: "all", tool: "middle", for_each: "[1..100]" }];
  const bounded = await job(steps, { tools: { middle: loop("inner"), inner: loop("echo") } });
  await expectError(bounded.call(), "blocked", "20,000 items in all");
  const tools = { middle: loop("inner"), inner: loop("echo", { max_items: 100 }) };
  await expectError((await job(steps, { tools, execution: { timeout: "100ms" } })).call(), "timeout");
});

test("a doubt that was passed over is data, and is still a doubt when a later step fails", async () => {
  const replies = { b: { reset: true }, last: { status: 404 } };
  const steps = [each("put", { on_error: "continue" })];
  const data = await dataOf((await job(steps, { replies })).call());
  expect(data).toEqual([
    "a",
    { error: expect.stringContaining("may have been applied"), code: "outcome_unknown" },
    "c",
    "d",
  ]);
  await expectError((await job([...steps, get("last")], { replies })).call(), "outcome_unknown", 'In doubt: 2 ("b")');
});

test("a step's own timeout can be passed over", async () => {
  const tools = { get: { execution: { url: "${API}/get/{{id}}", timeout: "20ms" } } };
  const { call } = await job([get("slow", { on_error: "continue" })], { tools, replies: { slow: { hang: true } } });
  expect(await dataOf(call())).toMatchObject({ code: "timeout" });
});

test("approvals come one at a time and off the clock, and a refusal ends the loop", async () => {
  const [asked, clock] = [[], manualClock()];
  const approve = async ({ args }) => {
    asked.push(args.id);
    await sleep(10);
    clock.turn(60_000);
    asked.push("answered");
    return args.id !== "c";
  };
  const { call, seen } = await job([each("put", { concurrency: 4, on_error: "continue" })], {
    tools: { put: { confirm: true, execution: { ...TOOLS.put.execution, timeout: "1h" } } },
    clock,
    approve,
  });
  await expectError(call(), "not_approved", 'Written: 1 ("a"), 2 ("b"). Not written: 3 ("c"), 4 ("d").');
  expect(asked).toEqual(["a", "answered", "b", "answered", "c", "answered"]);
  expect(seen()).toEqual(["a", "b"]);
});

test("parallel runs free reads together, a write alone, and keeps the written order", async () => {
  const { open, opened } = gate();
  const steps = [
    get("a"),
    get("b"),
    get("c", { args: { id: "{{steps.b}}c" } }),
    get("d", { when: "steps.a" }),
    START,
    get("e"),
  ];
  const { call, seen } = await job(steps, {
    replies: { a: after(opened, { json: "a" }) },
    execution: { parallel: true },
    output: { transform: "$keys($)" },
  });
  const pending = call();
  await vi.waitUntil(() => seen().length >= 3, PATIENTLY);
  await sleep(20);
  expect(seen().sort()).toEqual(["a", "b", "bc"]);
  open();
  expect(await dataOf(pending)).toEqual(["a", "b", "c", "d", "job", "e"]);
  expect(seen().slice(3)).toEqual(["d", "start", "e"]);
});

test("a failed read stops those beside it, and no write follows", async () => {
  const { call, seen } = await job([WAIT, get("b"), START], {
    replies: { b: { status: 404 } },
    execution: { parallel: true },
  });
  await expectError(call(), "http_error", 'Step "b" (get) failed');
  await sleep(50);
  const count = seen().length;
  await sleep(50);
  expect(seen()).toHaveLength(count);
  expect(seen()).not.toContain("start");
});

test("a read that logs in with a POST can be waited on, and its items share the login", async () => {
  const auth = { type: "session", tool: "login", token: "sid" };
  const tools = {
    login: { internal: true, execution: { method: "POST", url: "${API}/login" } },
    get: { execution: { ...TOOLS.get.execution, auth } },
  };
  const { call, seen } = await job([each("get", { until: "$" })], {
    tools,
    replies: { login: { json: { sid: SECRET } } },
  });
  expect(await dataOf(call())).toEqual(ABCD.ids);
  expect(seen().sort()).toEqual([...ABCD.ids, "login"]);
});

test("an alias of a read can be waited on", async () => {
  const files = { "toolsets.yaml": { external_tools: ["mine"] } };
  const ready = { name: "ready", execution: { type: "expression" }, output: { transform: "true" } };
  const registry = await registryOf(
    [ready, { execution: { type: "steps", steps: [{ id: "a", tool: "mine", until: "$" }] } }],
    {},
    files,
  );
  registry.alias("ready", { name: "mine" });
  expect(await dataOf(registry.call("t"))).toBe(true);
});

test("a refusal after a doubt, in a tool that a step calls, is not passed over", async () => {
  const steps = [
    { ...START, on_error: "continue" },
    { id: "b", tool: "put", args: { id: "b" } },
  ];
  const { call, seen } = await job([{ id: "inner", tool: "inner", on_error: "continue" }, get("last")], {
    tools: { inner: { execution: { type: "steps", steps } }, put: { confirm: true } },
    replies: { start: { reset: true } },
    approve: () => false,
  });
  await expectError(call(), "outcome_unknown", 'Step "job" left a write in doubt', "not approved");
  expect(seen()).toEqual(["start"]);
});

const LOSSY = { b: { reset: true }, d: { status: 422 } };
const GOING_ON = each("put", { on_error: "continue" });

test.each([
  ["a later step", [GOING_ON, get("last")], undefined],
  ["a transform", [GOING_ON], { transform: "$count(each)" }],
])("a write in doubt that %s hides is a warning, in each call", async (_, steps, output) => {
  const onWarning = vi.fn();
  const { call } = await job(steps, { replies: LOSSY, output, onWarning });
  await dataOf(call());
  await dataOf(call());
  await dataOf(call({ ids: ["a", "d"] }));
  const warning = { code: "write_in_doubt", tool: "t", message: expect.stringContaining('In doubt: 2 ("b").') };
  expect(onWarning.mock.calls).toEqual([[warning], [warning]]);
});

test.each([
  [400, undefined],
  [120, undefined],
  [400, { keep: "tail", as: "table" }],
  [400, { transform: '{ "all": each }' }],
])("a budget of %d with %j names the failures that it cuts", async (budget, output) => {
  const long = { json: { text: "x".repeat(300) } };
  const tools = { t: { max_result_size_chars: budget } };
  const replies = { ...LOSSY, a: long, c: long };
  const { registry } = await job([GOING_ON], { replies, tools, output, onWarning() {} });
  const text = await registry.dispatch("t", ABCD);
  expect(text.length).toBeLessThanOrEqual(budget);
  expect(JSON.parse(text)).toMatchObject({ truncated: true, failed: expect.stringMatching(/In doubt: 2.* Failed: 4/) });
  expect(JSON.parse(await registry.dispatch("t", { ids: ["a", "c"] }))).not.toHaveProperty("failed");
});

test("a small budget keeps what is in doubt", async () => {
  const tools = { t: { max_result_size_chars: 200 } };
  const { registry } = await job([each("put")], { replies: LOSSY, tools });
  expect(await registry.dispatch("t", { ids: [..."acefghij", "b", "k"] })).toContain("In doubt: 9");
});

test.each([
  [{}, "blocked", []],
  [{ on_error: "continue" }, ["x", { code: "http_error" }], ["x"]],
  [{ for_each: "steps.each[$not(error and code)]" }, ["x"], ["x"]],
  [{ for_each: "steps.each[error and code]" }, ["http_error"], ["http_error"]],
])("a loop with %j over a failed item", async (more, outcome, written) => {
  const next = { id: "next", tool: "put", for_each: "steps.each", args: { id: "{{item.code}}" }, ...more };
  const replies = { a: { json: { code: "x" } }, b: { status: 404 } };
  const { call, seen } = await job([each("get", { on_error: "continue" }), next], { replies });
  const result = await call({ ids: ["a", "b"] });
  expect([result.data ?? result.error.code]).toMatchObject([outcome]);
  expect(seen().slice(2)).toEqual(written);
});

const LISTS = {
  paged: {
    parameters: { limit: { type: "integer", default: 2 } },
    execution: { url: "${API}/page", pagination: { type: "offset", items: "$", max_items: "{{limit}}" } },
  },
  lines: { execution: { url: "${API}/lines", stream: { max_items: 2 } }, output: { format: "ndjson" } },
};

test.each([
  [{ tool: "paged" }, "steps.list.items", undefined, 0],
  [{ tool: "lines" }, "steps.list.items", undefined, 0],
  [{ tool: "paged", for_each: "[1..1]" }, "steps.list.items", undefined, 0],
  [{ tool: "paged" }, 'steps.list.items[$ != "z"]', undefined, 0],
  [{ tool: "paged" }, "steps.list.items[[0..5]]", undefined, 0],
  [{ tool: "paged" }, "steps.list.items[-1]", undefined, 0],
  [{ tool: "paged" }, "steps.list.items[[0..1]]", undefined, 2],
  [{ tool: "paged", args: { limit: 1 } }, "steps.list.items", undefined, 1],
  [{ tool: "paged" }, "steps.list.items", "list.next_cursor", 2],
  [{ tool: "lines" }, "steps.list.items", "list.complete", 2],
])("after %j, a loop over %s with the transform %s makes %d calls", async (list, items, transform, count) => {
  const replies = { page: { json: ["a", "b", "c"] }, lines: { body: '"a"\n"b"\n"c"\n' } };
  const steps = [{ id: "list", ...list }, each("put", { for_each: items })];
  const { call, api } = await job(steps, { replies, tools: LISTS, output: transform && { transform } });
  if (count > 0) await dataOf(call());
  else await expectError(call(), "blocked", "only the first 2 items");
  expect(api.requests.filter(({ method }) => method === "POST")).toHaveLength(count);
});

test.each(["id = item", "$.item = 1 and $uppercase(id) = $uppercase(item)"])(
  "until: %s sees the item",
  async (until) => {
    const a = inTurn({ json: { id: "z", item: 1 } }, { json: { id: "a", item: 1 } });
    const { call, seen } = await job([each("get", { until, every: "1ms" })], { replies: { a } });
    expect(await dataOf(call({ ids: ["a"] }))).toEqual([{ id: "a", item: 1 }]);
    expect(seen()).toEqual(["a", "a"]);
  },
);

test("over MCP, structured content that is cut names the failures too", async () => {
  const output = { transform: '{ "all": each }', schema: { type: "object" } };
  const replies = { ...LOSSY, a: { json: "x".repeat(900) } };
  const tools = { t: { max_result_size_chars: 400 } };
  const { registry } = await job([GOING_ON], { replies, tools, output, onWarning() {} });
  const client = await connect("1.x", await listen(registry));
  const { structuredContent } = await client.callTool({ name: "t", arguments: ABCD });
  expect(structuredContent).toMatchObject({ truncated: true, failed: expect.stringContaining("In doubt: 2") });
  expect(JSON.stringify(structuredContent).length).toBeLessThanOrEqual(400);
});
