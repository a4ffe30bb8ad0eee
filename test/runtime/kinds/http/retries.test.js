import { expect, test } from "vitest";
import { dataOf, expectError, httpTool } from "../../../support/runtime.js";
import { oauth, quickRetry, sent, startIssuer } from "../../../support/services.js";

const ok = { json: 1 };
const reset = { reset: true };
const cut = (_, response) =>
  void response.writeHead(200, { "content-length": 100 }).write("[1,", () => response.destroy());
const keyed = { ...quickRetry, idempotency_key: "Idempotency-Key" };
const retrying = (execution, replies, tool) =>
  httpTool({ ...tool, execution: { retry: quickRetry, ...execution } }, { replies });

const REQUESTS = {
  GET: [{}],
  PUT: [{ method: "PUT" }],
  DELETE: [{ method: "DELETE" }],
  POST: [{ method: "POST" }],
  PATCH: [{ method: "PATCH" }],
  "read-only POST": [{ method: "POST" }, { read_only: true }],
  "read-only PUT": [{ method: "PUT" }, { read_only: true }],
  "GET that writes": [{}, { read_only: false }],
  "keyed POST": [{ method: "POST", retry: keyed }],
  "GET with 5 attempts": [{ retry: { ...quickRetry, attempts: 5 } }],
  "GET with no retries": [{ retry: false }],
};
const FAULTS = { reset, cut };

test.each([
  ["GET", 502, 3, "http_error", true],
  ["GET", 504, 3, "http_error", true],
  ["GET", 429, 3, "rate_limited", true],
  ["GET", 500, 1, "http_error", false],
  ["GET", "cut", 3, "network_error", true],
  ["GET with 5 attempts", 503, 5, "http_error", true],
  ["GET with no retries", 503, 1, "http_error", true],
  ["PUT", "reset", 3, "outcome_unknown", false],
  ["DELETE", 503, 3, "http_error", false],
  ["POST", 429, 3, "rate_limited", true],
  ["POST", 503, 1, "http_error", false],
  ["POST", "cut", 1, "outcome_unknown", false],
  ["PATCH", "reset", 1, "outcome_unknown", false],
  ["read-only POST", "reset", 3, "network_error", true],
  ["GET that writes", "reset", 1, "outcome_unknown", false],
  ["read-only PUT", "reset", 3, "network_error", true],
  ["keyed POST", 503, 3, "http_error", false],
  ["keyed POST", "reset", 3, "outcome_unknown", false],
])("a %s that meets %s is sent %i times and gives %s, retryable %s", async (kind, fault, tries, code, retryable) => {
  const [execution, tool] = REQUESTS[kind];
  const { api, call } = await retrying(execution, FAULTS[fault] ?? { status: fault }, tool);
  expect(await expectError(call(), code)).toMatchObject({ retryable });
  expect(api.requests).toHaveLength(tries);
});

test.each([
  ["seconds", () => "1"],
  ["a date", () => new Date(Date.now() + 2000).toUTCString()],
  ["a Unix time", () => String(Math.floor(Date.now() / 1000) + 2)],
  ["a Unix time in milliseconds", () => String(Date.now() + 1000)],
])("obeys Retry-After as %s", async (_, value) => {
  const times = [];
  const { call } = await retrying({}, () =>
    times.push(performance.now()) > 1 ? ok : { status: 503, headers: { "retry-after": value() } },
  );
  await dataOf(call());
  expect(times[1] - times[0]).toBeGreaterThan(900);
});

test("does not start a wait that the deadline would cut, and names it", async () => {
  const { api, call } = await retrying({}, { status: 429, headers: { "retry-after": "120" } });
  expect(await expectError(call(), "rate_limited", "120 s")).toMatchObject({ status: 429, retryable: true });
  expect(api.requests).toHaveLength(1);
});

test.each(["soon", "-5", "1700000000", "Thu, 01 Jan 1970 00:00:00 GMT"])(
  "retries despite Retry-After: %s",
  async (value) => {
    const { call } = await retrying({}, [{ status: 429, headers: { "retry-after": value } }, ok]);
    expect(await dataOf(call())).toBe(1);
  },
);

test("an idempotency key is the same on each try and new for each call", async () => {
  const { api, call } = await retrying({ method: "POST", retry: keyed }, [reset, { status: 503 }, ok]);
  await dataOf(call());
  await dataOf(call());
  const [first, ...others] = sent(api, "idempotency-key");
  expect(others.map((key) => key === first)).toEqual([true, true, false]);
});

test.each([
  ["a 429", {}, { status: 429 }],
  ["a 408", {}, { status: 408 }],
  ["a 401", {}, { status: 401 }],
  ["the tool's own rate limit", { rate_limit: { per_minute: 1 } }, ok],
])("a keyed write stays in doubt when its next try meets %s", async (_, execution, reply) => {
  const { call } = await retrying({ method: "POST", retry: keyed, ...execution }, [reset, reply]);
  expect(await expectError(call(), "outcome_unknown")).toMatchObject({ retryable: false });
});

test("a keyed write stays in doubt when no token can be had for its next try", async () => {
  const issuer = await startIssuer(() => ({ expires_in: 0 }));
  issuer.replies = [issuer.replies, { status: 503 }];
  const { call } = await httpTool(
    { execution: { method: "POST", retry: keyed, auth: oauth } },
    { replies: reset, env: issuer.env },
  );
  expect(await expectError(call(), "outcome_unknown")).toMatchObject({ retryable: false });
});

test("after a 303, only the GET is retried, and its failure does not invite another POST", async () => {
  const { api, call } = await retrying({ method: "POST", body: { a: 1 } }, [
    { status: 303, headers: { location: "/made" } },
    { status: 503 },
  ]);
  expect(await expectError(call(), "http_error", "do not repeat")).toMatchObject({ retryable: false });
  expect(api.requests.map(({ method, body }) => method + body)).toEqual(['POST{"a":1}', "GET", "GET", "GET"]);
});

test.each([
  ["GET", "timeout", true],
  ["PUT", "outcome_unknown", false],
  ["POST", "outcome_unknown", false],
])("a %s with no answer gives %s", async (method, code, retryable) => {
  const { call } = await retrying({ method, timeout: "500ms" }, { hang: true });
  expect(await expectError(call(), code)).toMatchObject({ retryable });
});

test("a write that never left is tried again, and may be repeated", async () => {
  const { api, call } = await retrying({ method: "POST" });
  api.server.close();
  expect(await expectError(call(), "network_error", "3 times")).toMatchObject({ retryable: true });
});

test("a redirect without Location is an http_error", async () => {
  const { call } = await retrying({}, { status: 302 });
  expect(await expectError(call(), "http_error", "Location")).toMatchObject({ status: 302, retryable: false });
});
