// Two replicas of `serve` that share a real Redis, which then hangs, is demoted, dies and comes back.
// Needs a built package, openssl, and redis-server in REDIS_SERVER_BIN or on PATH.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect, createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createServer as createTlsServer } from "node:tls";
import { pathToFileURL } from "node:url";
import { Redis } from "ioredis";
import { call, freePort, listening, PASSWORD, redisUrl, startRedis } from "./replicas.mjs";
import { buildScratch, scratch, start, startServe, writeScratch } from "./scratch.mjs";
import { check, runAndReport } from "./tally.mjs";

const YES = { approval: { action: "accept" } };

const tool = (name, execution, more) => ({
  [`definitions/${name}.yaml`]: {
    name,
    description: "A tool.",
    execution: { url: `\${API}/${name}`, ...execution },
    ...more,
  },
});
const numbered = (name, execution) =>
  tool(name, { params: { n: "{{n}}" }, ...execution }, { parameters: { n: { type: "integer" } } });
const PROJECT = {
  ...numbered("single", { rate_limit: { concurrency: 1 } }),
  ...numbered("metered", { rate_limit: { per_second: 100 } }),
  ...tool("gated", { rate_limit: { concurrency: 2 }, timeout: 5 }),
  ...tool("free"),
  ...tool("keyed", { rate_limit: { per_minute: 2, concurrency: 1, key: "{{@context.tenant}}" }, timeout: 5 }),
  "toolsets.yaml": { context: { tenant: { type: "string" } } },
  ...tool("scarce", { rate_limit: { per_minute: 5 }, timeout: 10 }),
  ...tool("paced", { rate_limit: { per_second: 4 } }),
  ...tool("ample", { rate_limit: { per_second: 1000 } }),
  ...tool("slow", { rate_limit: { concurrency: 2 } }),
  ...tool("held", { rate_limit: { concurrency: 1 }, timeout: 60 }),
  ...tool("remove", { method: "DELETE" }, { confirm: true }),
};

async function until(condition) {
  for (let waited = 0; !condition(); waited += 20) {
    assert.ok(waited < 30_000, `never came true: ${condition}`);
    await sleep(20);
  }
}

function forward(socket, port) {
  const upstream = connect(port, "127.0.0.1");
  for (const end of [socket, upstream]) end.on("error", () => {});
  socket.pipe(upstream).pipe(socket);
}

/** The first request for /held is never answered, and those for /gated wait for `gate`. */
async function startApi() {
  const api = { requests: [], running: 0, mostRunning: 0, gate: undefined };
  api.numbers = (name) => api.requests.filter((url) => url.startsWith(`/${name}?`)).map((url) => +url.split("=")[1]);
  api.count = (name) => api.requests.filter((url) => url === `/${name}`).length;
  const server = createServer(async ({ url }, response) => {
    api.requests.push(url);
    if (url === "/held" && api.count("held") === 1) return;
    if (url === "/gated") await api.gate;
    if (url.startsWith("/single")) await sleep(5);
    if (url === "/slow") {
      api.mostRunning = Math.max(api.mostRunning, ++api.running);
      await sleep(150);
      api.running--;
    }
    response.writeHead(200, { "content-type": "application/json" }).end("{}");
  });
  return Object.assign(api, { url: `http://127.0.0.1:${await listening(server)}` });
}

const outcomeOf = async (pending) => (await pending).error?.message ?? "ok";
const upTo = (count) => Array.from({ length: count }, (_, n) => n);

async function allSucceed(calls) {
  assert.deepEqual([...new Set(await Promise.all(calls.map(outcomeOf)))], ["ok"]);
}

/** Each registry has its own connection, and so stands for a process. */
async function checkOrder(api, open) {
  const [busy, other] = [open(), open()];
  const burst = (name, count) => upTo(count).map((n) => busy.call(name, { n }));
  await allSucceed([busy.call("free"), other.call("free")]);
  await check("calls get a slot in their order, and another process gets its turn meanwhile", async () => {
    const calls = burst("single", 300);
    await until(() => api.numbers("single").length > 0);
    await allSucceed([...calls, other.call("single", { n: -1 })]);
    const numbers = api.numbers("single");
    assert.ok(numbers.indexOf(-1) < 150, `the other process came after ${numbers.indexOf(-1)} calls`);
    assert.deepEqual(
      numbers.filter((n) => n >= 0),
      upTo(300),
    );
  });
  await check("calls pass a rate limit in their order, and another process gets its turn meanwhile", async () => {
    const calls = burst("metered", 600);
    await until(() => api.numbers("metered").length > 0);
    await allSucceed([...calls, other.call("metered", { n: -1 })]);
    const numbers = api.numbers("metered");
    assert.ok(numbers.indexOf(-1) < 400, `the other process came after ${numbers.indexOf(-1)} calls`);
    // Those of one second leave together, on different connections.
    const slip = Math.max(...numbers.filter((n) => n >= 0).map((n, place) => Math.abs(place - n)));
    assert.ok(slip <= 100, `a call came ${slip} places from its own`);
  });
}

async function checkKeys(open) {
  const [one, other] = [open(), open()];
  const as = (registry, tenant) => registry.call("keyed", {}, { context: { tenant } });
  await check("each value of a key has its own limit, which processes share and a crowd does not reset", async () => {
    await allSucceed([as(one, "acme"), as(other, "acme")]);
    for (const round of upTo(10)) await allSucceed(upTo(60).map((n) => as(one, `tenant-${round}-${n}`)));
    for (const registry of [one, other]) assert.equal((await as(registry, "acme")).error?.code, "rate_limited");
  });
}

/** `gated` times out long before a lease would run out. */
async function checkRecovery(api, open, redis, url) {
  const other = open();
  /** Gives the way to let the requests go, once `count` of them are at the server together. */
  const hold = async (registry, count) => {
    let letGo;
    api.gate = new Promise((resolve) => {
      letGo = resolve;
    });
    const before = api.count("gated");
    let settled = 0;
    const calls = upTo(count).map(() => registry.call("gated").finally(() => settled++));
    await until(() => settled > 0 || api.count("gated") === before + count);
    return () => {
      letGo();
      return allSucceed(calls);
    };
  };
  const bothSlotsAreFree = async () => (await hold(other, 2))();
  const admin = new Redis(url);
  const pauses = {
    "is stopped": () => {
      redis.signal("SIGSTOP");
      return sleep(2000).then(() => redis.signal("SIGCONT"));
    },
    "pauses its clients": () => admin.client("PAUSE", 2000).then(() => sleep(2000)),
  };
  for (const [way, pause] of Object.entries(pauses))
    await check(`slots taken or freed while Redis ${way} for 2 s are free afterwards`, async () => {
      const registry = open();
      const letGo = await hold(registry, 1);
      const over = pause();
      await sleep(100);
      const refused = outcomeOf(registry.call("gated"));
      await sleep(100);
      await Promise.all([letGo(), over]);
      assert.match(await refused, /Redis at/);
      await bothSlotsAreFree();
    });
  admin.disconnect();
  await check("close() frees the slots of the calls that it cancels", async () => {
    const registry = open();
    await hold(registry, 2);
    await registry.close();
    await bothSlotsAreFree();
  });
}

async function checkAddresses(open, port, env) {
  await check("a demoted primary is left for the one that its address leads to", async () => {
    const oldPort = await freePort();
    const old = await startRedis(oldPort, "--masterauth", PASSWORD);
    let primary = oldPort;
    const registry = open(redisUrl(await listening(createTcpServer((socket) => forward(socket, primary)))));
    const limitedCalls = () => ["ample", "ample", "slow"].map((name) => registry.call(name));
    await allSucceed(limitedCalls());
    const admin = new Redis(redisUrl(oldPort));
    await admin.replicaof("127.0.0.1", port);
    admin.disconnect();
    assert.match(await outcomeOf(registry.call("ample")), /READONLY/);
    const warned = await startServe(["--redis", redisUrl(oldPort)], env);
    await until(() => warned.output.includes("READONLY"));
    primary = port;
    await allSucceed(limitedCalls());
    await old.kill();
  });
  await check("rediss:// names the host in the handshake", async () => {
    const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
    const files = ["-keyout", "key.pem", "-out", "cert.pem"];
    await start("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", ...subject, ...files]);
    const [key, cert] = ["key.pem", "cert.pem"].map((name) => readFileSync(join(scratch, name)));
    const front = createTlsServer({ key, cert }, (socket) =>
      socket.servername === "localhost" ? forward(socket, port) : socket.destroy(),
    );
    const address = `rediss://:${PASSWORD}@localhost:${await listening(front)}`;
    const replica = await startServe(["--redis", address], { ...env, NODE_EXTRA_CA_CERTS: "cert.pem" });
    assert.equal((await call(replica, "ample")).outcome, "ok");
  });
  await check("a Cluster is named as the cause", async () => {
    const [nodePort, busPort] = [await freePort(), await freePort()];
    const node = await startRedis(nodePort, "--cluster-enabled", "yes", "--cluster-port", String(busPort));
    assert.match(await outcomeOf(open(redisUrl(nodePort)).call("ample")), /Redis Cluster is not supported/);
    await node.kill();
  });
}

async function main() {
  writeScratch(PROJECT);
  const api = await startApi();
  const port = await freePort();
  let redis = await startRedis(port);
  const url = redisUrl(port);
  const env = { API: api.url };
  const startPair = async (args = []) => [
    await startServe([...args, "--redis", url], env),
    await startServe(args, { ...env, HERMES_REDIS_URL: url }),
  ];
  const [first, second] = await startPair();
  const spread = async (count, name, more, replicas = [first, second]) => {
    const calls = Array.from({ length: count }, (_, index) => call(replicas[index % 2], name, more));
    return (await Promise.all(calls)).map(({ outcome }) => outcome).sort();
  };
  const times = (count, outcome) => Array(count).fill(outcome);

  await check("two replicas share one limit", async () => {
    assert.deepEqual(await spread(16, "scarce"), [...times(5, "ok"), ...times(11, "rate_limited")]);
    assert.equal(api.count("scarce"), 5);
  });
  await check("calls wait for their turn", async () => {
    const started = performance.now();
    assert.deepEqual(await spread(12, "paced"), times(12, "ok"));
    assert.ok(performance.now() - started >= 1990, "12 calls at 4 a second take two seconds");
  });
  await check("they share a limit on concurrency", async () => {
    assert.deepEqual(await spread(10, "slow"), times(10, "ok"));
    assert.equal(api.mostRunning, 2);
  });
  await check("they share policy.web.rate_limit", async () => {
    writeScratch({ "policed/toolsets.yaml": { policy: { web: { rate_limit: 3 } } } });
    writeScratch({ "policed/definitions/free.yaml": PROJECT["definitions/free.yaml"] });
    const outcomes = await spread(8, "free", {}, await startPair(["-C", "policed"]));
    assert.deepEqual(outcomes, [...times(3, "ok"), ...times(5, "rate_limited")]);
  });
  await check("a program obeys the same limit, and ends without close()", async () => {
    await buildScratch("registry.mjs");
    writeScratch({
      "program.mjs": `
        import { createRegistry } from "./registry.mjs";
        console.log(await createRegistry({ redis: process.env.REDIS }).dispatch("scarce"));`,
    });
    const { output } = await start(process.execPath, ["program.mjs"], { env: { ...env, REDIS: url } });
    assert.match(output, /rate_limited/);
  });
  await check("a question from one replica is answered on the other, once", async () => {
    const { requestState } = await call(first, "remove");
    assert.equal((await call(second, "remove", { requestState, inputResponses: YES })).outcome, "ok");
    assert.deepEqual(await spread(2, "remove", { requestState, inputResponses: YES }), times(2, -32602));
    assert.equal(api.count("remove"), 1);
  });
  await check("an answer sent to both at once serves one call", async () => {
    const { requestState } = await call(second, "remove");
    assert.deepEqual(await spread(8, "remove", { requestState, inputResponses: YES }), [...times(7, -32602), "ok"]);
    assert.equal(api.count("remove"), 2);
  });
  await check("a question expires after ten minutes", async () => {
    const { requestState } = await call(first, "remove");
    const client = new Redis(url);
    try {
      const [key] = await client.keys("*:approval:*");
      const left = await client.pttl(key);
      assert.ok(left > 540_000 && left <= 600_000, `It has ${left} ms left.`);
      await client.pexpire(key, 0);
    } finally {
      client.disconnect();
    }
    assert.equal((await call(second, "remove", { requestState, inputResponses: YES })).outcome, -32602);
  });
  await check("the slot of a replica that was killed comes free", async () => {
    const doomed = await startServe(["--redis", url], env);
    call(doomed, "held").catch(() => {});
    await until(() => api.count("held") > 0);
    const waiting = call(first, "held");
    await sleep(300);
    assert.equal(api.count("held"), 1);
    await doomed.kill();
    assert.equal((await waiting).outcome, "ok");
  });
  await check("a wrong password fails limited calls", async () => {
    const replica = await startServe(["--redis", url.replace(PASSWORD, `not-${PASSWORD}`)], env);
    const { outcome, text } = await call(replica, "ample");
    assert.equal(outcome, "unavailable");
    assert.match(text, /WRONGPASS/);
    assert.ok(!(text + replica.output).includes(PASSWORD));
  });

  const { createRegistry } = await import(pathToFileURL(join(scratch, "registry.mjs")));
  const open = (address = url) => createRegistry({ env, redis: address });
  await checkOrder(api, open);
  await checkKeys(open);
  await checkRecovery(api, open, redis, url);
  await checkAddresses(open, port, env);

  const used = { requestState: (await call(first, "remove")).requestState, inputResponses: YES };
  await call(first, "remove", used);
  const expectOutage = async () => {
    const before = api.requests.length;
    const outcomes = await Promise.all(["ample", "slow", "remove"].map((name) => spread(2, name)));
    assert.deepEqual(outcomes.flat(), times(6, "unavailable"));
    assert.match((await call(first, "ample")).text, /Redis at 127\.0\.0\.1/);
    assert.equal(api.requests.length, before);
    assert.deepEqual(await spread(2, "free"), times(2, "ok"));
  };
  redis.signal("SIGSTOP");
  await check("while Redis hangs, limited calls fail and others go on", expectOutage);
  await redis.kill();
  await check("while Redis is down, limited calls fail and others go on", expectOutage);
  redis = await startRedis(port);
  await check("when Redis is back, so are limited calls", async () => {
    assert.deepEqual(await spread(4, "ample"), times(4, "ok"));
  });
  await check("a used approval stays used although Redis lost its data", async () => {
    assert.deepEqual(await spread(2, "remove", used), times(2, -32602));
  });
  await check("the password was never printed", () => assert.ok(!(first.output + second.output).includes(PASSWORD)));
}

await runAndReport("redis", main);
