// SQL tools on each engine. A server starts when a check first needs it, and serves all the runtimes.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { sqliteFile, startMysql, startPostgres } from "../sql/servers.mjs";
import { fails, gives } from "./checks.mjs";
import { leavesNothing } from "./processes.mjs";

const ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n";

function emptied(start) {
  let starting;
  return async () => {
    starting ??= start();
    const { admin, url } = await starting;
    await admin("drop table if exists notes");
    return { DATABASE: url };
  };
}

const checksOn = (engine, variables, slowQuery) => ({
  [`${engine} writes, reads, stays read-only, is cancelled, and does not hold the agent open`]: async ({ another }) => {
    const { ask, call, leave } = await another(await variables());
    assert.deepEqual((await call("create_notes")).error, undefined);
    assert.equal((await call("add_note", { note: "é'" })).data?.affected, 1);
    fails(await call("query", { query: "delete from notes returning id" }), "blocked");
    fails(await call("query", { query: "select absent from notes" }), "database_error", /absent/);
    fails(await ask({ tool: "query", args: { query: slowQuery }, cancelAfterMs: 300 }), "cancelled");
    gives(await call("read_notes"), { rows: [{ id: "9007199254740993", note: "é'" }] });
    await leave();
  },
});

const newFile = () => ({ DATABASE: sqliteFile().url });

async function useSqlite({ call }, end) {
  assert.deepEqual((await call("create_notes")).error, undefined);
  if (end !== "kill") return;
  call("query", { query: ENDLESS }).catch(() => {});
  await sleep(300);
}

export const lacksSqlite = (words) => ({
  noSqlite: {
    "SQLite is unavailable, with the reason": async ({ another }) => {
      const { ask, call, close } = await another(newFile());
      assert.ok(!(await ask({ action: "list" })).includes("read_notes"));
      assert.match(JSON.stringify(await ask({ action: "explain", tool: "read_notes" })), words);
      fails(await call("create_notes"), "unavailable", words);
      await close();
    },
  },
});

export const SQL_CHECKS = {
  sqlite: { ...checksOn("SQLite", newFile, ENDLESS), ...leavesNothing("SQLite's process", useSqlite, newFile) },
  postgres: checksOn(
    "PostgreSQL",
    emptied(() => startPostgres("/usr/lib/postgresql/15/bin")),
    "select pg_sleep(50)",
  ),
  mariadb: checksOn(
    "MariaDB",
    emptied(() => startMysql("/usr/sbin/mariadbd")),
    "select sleep(50)",
  ),
};
