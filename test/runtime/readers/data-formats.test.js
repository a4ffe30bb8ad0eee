import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readCsv } from "../../../dist/runtime/readers/csv/table.js";
import { readYaml } from "../../../dist/runtime/readers/yaml/convert.js";
import { bundleOf, webRegistryOf } from "../../support/bundle.js";
import { ownTools } from "../../support/local.js";
import { cli, diagnosticsOf, toolFiles, writeProject } from "../../support/project.js";
import { dataOf, expectError, httpTool } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";

const CLEAN = 'zip,city,note\n01067,"Köln, Süd",\n7,Ulm,"a ""b""\nc"\n';
const ROWS = [
  { zip: "01067", city: "Köln, Süd", note: "" },
  { zip: "7", city: "Ulm", note: 'a "b"\nc' },
];
const saved = (separator, newline = "\n", padding = "") =>
  [
    ["zip", "city", "note"],
    ["01067", separator === "," ? '"Köln, Süd"' : "Köln, Süd", ""],
    ["7", "Ulm", '"a ""b""\nc"'],
  ]
    .map((cells) => cells.join(separator) + padding + newline)
    .join("");

describe("CSV", () => {
  test.each([
    ["semicolons", saved(";")],
    ["tabs", saved("\t")],
    ["bars", saved("|")],
    ["CRLF", saved(",", "\r\n")],
    ["CR", saved(",", "\r")],
    ["CR CR LF", saved(",", "\r\r\n")],
    ["mixed line ends", CLEAN.replace("\n", "\r\n")],
    ["no last line end", CLEAN.trimEnd()],
    ["empty rows", `\n,,\n${saved(",", "\n,,\n \n")}`],
    ["empty columns", saved(";", "\r\n", ";;")],
    ["a stated separator", `sep=;\r\n${saved(";")}`],
    ["spaces after some commas", CLEAN.replace(/,(?=[cnU])/g, ", ")],
    ["a title", `Cities\n${CLEAN}`],
    ["a padded title", `Cities, all;;\n${saved(";")}`],
    ["titles and a gap", `Cities\nMarch\n\n${saved(";")}`],
    ["spaces after commas", 'zip, city, note\n01067, "Köln, Süd", \n7, Ulm, "a ""b""\nc"\n'],
  ])("with %s reads like a clean file", (_, text) => {
    expect(readCsv(text)).toEqual(ROWS);
  });

  test.each([
    ["", []],
    ["a,b\n", []],
    ["a;b\n1,5;2,5\n", [{ a: "1,5", b: "2,5" }]],
    ["note\nyes; no\nfine\n", [{ note: "yes; no" }, { note: "fine" }]],
    ["a,a,a_2\n1,2,3\n", [{ a: "1", a_3: "2", a_2: "3" }]],
    [",a\n0,x\n", [{ column_1: "0", a: "x" }]],
    ['a,b\n5" nail,"x\r\ny"\r\n', [{ a: '5" nail', b: "x\r\ny" }]],
    ["__proto__,constructor\n1,2\n", JSON.parse('[{"__proto__":"1","constructor":"2"}]')],
  ])("%j", (text, rows) => {
    expect(JSON.stringify(readCsv(text))).toBe(JSON.stringify(rows));
  });

  test.each([
    ['a,b\n"1\n1",2\n\n3\n', "line 5 has 1 cell, but the header has 2"],
    ["sep=;\r\na;b\r\n1;2;3\r\n", "line 3 has 3 cells, but the header has 2"],
    ['a,b\n1,2\n3,"4\n5,6\n', "line 3 opens a quote that is never closed"],
    ['a,b\n1,"2\n3,"4"\n', "line 2 has a quote that is not closed"],
    ["a,,c\n1,2,3\n", "line 1 is the header, but has no name for column 2"],
    ["Exported,today,\na,b,c\n1,2,3\n", "line 1 is the header, but has no name for column 3"],
    ["price\n1,5\n2,5\n", "line 2 has 2 cells, but the first row has one"],
    ["name\nDoe, Jane\nRoe, Ann\n", "line 2 has 2 cells, but the first row has one"],
    ["tags\na;b\nc;d\n", "line 2 has 2 cells, but the first row has one"],
    ["Report\n\nname\nAda\n", "line 1 may be a title"],
    ["Sales, March\n\nid,name\n1,Ada\n", "line 1 may be a title"],
    ["a,b;c\n1,2;3\n", 'can be split at "," as well as at ";"'],
    ["<!DOCTYPE html>\n<p>Sign in</p>", "it is HTML"],
    ['{"error":"no"}', "it is JSON"],
    ["PK\x03\x04\0\0", "it is binary"],
    [`${"a".repeat(100_000)}\n${"1\n".repeat(3_000)}`, "larger than the limit"],
  ])("fault %# is named", (text, message) => {
    expect(() => readCsv(text)).toThrow(message);
  });

  test("gives back any table that was written with quotes", () => {
    const cell = fc.string({ unit: fc.constantFrom(...'ab1 ,;\t|"\n\r'), maxLength: 5 });
    const table = fc.array(fc.record({ id: fc.nat().map(String), a: cell, b: cell }), { maxLength: 5 });
    const property = fc.property(
      table,
      fc.constantFrom(...",;\t"),
      fc.constantFrom("\n", "\r\n"),
      (rows, separator, end) => {
        const quoted = (text) =>
          /["\r\n]/.test(text) || text.includes(separator) ? `"${text.replaceAll('"', '""')}"` : text;
        const lines = [["id", "a", "b"], ...rows.map(({ id, a, b }) => [id, a, b])];
        expect(readCsv(lines.map((cells) => cells.map(quoted).join(separator) + end).join(""))).toEqual(
          rows.map((row) => ({ ...row })),
        );
      },
    );
    fc.assert(property, { seed: 12, numRuns: 1_000 });
  });

  test.each([
    ["UTF-8 with a mark", Buffer.from(`\ufeff${CLEAN}`)],
    ["UTF-16", Buffer.from(`\ufeff${saved("\t", "\r\n")}`, "utf16le")],
    ["Windows-1252", Buffer.from(CLEAN, "latin1")],
  ])("in %s is read from a reply, a file and a command", async (_, body) => {
    const output = { format: "csv" };
    const api = await startServer({ body, headers: { "content-type": "application/octet-stream" } });
    const executions = [
      { url: api.url },
      { type: "file", op: "read", path: "a.csv" },
      { type: "command", argv: ["cat", "a.csv"] },
    ];
    const tools = executions.map((execution, at) => ({ name: `t${at}`, execution, output }));
    const { call } = await ownTools(tools, { files: { "a.csv": body }, env: { PATH: process.env.PATH } });
    for (const { name } of tools) expect(await dataOf(call(name))).toEqual(ROWS);
  });
});

describe("YAML", () => {
  test.each([
    ["", null],
    ["a: no\nb: 2024-01-02\nc: 1.5\nd: ~", { a: "no", b: "2024-01-02", c: 1.5, d: null }],
    [
      "[9007199254740991, 9007199254740993, -9007199254740993, .inf]",
      [9007199254740991, "9007199254740993", "-9007199254740993", ".inf"],
    ],
    ["---\na: 1\n---\n# none\n---\nb: 2\n---\n", [{ a: 1 }, { b: 2 }]],
    ["a: &x { n: 1 }\nb: { <<: *x, m: 2 }", { a: { n: 1 }, b: { n: 1, m: 2 } }],
    ["[!Ref a, !If [b], !X { c: 1 }, !!binary aGk=]", [{ "!Ref": "a" }, { "!If": ["b"] }, { "!X": { c: 1 } }, "aGk="]],
    ["__proto__: { a: 1 }", JSON.parse('{"__proto__":{"a":1}}')],
  ])("%j", (text, value) => {
    expect(JSON.stringify(readYaml(text))).toBe(JSON.stringify(value));
  });

  const levels = Array.from({ length: 12 }, (_, at) => `k${at + 1}: &k${at + 1} [${`*k${at},`.repeat(9)}]`);
  test.each([
    ["a syntax error", "a: 1\nb: [\nc: 2", "line 3"],
    ["a repeated key", "a: 1\na: 2", "line 2: duplicated mapping key"],
    ["an alias bomb", `k0: &k0 x\n${levels.join("\n")}`, "its aliases make it"],
    ["a circle", "&a [*a]", "an alias holds itself"],
    ["deep nesting", "[".repeat(100_000), "nested deeper than the limit"],
    ["a sign-in page", "<html>Sign in</html>", "it is HTML"],
  ])("%s is refused", (_, text, message) => {
    expect(() => readYaml(text)).toThrow(message);
  });
});

test("a fault is invalid_response, and the transform sees the value", async () => {
  const replies = [{ body: "a: [1, 2]" }, { body: "a: [" }];
  const { api, call } = await httpTool({ output: { format: "yaml", transform: "$sum(a)" } }, { replies });
  expect(await dataOf(call())).toBe(3);
  await expectError(call(), "invalid_response", "could not be read as YAML: line 1");
  expect(api.requests[0].headers.accept).toContain("application/yaml");
});

test("a recording of CSV in Windows-1252 plays back", async () => {
  const api = await startServer({ body: Buffer.from(CLEAN, "latin1"), headers: { "content-type": "text/csv" } });
  const cwd = writeProject(
    toolFiles({ execution: { url: api.url }, output: { format: "csv" }, tests: [{ expect: ROWS }] }),
  );
  expect(await cli(["test", "--record"], { cwd })).toMatchObject({ status: 0 });
  expect(await cli(["test"], { cwd })).toMatchObject({ status: 0 });
  expect(api.requests).toHaveLength(1);
});

test("a range of lines cannot be read as CSV", () => {
  const tool = { execution: { type: "file", op: "read", path: "a.csv", limit: 5 }, output: { format: "csv" } };
  expect(diagnosticsOf(toolFiles(tool))).toMatchObject([{ code: "conflicting_keys" }]);
});

test("both work on the web, and only a tool that states one brings its library", async () => {
  const api = await startServer([{ body: CLEAN }, { body: "id: 9007199254740993" }]);
  const tools = ["csv", "yaml"].map((format) => ({ name: format, execution: { url: api.url }, output: { format } }));
  const registry = await webRegistryOf(tools);
  expect(await dataOf(registry.call("csv"))).toEqual(ROWS);
  expect(await dataOf(registry.call("yaml"))).toEqual({ id: "9007199254740993" });
  expect(await bundleOf(tools[0], "web")).not.toContain("YAMLException");
  expect(await bundleOf(tools[1], "web")).not.toContain("MissingQuotes");
});
