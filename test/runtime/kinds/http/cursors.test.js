import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { canonicalJson } from "../../../../dist/runtime/core/json/value.js";
import { registryOf } from "../../../support/project.js";
import { dataOf, expectError, httpTool } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { dispatchAll, pagedExecution, pagesOf, text } from "../../../support/services.js";

const ROWS = Array.from({ length: 12 }, (_, n) => `row number ${n} of the list`);
const KEY = "api-key-value-123";
const toolOf = (execution, more) => ({
  parameters: { project: text },
  execution: { ...pagedExecution("link", { max_items: 5 }), params: { project: "{{project}}" }, ...execution },
  ...more,
});
const replies = pagesOf("link", ROWS, 3);
const cursorOf = async (pending) => (await dataOf(pending)).next_cursor;

test("a cursor that was altered, or is for other arguments, is refused with no request", async () => {
  const { api, call } = await httpTool(toolOf(), { replies });
  const cursor = await cursorOf(call({ project: "A" }));
  api.requests.length = 0;
  const altered = [...cursor].map(
    (letter, at) => cursor.slice(0, at) + (letter === "A" ? "B" : "A") + cursor.slice(at + 1),
  );
  for (const bad of [...altered, cursor.slice(0, -1), `${cursor}A`, "2", `${api.url}/admin`])
    await expectError(call({ project: "A", cursor: bad }), "invalid_arguments", "cursor");
  await expectError(call({ project: "B", cursor }), "invalid_arguments", "cursor");
  expect(api.requests).toEqual([]);
});

test("a cursor works in another registry, but not under other pins or credentials", async () => {
  const api = await startServer(replies);
  const toolsets = {
    a: { tools: ["t"], config: { "t.project": "A" } },
    b: { tools: ["t"], config: { "t.project": "B" } },
  };
  const open = (toolset, API_KEY) =>
    registryOf(
      toolOf({ auth: { type: "bearer", token: "${API_KEY}" } }),
      { env: { API: api.url, API_KEY }, enabledToolsets: [toolset] },
      { "toolsets.yaml": { toolsets } },
    );
  const cursor = await cursorOf((await open("a", KEY)).call("t"));
  expect((await dataOf((await open("a", KEY)).call("t", { cursor }))).items).toEqual(ROWS.slice(5, 10));
  await expectError((await open("b", KEY)).call("t", { cursor }), "invalid_arguments");
  await expectError((await open("a", "another-key-value")).call("t", { cursor }), "invalid_arguments");
});

test("where no credential seals it, a forged cursor still cannot change the endpoint or an argument", async () => {
  const { api, call } = await httpTool(toolOf(), { replies });
  const forged = (link) => {
    const payload = Buffer.from(JSON.stringify(link));
    const identity = canonicalJson(["t", api.url, "/x", { project: "A" }, []]);
    const seal = createHash("sha256").update(identity).update(payload).digest().subarray(0, 8);
    return call({ project: "A", cursor: Buffer.concat([seal, payload]).toString("base64url") });
  };
  expect((await dataOf(forged(["", 0, "from=9"]))).items).toEqual(ROWS.slice(9));
  for (const link of [
    ["/admin", 0],
    ["", "project=B"],
    [""],
    ["", 0, "from=9&project=B"],
    ["", "a=#", 0],
    ["", 0, ["project=B"]],
    "text",
  ])
    await expectError(forged(link), "invalid_arguments", "cursor");
  expect(api.requests).toHaveLength(1);
});

test.each([
  ["a link", "link", replies],
  [
    "a token",
    "cursor",
    ({ query }) => {
      const start = Number(query.get("after")?.replace(KEY, "") ?? 0);
      return { json: { rows: ROWS.slice(start, start + 3), next: start < 9 && KEY + (start + 3) } };
    },
  ],
])("a key that the server puts in %s stays out of the cursor", async (_, kind, pages) => {
  const auth = { type: "api_key", name: "key", value: "${API_KEY}", in: "query" };
  const { api, registry } = await httpTool(toolOf({ auth, ...pagedExecution(kind, { max_items: 5 }) }), {
    replies: pages,
    env: { API_KEY: KEY },
  });
  const results = await dispatchAll(registry, "t", { project: "A" });
  expect(results.flatMap(({ items }) => items)).toEqual(ROWS);
  for (const { next_cursor = "" } of results)
    expect(Buffer.from(next_cursor, "base64url").toString()).not.toContain(KEY);
  for (const { query } of api.requests) expect(query.getAll("key")).toEqual([KEY]);
});

test("a cut by the budget resumes exactly through an alias and middleware that copies the result", async () => {
  const { registry } = await httpTool(toolOf({}, { max_result_size_chars: 150 }), { replies });
  registry.alias("t", { name: "mine", description: "Mine.", args: { project: "A" } });
  registry.use(async (call, next) => structuredClone(await next(call)));
  const results = await dispatchAll(registry, "mine");
  expect(results.flatMap(({ items }) => items)).toEqual(ROWS);
  for (const { length } of results) expect(length).toBeLessThanOrEqual(150);
});

test("a page that middleware has filtered is still cut with a cursor that loses nothing", async () => {
  const isWanted = (row) => !/ [0-2] /.test(row) && !/ 7 /.test(row);
  const { registry } = await httpTool({ execution: pagedExecution("link"), max_result_size_chars: 170 }, { replies });
  registry.use(async (call, next) => {
    const { data } = await next(call);
    return { ok: true, data: { ...data, items: data.items.filter(isWanted) } };
  });
  const pages = await dispatchAll(registry);
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.flatMap(({ items }) => items)).toEqual(ROWS.filter(isWanted));
});

test.each([{ headers: { "X-Tenant": "${TENANT}" } }, { url: "${API}/x?tenant=${TENANT}" }])(
  "a cursor is refused under another value of a variable that is no secret, in %j",
  async (execution) => {
    const { api, registry, call } = await httpTool(toolOf(execution), { replies, env: { TENANT: "a" } });
    const args = { project: "A", cursor: await cursorOf(call({ project: "A" })) };
    const callAs = (TENANT) => registry.select({ env: { API: api.url, TENANT } }).call("t", args);
    await dataOf(callAs("a"));
    await expectError(callAs("b"), "invalid_arguments", "cursor");
  },
);
