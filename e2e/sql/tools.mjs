// The one project that every engine runs.
import { readFileSync } from "node:fs";

const tool = (name, parameters, execution, more = {}) => ({
  name,
  description: "A tool.",
  parameters,
  execution: { type: "sql", ...(typeof execution === "string" ? { query: execution } : execution) },
  ...more,
});
const text = { type: "string", required: true };
const integer = { type: "integer", required: true };
const WRITES = { read_only: false };
const any = (name, execution, more) => tool(name, { sql: text }, { query: "{{verbatim sql}}", ...execution }, more);
const instant = { ...text, format: "date-time" };
const byEngine = (sql) => ({ query: { postgres: sql, mysql: sql, sqlite: sql.replace("{{at}}", "datetime({{at}})") } });

const TOOLS = [
  any("read"),
  any("hasty", { timeout: "1s" }),
  any("narrow", { max_rows: 3 }, { max_result_size_chars: 60 }),
  any("single", { rate_limit: { concurrency: 1 }, timeout: "1s" }),
  any("secure", { tls: { ca: "${DB_CA}" } }),
  any("write", {}, WRITES),
  any("write_one", { max_affected: 1 }, WRITES),
  tool(
    "find",
    {
      name: { type: "string" },
      ids: { type: "array", items: { type: "integer" } },
      sort: { type: "string", enum: ["id", "name"], default: "id" },
      limit: { type: "integer", default: 10 },
    },
    `select id from people -- it's a comment
     where ({{name}} is null or name = {{name}}) {{#if ids}} and id in ({{ids}}) {{/if}}
     order by {{identifier sort}} desc limit {{limit}}`,
  ),
  ...["in", "not in"].map((test) =>
    tool(
      test === "in" ? "among" : "except",
      { ids: { type: "array", items: { type: "integer" } } },
      `select id from people where id ${test} ({{ids}}) order by id`,
    ),
  ),
  tool(
    "echo",
    { value: text, others: { type: "array", items: { type: "string" }, required: true } },
    "select {{value}} as value, (select count(*) from people where name = {{value}} or name in ({{others}})) as hits, 'end' as tail",
  ),
  tool("note", { id: integer, body: text }, "insert into notes (id, body) values ({{id}}, {{body}})", WRITES),
  tool("by_big", { big: integer }, "select big from kinds where big = {{big}}"),
  tool("store", { doc: { type: "array", items: {}, required: true } }, "update kinds set doc = {{doc}}", WRITES),
  tool(
    "pair",
    { first: integer, second: integer },
    {
      query: [
        "insert into notes (id, body) values ({{first}}, 'a')",
        "insert into notes (id, body) values ({{second}}, 'b')",
        "select body from notes where id = {{second}}",
      ],
    },
    WRITES,
  ),
  tool(
    "then_wait",
    { id: integer },
    { query: ["insert into notes (id, body) values ({{id}}, 'a')", "select * from endless"] },
    WRITES,
  ),
  tool(
    "any_of",
    { ids: { type: "array", items: { type: "integer" } } },
    "select id from people where id = any({{ids}})",
  ),
  tool("like", { part: text }, "select id from people where name like concat('%', {{part}}, '%')"),
  tool(
    "after_create",
    {},
    { query: ["create table fresh (a integer)", "insert into notes (id) values (80)", "select nme from people"] },
    WRITES,
  ),
  ...Object.entries({
    counted: '{ "n": $count(rows) }',
    listed: "rows.d",
    first: "rows[0].d",
    aware: 'truncated ? "many" : "few"',
  }).map(([name, transform]) => any(name, {}, { output: { transform } })),
  any("top", { max_rows: 2 }, { output: { transform: "rows.d", list: true } }),
  {
    name: "each",
    description: "A tool.",
    parameters: { sql: text },
    execution: {
      type: "steps",
      steps: [
        { id: "found", tool: "read", args: { sql: "{{sql}}" } },
        { id: "all", tool: "among", for_each: "steps.found.rows", args: { ids: ["{{item.d}}"] } },
      ],
    },
  },
  tool("stamp", { at: instant }, byEngine("insert into events values ({{at}})"), WRITES),
  tool("stamped", { at: instant }, byEngine("select count(*) as n from events where at = {{at}}")),
  tool("times", { by: { type: "number", required: true } }, "select price * {{by}} as total from kinds"),
  tool("sneaky", {}, "select set_config('transaction_read_only', null, true), writer()"),
];

export const PROJECT = {
  "definitions/describe.yaml": readFileSync(
    new URL("../../definitions/database/db_describe_table.yaml", import.meta.url),
    "utf8",
  ).split("\ntests:")[0],
  "definitions/_service.yaml": { database: "${DB}" },
  ...Object.fromEntries(TOOLS.map((definition) => [`definitions/${definition.name}.yaml`, definition])),
};
