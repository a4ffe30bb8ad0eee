import { expect, onTestFinished, test } from "vitest";
import { analyze } from "../../../dist/compiler/project/analyze.js";
import { loadModule, sourcesOf } from "../../support/project.js";
import { dataOf, offeredBy } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";

const bearer = { type: "bearer", token: "${TOKEN}" };
const filesOf = (outer, inner, { execution, ...tool } = {}) => ({
  "definitions/_service.yaml": { base_url: "${API}/v1/", ...outer },
  "definitions/a/_service.yaml": inner,
  "definitions/a/b/t.yaml": { name: "t", description: "A tool.", ...tool, execution: { url: "/x", ...execution } },
});

async function use(files, { replies, env } = {}) {
  const [api, other] = [await startServer(replies), await startServer()];
  const registry = (await loadModule(files)).createRegistry({ env: { API: api.url, OTHER: other.url, ...env } });
  onTestFinished(() => registry.close());
  const data = await dataOf(registry.call("t", {}));
  return { data, registry, requests: api.requests, sent: api.requests[0], elsewhere: other.requests[0] };
}

test("maps merge through every level, the nearest wins, and null removes", async () => {
  const { sent } = await use(
    filesOf(
      { params: { a: 1, b: 1, c: 1, d: 1 }, headers: { "X-A": 1, "X-B": 1, "X-C": 1 } },
      { base_url: "${API}/v2", params: { b: 2, c: null }, headers: { "x-a": 2 } },
      { execution: { params: { d: null, e: 3 }, headers: { "X-b": null } } },
    ),
  );
  expect(sent.url).toBe("/v2/x?a=1&b=2&e=3");
  expect(["x-a", "x-b", "x-c"].map((name) => sent.headers[name])).toEqual(["2", undefined, "1"]);
});

test.each([
  ["another auth", { auth: bearer }, { auth: { type: "basic", username: "a" } }, "Basic YTo="],
  ["null", { auth: bearer }, { auth: null }, undefined],
  ["a header", { auth: bearer }, { headers: { authorization: "Own" } }, "Own"],
  [
    "auth, over a header",
    { headers: { Authorization: "${TOKEN}" } },
    { auth: { type: "basic", username: "a" } },
    "Basic YTo=",
  ],
])("credentials replaced by %s are neither sent nor required", async (_, outer, nearer, authorization) => {
  expect((await use(filesOf(outer, nearer))).sent.headers.authorization).toBe(authorization);
  expect((await use(filesOf(outer, {}, { execution: nearer }))).sent.headers.authorization).toBe(authorization);
});

test("credentials go only to the origin of base_url", async () => {
  const service = { auth: bearer, headers: { "X-Key": "${TOKEN}", Accept: "a/b" }, params: { key: "${TOKEN}" } };
  const at = (url) => use(filesOf(service, {}, { execution: { url } }), { env: { TOKEN: "the-token" } });
  const { elsewhere } = await at("${OTHER}/x");
  expect(JSON.stringify([elsewhere.url, elsewhere.headers])).not.toContain("the-token");
  expect(elsewhere.headers.accept).toBe("a/b");
  expect((await at("${API}/x")).sent.headers.authorization).toBe("Bearer the-token");
});

test.each([
  [undefined, [1, 2]],
  [false, [1, 2]],
  [true, { items: [1, 2, 3] }],
  [{ max_items: 1 }, { items: [1], next_cursor: expect.any(String) }],
])("with pagination: %j, a service's paging gives %j", async (pagination, result) => {
  const files = filesOf({ pagination: { type: "page" } }, { pagination: { size: 2 } }, { execution: { pagination } });
  expect((await use(files, { replies: [{ json: [1, 2] }, { json: [3] }] })).data).toEqual(result);
});

test("retry: true keeps the service's settings", async () => {
  const files = filesOf({ retry: { attempts: 4, backoff: 0 } }, {}, { execution: { retry: true } });
  const replies = [...Array(3).fill({ status: 503 }), { json: 1 }];
  expect((await use(files, { replies })).requests).toHaveLength(4);
});

test.each([
  [undefined, [1]],
  [{ transform: "b" }, [2]],
  [{ list: null }, 1],
  [null, { a: 1, b: 2 }],
])("output: %j over a service's gives %j", async (output, result) => {
  const files = filesOf({ output: { transform: "a" } }, { output: { list: true } }, { output });
  expect((await use(files, { replies: { json: { a: 1, b: 2 } } })).data).toEqual(result);
});

test.each([
  [undefined, "inner"],
  ["own", "own"],
  [null, undefined],
])("toolset: %j gives %j", (toolset, joined) => {
  const { project } = analyze(sourcesOf(filesOf({ toolset: "outer" }, { toolset: "inner" }, { toolset })));
  expect(project.tools[0].toolset).toBe(joined);
});

test("a tool that does no I/O needs none of the service's variables", async () => {
  const tool = { execution: { type: "expression", url: undefined }, output: { transform: "1" } };
  const { registry } = await use(filesOf({ auth: bearer }, {}, tool));
  expect(await offeredBy(registry)).toEqual(["t"]);
});

test("a cached rebuild follows a service that is edited, broken, removed or added", () => {
  const cache = new Map();
  const { "definitions/a/_service.yaml": _, ...withoutInner } = filesOf({ timeout: 2 }, {});
  const states = [
    [filesOf({ timeout: 1 }, {}), 1000],
    [filesOf({ timeout: 2 }, {}), 2000],
    [filesOf({ timeout: 2 }, { timeout: 3 }), 3000],
    [filesOf({ timeout: 2 }, "timeout: ["), undefined],
    [withoutInner, 2000],
    [filesOf({ timeout: 2 }, { timeout: 4 }), 4000],
  ];
  for (const [files, timeoutMs] of states) {
    const { project, diagnostics } = analyze(sourcesOf(files), cache);
    expect(project?.tools[0].executions[0].timeoutMs).toBe(timeoutMs);
    expect(diagnostics).toEqual(analyze(sourcesOf(files)).diagnostics);
  }
});
