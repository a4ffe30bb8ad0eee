import { expect, test } from "vitest";
import { dataOf, expectError, httpTool } from "../../../support/runtime.js";

const throttled = (status, more) => ({ status, json: { error: "SLOW", ...more } });
const posting = (replies, retry, tool) =>
  httpTool(
    { ...tool, execution: { method: "POST", retry: { backoff: "1ms", when: 'error = "SLOW"', ...retry } } },
    { replies },
  );

test.each([200, 302, 403, 429, 500])(
  "a write that is throttled in a %i goes again, and is known not to be applied",
  async (status) => {
    const { api, call } = await posting([throttled(status), { json: 1 }, throttled(status)]);
    expect(await dataOf(call())).toBe(1);
    expect(await expectError(call(), "rate_limited", `HTTP ${status}`, "SLOW")).toMatchObject({
      retryable: true,
      status,
    });
    expect(api.requests).toHaveLength(5);
  },
);

test("throttling does not lift the doubt of an earlier try", async () => {
  const { call } = await posting([{ reset: true }, throttled(403)], { idempotency_key: "Key" });
  await expectError(call(), "outcome_unknown");
});

test.each([
  [throttled(200, { wait: 900 }), "900 s"],
  [throttled(200, { wait: "900" }), "900 s"],
  [{ status: 429, json: { wait: 900 } }, "900 s"],
  [{ ...throttled(403), headers: { "retry-after": "800" } }, "800 s"],
])("a wait beyond the timeout fails at once: %j", async (reply, wait) => {
  const { api, call } = await posting(reply, { after: "wait" });
  await expectError(call(), "rate_limited", `retry after ${wait}`);
  expect(api.requests).toHaveLength(1);
});

test("it outranks accept_status, and is seen whatever the format", async () => {
  const replies = [throttled(403), throttled(200), { body: "a\n1" }, { status: 403, json: 2 }];
  const { call } = await posting(replies, {}, { output: { format: "csv", accept_status: [403] } });
  expect(await dataOf(call())).toEqual([{ a: "1" }]);
  expect(await dataOf(call())).toBe(2);
});

test("an expression that fails does not hide an error's status, or that a write was applied", async () => {
  const { call } = await posting([{ status: 400, json: { n: "x" } }, { json: { n: "x" } }], { when: "$number(n) > 1" });
  await expectError(call(), "http_error", "HTTP 400");
  await expectError(call(), "transform_error", "do not repeat", "retry.when");
});

test("a stream that is throttled starts anew", async () => {
  const execution = { stream: { max_items: 5 }, retry: { backoff: "1ms", when: 'error = "SLOW"' } };
  const replies = [throttled(200), { body: '{"a":1}\n{"a":2}\n' }];
  const { registry } = await httpTool({ execution, output: { format: "ndjson", as: "table" } }, { replies });
  expect(JSON.parse(await registry.dispatch("t"))).toEqual({
    items: { columns: ["a"], rows: [[1], [2]] },
    complete: true,
  });
});
