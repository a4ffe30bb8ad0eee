// Stops, limits and outages. After each `fails`, the run checks that the next call works.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { MANY } from "./dialects.mjs";
import { PASSWORD } from "./servers.mjs";

/** For SQLite, this process's children that are using the processor. */
async function countRunning({ server, dialect }) {
  if (server.admin) return (await server.admin(dialect.running)).length;
  const children = execFileSync("ps", ["-o", "stat=,args=", "--ppid", String(process.pid)], { encoding: "utf8" });
  return children.split("\n").filter((line) => line.startsWith("R") && line.includes(" -e ")).length;
}

async function untilRunning(world, count) {
  for (let tries = 0; (await countRunning(world)) !== count; tries++) {
    assert.ok(tries < 200, `the server never came to run ${count} statements`);
    await sleep(50);
  }
}

/** Passes everything on, and hangs up as soon as a client has sent a commit. */
async function cutAtCommit(url) {
  const address = new URL(url);
  const { port } = address;
  const proxy = createServer((client) => {
    const upstream = connect(Number(port), "127.0.0.1");
    for (const socket of [client, upstream]) socket.on("error", () => {});
    upstream.pipe(client);
    client.pipe(upstream);
    client.on("data", (chunk) => /(?<!auto)commit/.test(chunk.toString("latin1")) && client.destroy());
  }).listen(0, "127.0.0.1");
  await once(proxy.unref(), "listening");
  address.port = proxy.address().port;
  return address.href;
}

export const STOPS = {
  async "a timeout stops the query on the server"(world) {
    await world.fails("hasty", { sql: "select * from endless" }, "timeout");
    await untilRunning(world, 0);
  },

  async "a cancelled write is stopped and undone"(world) {
    const aborter = new AbortController();
    const calling = world.call("then_wait", { id: 50 }, { signal: aborter.signal });
    await untilRunning(world, 1);
    await sleep(300);
    aborter.abort();
    assert.equal((await calling).error.code, "cancelled");
    await untilRunning(world, 0);
    assert.deepEqual(await world.rows("select id from notes where id = 50"), []);
  },

  async "a write that is stopped after it has reached the disk leaves the data readable"({ call, data, rows }) {
    await data("write", { sql: "create table bulk (d integer)" });
    const sql = `insert into bulk ${MANY}`;
    assert.equal((await call("write", { sql }, { signal: AbortSignal.timeout(1500) })).error.code, "cancelled");
    assert.deepEqual(await rows("select count(*) as n from bulk"), [{ n: 0 }]);
  },

  async "closing the registry stops its queries"(world) {
    const registry = world.open();
    const calling = registry.call("read", { sql: world.dialect.sleep });
    await untilRunning(world, 1);
    await registry.close();
    assert.equal((await calling).error.code, "cancelled");
    await untilRunning(world, 0);
  },

  async "an exhausted pool gives one error, and recovers"(world) {
    const size = world.server.engine === "sqlite" ? 4 : 10;
    const aborter = new AbortController();
    const hogs = Array.from({ length: size + 2 }, () =>
      world.call("read", { sql: world.dialect.sleep }, { signal: aborter.signal }),
    );
    await untilRunning(world, size);
    const { error } = await world.call("hasty", { sql: "select 1" });
    aborter.abort();
    await Promise.all(hogs);
    assert.deepEqual([error.code, error.retryable], ["timeout", true]);
    assert.match(error.message, /connections to the database were busy/);
    await untilRunning(world, 0);
    await Promise.all(Array.from({ length: 30 }, () => world.rows("select 1")));
  },

  async "rate_limit applies"({ call, dialect }) {
    const aborter = new AbortController();
    const first = call("single", { sql: dialect.sleep }, { signal: aborter.signal });
    const second = call("single", { sql: "select 1" });
    assert.equal(await Promise.race([second, sleep(400, "waiting")]), "waiting");
    aborter.abort();
    await Promise.all([first, second]);
  },
};

export const OUTAGES = {
  async "a wrong password is one error, which does not show it"({ server, open }) {
    for (const password of ["wrong-Secret-77", "x9", "a/b#c-Secret"]) {
      const { error } = await open({ DB: server.url.replace(PASSWORD, password) }).call("read", { sql: "select 1" });
      assert.equal(error.code, password.includes("/") ? "unavailable" : "database_error", error.message);
      assert.ok(!error.message.includes(password), error.message);
    }
  },

  async "the password is redacted from rows"({ rows }) {
    assert.deepEqual(await rows(`select '${PASSWORD}' as p`), [{ p: "[redacted]" }]);
  },

  async "tls trusts its own authority and no other"({ server, open, authorities }) {
    const DB = server.url.replace("127.0.0.1", "localhost");
    const sql =
      server.engine === "postgres"
        ? "select cipher from pg_stat_ssl where pid = pg_backend_pid()"
        : "show status like 'Ssl_cipher'";
    const trusting = open({ DB, DB_CA: authorities.own });
    assert.match(await trusting.dispatch("secure", { sql }), /AES|CHACHA/);
    assert.equal(
      (await trusting.call("secure", { sql: "select repeat('x', 20000000)" })).error.code,
      "response_too_large",
    );
    const { error } = await open({ DB, DB_CA: authorities.other }).call("secure", { sql });
    assert.deepEqual([error.code, error.retryable], ["network_error", false], error.message);
    const misnamed = await open({ DB_CA: authorities.own }).call("secure", { sql });
    assert.equal(misnamed.error?.code, "network_error", "the certificate does not name 127.0.0.1");
  },

  async "a connection lost at the commit is outcome_unknown"({ server, open }) {
    const { error } = await open({ DB: await cutAtCommit(server.url) }).call("note", { id: 60, body: "x" });
    assert.deepEqual([error.code, error.retryable], ["outcome_unknown", false]);
  },

  async "a crash in mid-call, a server that is down, and its return"(world) {
    const { server, call, rows, dialect } = world;
    const calls = [call("read", { sql: dialect.sleep }), call("then_wait", { id: 70 })];
    await untilRunning(world, 2);
    await server.stop();
    const results = [...(await Promise.all(calls)), await call("find")];
    await server.start();
    for (const { error } of results) {
      assert.deepEqual([error.code, error.retryable], ["network_error", true], error.message);
      assert.ok(!error.message.includes(PASSWORD));
    }
    assert.deepEqual(await rows("select id from notes where id = 70"), []);
  },
};
