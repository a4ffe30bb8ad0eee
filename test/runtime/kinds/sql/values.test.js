import { expect, test } from "vitest";
import { distinctNames, RowCollector } from "../../../../dist/runtime/kinds/sql/engine/rows.js";
import {
  arrayOf,
  declaredOid,
  FORMS,
  parameterText,
  TEXT,
} from "../../../../dist/runtime/kinds/sql/postgres/values.js";

test.each([
  [20, "9007199254740991", 9007199254740991],
  [20, "-9007199254740992", "-9007199254740992"],
  [701, "-Infinity", "-Infinity"],
  [1114, "2024-03-10 02:30:00.000001", "2024-03-10T02:30:00.000001"],
  [1184, "2024-01-01 03:00:00.123456+05:30", "2023-12-31T21:30:00.123456Z"],
  [1184, "1880-01-01 00:00:00-07:52:58", "1880-01-01T07:52:58Z"],
  [1184, "infinity", "infinity"],
  [3802, '{"n": 12345678901234567890}', { n: "12345678901234567890" }],
])("PostgreSQL's type %i reads %s", (oid, text, value) => expect(FORMS.get(oid).convert(text)).toEqual(value));

test("an array is read as it is written", () => {
  const grid = [
    ["NULL", null],
    ['a,"\\}', ""],
  ];
  expect(arrayOf(TEXT, ",").convert(parameterText(grid, 1009))).toEqual(grid);
  expect(arrayOf(FORMS.get(23), ",").convert("[0:1]={1,NULL}")).toEqual([1, null]);
  expect(parameterText([], 3802)).toBe("[]");
});

test("an integer gets the smallest type that holds it", () => {
  const oids = [null, 2 ** 31, 2n ** 63n - 1n, 2n ** 63n].map((value) => declaredOid({ value, type: "integer" }));
  expect(oids).toEqual([23, 20, 20, 1700]);
});

test("every column is kept, whatever its name", () => {
  expect(distinctNames(["a", "a", "a_2", "a"])).toEqual(["a", "a_3", "a_2", "a_4"]);
  const rows = new RowCollector({ rows: 5, bytes: 100 });
  rows.add(["x"]);
  expect(JSON.stringify(rows.answer(["__proto__"], [TEXT]))).toBe('{"rows":[{"__proto__":"x"}]}');
});

test("rows end at the size limit with no gap, and one that passes it alone is refused", () => {
  const rows = new RowCollector({ rows: 5, bytes: 5 });
  expect(["abc", "abc", "a"].map((cell) => rows.add([cell]))).toEqual([true, true, true]);
  expect(rows.answer(["c"], [TEXT])).toEqual({ rows: [{ c: "abc" }], truncated: true });
  expect(new RowCollector({ rows: 5, bytes: 5 }).add(["ééé"])).toBe(false);
});
