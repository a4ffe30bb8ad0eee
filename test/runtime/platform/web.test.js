import { expect, test } from "vitest";
import { webRegistryOf } from "../../support/bundle.js";
import { dataOf, echoTool, expectError, offeredBy } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";

const get = (name, more = {}) => ({ name, execution: { url: `\${API}/${name}` }, ...more });
const TOKEN = "a-secret-token-0123456789";

test("a call is validated, sent, transformed and redacted", async () => {
  const api = await startServer({ json: { rows: [{ id: 1, note: `é ${TOKEN}`, extra: true }] } });
  const tool = {
    parameters: { q: { type: "string", required: true, pattern: "^[a-zé ]+$", description: "Words" } },
    execution: { url: "${API}/x", params: { q: "{{q}}" }, auth: { type: "bearer", token: "${API_TOKEN}" } },
    output: { list: true, transform: 'rows.{ "id": id, "note": note }' },
  };
  const registry = await webRegistryOf(tool, { env: { API: api.url, API_TOKEN: TOKEN } });
  expect(await dataOf(registry.call("t", { q: "é a" }))).toEqual([{ id: 1, note: "é [redacted]" }]);
  expect(api.requests[0]).toMatchObject({ url: "/x?q=%C3%A9%20a", headers: { authorization: `Bearer ${TOKEN}` } });
  await expectError(registry.call("t", { q: "1" }), "invalid_arguments", "q");
  expect(api.requests).toHaveLength(1);
});

test("steps, XML and tools in code work with no option", async () => {
  const api = await startServer({ headers: { "content-type": "text/xml" }, body: "<a><b>é</b></a>" });
  const steps = { name: "both", execution: { type: "steps", steps: [{ id: "x", tool: "feed" }] } };
  const registry = await webRegistryOf([get("feed", { output: { format: "xml" } }), steps], { env: { API: api.url } });
  registry.register({ name: "code", schema: { description: "Code.", parameters: {} }, handler: () => ({ n: 1 }) });
  expect(await dataOf(registry.call("both"))).toEqual({ a: { b: "é" } });
  expect(await dataOf(registry.call("code"))).toEqual({ n: 1 });
});

test("work that cannot be stopped runs only after the program opts in, and programs and files never do", async () => {
  const api = await startServer({ headers: { "content-type": "text/html" }, body: "<h1>Title</h1>" });
  const tools = [
    get("page", { output: { format: "html" } }),
    echoTool("hex", { output: { transform: "$formatBase(255, 16)" } }),
    { name: "program", execution: { type: "command", argv: ["true"] } },
    { name: "file", execution: { type: "file", op: "read", path: "notes.txt" } },
  ];
  const strict = await webRegistryOf(tools, { env: { API: api.url } });
  expect(await offeredBy(strict)).toEqual([]);
  for (const [name, hint] of [
    ["page", "allowUnboundedWork"],
    ["hex", "allowUnboundedWork"],
    ["program", "Node"],
    ["file", "Node"],
  ]) {
    const { reasons } = await strict.explain(name);
    expect(reasons).toMatchObject([{ code: "unsupported_platform", hint: expect.stringContaining(hint) }]);
    await expectError(strict.call(name), "unavailable");
  }

  const willing = await webRegistryOf(tools, { env: { API: api.url }, allowUnboundedWork: true });
  expect(await offeredBy(willing)).toEqual(["hex", "page"]);
  expect(await dataOf(willing.call("hex"))).toBe("ff");
  expect(JSON.stringify(await dataOf(willing.call("page")))).toContain("# Title");
});

test("a host name from an argument needs the opt-in, and a private address is refused even then", async () => {
  const api = await startServer({ json: { ok: 1 } });
  const tool = {
    parameters: { url: { type: "string", required: true, description: "Where" } },
    execution: { url: "{{url}}" },
  };
  const sent = [];
  const fetch = (url, init) => sent.push(url) && globalThis.fetch(api.url, init);
  const named = { url: "https://example.test/a" };
  await expectError((await webRegistryOf(tool, { fetch })).call("t", named), "blocked", "allowUncheckedHosts");
  const willing = await webRegistryOf(tool, { fetch, allowUncheckedHosts: true });
  await expectError(willing.call("t", { url: api.url }), "blocked");
  expect(await dataOf(willing.call("t", named))).toEqual({ ok: 1 });
  expect(sent).toEqual([named.url]);
});

test("a lowered transform that fails says how to see the cause, and an author's own message needs the opt-in", async () => {
  const failing = (transform, options) => webRegistryOf(echoTool("t", { output: { transform } }), options);
  await expectError((await failing('$number("x")')).call("t"), "transform_error", "make the call on Node");
  const own = '$error("No such thing")';
  await expectError((await failing(own)).call("t"), "transform_error", "allowUnboundedWork");
  await expectError((await failing(own, { allowUnboundedWork: true })).call("t"), "transform_error", "No such thing");
});

test("a regex works on a long text with no opt-in, and one that backtracks is stopped", async () => {
  const replacing = (pattern) => ({
    parameters: { s: { type: "string", required: true, description: "Text" } },
    ...echoTool("t", { output: { transform: `$replace(s, ${pattern}, "-")` } }),
  });
  const s = "abc  ".repeat(20_000);
  expect(await dataOf((await webRegistryOf(replacing("/\\s+/"))).call("t", { s }))).toBe("abc-".repeat(20_000));
  const slow = await webRegistryOf(replacing("/(a+)+$/"));
  await expectError(slow.call("t", { s: `${"a".repeat(50)}!` }), "transform_error");
});

test("a missing variable's hint says to pass the variables", async () => {
  const { reasons } = await (await webRegistryOf(get("t"))).explain("t");
  expect(reasons[0].hint).toContain("createRegistry({ env })");
});
