// Signing in: at the terminal and across processes against oidc-provider, and then 1,000 users on two replicas.
// Needs a built package, `npm ci --prefix e2e/identity`, and redis-server in REDIS_SERVER_BIN or on PATH.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { Redis } from "ioredis";
import { userIssuer } from "../test/support/user-issuer.js";
import { signInAt, startProvider } from "./identity/provider.mjs";
import { freePort, listening, redisUrl, startRedis } from "./replicas.mjs";
import { buildScratch, runCommand, scratch, start, writeScratch } from "./scratch.mjs";
import { check, runAndReport } from "./tally.mjs";

const [USERS, ACTIONS, AT_ONCE, SEED] = [1_000, 3_000, 32, 15];
const redirectUri = "http://127.0.0.1/callback";
const fileAt = (path) => fileURLToPath(new URL(path, import.meta.url));
const as = (user) => ({ context: { user } });

const service = (more) => ({
  base_url: "${ISSUER}",
  auth: {
    type: "oauth2",
    authorization_url: "${ISSUER}/auth",
    device_url: "${ISSUER}/device/auth",
    token_url: "${ISSUER}/token",
    client_id: "${CLIENT_ID:-public}",
    client_secret: "${CLIENT_SECRET:-}",
    issuer: "${ISSUER}",
    scopes: ["openid"],
    ...more,
  },
});
const PROJECT = {
  // The replicas' own folder cannot import the package.
  "openai.mjs": 'export * from "hermes-compile/openai";',
  "toolsets.yaml": { context: { user: { type: "string" } } },
  "definitions/own/_service.yaml": service(),
  "definitions/own/whoami.yaml": { name: "whoami", description: "A tool.", execution: { url: "/me" } },
  "definitions/crm/_service.yaml": service({ user: "{{@context.user}}" }),
  "definitions/crm/me.yaml": { name: "me", description: "A tool.", execution: { url: "/me" } },
  "definitions/crm/pay.yaml": {
    name: "pay",
    description: "A tool.",
    confirm: true,
    parameters: { ref: { type: "string", required: true } },
    execution: { method: "POST", url: "/pay", params: { ref: "{{ref}}" } },
  },
  "definitions/crm/records.yaml": {
    name: "records",
    description: "A tool.",
    execution: {
      url: "/records",
      pagination: { type: "cursor", items: "items", next: "next", param: "after", max_items: 1 },
    },
  },
};

async function startReplica(env) {
  const ready = /Listening at (\S+)\n/;
  const replica = await start(process.execPath, [fileAt("identity/replica.mjs")], { ready, env });
  const url = ready.exec(replica.output)[1];
  const ask = async (method, ...given) =>
    (await fetch(`${url}/${method}`, { method: "POST", body: JSON.stringify(given) })).json();
  return Object.assign(replica, { ask });
}

async function dataOf(pending) {
  const { data, error } = await pending;
  assert.equal(error?.message, undefined);
  return data;
}
const codeOf = async (pending) => (await pending).error?.code;

async function until(condition) {
  for (let waited = 0; !(await condition()); waited += 50) {
    assert.ok(waited < 30_000, `never came true: ${condition}`);
    await sleep(50);
  }
}

async function checkTerminal(provider, shared) {
  const env = { ISSUER: provider.issuer };
  const run = (...args) => runCommand(args, env);
  const startLogin = async (ready, ...args) => {
    const login = await start(process.execPath, [fileAt("../dist/compiler/cli/main.js"), "login", ...args], {
      ready,
      env,
    });
    return Object.assign(login, { address: /http:\S+/.exec(login.output)[0] });
  };
  await check("login by the code flow, which a stray request does not end", async () => {
    assert.match(await run("call", "whoami"), /sign_in_required/);
    assert.match(await run("doctor"), /Nobody is signed in to own.*hermes-compile login own/s);
    const login = await startLogin(/http:\S+\n/, "own");
    const callback = await signInAt(login.address, "ann");
    assert.equal((await fetch(callback.replace("state=", "state=x"))).status, 400);
    assert.match(await (await fetch(callback)).text(), /You are signed in/);
    await until(() => login.output.includes("Signed in to own."));
    assert.match(await run("call", "whoami"), /"sub":"ann"/);
  });
  await check("logout", async () => {
    assert.match(await run("logout", "own"), /Signed out of own/);
    assert.match(await run("call", "whoami"), /sign_in_required.*hermes-compile login/s);
  });
  await check("login says that consent was denied", async () => {
    const login = await startLogin(/http:\S+\n/, "own");
    await fetch(await signInAt(login.address, "ann", { deny: true }));
    await until(() => login.output.includes("was not allowed"));
  });
  await check("login by the device flow, for a context", async () => {
    const login = await startLogin(/The code is \S+\n/, "crm", "--device", "--context", "user=b");
    await signInAt(login.address, "bob");
    await until(() => login.output.includes("Signed in to crm."));
    assert.match(await run("call", "me", "--context", "user=b"), /"sub":"bob"/);
  });
  await check("a sign-in in the file moves to Redis, and does not come back after a logout there", async () => {
    const fileKey = readFileSync(join(scratch, ".hermes-compile/sign-in.key"), "utf8").trim();
    const moved = { ...env, HERMES_REDIS_URL: shared.REDIS, HERMES_TOKEN_KEY: `${shared.HERMES_TOKEN_KEY},${fileKey}` };
    const runAsBob = (...args) => runCommand([...args, "--context", "user=b"], moved);
    assert.match(await runAsBob("call", "me"), /"sub":"bob"/);
    assert.match(await runAsBob("logout", "crm"), /Signed out/);
    assert.match(await runAsBob("call", "me"), /sign_in_required/);
  });
}

async function checkProcesses(provider, shared, secret, redis) {
  const env = { ...shared, ISSUER: provider.issuer, CLIENT_ID: "confidential", CLIENT_SECRET: secret };
  const [first, second] = await Promise.all([startReplica(env), startReplica(env)]);
  const me = (replica, user) => replica.ask("call", "me", {}, as(user));
  const begin = (user) => dataOf(first.ask("beginSignIn", "crm", { redirectUri, ...as(user) }));
  const complete = (callback, user) => second.ask("completeSignIn", "crm", callback, as(user));
  await check("a sign-in begins in one process and is completed in another, once, for its own user", async () => {
    const callback = await signInAt((await begin("c")).url, "cyd");
    assert.equal(await codeOf(complete(callback, "d")), "wrong_user");
    await dataOf(complete(callback, "c"));
    assert.equal(await codeOf(complete(callback, "c")), "invalid_state");
    assert.deepEqual(await dataOf(me(first, "c")), { sub: "cyd" });
    assert.equal(await codeOf(me(first, "d")), "sign_in_required");
  });
  await check("a callback that names another issuer signs nobody in", async () => {
    const callback = new URL(await signInAt((await begin("e")).url, "eve"));
    assert.equal(callback.searchParams.get("iss"), provider.issuer);
    callback.searchParams.set("iss", `${provider.issuer}/other`);
    assert.equal(await codeOf(complete(callback.href, "e")), "sign_in_failed");
    assert.equal(await codeOf(me(first, "e")), "sign_in_required");
  });
  await check("an issuer that is down signs nobody out, and replicas then share one rotation", async () => {
    await provider.stop();
    await sleep(3000);
    assert.match((await me(first, "c")).error.message, /sign-in server cannot be reached/);
    await provider.resume();
    let grants = 0;
    provider.provider.on("grant.success", () => grants++);
    await Promise.all([first, second, first, second].map((replica) => dataOf(me(replica, "c"))));
    assert.equal(grants, 1);
  });
  await check("nor does a Redis that hangs", async () => {
    redis.signal("SIGSTOP");
    const { error } = await me(first, "c").finally(() => redis.signal("SIGCONT"));
    assert.match(`${error.code} ${error.message}`, /^unavailable .*Redis/);
    await until(async () => (await me(first, "c")).ok);
  });
  await check("a revoked grant asks for a new sign-in", async () => {
    await provider.revoke("cyd");
    assert.equal(await codeOf(me(second, "c")), "sign_in_required");
  });
}

async function inParallel(items, work) {
  const queue = items.entries();
  const worker = async () => {
    for (const [index, item] of queue) await work(item, index);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
}

async function checkCrowd(shared) {
  const issuer = userIssuer();
  /** By `ref`, whose token each payment came with. */
  const payments = new Map();
  const server = createServer(async (request, response) => {
    const { pathname: path, searchParams: query } = new URL(request.url, "http://issuer");
    const { status = 200, json } = issuer.answer({ path, query, headers: request.headers, body: await text(request) });
    if (path === "/pay" && status === 200)
      payments.set(query.get("ref"), [...(payments.get(query.get("ref")) ?? []), json.user]);
    // A refresh is on its way for long enough that the restart meets some.
    if (path === "/token") await sleep(20);
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(json));
  });
  const env = { ...shared, ISSUER: `http://127.0.0.1:${await listening(server)}` };
  const replicas = [startReplica(env), startReplica(env)];
  const users = Array.from({ length: USERS }, (_, index) => `user-${index}`);
  let cutOff = 0;
  /** A call that the restart cuts off is made again, as a client would. */
  async function ask(side, ...given) {
    const asked = replicas[side];
    const result = await (await asked).ask(...given).catch((error) => ({ error }));
    if (result.ok || asked === replicas[side]) return result;
    cutOff++;
    return ask(1 - side, ...given);
  }
  function restart(side) {
    const old = replicas[side];
    replicas[side] = old.then((replica) => replica.signal("SIGTERM")).then(() => startReplica(env));
  }

  const tally = { cursors: 0, approved: 0, refused: 0, lost: 0 };
  /** The turn stops on one replica and resumes on the other, after another user has tried to take it. */
  async function payWithApproval(side, user, other, ref, isApproved) {
    const call = { id: "1", type: "function", function: { name: "pay", arguments: JSON.stringify({ ref }) } };
    const starter = replicas[side];
    const { state, questions, results } = await dataOf(ask(side, "start", { tool_calls: [call] }, as(user)));
    if (results) {
      // The restart met the call before its question, so the turn ended and nothing ran.
      assert.notEqual(starter, replicas[side], results[0].content);
      assert.match(results[0].content, /"code":"(?:cancelled|unavailable)"/);
      assert.equal(payments.has(ref), false);
      cutOff++;
      return payWithApproval(1 - side, user, other, ref, isApproved);
    }
    assert.deepEqual(
      questions.map(({ tool, args }) => [tool, args]),
      [["pay", { ref }]],
    );
    const resume = (by, answer) => ask(1 - side, "resume", state, { [questions[0].id]: answer }, as(by));
    assert.equal(await codeOf(resume(other, true)), "wrong_context");
    assert.equal(payments.has(ref), false);
    const replica = replicas[1 - side];
    const { data, error } = await resume(user, isApproved);
    const result = data && JSON.parse(data.results[0].content);
    if (replica !== replicas[1 - side] && !result?.user && result?.code !== "not_approved") {
      // The restart met the resume. A turn runs at most once, so it may have been lost, and must not have run for another.
      assert.match(error?.code ?? result.code, /^(?:already_resumed|cancelled|unavailable)$/);
      assert.deepEqual(payments.get(ref) ?? [user], [user]);
      tally.lost++;
      return;
    }
    assert.equal(error?.message, undefined);
    assert.equal(result.user ?? result.code, isApproved ? user : "not_approved");
    assert.equal(await codeOf(resume(user, true)), "already_resumed");
    assert.deepEqual(payments.get(ref), isApproved ? [user] : undefined);
    tally[isApproved ? "approved" : "refused"]++;
  }

  await check("1,000 users on two replicas, with rotation and a restart, each get only their own", async () => {
    const started = performance.now();
    await inParallel(users, async (user, index) => {
      const { url } = await dataOf(ask(index % 2, "beginSignIn", "crm", { redirectUri, ...as(user) }));
      await dataOf(
        ask(1 - (index % 2), "completeSignIn", "crm", `${issuer.consent(url, user)}&iss=${env.ISSUER}`, as(user)),
      );
    });
    const action = fc.record({ who: fc.nat(USERS - 1), side: fc.nat(1), kind: fc.nat(4) });
    const actions = fc.sample(fc.noBias(action), { seed: SEED, numRuns: ACTIONS });
    const busy = new Set();
    const me = async (side, user) => assert.deepEqual(await dataOf(ask(side, "call", "me", {}, as(user))), { user });
    await inParallel(actions, async ({ who, side, kind }, index) => {
      if (index === ACTIONS / 2) restart(0);
      const [user, other] = [users[who], users[(who + 1) % USERS]];
      // A token that dies twice within one call is the API's fault, so a user does one thing at a time.
      await until(() => !busy.has(user) && busy.add(user));
      if (kind === 0) {
        issuer.expire(user);
        await Promise.all([me(0, user), me(1, user)]);
      } else if (kind === 1) {
        const { items, next_cursor: cursor } = await dataOf(ask(side, "call", "records", {}, as(user)));
        const more = await dataOf(ask(1 - side, "call", "records", { cursor }, as(user)));
        assert.deepEqual([...items, ...more.items], [`${user}/0`, `${user}/1`]);
        const stolen = ask(side, "call", "records", { cursor }, as(other));
        assert.equal(await codeOf(stolen), "invalid_arguments");
        tally.cursors++;
      } else if (kind === 2) await payWithApproval(side, user, other, `${user}/${index}`, index % 4 > 0);
      else await me(side, user);
      busy.delete(user);
    });
    await inParallel(users, (user, index) => {
      issuer.expire(user);
      return me(index % 2, user);
    });
    assert.equal(issuer.reuses, 0);
    assert.ok(issuer.refreshes > USERS * 1.4 && cutOff > 0);
    for (const [ref, payers] of payments) assert.deepEqual(payers, [ref.split("/")[0]]);
    const { cursors, approved, refused, lost } = tally;
    assert.ok(cursors > 400 && approved > 300 && refused > 100 && lost <= AT_ONCE, JSON.stringify(tally));
    const turns = `${approved} turns approved, ${refused} refused, ${lost} lost to the restart`;
    return `${issuer.refreshes} rotations, ${cursors} cursors, ${turns}, ${cutOff} calls cut off, ${Math.round((performance.now() - started) / 1000)} s`;
  });
  await check("Redis holds no token, code, verifier or key", async () => {
    const client = new Redis(shared.REDIS);
    const keys = await client.keys("*:token:*");
    const held = [...keys, ...(await client.mget(keys))].join(" ");
    client.disconnect();
    assert.ok(keys.length >= USERS);
    const secrets = [...issuer.issued.slice(0, 200), ...issuer.issued.slice(-200), shared.HERMES_TOKEN_KEY];
    assert.deepEqual(
      secrets.filter((secret) => held.includes(secret)),
      [],
    );
  });
}

async function main() {
  writeScratch(PROJECT);
  await buildScratch("registry.mjs");
  const secret = randomUUID();
  const confidential = { client_secret: secret, token_endpoint_auth_method: "client_secret_basic" };
  const provider = await startProvider({
    clients: [{ client_id: "public" }, { client_id: "confidential", ...confidential }],
    accessSeconds: 3,
  });
  const port = await freePort();
  const redis = await startRedis(port);
  const shared = { REDIS: redisUrl(port), HERMES_TOKEN_KEY: randomUUID() };
  await checkTerminal(provider, shared);
  await checkProcesses(provider, shared, secret, redis);
  await checkCrowd(shared);
  await check("the heap is flat over 20,000 users", async () => {
    const env = { ...shared, ISSUER: provider.issuer };
    const { output } = await start(process.execPath, ["--expose-gc", fileAt("identity/many-users.mjs")], { env });
    assert.match(output, /^\[\d+,\d+\]\n$/);
    const [early, late] = JSON.parse(output).map((bytes) => bytes / 2 ** 20);
    const figures = `${early.toFixed(1)} MB after 2,000, ${late.toFixed(1)} MB after 20,000`;
    assert.ok(late - early < 1, figures);
    return figures;
  });
}

await runAndReport("sign-in", main);
