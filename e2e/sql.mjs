// One set of cases on real databases. `node e2e/sql.mjs [NAME...]` runs the named ones, or all.
// POSTGRES15_BIN and POSTGRES18_BIN are folders; MARIADB_BIN and MYSQL_BIN are the servers' programs.
// SQLite needs Node 22.16 or later, or better-sqlite3.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildScratch, runCommand, scratch, start, writeScratch } from "./scratch.mjs";
import { CASES } from "./sql/cases.mjs";
import { DIALECTS } from "./sql/dialects.mjs";
import { OUTAGES, STOPS } from "./sql/faults.mjs";
import { LIVE } from "./sql/live.mjs";
import { sqliteFile, startMysql, startPostgres } from "./sql/servers.mjs";
import { PROJECT } from "./sql/tools.mjs";
import { check, runAndReport } from "./tally.mjs";

// Here the hour of the cases' timestamps does not exist, and the servers have a third zone.
process.env.TZ = "America/Los_Angeles";
const SERVER_ZONE = { TZ: "Asia/Kolkata" };

function selfSigned(name) {
  const [key, cert] = ["key", "crt"].map((ending) => join(scratch, `${name}.${ending}`));
  const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", cert, ...subject], {
    stdio: "ignore",
  });
  return { key: readFileSync(key, "utf8"), cert: readFileSync(cert, "utf8") };
}

const program = (variable, usual) => process.env[variable] ?? usual ?? assert.fail(`Set ${variable}.`);
const options = { env: SERVER_ZONE, tls: selfSigned("own") };
const authorities = { own: options.tls.cert, other: selfSigned("other").cert };

const SERVERS = {
  postgres15: () => startPostgres(program("POSTGRES15_BIN", "/usr/lib/postgresql/15/bin"), options),
  postgres18: () => startPostgres(program("POSTGRES18_BIN"), options),
  mariadb: () => startMysql(program("MARIADB_BIN", "/usr/sbin/mariadbd"), options),
  mysql: () => startMysql(program("MYSQL_BIN"), options),
  sqlite: sqliteFile,
};

const COMMANDS = {
  async "an idle connection does not hold a process open"({ server }) {
    const script = `const { createRegistry } = await import("./registry.mjs"); console.log(await createRegistry().dispatch("among", { ids: [1] }));`;
    const started = Date.now();
    const { output } = await start(process.execPath, ["--input-type=module", "-e", script], {
      env: { ...driverPath, DB: server.url },
    });
    assert.equal(output, '{"rows":[{"id":1}]}\n');
    assert.ok(Date.now() - started < 25_000, "it waited for the pool to close its idle connections");
  },

  async "test --record writes rows that play back offline"({ server }) {
    const path = "definitions/recorded.yaml";
    const head =
      "name: recorded\ndescription: A tool.\nexecution: { type: sql, query: select name from people where id = 2 }\n";
    writeScratch({ [path]: `${head}tests:\n  - name: one\n` });
    assert.match(await runCommand(["test", "--record"], { ...driverPath, DB: server.url }), /Recorded recorded > one/);
    assert.match(readFileSync(join(scratch, path), "utf8"), /response:\s+rows:\s+- name: Bo/);
    assert.match(await runCommand(["test"]), /1 passed/);
  },
};
const driverPath = { NODE_PATH: process.env.NODE_PATH };

function worldOf(server, createRegistry) {
  const opened = [];
  const open = (env) => {
    opened.push(createRegistry({ env: { DB: server.url, ...env } }));
    return opened.at(-1);
  };
  const registry = open();
  const call = (name, args = {}, settings = {}) => registry.call(name, args, settings);
  const data = async (name, args) => {
    const result = await call(name, args);
    assert.ok(result.ok, `${JSON.stringify(args)}: ${result.error?.code}: ${result.error?.message}`);
    return result.data;
  };
  const rows = async (sql) => (await data("read", { sql })).rows;
  const fails = async (name, args, code, message = /./) => {
    const { error } = await call(name, args);
    assert.equal(error?.code, code, error?.message);
    assert.match(error.message, message);
    assert.deepEqual(await rows("select 1 as one"), [{ one: 1 }]);
    return error;
  };
  const close = () => Promise.all(opened.map((each) => each.close()));
  return { server, dialect: DIALECTS[server.engine], authorities, registry, open, call, data, rows, fails, close };
}

await runAndReport("SQL", async () => {
  writeScratch(PROJECT);
  await buildScratch("registry.mjs");
  const { createRegistry } = await import(pathToFileURL(join(scratch, "registry.mjs")).href);
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SERVERS)) {
    const server = await SERVERS[name]();
    const world = worldOf(server, createRegistry);
    for (const sql of world.dialect.setup) await (server.admin ? server.admin(sql) : world.data("write", { sql }));
    for (const [title, body] of Object.entries({
      ...CASES,
      ...STOPS,
      ...(server.admin && OUTAGES),
      ...COMMANDS,
      ...LIVE,
    }))
      await check(`${name}: ${title}`, () => body(world));
    await world.close();
    await server.stop?.();
  }
});
