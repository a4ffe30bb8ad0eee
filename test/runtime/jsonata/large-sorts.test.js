import fc from "fast-check";
import jsonata from "jsonata";
import { afterAll, expect, test } from "vitest";
import { lowerJsonata } from "../../../dist/compiler/lower/jsonata/lower.js";
import { INTERPRETER } from "../../../dist/runtime/jsonata/interpreter.js";
import { compilePlan, DEFERRED } from "../../../dist/runtime/jsonata/lowered/run.js";
import { runInterpreted } from "../../support/jsonata-paths.js";
import { dataOf, httpTool } from "../../support/runtime.js";

const pool = INTERPRETER.open();
afterAll(() => pool.close());

const rowsOf = (length) => Array.from({ length }, (_, id) => ({ id, score: (id * 7919) % 1009 }));
const idsByScore = (rows) => rows.toSorted((a, b) => a.score - b.score).map(({ id }) => id);
const BY_TWO_KEYS = "$sort(rows, function($a, $b) { $a.score = $b.score ? $a.id > $b.id : $a.score > $b.score }).id";

test.each(["rows^(score, id).id", BY_TWO_KEYS])("%s of 80,000 rows stays lowered in a worker", (source) => {
  const rows = rowsOf(80_000);
  const { plan } = lowerJsonata(jsonata(source).ast());
  expect(compilePlan(plan)({ rows }, { args: {} }, false)).toBe(DEFERRED);
  expect(compilePlan(plan, true)({ rows }, { args: {} }, false)).toEqual(idsByScore(rows));
});

test("a call sorts 50,000 rows with a function", async () => {
  const rows = rowsOf(50_000);
  const { call } = await httpTool({ output: { transform: BY_TWO_KEYS } }, { replies: { json: { rows } } });
  expect(await dataOf(call())).toEqual(idsByScore(rows));
});

test("the interpreter sorts, and fails, exactly as the unpatched library does", async () => {
  const key = fc.oneof(
    { arbitrary: fc.integer({ min: 0, max: 3 }), weight: 12 },
    fc.constantFrom("a", null, [1], [1, 2]),
  );
  const rows = fc.array(fc.record({ x: key, y: fc.constantFrom("a", "B", "c") }, { requiredKeys: [] }), {
    maxLength: 7,
  });
  const sorts = [
    "$a.x > $b.x",
    "$b.x >= $a.x",
    "$lowercase($a.y) < $lowercase($b.y)",
    "$a.x * 2 <= $b.x + 1",
    "$a.x - $b.x > 0",
    '$eval("$b.x") > $a.x',
    "$a.x > $b.y",
  ].map((body) => `$sort(rows, function($a, $b) { ${body} })`);
  const sources = fc.constantFrom(
    ...sorts,
    "rows^(x)",
    "rows^(>y, x)",
    "rows.x^(>$)",
    "rows#$i^(y, >$i).$i",
    "($n := 0; rows^($n := $n - 1))",
  );
  const agrees = async (source, list) => {
    const input = { rows: list };
    const want = await jsonata(source)
      .evaluate(JSON.parse(JSON.stringify(input)))
      .then(
        (value) => ({ value: value && JSON.parse(JSON.stringify(value)) }),
        ({ message }) => ({ error: expect.stringContaining(message) }),
      );
    expect(await runInterpreted(pool, source, input, { args: {} })).toEqual(want);
  };
  await fc.assert(fc.asyncProperty(sources, rows, agrees), { seed: 5, numRuns: 1_000 });
});
