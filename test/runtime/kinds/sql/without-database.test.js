// All that needs no server. The engines are tested by e2e/sql.mjs.
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { addressFault } from "../../../../dist/runtime/kinds/sql/address-fault.js";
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

test("an address whose password could be taken for its host is refused by a dry run and by doctor", async () => {
  const cwd = writeProject(toolFiles(toolOf()));
  for (const command of [["call", "t", "id=7", "--dry-run"], ["doctor"]]) {
    const { stdout, stderr } = await cli(command, { cwd, env: { DB: "postgres://app:S3cr@t/pw#9xyz@127.0.0.1/app" } });
    expect(stdout + stderr).toContain("percent-encode");
    expect(stdout + stderr).not.toMatch(/S3cr|9xyz/);
  }
});

test("each place of an unencoded mark in a password is refused, and its encoded form is not", () => {
  for (const scheme of ["postgres", "mysql"])
    for (const word of ["a@b/c", "a@b?c", "a@b#c", "a@b?user=c", "12/c", "12?user=c", "a/b", "a#b", "a@/b", "a@b c"]) {
      expect(addressFault(`${scheme}://app:${word}@db/app`), word).toContain("percent-encode");
      expect(addressFault(`${scheme}://app:${encodeURIComponent(word)}@db/app`), word).toBeUndefined();
    }
  expect(addressFault("postgres://db/app?password=a&tail")).toMatch(/^(?!.*tail).*%26/);
  for (const address of ["postgres://me@site:p@ss@[::1]:5/app", "postgres://app@/app?host=/run/pg", "sqlite:a@b#c.db"])
    expect(addressFault(address)).toBeUndefined();
});

test("a server without TLS is not worth a retry, and the fix is named", async () => {
  const server = createServer((socket) => socket.once("data", () => socket.end("N"))).listen(0, "127.0.0.1");
  await once(server, "listening");
  const DB = `postgres://app:pw@127.0.0.1:${server.address().port}/app?sslmode=prefer`;
  const { error } = await (await registryOf(toolOf(), { env: { DB } })).call("t", { id: 1 });
  expect(error).toMatchObject({ retryable: false, message: expect.stringContaining("sslmode=disable") });
  server.close();
});

test("a transform of cut rows is marked or refused, unless it knows of the cut or needs no more", async () => {
  const rows = [{ a: 1 }, { a: 2 }];
  const refused = { error: "response_too_large" };
  const cases = [
    ['{ "n": $count(rows) }', { expect: { n: 2, truncated: true } }],
    ['{ "all": $ }', { expect: { all: { rows, truncated: true } } }],
    ['{ "more": $.truncated }', { expect: { more: true } }],
    ["rows[0]", { expect: { a: 1 } }],
    ["rows[[0..1]].a", { expect: [1, 2] }],
    ...[
      "$count(rows)",
      "rows[-1].a",
      "rows[2].a",
      "rows[a > 1][0].a",
      "rows^(>a)[0].a",
      "rows.a[0]",
      "**.a",
      "$.rows.a",
    ].map((transform) => [transform, refused]),
  ];
  const tools = cases.map(([transform, outcome], index) =>
    toolOf(
      {},
      {
        name: `t${index}`,
        output: { transform },
        tests: [{ args: { id: 1 }, response: { rows, truncated: true }, ...outcome }],
      },
    ),
  );
  const overSteps = [
    ['{ "n": $count(found.rows) }', { expect: { n: 2, truncated: true } }],
    ["found.rows[0].a", { expect: 1 }],
    ["found.truncated ? 0 : $count(found.rows)", { expect: 0 }],
    ["found.rows.a", refused],
  ].map(([transform, outcome], index) => ({
    name: `s${index}`,
    execution: { type: "steps", steps: [{ id: "found", tool: "t", args: { id: 1 } }] },
    output: { transform },
    tests: [{ response: { rows, truncated: true }, ...outcome }],
  }));
  const cwd = writeProject(toolFiles([...tools, ...overSteps, toolOf({}, { name: "t" })]));
  const { stdout, stderr } = await cli(["test"], { cwd });
  expect(stdout + stderr).toContain(`${cases.length + overSteps.length} passed`);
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
