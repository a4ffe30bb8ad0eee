import { expect, test } from "vitest";
import { readingOf } from "../../../dist/compiler/lower/kinds/steps/reading.js";
import { cli, diagnosticsOf, toolFiles, writeProject } from "../../support/project.js";
import { startServer } from "../../support/server.js";

const id = { id: { type: "string", default: "x" } };
const get = { name: "get", internal: true, parameters: id, execution: { url: "${API}/{{id}}" } };
const post = { name: "post", internal: true, execution: { method: "POST", url: "${API}/x" } };
const withSteps = (steps, execution, more) => ({
  toolset: "a",
  execution: { type: "steps", steps, ...execution },
  ...more,
});
const codesOf = (tools, files) =>
  diagnosticsOf({ ...toolFiles([get, post, ...tools]), ...files }).map(({ code }) => code);

test.each([
  ["steps.a.x + args.n", ["a"]],
  ["steps.`a b`[x = 1].* & $string(steps.c)", ["a b", "c"]],
  ['$map(item.rows, function($row) { "steps".a })', ["a"]],
  ["item.rows[$ > 1]", []],
])("%s reads only %j", (jsonata, steps) => {
  expect(readingOf(undefined, [{ jsonata }]).steps).toEqual(steps);
});

test.each([
  "steps",
  "steps.*",
  "*.a",
  "**.id",
  "$",
  "$$.steps.a",
  "x.$$",
  '$lookup(steps, "a")',
  '$lookup("steps").a',
  '$eval("steps.a")',
  "steps[b].a",
  "(steps).a",
  "steps.(a)",
  "$keys()",
  "$each(function($v) { $v.a })",
  "args.%.steps.a",
  "steps@$s.$s.a",
  "steps#$i.a",
  "steps{'k': a}",
  "$results",
])("%s could read any step", (jsonata) => {
  expect(readingOf(undefined, [{ jsonata }])).toBeUndefined();
});

test.each([
  [{ tool: "get", every: "1s" }, "invalid_step"],
  [{ tool: "get", concurrency: 2 }, "invalid_step"],
  [{ tool: "get", for_each: "[1..2]", concurrency: 0 }, "invalid_value"],
  [{ tool: "get", on_error: "ignore" }, "invalid_value"],
  [{ tool: "get", args: { id: "{{item}}" } }, "unknown_parameter"],
  [{ tool: "get", for_each: "[1..2]", when: "item" }, "unknown_parameter"],
  [{ tool: "get", for_each: "steps.later", args: { id: "{{item}}" } }, "invalid_step"],
  [{ tool: "get", until: "steps.a.done" }, "invalid_step"],
  [{ tool: "get", until: "$status = 200" }, "invalid_step"],
  [{ tool: "post", until: "done" }, "invalid_step"],
  [{ tool: "wrapper", until: "done" }, "invalid_step"],
])("the step %j is %s", (step, code) => {
  const wrapper = withSteps([{ id: "a", tool: "post" }], {}, { name: "wrapper", read_only: true });
  expect(codesOf([withSteps([{ id: "a", ...step }]), wrapper])).toEqual([code]);
});

test("a POST that is stated to be read-only can be waited on", () => {
  expect(codesOf([withSteps([{ id: "a", tool: "post", until: "done" }]), { ...post, read_only: true }])).toEqual([]);
});

test.each([
  [{ inner: "2m" }, true],
  [{ inner: "10s", whole: "5s" }, true],
  [{ inner: "2m", whole: "2m" }, false],
  [{ whole: "5s" }, false],
  [{ service: "2m" }, false],
  [{ service: "2m", whole: "5s" }, false],
  [{ service: "1m", inner: "2m" }, true],
])("the timeouts %j get a warning: %s", ({ inner, whole, service }, isWarned) => {
  const tools = [
    withSteps([{ id: "a", tool: "get" }], { timeout: whole }),
    { ...get, execution: { ...get.execution, timeout: inner } },
  ];
  const files = service && { "definitions/_service.yaml": { timeout: service } };
  expect(codesOf(tools, files)).toEqual(isWarned ? ["step_outlasts_tool"] : []);
});

test("a dry run shows the order, the loop and its first request", async () => {
  const steps = [
    { id: "a", tool: "get", for_each: '["x", "y"]', args: { id: "{{item}}" } },
    { id: "b", tool: "get", args: { id: "b" }, until: "done" },
    { id: "c", tool: "get", args: { id: "{{#if steps.b}}c{{/if}}" } },
    { id: "d", tool: "get", args: { id: "{{json steps}}" } },
    { id: "e", tool: "post" },
  ];
  const cwd = writeProject(toolFiles([get, post, withSteps(steps, { parallel: true })]));
  const { stdout } = await cli(["call", "t", "--dry-run"], { cwd, env: { API: "http://127.0.0.1:1" } });
  expect(JSON.parse(stdout).steps).toMatchObject([
    { after: [], items: 2, concurrency: 4, request: { url: "http://127.0.0.1:1/x" } },
    { after: [], until: "done", every: "1 s" },
    { after: ["b"] },
    { after: ["a", "b", "c"] },
    { after: ["a", "b", "c", "d"] },
  ]);
});

test("replies are recorded in the order in which a test plays them", async () => {
  const api = await startServer(async ({ path }) => {
    if (path !== "/z") await new Promise((resolve) => setTimeout(resolve, path === "/x" ? 60 : 0));
    return { json: { path } };
  });
  const steps = [
    { id: "a", tool: "get", for_each: '["x", "y"]', args: { id: "{{item}}" } },
    { id: "b", tool: "get", args: { id: "z" } },
  ];
  const more = { output: { transform: "[a.path, b.path]" }, tests: [{ expect: ["/x", "/y", "/z"] }] };
  const cwd = writeProject(toolFiles([get, withSteps(steps, { parallel: true }, more)]));
  expect(await cli(["test", "--record"], { cwd, env: { API: api.url } })).toMatchObject({ status: 0 });
  expect(await cli(["test"], { cwd })).toMatchObject({ status: 0 });
  expect(api.requests.map(({ path }) => path)).toEqual(["/x", "/y", "/z"]);
});

const paged = { name: "paged", internal: true, execution: { url: "${API}", pagination: { type: "link" } } };
const loop = (over, id = "{{item}}", more = {}) => ({ id: "b", tool: "get", for_each: over, args: { id }, ...more });
const lenient = (tool, more) => ({ id: "a", tool, on_error: "continue", ...more });
const PAGE = { id: "a", tool: "paged" };
const LAST = { id: "z", tool: "get" };

test.each([
  [[loop("args.ids", "1")], "item_not_read"],
  [[loop("[1..3]", "1")]],
  [[loop("args.ids", { $expr: "$" })]],
  [[loop("args.ids", "{{item.id}}")], "unknown_parameter", "Write {{item}}"],
  [[loop('args.ids[$ != "x"]', { $expr: "item.id" })], "unknown_parameter", "Write item"],
  [[loop('args.ids.{ "id": $ }', "{{item.id}}")]],
  [[loop("args.rows", "{{item.id}}")]],
  [[loop("args.rows.id", "{{item.id}}")], "unknown_parameter"],
  [[loop("{{ids}}")], "jsonata_syntax", "write args.NAME"],
  [[loop("args.ids", { $expr: "$item" })], "unknown_function", "Write item"],
  [[{ ...LAST, until: "done", every: 500 }], "step_outlasts_tool", "seconds"],
  [[lenient("get"), loop("steps.a")], "failure_as_item"],
  [[lenient("get"), loop("steps.a.code")], "failure_as_item"],
  [[lenient("get"), loop("steps.a", "{{item.error}}")]],
  [[lenient("get"), loop("steps.a.rows")]],
  [[lenient("post"), LAST], "failure_not_read"],
  [[lenient("get"), LAST]],
  [[lenient("post")]],
  [[lenient("post"), { ...LAST, when: "args.ids" }]],
  [[lenient("post"), { ...LAST, args: { id: "{{steps.a.id}}" } }]],
  [[PAGE, loop("steps.a.results")], "unknown_result_field"],
  [[PAGE, loop("steps.a")], "unknown_result_field"],
  [[PAGE, { ...LAST, args: { id: "{{steps.a.count}}" } }], "unknown_result_field"],
  [[{ ...PAGE, on_error: "continue" }, loop("steps.a.items", "{{item}}", { when: "$not(steps.a.error)" })]],
])("the steps %j get %s", (steps, code, hint = "") => {
  const rows = { type: "array", items: { type: "object", properties: { id: { type: "string" } } } };
  const parameters = { ids: { type: "array", items: { type: "string" } }, rows };
  const found = diagnosticsOf(toolFiles([get, post, paged, withSteps(steps, {}, { parameters })]));
  expect(found.filter((each) => each.code !== "unused_parameter")).toMatchObject(
    code ? [{ code, hint: expect.stringContaining(hint) }] : [],
  );
});

test.each([
  ["z", ["failure_not_read"]],
  ["[z, a.error]", []],
  ["$", []],
])("a write that goes on, under the transform %s, gets %j", (transform, codes) => {
  expect(codesOf([withSteps([lenient("post"), LAST], {}, { output: { transform } })])).toEqual(codes);
});

test("under test, a loop over truncated rows is blocked, and a write in doubt alarms nobody", async () => {
  const rows = {
    name: "rows",
    execution: { type: "sql", database: "${DB_URL}", query: "select 1 as id", max_rows: 1 },
  };
  const tests = [
    { response: { rows: [{ id: 1 }, { id: 2 }] }, error: "blocked" },
    { response: [{ rows: [{ id: 1 }] }, { body: "x" }, { status: 500 }], expect: "http_error" },
  ];
  const steps = [{ id: "r", tool: "rows" }, loop("steps.r.rows", "{{item.id}}"), lenient("post")];
  const cwd = writeProject(
    toolFiles([
      get,
      post,
      { ...rows, internal: true },
      withSteps(steps, {}, { tests, output: { transform: "a.code" } }),
    ]),
  );
  expect(await cli(["test"], { cwd })).toMatchObject({ status: 0, stderr: "" });
});
