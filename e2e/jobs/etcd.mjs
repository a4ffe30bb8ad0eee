// Sessions against a real etcd, from YAML alone. Needs a built package, and etcd on PATH.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { freePort } from "../replicas.mjs";
import { buildScratch, runCommand, scratch, start, writeScratch } from "../scratch.mjs";
import { check, runAndReport } from "../tally.mjs";

const PASSWORD = randomUUID();
const TOKEN_TTL_S = 3;

const PROJECT = {
  "definitions/etcd/_service.yaml": `
base_url: \${ETCD_URL}/v3
auth: { type: session, tool: log_in, token: token, header: Authorization }
`,
  "definitions/etcd/tools.yaml": `
name: log_in
description: Log in to etcd.
internal: true
execution:
  method: POST
  url: /auth/authenticate
  body: { name: root, password: "\${ETCD_PASSWORD}" }
---
name: put_key
description: Set a key.
parameters:
  key: { type: string, required: true }
  value: { type: string, required: true }
execution:
  method: POST
  url: /kv/put
  body: { key: "{{base64 key}}", value: "{{base64 value}}" }
output: { transform: $number(header.revision) }
---
name: get_key
description: Read a key.
read_only: true
parameters:
  key: { type: string, required: true }
execution:
  method: POST
  url: /kv/range
  body: { key: "{{base64 key}}" }
output: { transform: "$base64decode(kvs[0].value)" }
---
name: watch_key
description: Watch a key's values for two seconds.
read_only: true
parameters:
  key: { type: string, required: true }
execution:
  method: POST
  url: /watch
  body: { create_request: { key: "{{base64 key}}" } }
  stream: { for: 2s }
output: { format: ndjson, transform: "result.events.$base64decode(kv.value)" }
`,
};

async function startEtcd() {
  const [url, peer] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`];
  const flags = {
    "data-dir": "data",
    "listen-client-urls": url,
    "advertise-client-urls": url,
    "listen-peer-urls": peer,
    "initial-advertise-peer-urls": peer,
    "initial-cluster": `default=${peer}`,
    "auth-token-ttl": TOKEN_TTL_S,
    "bcrypt-cost": 4,
  };
  const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
  await start("etcd", args, { ready: /serving (?:insecure client|client traffic)/ });
  for (const [path, body] of [
    ["user/add", { name: "root", password: PASSWORD }],
    ["role/add", { name: "root" }],
    ["user/grant", { user: "root", role: "root" }],
    ["enable", {}],
  ]) {
    const reply = await fetch(`${url}/v3/auth/${path}`, { method: "POST", body: JSON.stringify(body) });
    assert.ok(reply.ok, await reply.text());
  }
  return url;
}

/** The logins that etcd itself has counted. */
async function loginsAt(url) {
  const metrics = await (await fetch(`${url}/metrics`)).text();
  return Number(/^grpc_server_handled_total\{grpc_code="OK",grpc_method="Authenticate".* (\d+)$/m.exec(metrics)[1]);
}

async function awaitWatchers(url, count) {
  for (let tries = 0; tries < 100; tries++) {
    const metrics = await (await fetch(`${url}/metrics`)).text();
    if (metrics.includes(`\netcd_debugging_mvcc_watcher_total ${count}\n`)) return;
    await sleep(20);
  }
  assert.fail(`etcd does not count ${count} watchers.`);
}

function dataOf(result) {
  assert.ok(result.ok, result.error?.message);
  return result.data;
}

await runAndReport("etcd", async () => {
  const url = await startEtcd();
  const env = { ETCD_URL: url, ETCD_PASSWORD: PASSWORD };
  writeScratch(PROJECT);
  await buildScratch("registry.mjs");
  const { createRegistry } = await import(pathToFileURL(join(scratch, "registry.mjs")));
  const registry = createRegistry({ env });
  const keys = Array.from({ length: 25 }, (_, index) => `key/${index}`);
  const putAll = (value) =>
    Promise.all(keys.map(async (key) => dataOf(await registry.call("put_key", { key, value: `${value} ${key}` }))));

  await check("50 calls share one login", async () => {
    await putAll("first");
    for (const key of keys) assert.equal(dataOf(await registry.call("get_key", { key })), `first ${key}`);
    assert.equal(await loginsAt(url), 1);
  });

  await check("after the token expires, 25 writes share one new login, and each is made once", async () => {
    await sleep((TOKEN_TTL_S + 2) * 1000);
    const revisions = await putAll("second");
    assert.equal(await loginsAt(url), 2);
    // A new store is at revision 1, and each write adds one.
    assert.equal(Math.max(...revisions), 1 + 2 * keys.length);
  });

  await check("two seconds of a watch give the changes made meanwhile, and leave no watcher", async () => {
    const began = performance.now();
    const watching = registry.call("watch_key", { key: "watched" });
    await awaitWatchers(url, 1);
    for (const value of ["one", "two", "three"]) dataOf(await registry.call("put_key", { key: "watched", value }));
    const { items, complete } = dataOf(await watching);
    const ms = Math.round(performance.now() - began);
    // One line may hold several events.
    assert.deepEqual([items.flat(), complete], [["one", "two", "three"], false]);
    assert.ok(ms >= 2000, `It ended after ${ms} ms.`);
    await awaitWatchers(url, 0);
    return `${ms} ms`;
  });

  await check("a wrong password is named, and the session of the right one is not lent", async () => {
    const view = registry.select({ env: { ...env, ETCD_PASSWORD: "not-the-password" } });
    const { error } = await view.call("put_key", { key: "a", value: "b" });
    assert.match(error.message, /^Logging in with log_in failed: HTTP 400.*authentication failed/);
  });

  await check("a command leaves its session in the token store, sealed", async () => {
    assert.match(await runCommand(["call", "get_key", "key=key/1"], env), /second key\/1/);
    assert.match(readFileSync(join(scratch, ".hermes-compile/tokens.json"), "utf8"), /"v1\.[\w-]+"/);
  });

  await registry.close();
});
