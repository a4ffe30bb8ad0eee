import { compile } from "hermes-compile/compiler";
import { expect, test } from "vitest";

const TOOL = `name: t
description: Größe 搜索
version: "1.0"
parameters:
  count: { type: integer, required: true }
  limit: { type: integer, default: 10 }
  zip: { type: string, default: "01234" }
  flags: { type: array, items: { type: boolean } }
execution:
  method: GET
  url: \${API}/x
  timeout: 120
  max_response_size: 1048576
  params: { count: "{{count}}", zip: "{{zip}}", flags: "{{flags}}", n: "{{limit}}", v: "1.10" }
output:
  transform: |
    {
      "a": a
    }
`;
const TOOLSETS = "toolsets:\n  web:\n    description: Größe\n    tools: [t]\n";

const compiled = (tool, toolsets = TOOLSETS) => compile({ "definitions/t.yaml": tool, "toolsets.yaml": toolsets });
const utf32 = (text) => Buffer.from(Uint32Array.from(text, (character) => character.codePointAt(0)).buffer);
const clean = { files: compiled(TOOL).files, diagnostics: [] };

test("the clean files compile", () => {
  expect(Object.keys(clean.files)).toEqual(["generated/registry.ts"]);
});

test.each([
  ["a byte order mark", (text) => Buffer.from(`\ufeff${text}`)],
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["CR", (text) => text.replaceAll("\n", "\r")],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["UTF-16, big-endian", (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
  ["UTF-16 without a mark", (text) => Buffer.from(text, "utf16le")],
  ["UTF-16, big-endian, without a mark", (text) => Buffer.from(text, "utf16le").swap16()],
  ["UTF-32", (text) => utf32(`\ufeff${text}`)],
  ["UTF-32, big-endian, without a mark", (text) => utf32(text).swap32()],
  ["comments", (text) => `# uses \${UNSET} and {{nothing}}\n${text}# the end`],
  ["document markers", (text) => `%YAML 1.2\n---\n${text}---\n`],
  ["no-break spaces after keys", (text) => text.replace(/^( *\w+): /gm, "$1:\u00a0")],
  ["no final line break", (text) => text.trimEnd()],
  ["no-break spaces as indentation", (text) => text.replace(/^ +/gm, (indent) => "\u00a0".repeat(indent.length))],
])("saved with %s", (_, save) => {
  expect(compiled(save(TOOL), save(TOOLSETS))).toEqual(clean);
});

test.each([
  ["GET", "get"],
  ["required: true", "required: yes"],
  ['"1.0"', "1.0"],
  ['"01234"', "01234"],
  ['"1.10"', "1.10"],
  ["default: 10", 'default: "10"'],
  ["integer", "int"],
  ["string", "str"],
  ["array", "list"],
  ["boolean", "bool"],
  ["120", "2m"],
  ["120", "120000ms"],
  ["1048576", "1MB"],
  ["{{count}}", "{count}"],
  ["method: GET", "type: api"],
  ["method: GET", "<<: { method: GET, timeout: 1 }"],
  ["method: GET", "headers:"],
])("%s written as %s", (standard, written) => {
  expect(TOOL).toContain(standard);
  expect(compiled(TOOL.replace(standard, written))).toEqual(clean);
});
