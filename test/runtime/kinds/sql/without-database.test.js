// All that needs no server. The engines are tested by e2e/sql.mjs.
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { findDriver } from "../../../../dist/runtime/kinds/sql/engine/driver.js";
import { Pool, Pools } from "../../../../dist/runtime/kinds/sql/pool.js";
import { bundleOf, webRegistryOf } from "../../../support/bundle.js";
import { cli, registryOf, root, toolFiles, writeProject } from "../../../support/project.js";
import { offeredBy } from "../../../support/runtime.js";

const toolOf = (execution, more) => ({
  parameters: { id: { type: "integer", required: true } },
  execution: { type: "sql", database: "${DB}", query: "select a from t where id = {{id}}", ...execution },
  ...more,
});

test("offline tests compare statements and values, and play rows back", async () => {
  const read = toolOf(
    { max_rows: 1 },
    {
      name: "read",
      tests: [
        {
          name: "capped",
          args: { id: 7 },
          request: { query: "select a\n from t where id = ?;", params: [7] },
          response: { rows: [{ a: 1 }, { a: 2 }] },
          expect: { rows: [{ a: 1 }], truncated: true },
        },
        { name: "other values", args: { id: 7 }, request: { params: [8] }, response: { rows: [] } },
        { name: "other text", args: { id: 7 }, request: { query: "select b from t" }, response: { rows: [] } },
      ],
    },
  );
  const write = toolOf(
    { query: ["delete from t where id = {{id}}", "select 1 as a"], max_affected: 1 },
    {
      name: "write",
      read_only: false,
      tests: [
        {
          name: "one response",
          args: { id: 7 },
          response: { rows: [{ a: 1 }], affected: 1 },
          expect: { rows: [{ a: 1 }], affected: 1 },
        },
        { name: "too many", args: { id: 7 }, response: [{ affected: 1 }, { affected: 1 }], error: "blocked" },
      ],
    },
  );
  const steps = {
    name: "both",
    execution: {
      type: "steps",
      steps: [
        { id: "found", tool: "read", args: { id: 1 } },
        { id: "gone", tool: "write", args: { id: "{{steps.found.rows.[0].a}}" } },
      ],
    },
    output: { transform: "gone.affected" },
    tests: [
      { request: [{ params: [1] }, { params: [5] }], response: [{ rows: [{ a: 5 }] }, { affected: 1 }], expect: 1 },
    ],
  };
  const { stdout, stderr } = await cli(["test"], { cwd: writeProject(toolFiles([read, write, steps])) });
  expect(stdout + stderr).toMatch(/4 passed, 2 failed/);
  expect(stdout).toMatch(/- +8\n.*\+ +7/);
  expect(stdout).toMatch(/\+ +"query": "select a from t where id = \$1"/);
});

test.each([
  ["${DB}", { DB: "mysql://app:pw@db/app" }],
  ["mysql://app:${WORD}@db/app", { WORD: "a/b@c" }],
])("a dry run of %s shows the statement, and no password", async (database, env) => {
  const { stdout } = await cli(["call", "t", "id=7", "--dry-run"], {
    cwd: writeProject(toolFiles(toolOf({ database }))),
    env,
  });
  expect(JSON.parse(stdout)).toEqual({
    database: "mysql://app:[redacted]@db/app",
    read_only: true,
    query: "select a from t where id = ?",
    params: [7],
  });
});

test.each(["postgres", "mysql"])("a %s server that hangs up is a network_error", async (scheme) => {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  await once(server, "listening");
  const registry = await registryOf(toolOf(), {
    env: { DB: `${scheme}://app:pw@127.0.0.1:${server.address().port}/app` },
  });
  expect((await registry.call("t", { id: 1 })).error).toMatchObject({ code: "network_error", retryable: true });
  server.close();
});

test("an address of no known form is named by its variable", async () => {
  const registry = await registryOf(toolOf(), { env: { DB: "host=db password=pw" } });
  const { error } = await registry.call("t", { id: 1 });
  expect(error).toMatchObject({
    code: "unavailable",
    message: expect.stringMatching(/^The database address \(from DB\) is not valid/),
  });
});

test.skipIf(findDriver("sqlite", root))(
  "without its driver a tool is not offered, and says what to install",
  async () => {
    const registry = await registryOf(toolOf(), { env: { DB: "sqlite:app.db" } });
    expect(await offeredBy(registry)).toEqual([]);
    expect(JSON.stringify(await registry.explain("t"))).toContain("npm install better-sqlite3");
  },
);

test("on the web a SQL tool is unavailable, with its reason", async () => {
  const registry = await webRegistryOf(toolOf(), { env: { DB: "postgres://db/app" } });
  expect((await registry.call("t", { id: 1 })).error.message).toMatch(/queries a database/);
});

test("no driver is bundled, and SQL only with a SQL tool", async () => {
  const [withSql, without] = await Promise.all(
    [toolOf(), { execution: { url: "${API}/x" } }].map((tool) => bundleOf(tool, "node")),
  );
  expect(withSql).toContain("begin read only");
  expect(withSql).not.toMatch(/node_modules\/(?:pg|mysql2)/);
  expect(without).not.toMatch(/begin read only|better-sqlite3/);
});

test("beyond 32 addresses, the idle pool that was used longest ago is closed", async () => {
  const [pools, closed] = [new Pools(), []];
  const poolOf = (key) =>
    pools.obtain(key, () => new Pool(1, async () => ({ isUsable: true, hold() {}, close: () => closed.push(key) })));
  await poolOf("busy").take();
  for (let key = 0; key < 33; key++) poolOf(key).release(await poolOf(key).take());
  expect(closed).toEqual([0, 1]);
  pools.close();
});
