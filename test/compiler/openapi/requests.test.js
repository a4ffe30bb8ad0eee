import { expect, test } from "vitest";
import { body, called, imported, object, reply, requestOf, STRING } from "./support.js";

const LIST = { type: "array", items: STRING };
const POINT = object({ x: { type: "integer" }, y: { type: "integer" } });
const [ab, xy] = [{ v: ["a", "b"] }, { v: { x: 1, y: 2 } }];

test.each([
  [{ schema: LIST }, ab, "?v=a&v=b"],
  [{ schema: LIST, explode: false }, ab, "?v=a,b"],
  [{ schema: LIST, style: "spaceDelimited" }, ab, "?v=a b"],
  [{ schema: LIST, style: "pipeDelimited" }, ab, "?v=a|b"],
  [{ schema: POINT }, xy.v, "?x=1&y=2"],
  [{ schema: POINT, explode: false }, xy, "?v=x,1,y,2"],
  [{ schema: POINT, explode: false }, {}, ""],
  [{ schema: POINT, style: "deepObject" }, xy, "?v[x]=1&v[y]=2"],
  [{ schema: POINT, style: "deepObject", explode: true }, xy, "?v[x]=1&v[y]=2"],
  [{ schema: { type: "object" }, style: "deepObject", explode: true }, xy, "?v[x]=1&v[y]=2"],
  [{ schema: LIST, style: "deepObject", explode: true }, ab, "?v[]=a&v[]=b"],
  [{ schema: LIST, style: "pipeDelimited", explode: true }, ab, "?v=a&v=b"],
  [{ schema: POINT, style: "form", explode: true }, xy.v, "?x=1&y=2"],
  [{ schema: POINT, style: "pipeDelimited", explode: false }, xy, "?v=x|1|y|2"],
  [{ schema: { type: "object" } }, xy, "?x=1&y=2"],
  [{ schema: { type: "object" } }, {}, ""],
  [{ schema: { oneOf: [POINT, object({ z: STRING })] } }, xy, "?x=1&y=2"],
  [{ content: { "application/json": { schema: POINT } } }, xy, '?v={"x":1,"y":2}'],
  [{ content: { "application/json": { schema: POINT } } }, {}, ""],
  [{ schema: { type: "integer", default: 5 } }, {}, ""],
  [{ schema: { type: "integer", default: 5 }, required: true }, {}, "?v=5"],
  [{ name: "StartTime<", schema: STRING }, { start_time_lt: "1" }, "?StartTime<=1"],
  [{ name: "json", schema: STRING }, { json_value: "1" }, "?json=1"],
  [{ name: "__proto__", schema: STRING }, { proto: "1" }, "?__proto__=1"],
  [{ in: "querystring", content: { "application/x-www-form-urlencoded": { schema: POINT } } }, xy.v, "?x=1&y=2"],
  [{ in: "querystring", content: { "application/json": { schema: POINT } } }, xy, '?{"x":1,"y":2}'],
])("query %j with %j", async (given, args, want) => {
  const { url } = await requestOf({ "/a": { get: { parameters: [{ name: "v", in: "query", ...given }] } } }, args);
  expect(decodeURIComponent(url)).toBe(`/a${want}`);
});

test("the keys of a free-form query stay data", async () => {
  const parameters = [{ name: "v", in: "query", schema: { type: "object" } }];
  const { query } = await requestOf({ "/a": { get: { parameters } } }, { v: { "a&b": "c&d=e" } });
  expect([...query]).toEqual([["a&b", "c&d=e"]]);
});

test.each([
  [{ schema: STRING }, { v: "a/b" }, "a%2Fb"],
  [{ schema: STRING, allowReserved: true }, { v: "a/b" }, "a/b"],
  [{ schema: LIST }, ab, "a,b"],
  [{ schema: LIST, style: "label", explode: true }, ab, ".a.b"],
  [{ schema: LIST, style: "matrix" }, ab, ";v=a,b"],
  [{ schema: LIST, style: "matrix", explode: true }, ab, ";v=a;v=b"],
  [{ schema: POINT }, xy, "x,1,y,2"],
  [{ schema: POINT, explode: true }, xy, "x=1,y=2"],
  [{ schema: POINT, style: "matrix", explode: true }, xy, ";x=1;y=2"],
  [{ name: "undeclared" }, { v: "1" }, "1"],
])("path %j", async (given, args, want) => {
  const { url } = await requestOf({ "/a/{v}": { get: { parameters: [{ name: "v", in: "path", ...given }] } } }, args);
  expect(url).toBe(`/a/${want}`);
});

test.each([
  [undefined, "v=a,b"],
  ["ssv", "v=a b"],
  ["tsv", "v=a\tb"],
  ["pipes", "v=a|b"],
  ["multi", "v=a&v=b"],
])("Swagger's collectionFormat %s", async (collectionFormat, want) => {
  const parameters = ["query", "formData"].map((place) => ({ name: "v", in: place, ...LIST, collectionFormat }));
  const sent = await requestOf({ "/a": { post: { parameters } } }, { ...ab, body_v: ab.v }, { swagger: "2.0" });
  expect([sent.url, sent.body].map(decodeURIComponent)).toEqual([`/a?${want}`, want]);
});

test("headers and cookies", async () => {
  const parameters = [
    { name: "X-Ids", in: "header", schema: LIST },
    { name: "Content-Length", in: "header", required: true, schema: STRING },
    { name: "dark", in: "cookie", schema: { type: "boolean" } },
    { name: "unset", in: "cookie", schema: { type: "boolean" } },
    { name: "lang", in: "cookie", required: true, schema: STRING },
  ];
  const { headers } = await requestOf({ "/a": { get: { parameters } } }, { x_ids: ab.v, dark: false, lang: "en" });
  expect(headers).toMatchObject({ "x-ids": "a,b", cookie: "lang=en; dark=false" });
});

const FORM = "application/x-www-form-urlencoded";
test.each([
  [body(object({ id: STRING, "a-b": STRING })), { body_id: "2", a_b: "c" }, '{"id":"2","a-b":"c"}'],
  [body(object({ note: { type: ["string", "null"] }, n: { default: 1 } })), { note: null }, '{"note":null}'],
  [body(object({ $expr: STRING, "{{a}}": STRING })), { body: { expr: "1" } }, '{"$expr":"1"}'],
  [body(object({ "<<": STRING, no: STRING })), { lt_lt: "1", no: "2" }, '{"<<":"1","no":"2"}'],
  [body(LIST), { body: ["a"] }, '["a"]'],
  [body(POINT, "application/merge-patch+json"), { x: 1 }, '{"x":1}'],
  [body(object({ v: LIST, p: POINT }), FORM), { ...ab, p: { x: 1 } }, "v=a&v=b&p=%7B%22x%22%3A1%7D"],
  [body(object({ v: POINT }), FORM, { encoding: { v: { style: "deepObject" } } }), xy, "v%5Bx%5D=1&v%5By%5D=2"],
  [body(object({ v: POINT }), FORM, { encoding: { v: { explode: true } } }), xy.v, "x=1&y=2"],
  [body(POINT, "application/xml"), { body: "<a/>" }, "<a/>"],
  [body({}, "image/png"), { body: "aGk=", body_encoding: "base64" }, "hi"],
  [body({}, "application/octet-stream"), { body: "é" }, "é"],
])("body %#", async (given, args, want) => {
  const sent = await requestOf({ "/a/{id}": { post: given } }, { id: "1", ...args });
  expect([sent.url, sent.body]).toEqual(["/a/1", want]);
  expect(sent.headers["content-type"]).toBe(Object.keys(given.requestBody.content)[0]);
});

test("a multipart body", async () => {
  const file = { type: "string", format: "binary" };
  const post = body(object({ file, absent: file, meta: POINT }, ["file"]), "multipart/form-data");
  const sent = await requestOf({ "/a": { post } }, { file: "hi", file_filename: "a.txt", meta: { x: 1 } });
  const form = await new Response(sent.bytes, { headers: sent.headers }).formData();
  expect([...form.keys()]).toEqual(["file", "meta"]);
  expect([form.get("file").name, await form.get("file").text(), form.get("meta")]).toEqual(["a.txt", "hi", '{"x":1}']);
});

test("an upload whose field has no name is sent as file, with a note", async () => {
  const paths = { "/a": { post: body({ type: "string", format: "binary" }, "multipart/form-data") } };
  const sent = await requestOf(paths, { file: "hi" });
  expect(await (await new Response(sent.bytes, { headers: sent.headers }).formData()).get("file").text()).toBe("hi");
  expect((await imported(paths)).tools[0].notes.join()).toMatch(/"file" is assumed/);
});

test("a path's own text is never a variable", async () => {
  const { url } = await requestOf({ "/a/${HOME}/b?x=1#one": { get: {} } }, { home: "h" }, {}, { HOME: "secret" });
  expect(url).toBe("/a/$h/b?x=1");
});

const TYPED = object({ "@type": STRING, type: STRING, "a b": { type: "array", items: object({ $gt: STRING }) } });
test.each([
  [TYPED, { type_2: "T", type: "t", a_b: [{ gt: "1" }] }, { "@type": "T", type: "t", "a b": [{ $gt: "1" }] }],
  [TYPED, { a_b: [] }, { "a b": [] }],
  [TYPED, undefined, undefined],
  [{ type: "array", items: TYPED }, [{ type_2: "T" }], [{ "@type": "T" }]],
  [{ type: "array", items: TYPED }, [], []],
  [{ type: "object", additionalProperties: TYPED }, { k: { type_2: "T" } }, { k: { "@type": "T" } }],
  [{ oneOf: [STRING, TYPED] }, "text", "text"],
  [{ ...TYPED, nullable: true }, null, null],
])("a name that providers refuse is changed for the model only, case %#", async (schema, given, want) => {
  const sent = await requestOf({ "/a": { post: body(object({ v: schema })) } }, { v: given });
  expect(JSON.parse(sent.body)).toEqual({ v: want });
});

test("in a query, such a name is described and passed on", async () => {
  const paths = { "/a": { get: { parameters: [{ name: "v", in: "query", style: "deepObject", schema: TYPED }] } } };
  expect((await imported(paths)).tool.parameters.v.description).toBe('Also takes "@type", "a b"');
  expect([...(await requestOf(paths, { v: { "@type": "T" } })).query]).toEqual([["v[@type]", "T"]]);
});

test("an exploded object's field does not displace a parameter of its name", async () => {
  const parameters = [
    { name: "x", in: "query", schema: STRING },
    { name: "v", in: "query", schema: POINT },
  ];
  expect((await requestOf({ "/a": { get: { parameters } } }, { x: "a", ...xy })).url).toBe("/a?x=1&y=2&x=a");
});

test("an empty object cannot empty its segment of the path", async () => {
  const paths = { "/a/{v}": { delete: { parameters: [{ name: "v", in: "path", schema: POINT }] } } };
  const { result, requests } = await called(paths, { v: {} });
  expect([result.error.code, requests]).toEqual(["invalid_arguments", []]);
});

const VERSIONED = "application/vnd.shop+json; version=3";
test.each([
  [reply(POINT), "application/json"],
  [{ responses: { 200: { content: { "text/csv": {} } } } }, "text/csv, */*;q=0.8"],
  [{ responses: { 200: { content: { "application/pdf": {} } } } }, "application/pdf, */*;q=0.8"],
  [{ parameters: [{ name: "Accept", in: "header", required: true, schema: { default: VERSIONED } }] }, VERSIONED],
])("Accept, case %#", async (get, want) => {
  const { headers } = await requestOf({ "/a": { get }, "/b": { get: reply(POINT) } }, {});
  expect(headers.accept).toBe(want);
});

test("a write succeeds although its reply is not the JSON that was promised", async () => {
  const replies = { headers: { "content-type": "text/plain" }, body: "Created" };
  expect((await called({ "/a": { post: reply(POINT) } }, {}, { replies })).result).toEqual({
    ok: true,
    data: "Created",
  });
});

test("a verdict that every success holds tells a failure inside a 200", async () => {
  const paths = (ok) => ({ "/a": { post: reply(object({ ok: { type: "boolean", ...ok } })) } });
  const replies = { json: { ok: false } };
  expect((await called(paths({ enum: [true] }), {}, { replies })).result.error.code).toBe("api_error");
  expect((await called(paths({}), {}, { replies })).result.ok).toBe(true);
});

test.each([
  [{}, ["a", "b", "c"], 2],
  [{ limit: 2 }, ["a", "b"], 1],
])("a paged tool with %j walks as far as was asked", async (args, items, pages) => {
  const parameters = [
    { name: "cursor", in: "query", schema: STRING },
    { name: "limit", in: "query", schema: { type: "integer" } },
  ];
  const page = reply(object({ rows: LIST, next_cursor: STRING, total: { type: "integer" } }));
  const replies = [{ json: { rows: ["a", "b"], next_cursor: "p2", total: 3 } }, { json: { rows: ["c"], total: 3 } }];
  const { result, requests } = await called({ "/a": { get: { parameters, ...page } } }, args, { replies });
  expect([result.data.items, result.data.total, requests.length]).toEqual([items, 3, pages]);
});

test("credentials reach an operation's own server", async () => {
  const extra = { security: [{ b: [] }], components: { securitySchemes: { b: { type: "http", scheme: "bearer" } } } };
  const paths = { "/a": { get: { servers: [{ url: "https://files.example.com" }] } }, "/b": { get: {}, put: {} } };
  const env = (url) => ({ SHOP_BASE_URL: "", SHOP_FILES_EXAMPLE_COM_URL: url, SHOP_TOKEN: "t" });
  expect((await called(paths, {}, { extra, env })).requests[0].headers.authorization).toBe("Bearer t");
});

test("a multipart part has its declared type, and only a file has a name", async () => {
  const file = { ...STRING, format: "binary" };
  const fields = {
    meta: object({ a: STRING }),
    plain: object({}),
    absent: object({}),
    rows: STRING,
    note: STRING,
    file,
  };
  const encoding = {
    meta: { contentType: "application/ld+json" },
    rows: { contentType: "text/csv" },
    file: { contentType: "image/png, image/gif" },
  };
  const args = { meta: { a: "é" }, plain: {}, rows: "1,2", note: "n", file: "GIF", file_type: "image/gif" };
  const sent = await requestOf({ "/a": { post: body(object(fields), "multipart/form-data", { encoding }) } }, args);
  expect(sent.body.split(/(?:\r\n)?--hermes-.*\r\n(?:Content-Disposition: form-data; )?/).filter(Boolean)).toEqual([
    'name="meta"\r\nContent-Type: application/ld+json\r\n\r\n{"a":"é"}',
    'name="plain"\r\nContent-Type: application/json\r\n\r\n{}',
    'name="rows"\r\nContent-Type: text/csv\r\n\r\n1,2',
    'name="note"\r\n\r\nn',
    'name="file"; filename="file"\r\nContent-Type: image/gif\r\n\r\nGIF',
  ]);
});

test.each([{ ...STRING, format: "int-or-string" }, { "x-kubernetes-int-or-string": true }])(
  "%j sends a number as a number and a name as text",
  async (port) => {
    const paths = { "/a": { post: body(object({ ports: { type: "array", items: port } })) } };
    expect((await requestOf(paths, { ports: [8080, "http"] })).body).toBe('{"ports":[8080,"http"]}');
  },
);

test("a name in another script is told in the description", async () => {
  const parameters = [
    { name: "城市", in: "query", schema: STRING },
    { name: "用户ID", in: "query", description: "Who", schema: STRING },
    { name: "café", in: "query", schema: STRING },
  ];
  const { tool } = await imported({
    "/a": { post: { parameters, ...body(object({ Адрес: object({ 街道: STRING }) })) } },
  });
  expect(Object.values(tool.parameters).map(({ description }) => description)).toEqual([
    "城市",
    "用户ID: Who",
    undefined,
    "Адрес",
  ]);
  expect(tool.parameters.body_value.properties.value.description).toBe("街道");
});
