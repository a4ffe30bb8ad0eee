import { expect, test } from "vitest";
import { dataOf, expectError, httpTool } from "../../support/runtime.js";

const shaped = async (output, json) => (await httpTool({ output }, { replies: { json } })).call();

test.each([
  ["missing", {}, null],
  ["a", { a: false }, false],
  ["rows.id", { rows: [{ id: 1 }] }, 1],
  ["$results", [1, 2], [1, 2]],
  ["$results", { other: [{ a: 1 }], results: [2, 3] }, [2, 3]],
  ["$results", { tags: ["x"], rows: [{ a: 1 }] }, [{ a: 1 }]],
  ["$results", { a: 1 }, []],
  ["$base64text(a)", { a: "6Kqe" }, "語"],
  ['"${API}"', {}, "${API}"],
  ['{"by": rows{kind: n}, "rows": rows}', { rows: [] }, { by: {}, rows: [] }],
  ["($x := rows{kind: n}; $count(rows))", { rows: [] }, 0],
])("%s of %j is %j", async (transform, body, want) => {
  expect(await dataOf(shaped({ transform }, body))).toStrictEqual(want);
});

test.each([
  ["rows.id", { rows: [] }, []],
  ["rows.id", { rows: [{ id: 0 }] }, [0]],
  ["rows.id", { rows: [{ id: 1 }, { id: 2 }] }, [1, 2]],
  ["rows.[id, n]", { rows: [{ id: 1, n: 2 }] }, [[1, 2]]],
  ['rows.{"id": id}', { rows: [{ id: 1 }] }, [{ id: 1 }]],
])("as a list, %s of %j is %j", async (transform, body, want) => {
  expect(await dataOf(shaped({ transform, list: true }, body))).toStrictEqual(want);
});

test("a transform sees the final arguments, the status and the headers", async () => {
  const tool = {
    parameters: { n: { type: "integer", default: 3 } },
    output: { transform: "[$args.n, $status, $headers.`x-total`]" },
  };
  const { call } = await httpTool(tool, { replies: { status: 201, headers: { "X-Total": "9" }, json: {} } });
  expect(await dataOf(call())).toEqual([3, 201, "9"]);
});

test.each(["a + 1", '$error("no")', "function($x) { $x }"])("%s is a transform_error", (transform) =>
  expectError(shaped({ transform }, { a: "text" }), "transform_error", "transform of t"),
);

test("error_when turns a 200 into an api_error", async () => {
  const output = { error_when: "errors", error_message: "errors.text", transform: "value" };
  await expectError(shaped(output, { errors: [{ text: "a" }, { text: "b" }] }), "api_error", "a; b");
  expect(await dataOf(shaped(output, { errors: [], value: 1 }))).toBe(1);
});

test("a failing $expr sends nothing", async () => {
  const { api, call } = await httpTool({ execution: { params: { q: { $expr: '$error("no")' } } } });
  await expectError(call(), "transform_error", "$expr");
  expect(api.requests).toEqual([]);
});

test("concurrent calls each get their own result", async () => {
  const tool = { parameters: { n: { type: "integer" } }, output: { transform: "$args.n * 2" } };
  const { call } = await httpTool(tool);
  const numbers = Array.from({ length: 100 }, (_, n) => n);
  expect(await Promise.all(numbers.map((n) => dataOf(call({ n }))))).toEqual(numbers.map((n) => n * 2));
});
