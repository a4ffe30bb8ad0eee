import { compile } from "hermes-compile/compiler";
import { expect, test } from "vitest";
import { diagnosticsOf, sourcesOf, toolFiles } from "../../support/project.js";

const parameters = {
  a: { type: "string", required: true },
  list: { type: "array", items: { type: "string" } },
  sort: { type: "string", enum: ["x", "y"], default: "x" },
};
const toolOf = (query, execution, more) => ({
  parameters,
  execution: { type: "sql", database: "${DB}", query, ...execution },
  ...more,
});
const codesOf = (...details) =>
  diagnosticsOf(toolFiles(toolOf(...details)))
    .map(({ code }) => code)
    .filter((code) => code !== "unused_parameter");

test.each([
  "select 'it''s', {{a}} -- it's\nfrom t where b = {{a}}",
  "select {{a}} like 'x' escape '\\' and b = {{a}}",
  "select 'it\\'s' where b = {{a}}",
  "select doc #> '{a}', doc ? 'k', array[{{a}}] from t;",
  "select $$ it's; $1 $$, {{a}}",
  "select 1 from t order by {{a}} <-> v",
  "select 1 where x in (select y from u where y = any({{list}}))",
  "{{#if a}} select 1; {{else}} select 2; {{/if}}",
  "{{verbatim a}}\n",
])("%j is accepted", (query) => expect(codesOf(query)).toEqual([]));

test.each([
  ["select '{{a}}'", "quoted_placeholder"],
  ['select "{{identifier sort}}"', "quoted_placeholder"],
  ["select `{{a}}`", "quoted_placeholder"],
  ["select $x$ {{a}} $x$", "quoted_placeholder"],
  ["select 1 -- {{a}}", "quoted_placeholder"],
  ["select /* {{a}} */ 1", "quoted_placeholder"],
  ["select '{{#if a}}{{a}}{{/if}}'", "quoted_placeholder"],
  ["select {{identifier a}}", "helper_misuse"],
  ["select {{quote a}}", "helper_misuse"],
  ["select 1 where {{verbatim a}}", "helper_misuse"],
  ["{{#if a}}{{verbatim a}}{{/if}}", "helper_misuse"],
  ["select * from ${TABLE}", "invalid_query"],
  ["select 1 where a = $1", "invalid_query"],
  ["select 1 where a = ?", "invalid_query"],
  ["-- nothing", "invalid_query"],
  ["commit", "invalid_query"],
  ["select 1 where a in {{list}}", "bound_as_value"],
  ["select 1 where a in ('x', {{list}})", "bound_as_value"],
  ["select 1 where a in ({{join list}})", "bound_as_value"],
  [["select 1", "select 2"], "conflicting_keys"],
])("%j gives %s", (query, code) => expect(codesOf(query)).toEqual([code]));

test.each([
  [{ database: undefined }, "missing_key"],
  [{ database: "sqlite:{{a}}.db" }, "invalid_value"],
  [{ database: "oracle://db" }, "invalid_value"],
  [{ database: "postgres://app:hunter2hunter2@db/app" }, "literal_secret"],
  [{ database: "mysql://db/app", query: "select 1 # {{a}}" }, "quoted_placeholder"],
  [{ max_affected: 1 }, "conflicting_keys"],
  [{ output: { format: "csv" } }, "conflicting_keys"],
])("%j gives %s", (execution, code) => expect(codesOf("select 1", execution)).toEqual([code]));

test("identifier belongs to SQL alone", () => {
  const tool = { parameters: { sort: parameters.sort }, execution: { url: "${API}/{{identifier sort}}" } };
  expect(diagnosticsOf(toolFiles(tool)).map(({ code }) => code)).toEqual(["unknown_helper"]);
});

test("a service's database does not disturb its HTTP tools, which import no SQL", () => {
  const files = {
    "definitions/_service.yaml": { database: "${DB}" },
    ...toolFiles({ execution: { url: "${API}/x" } }),
  };
  const { files: output, diagnostics } = compile(sourcesOf(files), { output: "registry.mjs" });
  expect(diagnostics).toEqual([]);
  expect(output["registry.mjs"]).not.toMatch(/sqlKind|DB/);
});

test.each([
  ["sql_write", 1],
  ["stated", 1],
  ["nested", 1],
  ["post", 0],
])("read_only over a step that calls %s gives %i warnings", (tool, count) => {
  const over = (name, used, more) => ({
    name,
    execution: { type: "steps", steps: [{ id: "a", tool: used }] },
    ...more,
  });
  const post = { url: "https://example.com/x", method: "POST" };
  const tools = [
    { name: "sql_write", read_only: false, execution: { type: "sql", database: "${DB}", query: "delete from t" } },
    { name: "stated", destructive: true, execution: post },
    { name: "post", execution: post },
    over("nested", "sql_write"),
    over("claims", tool, { read_only: true }),
  ];
  expect(diagnosticsOf(toolFiles(tools)).filter(({ code }) => code === "write_in_read_only")).toHaveLength(count);
});
