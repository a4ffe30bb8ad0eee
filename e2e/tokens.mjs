// Two replicas of `serve` and the command line, on one rotating refresh token and a real Redis.
// Needs a built package, and redis-server in REDIS_SERVER_BIN or on PATH.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { call, freePort, listening, redisUrl, startRedis } from "./replicas.mjs";
import { runCommand, startServe, writeScratch } from "./scratch.mjs";
import { check, runAndReport } from "./tally.mjs";

const auth = { type: "oauth2", token_url: "${API}/token", client_id: "app", refresh_token: "${REFRESH}" };
const TOOL = { name: "me", description: "A tool.", execution: { url: "${API}/me", auth } };

/** As a strict server does, it revokes the grant for good when a spent refresh token comes back. */
async function startApi() {
  const api = { serial: 0, expired: 0, isRevoked: false, stalled: undefined };
  const server = createServer(async (request, response) => {
    const answer = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (request.url === "/me") {
      const serial = Number(request.headers.authorization.split("-").at(-1));
      return answer(serial > api.expired && !api.isRevoked ? 200 : 401, {});
    }
    if (api.stalled) return api.stalled();
    api.isRevoked ||= new URLSearchParams(await text(request)).get("refresh_token") !== `refresh-token-${api.serial}`;
    if (api.isRevoked) return answer(400, { error: "invalid_grant" });
    const serial = ++api.serial;
    await sleep(30);
    answer(200, { access_token: `access-token-${serial}`, refresh_token: `refresh-token-${serial}`, expires_in: 3600 });
  });
  const expire = () => {
    api.expired = api.serial;
  };
  return Object.assign(api, { expire, url: `http://127.0.0.1:${await listening(server)}` });
}

async function main() {
  writeScratch({ "definitions/me.yaml": TOOL });
  const [api, port] = [await startApi(), await freePort()];
  const alone = { API: api.url, REFRESH: "refresh-token-0" };
  const env = { ...alone, HERMES_REDIS_URL: redisUrl(port) };
  let redis = await startRedis(port);
  const replicas = [await startServe([], env), await startServe([], env)];
  const succeeds = async (replica) => {
    const { outcome, text: shown } = await call(replica, "me");
    assert.equal(outcome, "ok", shown);
  };
  const commandSucceeds = async (variables) => assert.equal((await runCommand(["call", "me"], variables)).trim(), "{}");

  await check("replicas take over a token that the command line rotated in its file", async () => {
    await commandSucceeds(alone);
    api.expire();
    await Promise.all(replicas.map(succeeds));
    assert.equal(api.serial, 2);
  });

  await check("a command without Redis then spends nothing, and names the variable", async () => {
    assert.match(await runCommand(["call", "me"], alone), /HERMES_REDIS_URL/);
    assert.equal(api.isRevoked, false);
  });

  await check("two replicas under load and a command refresh once for each expiry", async () => {
    for (let round = 0; round < 10; round++) {
      api.expire();
      const burst = replicas.flatMap((replica) => Array.from({ length: 10 }, () => succeeds(replica)));
      await Promise.all([...burst, commandSucceeds(env)]);
    }
    assert.equal(api.serial, 12);
  });

  await check("Redis holds no token, and no lock is left", async () => {
    const client = new Redis(redisUrl(port));
    const keys = await client.keys("*");
    assert.equal(keys.length, 1);
    const value = await client.get(keys[0]);
    client.disconnect();
    assert.doesNotMatch(keys + value + Buffer.from(value.slice(3), "base64url"), /(?:access|refresh)-token/);
  });

  await check("a replica that is killed while it holds the lock is replaced, and nobody is locked out", async () => {
    api.expire();
    await new Promise((resolve) => {
      api.stalled = resolve;
      call(replicas[0], "me").catch(() => {});
    });
    await replicas[0].kill();
    api.stalled = undefined;
    replicas[0] = await startServe([], env);
    await Promise.all(replicas.map(succeeds));
  });

  await check("while Redis is down a good token is used, and none is spent", async () => {
    await redis.kill();
    await succeeds(replicas[0]);
    api.expire();
    const before = api.serial;
    assert.equal((await call(replicas[0], "me")).outcome, "unavailable");
    assert.equal(api.serial, before);
  });

  await check("a Redis that comes back empty is filled by a replica that knows the newest token", async () => {
    redis = await startRedis(port);
    for (const replica of replicas) await succeeds(replica);
    await commandSucceeds(env);
  });
}

await runAndReport("tokens", main);
