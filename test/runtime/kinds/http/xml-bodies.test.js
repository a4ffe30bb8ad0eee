import { parseXml } from "@rgrove/parse-xml";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diagnosticsOf, registryOf, toolFiles } from "../../../support/project.js";
import { dataOf, expectError, httpTool } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";

const parameters = {
  a: { type: "string", default: "" },
  b: { type: "string", default: "" },
  list: { type: "array", items: { type: "string" }, default: [] },
};
const toolOf = (body, more) => ({
  parameters,
  execution: {
    url: "${API}/x",
    method: "POST",
    headers: { "Content-Type": "text/xml" },
    body_type: "text",
    body,
    ...more,
  },
});

async function sent(body, args, more, options) {
  const { api, call } = await httpTool(toolOf(body, more), options);
  await dataOf(call(args));
  return api.requests[0].body;
}

test("any text arrives as it was given, in content, attributes and CDATA", async () => {
  const body = `<?xml version="1.0"?><!-- it's --><r d="{{a}}{{b}}" s='{{a}}{{b}}' q={{quote a}}>
    <t>{{a}}{{b}}</t><c><![CDATA[]{{a}}{{b}}>]]></c>{{#each list}}<i n="{{this}}">{{#if this}}{{this}}{{/if}}</i>{{/each}}</r>`;
  const { api, call } = await httpTool(toolOf(body));
  const piece = fc.constantFrom(..."&<>\"'\\]\r\n\t é😀", "]]>", "]]", "&amp;", "<![CDATA[", "-->", "</t>");
  const texts = fc.string({ unit: piece, maxLength: 5 });
  const arrives = async (a, b) => {
    await dataOf(call({ a, b, list: [a, b] }));
    const { root } = parseXml(api.requests.at(-1).body);
    expect({ ...root.attributes }).toEqual({ d: a + b, s: a + b, q: a });
    const elements = root.children.filter(({ name }) => name);
    expect(elements.map(({ text }) => text)).toEqual([a + b, `]${a}${b}>`, a, b]);
    expect(elements.slice(2).map(({ attributes }) => attributes.n)).toEqual([a, b]);
  };
  await fc.assert(fc.asyncProperty(texts, texts, arrives), { seed: 3, numRuns: 300 });
});

test.each([
  ["application/xml", true],
  ["Application/SOAP+XML; charset=utf-8; action=x", true],
  ["image/svg+xml", true],
  ["text/plain", false],
  ['text/plain; note="a+xml"', false],
])("the label %s, from a variable, escapes: %s", async (TYPE, escapes) => {
  const body = await sent("<r>{{a}}</r>", { a: "&" }, { headers: { "content-type": "${TYPE}" } }, { env: { TYPE } });
  expect(body).toBe(escapes ? "<r>&amp;</r>" : "<r>&</r>");
});

test("the label may be the service's", async () => {
  const api = await startServer();
  const service = { "definitions/_service.yaml": { headers: { "Content-Type": "text/xml" } } };
  const registry = await registryOf(toolOf("<r>{{a}}</r>", { headers: undefined }), { env: { API: api.url } }, service);
  await dataOf(registry.call("t", { a: "<" }));
  expect(api.requests[0].body).toBe("<r>&lt;</r>");
});

test("a file that is labelled as XML is escaped too", async () => {
  const file = { $file: { text: "<r>{{a}}</r>", content_type: "application/xml" } };
  expect(await sent(file, { a: "&" }, { headers: undefined, body_type: undefined })).toBe("<r>&amp;</r>");
  expect(await sent({ file }, { a: "&" }, { headers: undefined, body_type: "multipart" })).toContain("<r>&amp;</r>");
});

test.each([
  ["{{a}}", "<x>&amp;</x>"],
  ["{{a}}\n", "<x>&amp;</x>\n"],
  ["{{#if a}}{{a}}{{else}}<none/>{{/if}}", "<x>&amp;</x>"],
  ['<?xml version="1.0"?>{{a}}', '<?xml version="1.0"?><x>&amp;</x>'],
  [{ $expr: "a" }, "<x>&amp;</x>"],
  ["<r>{{verbatim a}}{{b}}</r>", "<r><x>&amp;</x>it's &lt;</r>"],
  ["<r>{{json list}}</r>", '<r>["&lt;","2"]</r>'],
  ['<r>{{join list " & "}}</r>', "<r>&lt; &amp; 2</r>"],
  ['<i>{{join list "</i><i>"}}</i>', "<i>&lt;</i><i>2</i>"],
])("%j is sent as %j", async (body, want) => {
  expect(await sent(body, { a: "<x>&amp;</x>", b: "it's <", list: ["<", "2"] })).toBe(want);
});

test.each([
  ["<r>{{a}}</r>", "x\0", "U+0000"],
  ["<r><![CDATA[{{a}}]]></r>", "\x1b[0m", "U+001B"],
  ['<r v="{{a}}"/>', "\uffff", "U+FFFF"],
  ["<r>{{a}}</r>", "\ud800", "Unicode"],
  ["<r><{{a}}/></r>", 'x admin="1"', "name in an XML tag"],
  ["<r><!-- {{a}} --></r>", "--><x/><!--", "comment"],
])("%s refuses %j", async (body, a, phrase) => {
  const { api, call } = await httpTool(toolOf(body));
  await expectError(call({ a }), "invalid_arguments", "t: a ", phrase);
  await dataOf(call({ a: "ns:fine-1" }));
  expect(api.requests).toHaveLength(1);
});

test("an attribute is not warned of as a query, but a query inside the XML is", () => {
  const warningsOf = (body) =>
    diagnosticsOf(toolFiles(toolOf(body))).flatMap(({ code }) => (code === "unused_parameter" ? [] : code));
  expect(warningsOf('<r v="{{a}}"/>')).toEqual([]);
  expect(warningsOf("<q>name = '{{a}}'</q>")).toEqual(["unquoted_search_text"]);
});

test.each([
  [`"<r>" & a & "</r>"`, true],
  [`"<r>" & (a ? $join(list.("<i>" & $ & "</i>")) : "") & "</r>"`, true],
  [`"<r>" & $replace($replace(a, "&", "&amp;"), "<", "&lt;") & $count(list) & "</r>"`, false],
  ["a & b", false],
])("the $expr %s is warned of: %s", ($expr, isWarned) => {
  expect(diagnosticsOf(toolFiles(toolOf({ $expr }))).some(({ code }) => code === "unescaped_xml")).toBe(isWarned);
});
