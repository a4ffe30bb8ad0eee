// What every engine must do while it is up. Each case gets `{ server, dialect, call, data, rows, fails, open }`.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { findDriver } from "../../dist/runtime/kinds/sql/engine/driver.js";
import { MANY } from "./dialects.mjs";

const ids = ({ rows }) => rows.map(({ id }) => id);
const PEOPLE = [
  { id: 1, name: "Ann" },
  { id: 2, name: "Bo" },
  { id: 3, name: "Cy" },
];
const SYNTAX = [
  "'",
  '"',
  "`",
  "\\",
  "--",
  "/*",
  "*/",
  "#",
  ";",
  "$1",
  "?",
  "$$",
  ")",
  "(",
  ",",
  "\n",
  " or 1=1",
  "{{value}}",
  "${DB}",
  "é😀",
  "delete from people",
];
const hostile = fc
  .array(fc.oneof(fc.constantFrom(...SYNTAX), fc.string({ maxLength: 3 })), { maxLength: 8 })
  .map((pieces) => `~${pieces.join("")}`);

export const CASES = {
  async "values, lists, names and absent arguments are bound"({ data }) {
    assert.deepEqual(ids(await data("find")), [3, 2, 1]);
    assert.deepEqual(ids(await data("find", { name: "Bo" })), [2]);
    assert.deepEqual(ids(await data("find", { name: 0 })), []);
    assert.deepEqual(ids(await data("find", { ids: [1, 3], sort: "name", limit: 1 })), [3]);
    assert.deepEqual(ids(await data("like", { part: "nn" })), [1]);
    assert.deepEqual(ids(await data("among", { ids: [] })), []);
    assert.deepEqual(ids(await data("except", { ids: [] })), [1, 2, 3]);
    assert.deepEqual(ids(await data("among")), []);
    assert.deepEqual(ids(await data("except")), [1, 2, 3]);
    assert.deepEqual(ids(await data("except", { ids: [2] })), [1, 3]);
  },

  async "no argument changes a statement's structure"({ data, rows }) {
    let id = 1000;
    const property = fc.asyncProperty(hostile, fc.array(hostile, { maxLength: 4 }), async (value, others) => {
      assert.deepEqual(await data("echo", { value, others }), { rows: [{ value, hits: 0, tail: "end" }] });
      assert.deepEqual(await data("note", { id: ++id, body: value }), { rows: [], affected: 1 });
      assert.deepEqual(await rows(`select body from notes where id = ${id}`), [{ body: value }]);
    });
    await fc.assert(property, { seed: 13, numRuns: 100 });
    assert.deepEqual(await rows("select * from people order by id"), PEOPLE);
  },

  async "values are exact, whatever the zones"({ dialect, rows, data }) {
    assert.deepEqual(await rows("select * from kinds"), [dialect.kinds]);
    assert.equal((await data("by_big", '{"big": 9007199254740993}')).rows.length, 1);
    assert.equal((await data("by_big", '{"big": 9007199254740992}')).rows.length, 0);
    assert.deepEqual(await rows("select 1 as a, 2 as a, 3 as a_2"), [{ a: 1, a_3: 2, a_2: 3 }]);
    for (const doc of [[], [1, "a"]]) {
      await data("store", { doc });
      assert.deepEqual(await rows("select doc from kinds"), [{ doc }]);
    }
  },

  async "no statement changes anything through a read-only tool"({ server, dialect, call, rows }) {
    const probes = dialect.probes(server);
    for (const sql of probes) {
      const { ok, error } = await call("read", { sql });
      assert.deepEqual(await rows("select * from people order by id"), PEOPLE, sql);
      assert.equal(ok, false, sql);
      // Some servers refuse to change the setting, or cannot prepare the statement, before they come to the write.
      assert.match(
        error.code,
        /read_only|^execute|^begin/.test(sql) ? /blocked|database_error/ : /blocked/,
        `${sql}: ${error.message}`,
      );
    }
    assert.equal(existsSync(join(server.folder, "leak")), false);
    if (dialect.lock) {
      await rows(dialect.lock);
      assert.deepEqual(await server.admin(dialect.locks), []);
    }
    return `${probes.length} probes`;
  },

  async "rows past the cap or the budget are left out"({ data, rows, registry }) {
    for (const sql of [MANY, `${MANY} limit 2000000`]) {
      const { rows: kept, truncated } = await data("read", { sql });
      assert.deepEqual([kept.length, truncated], [200, true]);
    }
    assert.deepEqual(await data("narrow", { sql: "select * from people order by id" }), { rows: PEOPLE });
    const text = await registry.dispatch("narrow", { sql: "select * from people order by id" });
    assert.deepEqual(JSON.parse(text), { rows: PEOPLE.slice(0, 1), truncated: true });
    assert.equal((await rows("select * from digits")).length, 10);
  },

  async "a transform or a loop does not pass a part of the rows for all"({ data, fails }) {
    const [many, few] = [{ sql: MANY }, { sql: "select d from digits where d < 3 order by d" }];
    assert.deepEqual(await data("counted", many), { n: 200, truncated: true });
    assert.deepEqual(await data("counted", few), { n: 3 });
    await fails("listed", many, "response_too_large", /more than 200 rows.*"max_rows"/);
    assert.deepEqual(await data("listed", few), [0, 1, 2]);
    assert.deepEqual(await data("top", few), [0, 1]);
    assert.equal(typeof (await data("first", many)), "number");
    assert.equal(await data("aware", many), "many");
    await fails("each", many, "blocked", /only the first 200/);
    assert.equal((await data("each", few)).length, 3);
  },

  async "a date-time is one instant in any spelling, and a number keeps a decimal exact"({ server, data, rows }) {
    await data("write", { sql: `create table events (at ${server.engine === "postgres" ? "timestamp" : "datetime"})` });
    const spellings = ["2024-03-09T23:30:00Z", "2024-03-10T05:00:00+05:30", "2024-03-09T15:30:00.000-08:00"];
    for (const at of spellings) await data("stamp", { at });
    for (const at of spellings) assert.deepEqual((await data("stamped", { at })).rows, [{ n: 3 }], at);
    assert.match((await rows("select at from events"))[1].at, /^2024-03-09.23:30:00$/);
    if (server.engine === "sqlite") return "SQLite has no decimals";
    assert.match((await data("times", { by: 1.1 })).rows[0].total, /^13\.750*$/);
    assert.match((await data("times", { by: 1e-7 })).rows[0].total, /^0\.000001250*$/);
  },

  async "max_affected counts an upsert's rows once, and names the fix for what it cannot count"({
    server,
    data,
    fails,
  }) {
    await data("write", { sql: "create table stock (id integer primary key, n integer check (n >= 0))" });
    const onConflict = server.engine === "mysql" ? "on duplicate key update" : "on conflict (id) do update set";
    const upsert = (values) => ({ sql: `insert into stock values ${values} ${onConflict} n = stock.n + 1` });
    for (const _ of [1, 2]) assert.equal((await data("write_one", upsert("(1, 0)"))).affected, 1);
    await fails("write_one", upsert("(1, 0), (2, 0)"), "blocked", /change 2 rows/);
    await fails(
      "write",
      { sql: "update stock set n = -1" },
      "database_error",
      /\((?:23514|4025|\w*CHECK\w*|SQLITE_CONSTRAINT)\)/,
    );
    const nested = "with gone as (delete from stock returning id) select * from gone";
    await fails("write_one", { sql: nested }, "blocked", /out of WITH/);
    if (server.engine !== "mysql") return;
    assert.equal((await data("write_one", { sql: "replace into stock values (1, 7)" })).affected, 1);
    await fails("write_one", { sql: "replace into stock values (1, 8), (2, 8)" }, "blocked", /old and the new/);
    await fails("write_one", { sql: "insert into stock select d + 10, 0 from digits" }, "blocked", /10 rows/);
  },

  async "an address's settings are followed or refused"({ server, open, data }) {
    const { error } = await open({ DB: `${server.url}?shema=rep` }).call("find", {});
    assert.match(error.message, /unknown setting "shema"|takes no settings/);
    if (server.engine !== "postgres") return;
    await server.admin(`create schema "Rep"; create table "Rep".people as select 9 as id`);
    const registry = open({ DB: `${server.url}?schema=Rep&connection_limit=5` });
    // The session is reset between the two.
    for (const _ of [1, 2])
      assert.equal(await registry.dispatch("read", { sql: "select id from people" }), '{"rows":[{"id":9}]}');
    const { columns } = await data("db_describe_table", { table: "kinds" });
    assert.deepEqual(
      columns.flatMap(({ name, values }) => (values ? [[name, values]] : [])),
      [["moods", ["up", "down"]]],
    );
  },

  async "one huge cell is refused by size"({ dialect, fails }) {
    await fails("read", { sql: dialect.huge }, "response_too_large", /16 MB/);
  },

  async "a write is all or nothing"({ call, data, rows, fails }) {
    assert.deepEqual(await data("pair", { first: 1, second: 2 }), { rows: [{ body: "b" }], affected: 2 });
    const error = await fails(
      "pair",
      { first: 3, second: 2 },
      "database_error",
      /23505|ER_DUP_ENTRY|SQLITE_CONSTRAINT/,
    );
    assert.equal(error.retryable, false);
    assert.match((await call("after_create")).error.message, /nme/);
    assert.deepEqual(await rows("select id from notes where id = 80"), []);
    await fails("write_one", { sql: "delete from notes where id < 10" }, "blocked", /2 rows/);
    await fails("write_one", { sql: "drop table notes" }, "blocked", /does not count/);
    assert.deepEqual(await rows("select id from notes where id < 10 order by id"), [{ id: 1 }, { id: 2 }]);
    assert.equal((await data("write_one", { sql: "delete from notes where id = 1" })).affected, 1);
    await data("write", { sql: "create table copied as select d0.d from digits d0, digits d1, digits d2" });
    assert.deepEqual(await rows("select count(*) as n from copied"), [{ n: 1000 }]);
  },

  async "RETURNING is capped, and the write is not"({ server, data }) {
    if (server.engine === "mysql" && !server.isMaria) return "MySQL has no RETURNING";
    const { rows, ...rest } = await data("write", { sql: "delete from copied returning d" });
    assert.deepEqual([rows.length, rest], [200, { truncated: true, affected: 1000 }]);
  },

  async "a mistake gets the database's own words"({ server, fails }) {
    await fails(
      "read",
      { sql: "select nme from people" },
      "database_error",
      server.engine === "postgres" ? /42703.*Hint: Perhaps/ : /nme/,
    );
  },

  async "describe gives types and the place of a mistake, and runs nothing"({ server: { engine, url }, rows }) {
    const { connect } = await import(`../../dist/runtime/kinds/sql/${engine}/connection.js`);
    const connection = await connect({ address: url.replace(/^sqlite:/, "") }, findDriver(engine, process.cwd()));
    const describe = (text, ...parameters) => connection.describe({ text, code: text, parameters });
    try {
      const mark = engine === "postgres" ? "$1" : "?";
      const { columns, parameters } = await describe(`select name, price, name from people, kinds where id = ${mark}`, {
        value: 1,
        type: "integer",
      });
      assert.deepEqual(
        columns.map(({ name, schema }) => `${name} ${schema.type}`),
        ["name string", "price string", "name_2 string"],
      );
      assert.equal(parameters.length, 1);
      assert.deepEqual((await describe("delete from people")).columns, []);
      const { facts } = await describe("select id from people where from x").then(assert.fail, (fault) => fault);
      assert.equal(facts.position, engine === "sqlite" ? undefined : 28);
      assert.equal(await connection.isSuperuser(), engine !== "sqlite");
    } finally {
      connection.close();
    }
    assert.equal((await rows("select * from people")).length, 3);
  },

  async "PostgreSQL takes a list as an array, and keeps an author's statement read-only"({ server, data, call }) {
    if (server.engine !== "postgres") return "another engine";
    assert.deepEqual(ids(await data("any_of", { ids: [2, 9] })), [2]);
    assert.deepEqual(ids(await data("any_of", { ids: [] })), []);
    await call("sneaky");
    assert.equal((await server.admin("select * from people")).length, 3);
    assert.deepEqual(await server.admin("select is_called from counter"), [{ is_called: false }]);
  },
};
