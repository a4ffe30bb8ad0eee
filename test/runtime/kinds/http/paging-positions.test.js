import { expect, test } from "vitest";
import { diagnosticsOf, toolFiles } from "../../../support/project.js";
import { dataOf, expectError, httpTool } from "../../../support/runtime.js";

const cursor = { type: "cursor", items: "rows", next: "id", param: "Scroll" };
const page = (rows, id) => ({ json: { rows, id } });
const paged = (pagination, replies, tool) =>
  httpTool(
    { ...tool, execution: { retry: { backoff: "1ms" }, pagination: { ...cursor, ...pagination } } },
    { replies },
  );

test("the position and the size travel in headers", async () => {
  const { api, call } = await paged({ in: "header", size: 2, size_param: "X-Size" }, [
    page([1, 2], '{"a": 1}'),
    page([3]),
  ]);
  expect(await dataOf(call())).toEqual({ items: [1, 2, 3] });
  expect(api.requests.map(({ url, headers }) => [url, headers.scroll, headers["x-size"]])).toEqual([
    ["/x", undefined, "2"],
    ["/x", '{"a": 1}', "2"],
  ]);
});

test("a token that no header can hold is not sent", async () => {
  const { api, call } = await paged({ in: "header" }, page([1], "a\r\nb: c"));
  await expectError(call(), "invalid_response", "line break");
  expect(api.requests).toHaveLength(1);
});

test("a token that repeats, or is given once, is sent until a page is empty", async () => {
  const { api, call } = await paged({ repeats: true }, [page([1], "s"), page([2], "s"), page([3]), page([], "s")]);
  expect(await dataOf(call())).toEqual({ items: [1, 2, 3] });
  expect(api.requests.map(({ query }) => query.get("Scroll"))).toEqual([null, "s", "s", "s"]);
});

test.each([
  ["max_items", { max_items: 3 }, {}],
  ["the budget", {}, { max_result_size_chars: 400 }],
])("%s loses no item of a server that keeps the position", async (_, pagination, tool) => {
  const all = Array.from({ length: 20 }, (_, at) => `${at}`.padStart(30, "x"));
  const left = [...all];
  const { registry } = await paged({ repeats: true, ...pagination }, () => page(left.splice(0, 2), "s"), tool);
  const seen = [];
  for (let args = {}; args; ) {
    const { items, next_cursor } = JSON.parse(await registry.dispatch("t", args));
    expect(items.length).toBeLessThan(all.length);
    seen.push(...items);
    args = next_cursor && { cursor: next_cursor };
  }
  expect(seen).toEqual(all);
});

test("a page whose reply was lost is not silently skipped", async () => {
  const { call } = await paged({ repeats: true }, [page([1], "s"), { reset: true }, page([3], "s"), page([])]);
  await expectError(call(), "network_error", "Page 2 failed");
});

test.each([
  { type: "page", repeats: true },
  { ...cursor, in: "header", param: "a b" },
])("%j is refused", (pagination) => {
  const tool = { execution: { url: "https://a.test", pagination } };
  expect(diagnosticsOf(toolFiles(tool))).toMatchObject([{ code: "invalid_pagination" }]);
});
