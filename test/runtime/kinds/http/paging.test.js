import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { dataOf, expectError, httpTool } from "../../../support/runtime.js";
import { dispatchAll, PAGINGS, pagedExecution, pagesOf, quickRetry } from "../../../support/services.js";

const ROWS = [1, 2, 3, 4, 5, 6, 7];
const paged = (kind, changes, tool, replies = pagesOf(kind, ROWS, 2)) =>
  httpTool({ ...tool, execution: { ...pagedExecution(kind, changes), retry: quickRetry } }, { replies });
const itemsOf = async (registry, args) => (await dispatchAll(registry, "t", args)).map(({ items }) => items);

describe.each(Object.keys(PAGINGS))("%s", (kind) => {
  test("stops at max_items and resumes inside the page", async () => {
    const { registry } = await paged(kind, { max_items: 3 });
    expect(await itemsOf(registry)).toEqual([[1, 2, 3], [4, 5, 6], [7]]);
  });

  test("a failure on page three is not a shorter success", async () => {
    const pages = pagesOf(kind, ROWS, 2);
    const { call } = await paged(kind, {}, { read_only: true }, [pages, pages, { status: 503 }]);
    expect(await expectError(call(), "http_error", "Page 3")).toMatchObject({ status: 503, retryable: true });
  });
});

test("max_pages bounds the requests, even when the transform drops every item so far", async () => {
  const { api, call } = await paged("cursor", { max_pages: 2 }, { output: { transform: "$[$ > 5]" } });
  const first = await dataOf(call());
  expect([first.items, api.requests.length]).toEqual([[], 2]);
  expect(await dataOf(call({ cursor: first.next_cursor }))).toEqual({ items: [6, 7] });
});

test("by default a call takes 100 items or 10 pages", async () => {
  const rows = Array.from({ length: 200 }, (_, n) => n);
  const { api, call } = await paged("offset", {}, {}, pagesOf("offset", rows, 30));
  expect((await dataOf(call())).items).toHaveLength(100);
  api.replies = pagesOf("offset", rows, 3);
  expect((await dataOf(call())).items).toHaveLength(30);
});

test("max_items may be an argument, which may change between calls", async () => {
  const { call } = await paged(
    "page with a total",
    { max_items: "{{limit}}" },
    { parameters: { limit: { type: "integer" } } },
  );
  const { next_cursor: cursor, ...first } = await dataOf(call({ limit: 1 }));
  expect(first).toEqual({ items: [1], total: 7 });
  expect((await dataOf(call({ limit: 4, cursor }))).items).toEqual([2, 3, 4, 5]);
  await expectError(call({ limit: 0 }), "invalid_arguments", "limit");
});

test("the size is sent, and a short page is the last", async () => {
  const { api, call } = await paged("page", { size: 2, size_param: "per_page" });
  expect(await dataOf(call())).toEqual({ items: ROWS });
  expect(api.requests.map(({ url }) => url)).toEqual([1, 2, 3, 4].map((page) => `/x?page=${page}&per_page=2`));
});

test.each([[[[1, 2]]], [[[1], [2]]], [[null, 0, false, ""]], [[{ a: 1 }]]])(
  "items such as %j are kept as they are",
  async (rows) => {
    for (const output of [undefined, { transform: "$" }]) {
      const { call } = await paged("cursor", {}, { output }, { json: { rows } });
      expect(await dataOf(call())).toEqual({ items: rows });
    }
  },
);

test("error_when runs on each page, and a sign-in page is not the end of the list", async () => {
  const first = { json: { rows: [1], next: "a" } };
  const { call } = await paged("cursor", {}, { output: { error_when: "error", error_message: "error" } }, [
    first,
    { json: { error: "expired" } },
    first,
    { headers: { "content-type": "text/plain" }, body: "Sign in" },
  ]);
  await expectError(call(), "api_error", "Page 2", "expired");
  await expectError(call(), "invalid_response", "Page 2");
});

test.each([undefined, null, false, "", "a"])("the token %j ends the walk", async (next) => {
  const { call } = await paged("cursor", {}, {}, [{ json: { rows: [1], next: "a" } }, { json: { rows: [2], next } }]);
  expect(await dataOf(call())).toEqual({ items: [1, 2] });
});

test("a link back to the first page ends the walk", async () => {
  const { call } = await httpTool(
    { execution: { params: { a: 1, b: 2 }, pagination: { type: "link" } } },
    { replies: { json: [1], headers: { link: "</x?b=2&a=1>; rel=next" } } },
  );
  expect(await dataOf(call())).toEqual({ items: [1] });
});

test("a server that ignores the page number does not repeat its items", async () => {
  const { call } = await paged("page", {}, {}, { json: { rows: [1, 2] } });
  expect(await dataOf(call())).toEqual({ items: [1, 2] });
});

test("an empty page is not the end while the server says that there are more", async () => {
  const replies = [[1], [], [], [2]].map((rows, index) => ({ json: { rows, more: index < 3 } }));
  const { call } = await paged("page", { next: "more" }, {}, replies);
  expect(await dataOf(call())).toEqual({ items: [1, 2] });
});

test("an item larger than the budget is shown in part, and the cursor moves on", async () => {
  const { registry } = await paged(
    "cursor",
    {},
    { max_result_size_chars: 200 },
    pagesOf("cursor", [1, "x".repeat(500), 3], 5),
  );
  const results = await dispatchAll(registry);
  expect(results.flatMap(({ items }) => items)).toEqual([
    1,
    { truncated: true, preview: expect.stringContaining("xxx") },
    3,
  ]);
  for (const { length } of results) expect(length).toBeLessThanOrEqual(200);
});

test.each(["page=1&state=open", "state=open&page=1"])(
  "the page number replaces only its own pair in ?%s",
  async (query) => {
    const execution = { url: `\${API}/x?${query}`, pagination: { type: "page" } };
    const { api, call } = await httpTool({ execution }, { replies: [{ json: [1] }, { json: [] }] });
    await dataOf(call());
    expect(api.requests.map(({ url }) => url)).toEqual(["/x?state=open&page=1", "/x?state=open&page=2"]);
  },
);

test.each([
  ["caps the size", [[1, 2], [3, 4], [5]], [1, 2, 3, 4, 5]],
  ["has one short page", [[1, 2], []], [1, 2]],
  ["answers 404 past the end", [[1, 2], 404], [1, 2]],
  [
    "repeats its last page",
    [
      [1, 2],
      [1, 2],
    ],
    [1, 2],
  ],
])("no item is lost or repeated if a server that gives no total %s", async (_, pages, items) => {
  const execution = { url: "${API}/x", pagination: { type: "page", size: 10, size_param: "limit" } };
  const replies = pages.map((page) => (Array.isArray(page) ? { json: page } : { status: page }));
  const { api, call } = await httpTool({ execution }, { replies });
  expect(await dataOf(call())).toEqual({ items });
  expect(api.requests).toHaveLength(pages.length);
});

describe("a failure for a page that nothing promised", () => {
  const sized = { size: 2, size_param: "per_page" };
  const rows = (...items) => ({ json: { rows: items, count: 9, more: true } });

  test.each([
    ["a short page", sized, [rows(1)], [400, 404, 416], [1]],
    ["a full page", sized, [rows(1, 2)], [404, 416], [1, 2]],
    ["a page shorter than the one before", {}, [rows(1, 2), rows(3)], [400, 404, 416], [1, 2, 3]],
    ["a page of unknown length", {}, [rows(1, 2)], [404, 416], [1, 2]],
    ["a page that lacks its total", { ...sized, total: "absent" }, [rows(1, 2)], [404, 416], [1, 2]],
    ["a page with a total", { ...sized, total: "count" }, [rows(1, 2)], [], [1, 2]],
    ["a page that says there is more", { ...sized, next: "more" }, [rows(1, 2)], [], [1, 2]],
  ])("after %s, is the end for these statuses only", async (_, changes, pages, ends, items) => {
    // With max_items, the last page is reached by a cursor in a later call.
    for (const limit of [{}, { max_items: items.length }]) {
      const { api, registry } = await paged("page", { ...changes, ...limit });
      for (const status of [400, 403, 404, 416, 500]) {
        api.replies = ({ query }) => pages[query.get("page") - 1] ?? { status };
        const walked = itemsOf(registry).then((results) => results.flat());
        if (ends.includes(status)) expect(await walked).toEqual(items);
        else await expect(walked).rejects.toThrow(`HTTP ${status}`);
      }
    }
  });

  test("is a failure after a Link header that names it", async () => {
    const replies = [{ ...rows(1, 2), headers: { link: '</x?page=2>; rel="next"' } }, { status: 404 }];
    await expectError((await paged("page", sized, {}, replies)).call(), "http_error", "Page 2");
  });

  test("is a failure on the first page", async () => {
    await expectError((await paged("page", sized, {}, { status: 404 })).call(), "http_error");
  });
});

test("a quoted value in a Link header may hold a quote", async () => {
  const link = String.raw`</x?from=9>; title="a \"b; rel=\"next\", <c>"; rel=last, </x?from=1>; title="5\" disk"; rel="next"`;
  const { api, call } = await paged("link", {}, {}, [
    { headers: { link }, json: { rows: [1] } },
    { json: { rows: [2] } },
  ]);
  expect([await dataOf(call()), api.requests[1].url]).toEqual([{ items: [1, 2] }, "/x?from=1"]);
});

test("a walk ends with a cursor once its replies add up to 16 MB, however well they are compressed", async () => {
  const pages = pagesOf("cursor", ROWS, 1);
  const padding = "x".repeat(6 * 2 ** 20);
  const { registry } = await paged("cursor", {}, {}, (request) => ({
    headers: { "content-encoding": "gzip" },
    body: gzipSync(JSON.stringify({ ...pages(request).json, padding }), { level: 1 }),
  }));
  expect(await itemsOf(registry)).toEqual([[1, 2, 3], [4, 5, 6], [7]]);
});

test("a server that ignores the page number is not read twice, even across a cursor", async () => {
  const { registry } = await paged("page", { max_items: 2 }, {}, { json: { rows: [1, 2] } });
  expect(await itemsOf(registry)).toEqual([[1, 2], []]);
});
