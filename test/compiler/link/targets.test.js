import { existsSync } from "node:fs";
import { join } from "node:path";
import { compile } from "hermes-compile/compiler";
import { expect, test } from "vitest";
import { cli, root, sourcesOf, toolFiles, writeProject } from "../../support/project.js";
import { echoTool } from "../../support/runtime.js";

const ALL = ["openai", "anthropic", "gemini", "mcp"];
const HEAD = "name: t\ndescription: A tool.\nexecution: { type: expression }\n";
const withParameters = (yaml) => ({ "definitions/t.yaml": `${HEAD}output: { transform: $ }\n${yaml}` });
const withOutput = (yaml) => ({ "definitions/t.yaml": `${HEAD}output:\n  transform: $\n${yaml}` });
const found = (files, ...targets) =>
  compile(sourcesOf(files), { targets }).diagnostics.map(({ severity, code, line }) => `${severity} ${code} ${line}`);
const BAD_NAME = withParameters(
  "parameters:\n  - name: a\n    items:\n      properties:\n        b[c]: { type: string }\n",
);

test("a nested name is judged by each target's own rule", () => {
  expect(found(BAD_NAME)).toEqual([]);
  expect(found(BAD_NAME, "openai", "mcp")).toEqual([]);
  expect(found(BAD_NAME, "anthropic")).toEqual(["error target_rejects 9"]);
  expect(found(BAD_NAME, "gemini")).toEqual(["warning target_may_reject 9"]);
});

test("what an override brings in is reported in the override", () => {
  const files = withParameters(`parameters:
  a: { type: object }
overrides:
  - when: { env: X }
    parameters:
      a: { properties: { $top: { type: integer } } }
`);
  expect(found(files, "anthropic")).toEqual(["error target_rejects 10"]);
});

test.each([
  ["env: Y", ["error target_rejects 11"]],
  ["not_env: X", []],
])("two overrides are combined only if both can apply (%s)", (condition, expected) => {
  const files = withParameters(`parameters:
  a: { type: array, items: { type: string } }
overrides:
  - when: { env: X }
    parameters: { a: null }
  - when: { ${condition} }
    parameters: { a: { type: array } }
`);
  expect(found(files, "openai")).toEqual(expected);
});

test("many overrides do not multiply without bound", () => {
  const overrides = Array.from({ length: 60 }, (_, n) => ({
    when: { env: `V${n}` },
    parameters: { a: { properties: { [n === 59 ? "a b" : "b"]: { type: "string" } } } },
  }));
  const files = toolFiles(echoTool("t", { parameters: { a: { type: "object" } }, overrides }));
  expect(found(files, "anthropic")).toHaveLength(1);
});

test("a tool that cannot be strict is a warning, and an internal tool is not looked at", () => {
  const yaml = "parameters:\n  a: { type: string, nullable: true }\n";
  expect(found(withParameters(yaml), ...ALL)).toEqual(["warning cannot_be_strict 6"]);
  expect(found(withParameters(`${yaml}internal: true\n`), ...ALL)).toEqual([]);
});

test.each([
  ["  schema: { type: array }\n", []],
  ["  schema:\n    $ref: https://example.com/a.json\n", ["error target_rejects 7"]],
  ["  schema:\n    pattern: '('\n", ["error target_rejects 7"]],
  ["  schema:\n    type: object\n    properties:\n      a: true\n", ["error target_rejects 9"]],
  ["  list: true\n  schema:\n    type: object\n", ["error target_rejects 8"]],
])("mcp and the output %j", (yaml, expected) => {
  expect(found(withOutput(yaml), "mcp")).toEqual(expected);
  expect(found(withOutput(yaml), "openai", "anthropic", "gemini")).toEqual([]);
});

test("too many tools are a warning, for the project and for each toolset", () => {
  const tools = (count) => toolFiles(Array.from({ length: count }, (_, n) => echoTool(`t${n}`)));
  const toolsets = { "toolsets.yaml": "toolsets:\n  few: { tools: [t1] }\n  many: { tools: ['t*'] }\n" };
  expect(found({ ...tools(128), ...toolsets }, ...ALL)).toEqual([]);
  expect(found({ ...tools(129), ...toolsets }, ...ALL)).toEqual([
    "warning too_many_tools 1",
    "warning too_many_tools 3",
  ]);
});

test("the command line", async () => {
  const cwd = writeProject(BAD_NAME);
  const [built, misspelt, stock] = await Promise.all([
    cli(["build", "--target", "anthropic", "--target", "openai,mcp"], { cwd }),
    cli(["check", "--target", "openai,gemeni"], { cwd }),
    cli(["check", "--target", ALL.join()], { cwd: root }),
  ]);
  expect(built).toMatchObject({ status: 1, stderr: expect.stringContaining("t.yaml:9:9") });
  expect(existsSync(join(cwd, "generated"))).toBe(false);
  expect(misspelt).toMatchObject({ status: 2, stderr: expect.stringContaining('Did you mean "gemini"?') });
  expect(stock.status).toBe(0);
  expect(() => compile({}, { targets: ["gemeni"] })).toThrow('"gemini"');
});
