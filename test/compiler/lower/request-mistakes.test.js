// Each mistake gives one diagnostic, at the slip, with its fix.
import { expect, test } from "vitest";
import { analyze } from "../../../dist/compiler/project/analyze.js";
import { diagnosticsOf, sourcesOf, toolFiles } from "../../support/project.js";

const QUERY = "parameters: { q: { type: string, required: true } }\n";
const tool = (name, execution, more = "") => `name: ${name}\ndescription: A tool.\n${more}execution: ${execution}\n`;
const request = (keys, more) => ({ "definitions/t.yaml": tool("t", `{ url: "\${API}", ${keys} }`, more) });

function expectOnly(files, file, place, fix) {
  const found = diagnosticsOf(files);
  expect(found).toMatchObject([{ file, hint: expect.stringContaining(fix) }]);
  const { text, start, end } = found[0].excerpt;
  expect(text.slice(start, end)).toBe(place);
}

test.each([
  ["auth: { type: bearer, tokn: a }", "tokn", '"token"'],
  ["auth: { type: api_key, header: a, value: b }", "header", '"name"'],
  ['auth: { type: bearer, token: "Bearer ${T}" }', '"Bearer ${T}"', "Remove"],
  ["auth: { type: oauth2, token_url: /token, client_id: a }", "/token", "https://"],
  ["retry: 5", "5", "attempts: 5"],
  ["retry: { idempotency_key: true }", "true", "Idempotency-Key"],
  ["rate_limit: { per_second: 1, per_minute: 5 }", "per_minute", "stricter"],
  ["pagination: page", "page", "type: page"],
  ["pagination: { type: curser }", "curser", '"cursor"'],
  ["pagination: { type: cursor }", "pagination", "next:"],
  ["pagination: { type: page, in: body }", "in", "POST"],
  ["pagination: { type: page, max_items: all }", "all", "{{limit}}"],
  ["name: shop", "name", "base_url"],
])("in a service of two tools, %s", (line, place, fix) => {
  const execution = line.startsWith("pagination") ? "{ url: /x, pagination: true }" : "{ url: /x }";
  const files = {
    "definitions/_service.yaml": `base_url: \${API}\n${line}\n`,
    "definitions/a.yaml": tool("a", execution),
    "definitions/b.yaml": tool("b", execution),
  };
  expectOnly(files, "definitions/_service.yaml", place, fix);
});

test("a service under another file name", () => {
  expectOnly(
    { "definitions/service.yaml": "base_url: ${API}\n" },
    "definitions/service.yaml",
    "base_url",
    "_service.yaml",
  );
});

test("a service's placeholder names the tool that lacks it", () => {
  const files = {
    "definitions/_service.yaml": 'params: { a: "{{q}}" }\n',
    "definitions/has.yaml": tool("has", "{ url: https://a.test }", QUERY),
    "definitions/lacks.yaml": tool("lacks", "{ url: https://a.test }"),
  };
  expect(diagnosticsOf(files)).toMatchObject([{ line: 1, message: expect.stringContaining("lacks.yaml") }]);
});

test.each([
  ["pagination: true", "pagination", "type: link"],
  ["method: POST, body_type: form, body: a=1", "a=1", "title:"],
  ["method: POST, body: { f: { $file: { text: a } } }", "$file", "multipart"],
  ["method: POST, body_type: multipart, body: { f: { $file: { txt: a } } }", "txt", '"text"'],
  [`graphql: { query: a, variables: '{"a": 1}' }`, `'{"a": 1}'`, "YAML map"],
  ["graphql: { query: a }, method: GET", "GET", "Remove"],
  ["params: { ids: [1] }, params_style: { id: comma }", "id", '"ids"'],
  ["output: { schema: { type: { toString: x } } }", "{ toString: x }", "JSON Schema"],
  ["output: { schema: { type: [[{ toString: x }]] } }", "[[{ toString: x }]]", "JSON Schema"],
])("in a request, %s", (keys, place, fix) => {
  expectOnly(request(keys), "definitions/t.yaml", place, fix);
});

test.each([
  ["[{ id: a, tool: find }]", "find", '"args"'],
  ["[{ id: a, tool: find, with: { q: x } }]", "with", '"args"'],
  ["[{ id: a, tool: fnid }]", "fnid", '"find"'],
  ['[{ id: a, tool: find, args: { q: "{{steps.a.id}}" } }]', "steps.a.id", "no earlier steps"],
  ['[FIRST, { id: b, tool: find, args: { q: "{{one.id}}" } }]', "one.id", "steps.one.id"],
  ["[FIRST, { id: b, tool: find, args: { q: x }, when: steps.on.id }]", "steps.on", '"one"'],
  ['[{ id: a-b, tool: find }, { id: c, tool: find, args: { q: "{{steps.a-b}}" } }]', "a-b", "a_b"],
  ["[FIRST], output: { transform: steps.one.id }", "steps.one", "Write one"],
])("in steps, %s", (steps, place, fix) => {
  const written = steps.replace("FIRST", "{ id: one, tool: find, args: { q: x } }");
  const files = {
    "definitions/find.yaml": tool("find", '{ url: "https://a.test/{q}" }', QUERY),
    "definitions/t.yaml": tool("t", `{ type: steps, steps: ${written} }`),
  };
  expectOnly(files, "definitions/t.yaml", place, fix);
});

test.each([
  ["{ blocked_domains: [https://a.test] }", "https://a.test", "bare host"],
  ["{ allow_private_host: true }", "allow_private_host", '"allow_private_hosts"'],
])("in the web policy, %s", (web, place, fix) => {
  expectOnly({ "toolsets.yaml": `policy: { web: ${web} }\n` }, "toolsets.yaml", place, fix);
});

const formatted = (format) =>
  request('params: { a: "{{q}}" }', `parameters: { q: { type: string, format: ${format} } }\n`);

test.each([
  ["emial", "email"],
  ["datetime", "date-time"],
  ["URI", "uri"],
])("the format %s", (format, nearest) => {
  expectOnly(formatted(format), "definitions/t.yaml", format, `"${nearest}"`);
});

test.each(["email", "date-range", "iri", "uint64", "binary", "ulid"])("the format %s is no slip", (format) => {
  expect(diagnosticsOf(formatted(format))).toEqual([]);
});

test("the output schema covers every alternative", () => {
  const giving = (name, type) => ({ url: `\${${name}}`, output: { schema: { type } } });
  const schemaOf = (execution) => analyze(sourcesOf(toolFiles({ execution }))).project.tools[0].outputSchema;
  expect(schemaOf([giving("A", "string"), giving("B", "string")])).toEqual({ type: "string" });
  expect(schemaOf([giving("A", "string"), giving("B", "number")])).toEqual({
    anyOf: [{ type: "string" }, { type: "number" }],
  });
});
