import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import jsonata from "jsonata";
import { afterAll, describe, expect, test } from "vitest";
import { lowerJsonata } from "../../../dist/compiler/lower/jsonata/lower.js";
import { translateProjection } from "../../../dist/compiler/lower/projection/translate.js";
import { INTERPRETER } from "../../../dist/runtime/jsonata/interpreter.js";
import { compilePlan, DEFERRED } from "../../../dist/runtime/jsonata/lowered/run.js";
import { documents, expressions } from "../../support/jsonata-arbitraries.js";
import { runInterpreted, runLowered } from "../../support/jsonata-paths.js";

const BINDINGS = { args: { a: 2, b: ["a", "b"] }, status: 200, headers: { "x-total": "7" } };
const SHOP = {
  rows: [
    { id: 1, kind: "tea", price: 2.5, tags: [{ name: "hot" }] },
    { id: 2, kind: "bun", price: 1, tags: [] },
    { id: 3, kind: "tea", price: 4, tags: [{ name: "iced" }, { name: "large" }] },
  ],
  none: [],
  grid: [[1, 2], [3]],
};

const pool = INTERPRETER.open();
afterAll(() => pool.close());

function frozen(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

/** Strict about prototypes, stray keys, -0 and the order of keys. */
function expectSame(actual, expected) {
  expect(JSON.stringify(actual)).toBe(JSON.stringify(expected));
  expect(isDeepStrictEqual(actual, expected)).toBe(true);
}

async function expectBothToGive(source, input, value, asList) {
  expectSame(runLowered(source, frozen(input), BINDINGS, asList), { value });
  expectSame(await runInterpreted(pool, source, input, BINDINGS, asList), { value });
}

describe("a lowered plan", () => {
  test.each([
    ["rows.id", [1, 2, 3]],
    ["rows[id = 2].kind", "bun"],
    ["rows[id = 2].kind[]", ["bun"]],
    ["rows[-1].tags[0].name", "iced"],
    ["rows[[0, 2]].id", [1, 3]],
    ["rows.missing", undefined],
    ["none", []],
    ["grid[0][1]", 2],
    ["rows[0].constructor", undefined],
    ["rows[0].*", [1, "tea", 2.5, { name: "hot" }]],
    ["**.name", ["hot", "iced", "large"]],
    ['rows.{"tags": [tags.name]}', [{ tags: ["hot"] }, { tags: [] }, { tags: ["iced", "large"] }]],
    ["rows{kind: $sum(price)}", { tea: 6.5, bun: 1 }],
    ['[none{"n": 1}, $count(none)]', [{ n: 1 }, 0]],
    ['{"__proto__": {"x": 1}}', JSON.parse('{"__proto__": {"x": 1}}')],
    ["rows^(kind, >price).id", [2, 3, 1]],
    ["[1..$args.a].($ * -0)", [0, 0]],
    ['[missing ?? "a", 0 ?? "b", 0 ?: "c"]', ["a", 0, "c"]],
    ["«{$status}: {0.1 + 0.2} {grid[1]}»", "200: 0.3 [3]"],
    ["[$headers.`x-total`, $count($results)]", ["7", 3]],
    ["($n := 1; [($m := $n; $n := 5; $m + $n), $n])", [6, 1]],
    ["($f := function($n, $sum) { $n = 0 ? $sum : $f($n - 1, $sum + $n) }; $f(1000, 0))", 500500],
    ['rows.kind ~> $distinct() ~> $sort() ~> $join("+")', "bun+tea"],
    ["rows.kind.$uppercase().$substring(1, 1)", ["E", "U", "E"]],
    ['$replace("Ada Byron", /(\\w+) (\\w+)/, "$2, $1")', "Byron, Ada"],
    ['$match("a", /a(b)?/).groups', [null]],
    ["[$round(2.5), $round(-3.5), $round(1.255, 2), $round(1250, -2)]", [2, -4, 1.26, 1200]],
    ['[$base64text("w6k="), $base64decode("w6k=")]', ["é", "Ã©"]],
    ['$fromMillis($toMillis("2020-02-29T12:00:00+01:00"))', "2020-02-29T11:00:00.000Z"],
  ])("gives what the interpreter does for %s", (source, want) => expectBothToGive(source, SHOP, want));

  test("keeps a single row as an item of a list", async () => {
    await expectBothToGive("rows[0].[id, kind]", SHOP, [[1, "tea"]], true);
    await expectBothToGive("rows[0].[id, kind]", SHOP, [1, "tea"], false);
    await expectBothToGive("[].{}", SHOP, [[]], true);
  });

  test("takes a missing input as null", () => expectBothToGive("$", undefined, null));

  test.each([
    [
      "rows.filter(r => r.price > 2).map(r => ({ id: r.id, tag: r.tags[0]?.name }))",
      [
        { id: 1, tag: "hot" },
        { id: 3, tag: "iced" },
      ],
    ],
    [
      "rows.map(({ id, tags }) => [id, tags.length])",
      [
        [1, 1],
        [2, 0],
        [3, 2],
      ],
    ],
  ])("runs the translation of %s", (source, want) => expectBothToGive(translateProjection(source).jsonata, SHOP, want));

  test("is readable JSON", () => {
    expect(lowerJsonata(jsonata('rows[price > 2].{"id": id, "tag": tag.name ?? null}').ast())).toEqual({
      plan: [
        "path",
        ["where", "rows", [">", ["path", "price"], 2]],
        ["object", ["id", ["path", "id"]], ["tag", ["??", ["path", "tag", "name"], null]]],
      ],
    });
  });
});

describe("what is not lowered", () => {
  test.each([
    ["a.b.%.c", "it uses the parent operator %"],
    ["a@$x.b", "it binds the context with @"],
    ["a#$i.b", "it binds a position with #"],
    ['$formatNumber(1, "0")', "it calls $formatNumber"],
    ['1 ~> $fromMillis("[Y]")', "it calls $fromMillis with a picture or a time zone"],
    ['$ ~> |a|{"b": 1}|', "it uses the transform operator |...|"],
    ["$substring(?, 1)", "it applies a function partially, with ?"],
    ["[$x := 1, $x]", "it uses := other than as a statement of a block"],
    ["function($x)<n:n> { $x }(1)", "it gives a function a signature"],
    [`${"(".repeat(150)}1${")".repeat(150)}`, "it is nested too deeply"],
  ])("case %#: has a reason", (source, reason) => {
    expect(lowerJsonata(jsonata(source).ast())).toEqual({ reason });
  });

  test.each([[undefined], [null], [{}], [{ type: "path" }]])("%j is refused without a throw", (ast) => {
    expect(lowerJsonata(ast)).toHaveProperty("reason");
  });
});

describe("a run is deferred", () => {
  const doubled = (seed, twice) => `$reduce([1..40], function($v, $i) { ${twice} }, ${seed})`;

  test.each([
    ["on a type error", '1 + "a"'],
    ["on $error", '$error("no")'],
    ["on a function in the result", "[$sum]"],
    ["on an infinity", "1 / 0"],
    ["on a long range", "$count([1..9000000])"],
    ["on nested loops", "$count([1..5000].($count([1..5000])))"],
    ["on endless recursion", "($f := function() { 1 + $f() }; $f())"],
    ["on an endless tail call", "($f := function() { $f() }; $f())"],
    ["on a doubled string", `$length(${doubled('"a"', "$v & $v")})`],
    ["on a doubled array", `$count(${doubled("[1]", "$append($v, $v)")})`],
    ["on a small value with a huge text", doubled("1", '{"a": $v, "b": $v}')],
    ["on printing such a value", `$length($string(${doubled("1", '{"a": $v, "b": $v}')}))`],
    ["on searching such a value", `$count(${doubled("1", '{"a": $v, "b": $v}')}.**)`],
    ["on long padding", '$length($pad("", 9000000))'],
    ["on a quadratic $distinct", '$count($distinct([1..20000].{"n": $}))'],
    ["on a long sort", "$count([1..400000]^(>$))"],
    ["on a regex that backtracks", '$contains($pad("", 40, "a") & "!", /^(a+)+$/)'],
    ["on a regex with a long repeat", '$contains($pad("", 200000, "a"), /a{90000}b/)'],
  ])("%s", (_when, source) => {
    expect(runLowered(source, SHOP, BINDINGS)).toEqual({ deferred: true });
  });

  test.each([
    ["a.b", { a: { _jsonata_lambda: true, b: 1 } }],
    ["a.$", { a: { outerWrapper: true } }],
    ["a = null", { a: Infinity }],
  ])("on data that the interpreter reads in its own way: %s", (source, input) => {
    expect(runLowered(source, input, BINDINGS)).toEqual({ deferred: true });
  });

  test("on the identity of an object that the input shares with the arguments", () => {
    expect(runLowered("rows[0] in $args.rows", SHOP, { args: SHOP })).toEqual({ deferred: true });
  });

  test.each([[["later", 1, 2]], [["call", "formatBase", 1]]])("on the later plan %j", (plan) => {
    expect(compilePlan(plan)({}, BINDINGS, false)).toBe(DEFERRED);
  });

  test("but not on an ordinary projection of several megabytes", () => {
    const row = (id) => ({ id, fields: { summary: "x".repeat(200) }, labels: [{ name: "a" }, { name: "b" }] });
    const rows = Array.from({ length: 20_000 }, (_row, id) => row(id));
    const source = 'rows[id >= 0].{"id": id, "summary": fields.summary, "labels": [labels.name]}';
    expect(runLowered(source, { rows }, BINDINGS).value).toHaveLength(20_000);
  });
});

test("random expressions give what the interpreter gives", { timeout: 3_600_000 }, async () => {
  const numRuns = Number(process.env.JSONATA_RUNS ?? 3_000);
  const seed = Number(process.env.JSONATA_SEED ?? 20_240_229);
  let answered = 0;
  let lowered = 0;
  const property = fc.asyncProperty(expressions, documents, fc.boolean(), async (source, document, asList) => {
    const input = frozen(JSON.parse(JSON.stringify(document)));
    const expected = await runInterpreted(pool, source, input, BINDINGS, asList);
    // A regex to the left of `??` can make the interpreter loop, even into the next job. It is never lowered.
    if ("value" in expected) answered++;
    else fc.pre(parses(source) && !expected.error.startsWith("it ran longer"));
    const actual = runLowered(source, input, BINDINGS, asList);
    if (!("value" in actual)) return;
    lowered++;
    expectSame(actual, expected);
  });
  await fc.assert(property, { numRuns, seed });
  expect(answered / numRuns).toBeGreaterThan(0.5);
  expect(lowered / answered).toBeGreaterThan(0.9);
});

function parses(source) {
  try {
    return Boolean(jsonata(source));
  } catch {
    return false;
  }
}
