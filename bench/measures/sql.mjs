import assert from "node:assert/strict";
import pg from "pg";
import { startPostgres } from "../../e2e/sql/servers.mjs";
import { compare, cpuMicroseconds, elapsedMicroseconds } from "../compare.mjs";
import { environmentOf, writeDefinitions } from "../support.mjs";

const CALLS = { small: { warmUp: 4_000, round: 500 }, capped: { warmUp: 200, round: 30 } };
const ROW = "select n as id, 'name ' || n as name, n % 7 = 0 as active from generate_series";

const tool = (name, query, parameters) => ({
  name,
  description: "Read rows.",
  parameters,
  execution: { type: "sql", database: "${API_URL}", query },
});
const TOOLS = [
  tool("one", "select id, name, active from few where id = {{id}}", { id: { type: "integer", required: true } }),
  tool("few", "select id, name, active from few"),
  tool("many", "select id, name, active from many"),
];

async function byHand(pool, json) {
  const client = await pool.connect();
  try {
    await client.query("begin read only");
    const { rows } = await client.query("select id, name, active from few where id = $1", [JSON.parse(json).id]);
    return JSON.stringify({ rows });
  } finally {
    await client.query("rollback");
    client.release();
  }
}

export async function measureSql(_url, report) {
  const server = await startPostgres(process.env.POSTGRES15_BIN ?? "/usr/lib/postgresql/15/bin");
  await server.admin(`create table few as ${ROW}(1, 200) n; create table many as ${ROW}(1, 2000000) n; analyze`);
  const env = environmentOf(server.url, writeDefinitions(TOOLS));
  const registry = (await import(env.REGISTRY_MODULE)).createRegistry({ env });
  const pool = new pg.Pool({ connectionString: server.url });

  await compare(
    report,
    {
      title: "Client CPU for one row by its id",
      against: "against hand-written pg",
      limit: 1.3,
      sizes: CALLS.small,
      clock: cpuMicroseconds,
      check: (text) => assert.equal(text, '{"rows":[{"id":7,"name":"name 7","active":true}]}'),
    },
    { "hermes-compile": () => registry.dispatch("one", '{"id":7}'), pg: () => byHand(pool, '{"id":7}') },
  );
  await compare(
    report,
    {
      title: "Elapsed time for 200 rows",
      against: "out of 2 million against out of 200",
      limit: 2,
      sizes: CALLS.capped,
      clock: elapsedMicroseconds,
      check: ({ data }) => assert.equal(data.rows.length, 200),
    },
    { "of 2 million": () => registry.call("many"), "of 200": () => registry.call("few") },
  );
  await Promise.all([registry.close(), pool.end()]);
  await server.stop();
}
