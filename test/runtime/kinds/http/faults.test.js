import { createHook } from "node:async_hooks";
import { createHash } from "node:crypto";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { connect } from "node:net";
import { expect, onTestFinished, test, vi } from "vitest";
import { registryOf } from "../../../support/project.js";
import { startServer } from "../../../support/server.js";
import { oauth, startIssuer } from "../../../support/services.js";

const SEED = "faults-1";
const CALLS = 2000;
/** The server revokes the token after this many requests. */
const EXPIRIES = [200, 1800];
const TOOLS = ["read", "write", "keyed"];
const FAULTS = ["reset before", "reset after", "stall", "429", "503 before", "503 after", "cut"];

/** By call and try, so that the order of arrival does not change who meets what. */
function faultFor(id, attempt) {
  const [chance, pick] = createHash("sha256").update(`${SEED} ${id} ${attempt}`).digest();
  return chance < 80 ? FAULTS[pick % FAULTS.length] : undefined;
}

/** A stack in which the built package, bundled or not, calls `setTimeout`. */
const SET_BY_RUNTIME = /at setTimeout .*\n.*[\\/]dist[\\/](?:runtime|bundle)[\\/]/;

/** The timers that the runtime starts from now on and has not ended, whether or not they keep the process alive. */
function watchTimers() {
  const live = new Set();
  const hook = createHook({
    init(id, type) {
      if (type === "Timeout" && SET_BY_RUNTIME.test(new Error().stack)) live.add(id);
    },
    destroy: (id) => live.delete(id),
  }).enable();
  onTestFinished(() => hook.disable());
  return live;
}

/** Every socket that this process dials from now on. */
function watchSockets() {
  const sockets = [];
  const record = ({ socket }) => sockets.push(socket);
  subscribe("net.client.socket", record);
  onTestFinished(() => unsubscribe("net.client.socket", record));
  return sockets;
}

/**
 * A server accepts one connection in each turn of the event loop, so on a busy machine hundreds of requests lie
 * unread after their calls have ended. It accepts in order: once it has closed a new connection, it has seen them all.
 */
function caughtUp({ server }) {
  return once(connect(server.address().port, "127.0.0.1").end().resume(), "close");
}

test("2,000 concurrent calls through faults all settle, with no write applied twice and nothing left", async () => {
  const issuer = await startIssuer();
  const [tries, applied] = [new Array(CALLS).fill(0), new Array(CALLS).fill(0)];
  const [keys, met, unanswered] = [new Set(), new Set(), new Set()];
  let [accepted, valid] = [0, 1];
  const api = await startServer(({ method, query, headers }, response) => {
    if (headers.authorization !== `Bearer access-token-${valid}`) return { status: 401 };
    if (EXPIRIES.includes(++accepted)) valid++;
    const id = Number(query.get("id"));
    const fault = faultFor(id, tries[id]++);
    met.add(fault);
    unanswered.add(response.on("close", () => unanswered.delete(response)));
    if (fault === "429") return { status: 429, headers: { "retry-after": "0" } };
    const key = headers["idempotency-key"];
    if (method === "POST" && !fault?.endsWith("before") && !keys.has(key)) {
      applied[id]++;
      if (key) keys.add(key);
    }
    if (fault === "cut")
      return void response.writeHead(200, { "content-length": 99 }).write("[", () => response.destroy());
    if (!fault) return { json: id };
    return fault === "stall" ? { hang: true } : fault.startsWith("503") ? { status: 503 } : { reset: true };
  });
  const execution = { url: "/x", params: { id: "{{id}}" } };
  const parameters = { id: { type: "integer", required: true } };
  const registry = await registryOf(
    [
      { name: "read", parameters, execution },
      { name: "write", parameters, execution: { ...execution, method: "POST" } },
      {
        name: "keyed",
        parameters,
        execution: { ...execution, method: "POST", retry: { idempotency_key: "Idempotency-Key" } },
      },
    ],
    { env: { ...issuer.env, API: api.url } },
    {
      "definitions/_service.yaml": {
        base_url: "${API}",
        auth: oauth,
        timeout: "10s",
        retry: { backoff: "5ms" },
        rate_limit: { concurrency: 400 },
      },
    },
  );

  const [timers, sockets] = [watchTimers(), watchSockets()];
  const pending = Array.from({ length: CALLS }, (_, id) => registry.call(TOOLS[id % 3], { id }));
  await vi.waitUntil(() => timers.size > 0, { timeout: 20_000 });
  const results = await Promise.all(pending);
  await caughtUp(api);

  const tally = {};
  for (const [id, { ok, data, error }] of results.entries()) {
    const isWrite = id % 3 > 0;
    const outcome = `${TOOLS[id % 3]} ${error?.code ?? "ok"}`;
    tally[outcome] = (tally[outcome] ?? 0) + 1;
    expect(applied[id], outcome).toBeLessThanOrEqual(1);
    expect(tries[id], outcome).toBeLessThanOrEqual(3);
    if (ok) expect([data, applied[id]]).toEqual([id, isWrite ? 1 : 0]);
    else expect(error.code).toMatch(/^(?:http_error|network_error|timeout|rate_limited|outcome_unknown)$/);
    if (error?.retryable) expect(applied[id], outcome).toBe(0);
  }
  expect(met.size).toBe(FAULTS.length + 1);
  for (const outcome of ["read ok", "write ok", "keyed ok", "write outcome_unknown"])
    expect(tally[outcome]).toBeGreaterThan(0);
  // The last token may be revoked when no call is left to ask for another.
  expect(issuer.requests.length).toBeGreaterThan(1);
  expect(issuer.requests.length).toBeLessThanOrEqual(valid);

  await vi.waitFor(() => expect([timers.size, unanswered.size]).toEqual([0, 0]), 2000);
  await registry.close();
  expect(sockets.length).toBeGreaterThan(100);
  expect(sockets.filter((socket) => !socket.destroyed)).toHaveLength(0);
});
