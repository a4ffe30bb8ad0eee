// The stock database tools on real engines, and a data-analysis toolset in Hermes Agent's spelling.
// `node e2e/stock-data.mjs [NAME...]` takes the names and variables of sql.mjs. It also needs bubblewrap, pandas and Matplotlib.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildScratch, runCommand, scratch, writeScratch } from "./scratch.mjs";
import { sqliteFile, startMysql, startPostgres } from "./sql/servers.mjs";
import { check, runAndReport } from "./tally.mjs";

const program = (variable, usual) => process.env[variable] ?? usual ?? assert.fail(`Set ${variable}.`);
const SERVERS = {
  postgres15: ["PostgreSQL", () => startPostgres(program("POSTGRES15_BIN", "/usr/lib/postgresql/15/bin"))],
  postgres18: ["PostgreSQL", () => startPostgres(program("POSTGRES18_BIN"))],
  mariadb: ["MariaDB", () => startMysql(program("MARIADB_BIN", "/usr/sbin/mariadbd"))],
  mysql: ["MySQL", () => startMysql(program("MYSQL_BIN"))],
  sqlite: ["SQLite", sqliteFile],
};

const PROJECT = {
  "toolsets.yaml": `
tools:
  sandbox: true
  sandbox_type: bubblewrap
  code_execution: { max_time: 60, max_memory: 512MB, allowed_languages: [python], network_access: false }
toolsets:
  data-analysis:
    tools: [fs_read, code_python, db_query, csv_process, json_parse]
    config: { code_python.packages: [pandas, numpy, matplotlib] }
`,
  "definitions/prepare.yaml": {
    name: "prepare",
    description: "Change the database.",
    toolset: "setup",
    read_only: false,
    parameters: { sql: { type: "string", required: true } },
    execution: { type: "sql", database: "${DATABASE_URL}", query: "{{verbatim sql}}" },
  },
  "refunds.csv": "buyer,amount\r\n1,0.10\r\n2,4\r\n1,0.20\r\n",
};

const SETUP = [
  "create table buyers (id integer primary key, name varchar(20) not null)",
  "create table orders (id integer primary key, buyer integer, total integer not null default 5, foreign key (buyer) references buyers (id))",
  "create view large_orders as select id from orders where total > 10",
  "insert into buyers values (1, 'a'), (2, 'b')",
  "insert into orders values (1, 1, 10), (2, 1, 20), (3, 2, 7)",
];

const SCRIPT = `
import pandas, matplotlib.pyplot
orders = pandas.DataFrame(db_query(sql="select total from orders")["rows"])
orders.plot().figure.savefig("orders.png")
print(round(orders.total.sum() - pandas.read_csv("refunds.csv").amount.sum(), 2))
`;

async function data(registry, name, args = {}) {
  const result = await registry.call(name, args);
  assert.ok(result.ok, `${name}: ${result.error?.code}: ${result.error?.message}`);
  return result.data;
}

const CASES = {
  async "db_list_tables names the engine, the tables and the views"({ all, engine }) {
    const listed = await data(all, "db_list_tables");
    assert.equal(listed.engine, engine);
    const kinds = listed.tables.map(({ name, type }) => `${type} ${name}`);
    assert.deepEqual(kinds, ["table buyers", "view large_orders", "table orders"]);
    assert.deepEqual(await data(all, "db_list_tables", { schema: listed.tables[0].schema }), listed);
    assert.match((await all.call("db_list_tables", { schema: "none" })).error.message, /no schema none/);
  },

  async "db_describe_table gives columns and keys"({ all }) {
    const described = await data(all, "db_describe_table", { table: "orders" });
    for (const { type } of described.columns) assert.match(type, /^int/i);
    assert.deepEqual(
      described.columns.map(({ type: _, ...column }) => column),
      [
        { name: "id", nullable: false, primary_key: true },
        { name: "buyer", nullable: true, references: "buyers.id" },
        { name: "total", nullable: false, default: "5" },
      ],
    );
    const [{ schema }] = (await data(all, "db_list_tables")).tables;
    assert.deepEqual(await data(all, "db_describe_table", { table: "orders", schema }), described);
    assert.equal((await data(all, "db_describe_table", { table: "large_orders" })).columns.length, 1);
    for (const args of [{ table: "order's" }, { table: "orders", schema: "none" }])
      assert.match((await all.call("db_describe_table", args)).error.message, /There is no table order/);
  },

  async "db_query does not write"({ all }) {
    assert.equal((await all.call("db_query", { sql: "delete from orders" })).error?.code, "blocked");
    assert.deepEqual(await data(all, "db_query", { sql: "select count(*) as n from orders" }), { rows: [{ n: 3 }] });
  },

  async "data-analysis runs a query, a CSV summary and a script"({ analyst }) {
    const names = (await analyst.tools()).map(({ name }) => name);
    assert.deepEqual(names, ["code_python", "csv_process", "db_query", "fs_read", "json_parse"]);
    const { rows } = await data(analyst, "db_query", { sql: "select max(total) as most from orders" });
    assert.deepEqual(rows, [{ most: 20 }]);
    const summary = await data(analyst, "csv_process", { path: "refunds.csv", group_by: ["buyer"], sum: ["amount"] });
    assert.deepEqual(summary.rows[0], { group: { buyer: "1" }, count: 2, sum: { amount: 0.3 } });
    const printed = await data(analyst, "code_python", { code: SCRIPT });
    assert.deepEqual(printed, { exit_code: 0, stdout: "32.7\n", stderr: "" });
    assert.equal(readFileSync(join(scratch, "orders.png"), "latin1").slice(1, 4), "PNG");
  },
};

await runAndReport("Stock data tools", async () => {
  await runCommand(["add", "hermes"]);
  writeScratch(PROJECT);
  await buildScratch("registry.mjs");
  const { createRegistry } = await import(pathToFileURL(join(scratch, "registry.mjs")).href);
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SERVERS)) {
    const [engine, start] = SERVERS[name];
    const server = await start();
    const options = { cwd: scratch, env: { DATABASE_URL: server.url } };
    const [all, analyst] = [
      createRegistry(options),
      createRegistry({ ...options, enabledToolsets: ["data-analysis"] }),
    ];
    for (const sql of SETUP) await data(all, "prepare", { sql });
    for (const [title, body] of Object.entries(CASES))
      await check(`${name}: ${title}`, () => body({ all, analyst, engine }));
    await Promise.all([all.close(), analyst.close()]);
    await server.stop?.();
  }
});
