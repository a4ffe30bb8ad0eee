import fc from "fast-check";
import jsonata from "jsonata";
import { describe, expect, test } from "vitest";
import { translateProjection } from "../../../compiler/lower/projection/translate.ts";

const ARGS = { limit: 2 };
const HEADERS = { "x-total": "7" };
const resultsOf = (body) => (Array.isArray(body) ? body : (body?.results ?? []));

/** The translation's result as JSON text, so that the order of keys counts too. */
async function runTranslation(source, document) {
  const translation = translateProjection(source);
  expect(translation).toMatchObject({ kind: "translated" });
  const body = JSON.parse(JSON.stringify(document));
  const bindings = { results: resultsOf(body), args: ARGS, status: 200, headers: HEADERS };
  return JSON.stringify(await jsonata(translation.jsonata).evaluate(body, bindings));
}

function runJavaScript(source, document) {
  const body = JSON.parse(JSON.stringify(document));
  const run = new Function("$", "results", "a", "b", `return (${source});`);
  return JSON.stringify(run(body, resultsOf(body), body?.a, body?.b));
}

const JIRA = `results.map(issue => ({
  key: issue.key,
  summary: issue.fields.summary,
  status: issue.fields.status.name,
  assignee: issue.fields.assignee?.displayName
}))`;

describe("translations", () => {
  const issue = { key: "A-1", fields: { summary: "Fix", status: { name: "Open" }, assignee: null } };
  const rows = [{ x: 1 }, { x: null }, {}];

  test.each([
    [JIRA, [], []],
    [JIRA, [issue], [{ key: "A-1", summary: "Fix", status: "Open" }]],
    ["results.map(r => r.x)", rows, [1, null, null]],
    ["results.map(r => ({ x: r.x }))", rows, rows],
    ["results.map(r => r)", [[1]], [[1]]],
    ["results.map(r => r.map(n => [n]))", [[], [1], [2, [3]]], [[], [[1]], [[2], [[3]]]]],
    ["results.filter(r => r.x !== 1)", rows, [{ x: null }, {}]],
    ["results.filter(Boolean)", [0, "", null, [], {}, [0], "0"], [[], {}, [0], "0"]],
    ["results.map(r => r.x).filter(x => x !== undefined)", rows, [1, null]],
    ["results.map(r => r.x).filter(x => x !== null)", rows, [1, null]],
    ["results.map(r => r.x).filter(x => !x).map((x, i) => ({ x, i }))", rows, [{ x: null, i: 0 }, { i: 1 }]],
    ["({ last: results.map(r => r.x)[2] })", rows, {}],
    ["[a, b].map(x => x === null)", { a: null }, [true, false]],
    ["results.map(({ id, user: { name: who } }) => ({ id, who }))", [{ id: 1, user: {} }], [{ id: 1 }]],
    ["results.map(function (r, i) { return i < 1; })", [5, 6], [true, false]],
    ["results.map(not => results.map(get => [!not, get.x]))", [{ x: 1 }], [[[false, 1]]]],
    ["results.map(({ x }) => results.map(item => x))", [{ x: 1 }], [[1]]],
    ["results.map($ => results.map(é => $))", [1], [[1]]],
    ["{ a: { b: results }, n: results.length }", [], { a: { b: [] }, n: 0 }],
    ["{ a: 1, 'b c': 2, a: 3, 4: `x` }", null, { a: 3, "b c": 2, 4: "x" }],
    ["// why\nreturn a; /* done */", { a: [1] }, [1]],
    ["(a);", { a: null }, null],
    ["a.x", { a: [{ x: 1 }] }, undefined],
    ["a.b.c.map(x => x)", { a: null }, undefined],
    ["[a.length, a[0], b.length, b[0], b[-1]]", { a: "😀", b: { length: 9, 0: 8 } }, [2, "\ud83d", 9, 8, null]],
    ["[a < 1, b < 1, b >= 1, '10' > 9, '10' > '9']", { a: null }, [true, false, false, true, false]],
    ["[a === a, a === b, a == b]", { a: [1], b: [1] }, [true, false, false]],
    ["[a ?? 1, a || 1, a && 1, b ?? 1]", { a: 0 }, [0, 1, 0, 1]],
    ["b && a < 1", { a: {}, b: 0 }, 0],
    ["[$args.limit, $status, $headers['x-total'], $results, $.Math]", { Math: 1 }, [2, 200, "7", [], 1]],
  ])("%s on %j", async (source, body, want) => {
    expect(await runTranslation(source, body)).toBe(JSON.stringify(want));
  });

  test("a string becomes a number as it does in JavaScript", async () => {
    const texts = " |\u00a01\n|+1|-1|1.|.5|-.5e1|007|1E1|.|-|1e|1 1|0x10| 0B1 |0o7|-0x1|Infinity|-Infinity|infinity";
    const source = "results.map(s => [-5, -1, 0, 0.5, 1, 7, 10, 16].map(n => [s < n, s == n, s > n]))";
    expect(await runTranslation(source, texts.split("|"))).toBe(runJavaScript(source, texts.split("|")));
  });

  test.each([
    ["a < 1", /write the transform in JSONata/],
    ["a == 'x'", /write the transform in JSONata/],
    ["a.map(x => x)", /need an array/],
  ])("%s fails on an object at run time", async (source, message) => {
    await expect(runTranslation(source, { a: {} })).rejects.toMatchObject({ message: expect.stringMatching(message) });
  });

  test("only the helpers in use are defined", () => {
    expect(translateProjection("$status === 200").jsonata).toBe("$status = 200");
    expect(translateProjection(JIRA).jsonata.match(/\$\w+(?= :=)/g)).toEqual([
      "$get",
      "$orNull",
      "$isList",
      "$mapList",
    ]);
  });

  test("roots are the free names and the arguments", () => {
    expect(translateProjection("items.filter(i => i.n > $args.min && results)").roots).toEqual([
      { name: "items", start: 0, end: 5 },
      { name: "$args.min", start: 24, end: 33 },
    ]);
  });
});

describe("refusals", () => {
  test.each([
    ["results.slice(0, 5)", "slice", /method "slice"/, /\[0\.\.4\]/],
    ["results.map(r => r.a + 1)", "r.a + 1", /operator "\+"/, /&/],
    ["Math.round(a)", "Math", /global "Math"/, /\$round/],
    ["process.env.HOME", "process", /global "process"/, /\$\.process/],
    ["require('fs')", "require", /call of "require"/, /JSONata/],
    ["a.constructor.name", "constructor", /inherits/, /JSONata/],
    ["a[b]", "b", /computed key/, /\$lookup/],
    ["{ [a]: 1 }", "a", /computed key/, /JSONata/],
    ["{ ...a }", "...a", /"\.\.\."/, /\$merge/],
    ["{ __proto__: a }", "__proto__", /key "__proto__"/, /another/],
    ["{ get a() { return 1 } }", "get a() { return 1 }", /getter/, /JSONata/],
    ["[1, , 2]", "[1, , 2]", /empty slot/, /null/],
    ["`#${a}`", "`#${a}`", /template/, /&/],
    ["1e999", "1e999", /infinite/, /JSONata/],
    ["a === /x/", "/x/", /regular expression/, /\$contains/],
    ["a.map(String)", "String", /in place/, /\$map/],
    ["a.map(async x => x)", "async x => x", /async/, /\$map/],
    ["a.map((x, i, all) => x)", "all", /third/, /\$map/],
    ["a.map(({ x = 1 }) => x)", "x = 1", /default/, /\?\?/],
    ["a.map(x => { id: x.id })", "{ id: x.id }", /block/, /parentheses/],
    ["a.map(x => { f(); return x })", "{ f(); return x }", /return a value/, /:=/],
    ["a.map(function f() { return f })", "f", /itself/, /JSONata/],
    ["const x = 1; x", "const x = 1;", /one expression/, /:=/],
    ["a; b", "b", /one expression/, /:=/],
    ["", "", /one expression/, /:=/],
  ])("%s", (source, place, message, hint) => {
    const start = source.lastIndexOf(place);
    expect(translateProjection(source)).toEqual({
      kind: "refused",
      message: expect.stringMatching(message),
      hint: expect.stringMatching(hint),
      start,
      end: start + place.length,
    });
  });

  test.each([
    ['items.{"id": id}', 6],
    ["{ a: 1, b: }", 11],
    ["a b", 2],
  ])("%s is not JavaScript", (source, start) => {
    expect(translateProjection(source)).toEqual({ kind: "not-javascript", message: "Unexpected token", start });
  });

  test.each([600, 50_000])("nesting %i deep is refused", (depth) => {
    for (const source of [
      `${"[".repeat(depth)}${"]".repeat(depth)}`,
      `${"a[".repeat(depth)}0${"]".repeat(depth)}`,
      `${"`${".repeat(depth)}a${"}`".repeat(depth)}`,
      `/${"(".repeat(depth)}a${")".repeat(depth)}/`,
      `${"new ".repeat(depth)}a`,
      `${"x => ".repeat(depth)}a`,
      `a${".b".repeat(depth)}`,
      `${"!".repeat(depth)}a`,
      `(a${" && a".repeat(depth)}) ? 1 : 2`,
      `a.map((${"{a:".repeat(depth)}x${"}".repeat(depth)}) => x)`,
    ]) {
      expect(translateProjection(source)).toMatchObject({
        kind: "refused",
        message: expect.stringMatching(/^Nesting/),
      });
    }
  });
});

describe("against JavaScript itself", () => {
  const scalar = fc.constantFrom(null, true, false, 0, 1, -1, 2.5, "", "a", "1", " 2 ", "10", "[", "😀");
  const listOf = (item) => fc.array(item, { maxLength: 3 });
  const recordOf = (item) => fc.dictionary(fc.constantFrom("a", "b", "a", "b", "0", "length"), item, { maxKeys: 3 });
  const value = (depth) => {
    if (depth === 0) return scalar;
    const item = value(depth - 1);
    return fc.oneof(scalar, listOf(item), recordOf(item));
  };
  const rows = listOf(fc.oneof(value(2), recordOf(value(2))));
  const documents = fc.oneof(rows, fc.record({ results: rows, a: rows, b: value(2) }), value(3));

  const OPERATORS = ["===", "!==", "==", "!=", "<", "<=", ">", ">=", "&&", "||", "??"];
  const STEPS = [".a", "?.a", "?.b", "?.a?.b", "?.[0]", "?.[1]", "?.['0']", "?.length"];
  const CALLBACKS = [
    ["x", ["x"]],
    ["(get, i)", ["get", "i"]],
    ["({ a: not, b })", ["not", "b"]],
  ];

  /** Built lazily, since the tree of all choices is far too large to hold. */
  const either = (...choices) => fc.constantFrom(...choices).chain((choice) => choice());
  const joined = (parts, print) => fc.tuple(...parts).map((values) => print(...values));

  function lists(depth, names) {
    if (depth === 0) return fc.constant("results");
    const call = (method) => () =>
      fc.constantFrom(...CALLBACKS).chain(([parameters, bound]) => {
        const parts = [lists(depth - 1, names), projections(depth - 1, bound.concat(names.slice(0, 2)))];
        return joined(parts, (list, body) => `${list}?.${method}(${parameters} => (${body}))`);
      });
    return either(
      call("map"),
      call("map"),
      call("filter"),
      () => fc.constant("results"),
      () => lists(depth - 1, names).map((list) => `${list}.filter(Boolean)`),
      () => listOf(projections(depth - 1, names)).map((items) => `[${items.join(", ")}]`),
      () => fc.constantFrom(...names).map((name) => `(${name} || [])`),
    );
  }

  function projections(depth, names) {
    const name = () => fc.constantFrom(...names);
    const step = fc.constantFrom(...STEPS);
    const path = () => joined([name(), step], (owner, read) => owner + read);
    const literal = () => fc.oneof(scalar, fc.constant(undefined)).map((item) => String(JSON.stringify(item)));
    if (depth === 0) return either(name, path, path, literal);
    const inner = () => projections(depth - 1, names);
    return either(
      inner,
      () => lists(depth, names),
      () => lists(depth, names),
      () => joined([inner(), step], (owner, read) => `(${owner})${read}`),
      () => joined([inner(), fc.constantFrom(...OPERATORS), inner()], (x, sign, y) => `(${x}) ${sign} (${y})`),
      () => joined([inner(), inner(), inner()], (x, y, z) => `(${x}) ? (${y}) : (${z})`),
      () => joined([inner(), inner()], (x, y) => `{ a: ${x}, b: ${y} }`),
      () => inner().map((x) => `!(${x})`),
    );
  }

  test("random projections of random documents agree", { timeout: 600_000 }, async () => {
    const numRuns = Number(process.env.PROJECTION_RUNS ?? 2_000);
    let compared = 0;
    const agrees = async (source, document) => {
      let want;
      try {
        want = runJavaScript(source, document);
      } catch (thrown) {
        if (thrown instanceof TypeError) return;
        throw thrown;
      }
      try {
        expect(await runTranslation(source, document)).toBe(want);
        compared += 1;
      } catch (thrown) {
        if (!thrown.message.startsWith("An array or object cannot be compared")) throw thrown;
      }
    };
    const sources = projections(3, ["a", "b", "$", "results"]);
    await fc.assert(fc.asyncProperty(sources, documents, agrees), { seed: 1, numRuns });
    expect(compared).toBeGreaterThan(numRuns * 0.7);
  });
});
