// Warnings about an argument that stands where it could be read as syntax.
import { describe, expect, test } from "vitest";
import { diagnosticsOf, toolFiles } from "../../support/project.js";
import { dataOf, httpTool } from "../../support/runtime.js";

const parameters = {
  name: { type: "string", required: true },
  count: { type: "integer", required: true },
  state: { enum: ["open", "done"], required: true },
};
const warningsOf = (execution) =>
  diagnosticsOf(toolFiles({ parameters, execution })).filter(({ code }) => code !== "unused_parameter");
const codesOf = (command) => warningsOf({ type: "command", ...command }).map(({ code }) => code);
const QUERY = "select * from users where name = '{{name}}'";

describe("in a command", () => {
  test.each([
    { argv: ["psql", "-c", QUERY] },
    { argv: ["mysql", `--execute=${QUERY}`] },
    { argv: ["psql"], stdin: QUERY },
    { argv: ["sh", "-c", `psql -c "${QUERY}"`], sandbox: true },
    { argv: ["sqlite3", "app.db", "insert into users values ('{{name}}')"] },
    { argv: ["run-report"], stdin: "SELECT id FROM users WHERE name LIKE '%{{name}}%'" },
    { argv: ["jq", '.[] | select(.name == "{{name}}")'] },
    { argv: ["jq", ".[] | select(.id == {{name}})"] },
    { argv: ["promtool", "query", 'up{job="{{name}}"}'] },
  ])("free text in the query of %j gets a body's warning", (command) => {
    expect(codesOf(command)).toEqual(["unquoted_search_text"]);
  });

  test("the fix for XML is not a quoting that XML lacks", () => {
    const [{ hint }] = warningsOf({ type: "command", argv: ["xmllint", "-"], stdin: '<a name="{{name}}"/>' });
    expect(hint).toMatch(/not escaped for XML.*pattern/);
  });

  test("the fix for SQL is SQL's own quoting", () => {
    expect(warningsOf({ type: "command", argv: ["psql", "-c", QUERY] })[0].hint).toContain(
      '{{quote name style="sql"}}',
    );
  });

  test.each([
    { argv: ["sh", "-c", "{{name}}"] },
    { argv: ["sh", "-c", "--", "cat {{name}}"] },
    { argv: ["/bin/bash", "-e", "-c", "cat {{name}}"] },
    { argv: ["bash", "-euo", "pipefail", "-c", "cat {{quote name}}"] },
    { argv: ["docker", "exec", "box", "sh", "-lc", "cat {{name}}"] },
    { argv: ["node", "--eval=console.log({{name}})"] },
    { argv: ["php", "-r", "echo {{name}};"] },
    { argv: ["ssh", "box", "cat {{name}}"] },
    { argv: ["bash"], stdin: "cat {{name}}" },
    { argv: ["env", "python3", "-"], stdin: "print('{{name}}')" },
  ])("an argument in the code of %j is warned of", (command) => {
    expect(codesOf(command)).toEqual(["argument_as_code"]);
  });

  test.each([
    { argv: ["kubectl", "--namespace={{name}}", "--from-literal=key={{name}}", "KEY={{name}}", "~{{name}}"] },
    { argv: ["git", "commit", "-m", "Set timeout = {{name}}"] },
    { argv: ["gh", "issue", "create", "--body", "Version={{name}}\nOS={{name}}"] },
    { argv: ["git", "credential", "fill"], stdin: "protocol=https\nhost={{name}}\n" },
    { argv: ["cat"], stdin: { setting: "x={{name}}" } },
    { argv: ["git", "commit", "-m", "Select one from '{{name}}'"] },
    { argv: ["psql", "-c", 'select 1 from t where a = {{quote name style="sql"}} and b = {{count}} or {{state}}'] },
    { argv: ["psql", "-c", "select 1 from t where {{verbatim name}}"] },
    { argv: ["psql", "-v", "name={{name}}"], stdin: "select 1 from t where name = :'name'" },
    { argv: ["psql"], stdin: "{{name}}" },
    { argv: ["sh", "-c", 'cat "$1"', "sh", "./{{name}}"] },
    { argv: ["sh", "-c", "sleep {{count}}; echo {{state}} {{#if name}}named{{/if}}"] },
    { argv: ["sh", "-c", "cat"], stdin: "Dear {{name}}" },
    { argv: ["python3", "tool.py", "-c", "{{name}}"], stdin: "Dear {{name}}" },
    { argv: ["python3", "-m", "json.tool"], stdin: "[{{json name}}]" },
    { argv: ["grep", "python"], stdin: "Dear {{name}}" },
    { argv: ["bash"], stdin: "cat {{name}}", sandbox: true },
  ])("%j is no mistake", (command) => expect(codesOf(command)).toEqual([]));
});

test("three braces get a warning, whose fix sends the braces", async () => {
  const [warning, ...others] = warningsOf({ url: "${API}/x", params: { query: "up{{{name}}}" } });
  expect([warning.code, others]).toEqual(["triple_braces", []]);
  const execution = { params: { query: `up${/\{ \{\{.*\}\} \}/.exec(warning.hint)[0]}` } };
  expect(warningsOf({ url: "${API}/x", ...execution })).toEqual([]);
  const { api, call } = await httpTool({ parameters, execution });
  await dataOf(call({ name: 'job="api"', count: 1, state: "open" }));
  expect(api.requests[0].query.get("query")).toBe('up{job="api"}');
});
