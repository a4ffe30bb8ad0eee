import { expect, test } from "vitest";
import { registryOf } from "../../../support/project.js";
import { dataOf, expectError, gate } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { arrival, quickRetry } from "../../../support/services.js";

async function limited(rate_limit, replies, b = {}) {
  const api = await startServer(replies);
  const registry = await registryOf(
    [
      { name: "a", parameters: { n: { type: "integer" } }, execution: { url: "/a", params: { n: "{{n}}" } } },
      { name: "b", execution: { url: "/b", ...b } },
    ],
    { env: { API: api.url } },
    { "definitions/_service.yaml": { base_url: "${API}", rate_limit, retry: quickRetry } },
  );
  return { api, registry };
}

test("calls wait for their turn when the deadline allows", async () => {
  const { registry } = await limited({ per_second: 3 });
  const start = performance.now();
  await Promise.all(["a", "b", "a", "b"].map((name) => dataOf(registry.call(name))));
  expect(performance.now() - start).toBeGreaterThanOrEqual(1000);
});

test("tools, views and retries share a limit, and a refusal names the wait", async () => {
  const { api, registry } = await limited({ per_minute: 2 }, [{ status: 503 }, { json: 1 }]);
  await dataOf(registry.call("a"));
  const error = await expectError(registry.select({}).call("b"), "rate_limited");
  expect(error).toMatchObject({ retryable: true, message: expect.stringMatching(/again in \d+ s/) });
  expect(api.requests).toHaveLength(2);
});

test("a tool that states a limit has its own", async () => {
  const { registry } = await limited({ per_minute: 1 }, undefined, { rate_limit: { per_minute: 2 } });
  for (const name of ["a", "b", "b"]) await dataOf(registry.call(name));
  await expectError(registry.call("b"), "rate_limited");
});

test("no more requests than the cap are open at once, and failures free their place", async () => {
  const full = gate();
  let [open, most] = [0, 0];
  const { registry } = await limited({ concurrency: 3 }, async ({ path }) => {
    most = Math.max(most, ++open);
    if (open === 3) setTimeout(full.open, 50);
    await full.opened;
    open--;
    return path === "/a" ? { json: 1 } : { reset: true };
  });
  const results = await Promise.all(Array.from({ length: 20 }, (_, n) => registry.call(n % 2 ? "a" : "b")));
  expect(results.filter(({ ok }) => ok)).toHaveLength(10);
  expect(most).toBe(3);
});

test("waiting calls go in the order that they came", async () => {
  const { api, registry } = await limited({ concurrency: 1 });
  await dataOf(registry.call("a", { n: 0 }));
  await Promise.all([1, 2, 3, 4].map((n) => dataOf(registry.call("a", { n }))));
  expect(api.requests.map(({ query }) => query.get("n")).join("")).toBe("01234");
});

test("a write that times out in the queue was not sent, and may be repeated", async () => {
  const { api, registry } = await limited({ concurrency: 1 }, { hang: true }, { method: "POST", timeout: "100ms" });
  registry.call("a");
  await arrival(api);
  expect(await expectError(registry.call("b"), "rate_limited")).toMatchObject({ retryable: true });
  expect(api.requests).toHaveLength(1);
});

test("a write whose redirect times out in the queue may not be repeated", async () => {
  const queued = gate();
  const seeOther = () => queued.opened.then(() => ({ status: 303, headers: { location: "/made" } }));
  const { api, registry } = await limited({ concurrency: 1 }, [seeOther, { hang: true }], {
    method: "POST",
    timeout: "1s",
  });
  const write = registry.call("b");
  await arrival(api);
  registry.call("a");
  setTimeout(queued.open, 100);
  expect((await write).error).toMatchObject({ retryable: false, message: expect.stringContaining("do not repeat") });
});
