import { readFileSync } from "node:fs";
import { compile } from "hermes-compile/compiler";
import { expect, test } from "vitest";
import { expressionsOf, kindOf } from "../../../dist/compiler/lower/kinds/table.js";
import { analyze } from "../../../dist/compiler/project/analyze.js";

const SERVICE = 'base_url: https://shop.test\ntimeout: 3s\nauth: { type: bearer, token: "${TOKEN}" }\n';
const project = (execution) => ({
  "definitions/_service.yaml": SERVICE,
  "definitions/other.yaml": "name: other\ndescription: Other.\nexecution: { method: DELETE, url: /a }\n",
  "definitions/tool.yaml": `name: tool\ndescription: Tool.\ncheck: { url: "https://shop.test/up" }\nexecution: ${execution}\n`,
});
const planOf = (execution) => analyze(project(execution)).tools.get("tool").plan;

const EXAMPLES = {
  http: ["url: /a", { kind: "http", readOnly: true, hasAuth: true }],
  api: ["url: /a, method: POST", { kind: "http", hasAuth: true }],
  expression: ["output: { transform: $ }", { kind: "expression", readOnly: true, hasAuth: false }],
  steps: ["steps: [{ id: a, tool: other }]", { kind: "steps", destructive: true, hasAuth: false }],
  command: ["argv: [ls]", { kind: "command", hasAuth: false }],
  file: ["op: delete, path: a", { kind: "file", destructive: true, hasAuth: false }],
  sql: ["database: 'sqlite:a.db', query: select 1", { kind: "sql", readOnly: true, hasAuth: false }],
  mcp: ["mcp: { url: /mcp }, tool: a", { kind: "mcp", hasAuth: true }],
};
const schema = JSON.parse(readFileSync(new URL("../../../schemas/tool.schema.json", import.meta.url), "utf8"));

test.each(schema.$defs.execution.properties.type.enum)("type %s has its own hints and inheritance", (type) => {
  const [keys, expected] = EXAMPLES[type];
  const { tools } = analyze(project(`{ type: ${type}, ${keys} }`)).project;
  const { executions, checks, readOnly, destructive } = tools.find(({ name }) => name === "tool");
  const hasAuth = checks[0].request.auth !== undefined;
  expect({ kind: executions[0].type, readOnly, destructive, hasAuth }).toEqual(expected);
  expect(executions[0].timeoutMs).toBe(3000);
});

test.each(["telnet", "constructor"])("the unknown kind %s is not taken for another", (type) => {
  const { files, diagnostics } = compile(project(`{ type: ${type}, url: /a }`));
  expect(files).toEqual({});
  expect(diagnostics.map(({ code }) => code)).toEqual(["invalid_value"]);
  expect(() => kindOf({ type })).toThrow(`no kind of execution named "${type}"`);
});

test("an execution's expressions include those that only its kind has", () => {
  const written = (execution) =>
    expressionsOf(planOf(execution).executions[0]).flatMap(([role, plan]) => (plan ? `${role}: ${plan.jsonata}` : []));
  expect(written("{ url: /a, params: { n: { $expr: 1 + 1 } }, pagination: { type: link, items: rows } }")).toEqual([
    "pagination.items: rows",
    "$expr: 1 + 1",
  ]);
  expect(
    written(
      "{ type: steps, steps: [{ id: a, tool: other, when: 1 = 1, args: { $expr: $ } }], output: { transform: a } }",
    ),
  ).toEqual(["transform: a", '"when" of step a: 1 = 1', "$expr in step a: $"]);
});
