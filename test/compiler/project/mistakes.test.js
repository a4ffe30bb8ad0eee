import { describe, expect, test } from "vitest";
import { renderDiagnostic } from "../../../dist/compiler/diagnostics/render.js";
import { diagnosticsOf } from "../../support/project.js";

const HEAD = "name: t\ndescription: A tool.\n";
const QUERY = "parameters:\n  query: { type: string, required: true }\n";
const GET = "execution:\n  url: ${API}/x\n";
const USE = '  params: { q: "{{query}}" }\n';
const param = (value) => `${HEAD}${QUERY}${GET}  params:\n    a: "{{query}}"\n    q: ${value}\n`;
const underlined = ({ excerpt }) => excerpt.text.slice(excerpt.start, excerpt.end);

function onlyDiagnostic(tool, toolsets) {
  const found = diagnosticsOf({ "definitions/t.yaml": tool, ...(toolsets && { "toolsets.yaml": toolsets }) });
  expect(found).toHaveLength(1);
  return found[0];
}

describe("one mistake gives one diagnostic, at the slip, with its fix", () => {
  test.each([
    ["an apostrophe in single quotes", `name: t\ndescription: 'It's a tool'\n${GET}`, "'", "''"],
    ["an entry indented too little", `${HEAD}execution:\n    url: \${API}\n  method: GET\n`, "method", "equally"],
    ["no space after a colon", `${HEAD}execution:\n  url:\${API}\n`, "url:${API}", "space"],
    ["a code fence", `\`\`\`yaml\n${HEAD}${GET}`, "```yaml", "Remove"],
    ["a variable in braces without quotes", `${HEAD}execution: { url: \${API}/x }\n`, "${API}/x", '"${API}/x"'],
    ["two tools in one document", HEAD + GET + HEAD + GET, "name", "---"],
    ["tools under one key", "tools:\n  - name: t\n", "tools", "---"],
    ["a url outside execution", `${HEAD}url: \${API}\n`, "url", 'under "execution"'],
    ["a misspelt required key", `name: t\ndescripton: A tool.\n${GET}`, "descripton", '"description"'],
    ["an empty description", `name: t\ndescription:\n${GET}`, "description", "what the tool does"],
    ["a hyphen in a tool's name", `name: my-tool\ndescription: A tool.\n${GET}`, "my-tool", "my_tool"],
    ["a hyphen in a parameter's name", `${HEAD}parameters:\n  a-b: { type: string }\n${GET}`, "a-b", "a_b"],
    ["a TypeScript array type", `${HEAD}parameters:\n  query:\n    type: string[]\n${GET}${USE}`, "string[]", "items"],
    ["a dash before a parameter", `${HEAD}parameters:\n  - query: { type: string }\n${GET}${USE}`, "query", '"-"'],
    [
      "parameters as one JSON Schema",
      `${HEAD}parameters:\n  type: object\n  properties:\n    query: { type: string }\n  required: [query]\n${GET}${USE}`,
      "properties",
      "straight under",
    ],
    ["a list item in a map", `${HEAD}${GET}  - a\n`, "-", "Remove"],
    ["a bracket too many", `${HEAD}execution: { url: "\${API}" }}\n`, "}", "Remove"],
    ["quotes inside the same quotes", param('"a = "{{query}}""'), '"', '\\"'],
    ["brackets in an expression without quotes", param("{ $expr: $join([query]) }"), "[", "quotes"],
    ["a template that a formatter spaced out", param("{ { query } }"), "{ { query } }", '"{{query}}"'],
    ["an unknown name in backticks", param("{ $expr: '`qu ery`' }"), "`qu ery`", '"query"'],
    [
      "an enum beside items",
      `${HEAD}parameters:\n  query: { items: { type: str }, enum: [a, b] }\n${GET}${USE}`,
      "enum",
      '"items"',
    ],
    ["a loop over text", param('"{{#each query}}{{this}}{{/each}}"'), "query", "type: array"],
    ["a filter", param('"{{query | upper}}"'), "{{query | upper}}", "no filters"],
    ["a stray else", param('"a {{else}} b"'), "{{else}}", "{{#if"],
    ["a prefix before an argument", param('"{{args.query}}"'), "args.query", "{{query}}"],
    ["text without quotes in eq", param('"{{#if (eq query open)}}a{{/if}}"'), "open", "'open'"],
  ])("%s", (_, tool, place, fix) => {
    const diagnostic = onlyDiagnostic(tool);
    expect(underlined(diagnostic)).toBe(place);
    expect(diagnostic.hint).toContain(fix);
  });

  test.each([
    ["a toolset at the top level", "web:\n  tools: [t]\n", "web", 'under "toolsets"'],
    ["a space in a toolset's name", "toolsets:\n  my web: { tools: [t] }\n", "my web", "my_web"],
    ["a star without quotes", "toolsets:\n  web:\n    tools: [*]\n", "*", '"*"'],
  ])("%s", (_, toolsets, place, fix) => {
    const diagnostic = onlyDiagnostic(HEAD + GET, toolsets);
    expect(underlined(diagnostic)).toBe(place);
    expect(diagnostic.hint).toContain(fix);
  });

  test("naming a tool whose file is broken is not a second mistake", () => {
    expect(onlyDiagnostic(`${HEAD}execution: [\n`, "toolsets:\n  web: { tools: [t] }\n").code).toBe("yaml_syntax");
  });
});

describe("positions reach inside a scalar of any style", () => {
  const STYLES = {
    plain: "a & SLIP",
    "plain, over two lines": "a &\n      SLIP",
    "single quotes": "'\"it''s\" &\n      SLIP'",
    "double quotes": '"\\"\\u00e9\\t\\U0001F600\\" & \\\n      SLIP"',
    literal: "| # a comment\n      a &\n\n        SLIP",
    folded: ">-\n      a\n      & b &\n      SLIP",
    "anchor and tag": '&a !!str "SLIP"',
  };
  const KINDS = [
    ["a template", (value) => param(value.replace("SLIP", "{{nope}}")), "nope"],
    ["a transform", (value) => `${HEAD}${GET}output:\n  transform: ${value.replace("SLIP", "$nope(b)")}\n`, "$nope"],
  ];

  describe.each(KINDS)("in %s", (_, toolWith, slip) => {
    test.each(Object.entries(STYLES))("%s", (_style, value) => {
      const tool = toolWith(value);
      const linesBefore = tool.slice(0, tool.indexOf(slip)).split("\n");
      const diagnostic = onlyDiagnostic(tool.replaceAll("\n", "\r\n"));
      expect(diagnostic).toMatchObject({ line: linesBefore.length, column: linesBefore.at(-1).length + 1 });
      expect(underlined(diagnostic)).toBe(slip);
    });
  });
});

test("the underline allows for wide characters, and control characters are not printed", () => {
  const rendered = renderDiagnostic(onlyDiagnostic(param('"搜索\x1b {{nope}}"')), "t.yaml", (_, text) => text);
  expect(rendered).toContain(`9 |     q: "搜索\ufffd {{nope}}"\n  | ${" ".repeat(16)}^^^^\n`);
});
