import { compile } from "hermes-compile/compiler";
import { expect, test } from "vitest";
import { analyze } from "../../../../dist/compiler/project/analyze.js";
import { renderStatement } from "../../../../dist/runtime/kinds/sql/render.js";
import { sourcesOf, toolFiles } from "../../../support/project.js";

const parameters = {
  a: { type: "string" },
  n: { type: "number" },
  ids: { type: "array", items: { type: "integer" } },
  free: {},
  sort: { type: "string", enum: ['a"b`c'] },
};

function render(query, args, engine = "postgres") {
  const sources = sourcesOf(toolFiles({ parameters, execution: { type: "sql", database: "${DB}", query } }));
  expect(compile(sources).diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  const [template] = analyze(sources).tools.get("t").plan.executions[0].statements;
  const problems = [];
  const statement = renderStatement(template, engine, { args, env: {}, problems });
  return { ...statement, values: statement.parameters.map(({ value }) => value), problems };
}

test.each([
  ["select {{a}}, {{a}}, {n}", { a: "'; --" }, "postgres", "select $1, $2, $3", ["'; --", "'; --", null]],
  ["select x in ( /* ids */ {{ids}} )", { ids: [1, 2] }, "mysql", "select x in ( /* ids */ ?, ? )", [1, 2]],
  ["select x = any({{ids}})", { ids: [1, 2] }, "postgres", "select x = any($1)", [[1, 2]]],
  ["select x in ({{free}})", { free: [1, 2] }, "postgres", "select x in ($1)", [[1, 2]]],
  ["select x in ({{ids}})", {}, "sqlite", "select x in ()", []],
  ["select x <> all({{ids}}), {{ids}} is null", {}, "postgres", "select x <> all($1), $2 is null", [[], null]],
  ["select x NOT IN ({{ids}})", { ids: [] }, "postgres", "select x <> all ('{}')", []],
  ["select x in ({{ids}})", { ids: [] }, "sqlite", "select x in ()", []],
  ["select {{#each ids}}{{this}}+{{/each}}0", { ids: [4, 5] }, "postgres", "select $1+$2+0", [4, 5]],
  ["select 1 limit{{n}}0", { n: 1 }, "postgres", "select 1 limit $1 0", [1]],
  ["select {{identifier sort}}", { sort: 'a"b`c' }, "postgres", 'select "a""b`c"', []],
  ["select {{identifier sort}}", { sort: 'a"b`c' }, "mysql", 'select `a"b``c`', []],
])("%s with %j for %s", (query, args, engine, text, values) => {
  expect(render(query, args, engine)).toMatchObject({ text, values, problems: [], refusal: undefined });
});

test("a parameter has its declared type, and text has one only where its place gives none", () => {
  const { parameters: bound } = render("select {{n}}, {{a}} is null, x = {{a}}, concat(f(1), {{a}}, g({{a}}))", {
    n: 2,
    a: "x",
  });
  expect(bound.map(({ type }) => type)).toEqual(["number", "text", undefined, "text", undefined]);
});

test.each([
  ["postgres", "select ';', $a$ ; $a$, e'\\';' /* /* ; */ ; x */; -- end", false],
  ["postgres", "select '\\'; delete from t --'", true],
  ["mysql", "select '\\'; delete from t --' # ; x", false],
  ["mysql", "select 1 /*! ; delete from t */", true],
  ["sqlite", "select [a;b] /* /* */ ; delete from t", true],
])("on %s, whether %s is several statements", (engine, a, isSeveral) => {
  expect(render("{{verbatim a}}", { a }, engine).refusal?.code).toBe(isSeveral ? "blocked" : undefined);
});

test("a placeholder that only its real engine takes for a comment is refused", () => {
  expect(render("select 1 # {{a}}", { a: "x" }, "mysql").refusal.message).toMatch(/inside quotes or a comment/);
});

test.each([
  ["{{verbatim a}}", { a: "select 1\0" }, /NUL/],
  ["{{verbatim a}}", { a: " ; -- x" }, /no SQL statement/],
  ["select x in ({{ids}})", { ids: Array(70_000).fill(1) }, /too many items/],
])("%s refuses an argument (%#)", (query, args, text) => {
  expect(render(query, args).problems).toEqual([{ path: Object.keys(args), text: expect.stringMatching(text) }]);
});
