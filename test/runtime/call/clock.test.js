import { expect, onTestFinished, test, vi } from "vitest";
import { manualClock } from "../../support/clock.js";
import { dataOf, expectError } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";
import { arrival, oauth, openedWith, sent, startIssuer } from "../../support/services.js";

const HOUR = 3_600_000;

async function onClock(execution, replies, { env, tool } = {}) {
  const [api, clock] = [await startServer(replies), manualClock()];
  const definition = { ...tool, execution: { url: "${API}/x", timeout: "60m", ...execution } };
  const { registry } = openedWith(definition, { env: { API: api.url, ...env } }, {}, { clock });
  /** Lets the next wait beside the call's timeout pass, and gives its length. */
  const passWait = async () => {
    const [wait] = await vi.waitUntil(() => clock.waits().length > 1 && clock.waits(), {
      timeout: 20_000,
      interval: 2,
    });
    clock.turn(wait);
    return wait;
  };
  return { api, clock, registry, passWait };
}

test("a call times out by the registry's clock", async () => {
  const { api, clock, registry } = await onClock({}, { hang: true });
  const pending = registry.call("t");
  await arrival(api);
  clock.turn(HOUR);
  await expectError(pending, "timeout");
  expect(clock.waits()).toEqual([]);
});

test("the wait between tries doubles, up to 30 s", async () => {
  const random = vi.spyOn(Math, "random").mockReturnValue(1);
  onTestFinished(() => random.mockRestore());
  const { registry, passWait } = await onClock({ retry: { attempts: 6, backoff: "4s" } }, { status: 503 });
  const pending = registry.call("t");
  for (const expected of [4000, 8000, 16_000, 30_000, 30_000]) expect(await passWait()).toBe(expected);
  await expectError(pending, "http_error");
});

test("a rate limit waits for its window", async () => {
  const { registry, passWait } = await onClock({ rate_limit: { per_minute: 1 } });
  await dataOf(registry.call("t"));
  const pending = registry.call("t");
  expect(await passWait()).toBe(60_000);
  await dataOf(pending);
});

test("a token is replaced 30 s before its end", async () => {
  const issuer = await startIssuer();
  const { api, clock, registry } = await onClock({ auth: oauth }, undefined, { env: issuer.env });
  for (const ms of [0, HOUR - 30_001, 1]) {
    clock.turn(ms);
    await dataOf(registry.call("t"));
  }
  expect(sent(api, "authorization").map((value) => value.at(-1))).toEqual(["1", "1", "2"]);
});

test("a check is made again after 30 s", async () => {
  const { api, clock, registry } = await onClock({}, undefined, { tool: { check: { url: "${API}/up" } } });
  const counts = [];
  for (const ms of [0, 29_999, 1]) {
    clock.turn(ms);
    await registry.definitions();
    counts.push(api.requests.length);
  }
  expect(counts).toEqual([1, 1, 2]);
});
