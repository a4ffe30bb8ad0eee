import { expect, test } from "vitest";
import { dataOf, expectError, httpTool } from "../../../support/runtime.js";
import { quickRetry, text } from "../../../support/services.js";

const AWKWARD = 'a&b=c+d%20 "é😀"\nline\r\n--';

async function requestOf(
  execution,
  args,
  parameters = Object.fromEntries(Object.keys(args).map((name) => [name, text])),
) {
  const { api, call } = await httpTool({ parameters, execution: { method: "POST", ...execution } });
  await dataOf(call(args));
  return api.requests[0];
}
const formOf = ({ bytes, headers }) =>
  new Response(bytes, { headers: { "content-type": headers["content-type"] } }).formData();

test.each(["form", "multipart"])("a %s body nests at any depth and keeps its text", async (body_type) => {
  const body = {
    note: "{{note}}",
    a: { b: [{ c: 0 }, { c: false }] },
    tags: ["x", "y"],
    ids: [1, 2],
    empty: "",
    absent: "{{absent}}",
  };
  const request = await requestOf(
    { body_type, body, params_style: { ids: "comma" } },
    { note: AWKWARD },
    { note: text, absent: { type: "string" } },
  );
  expect([...(await formOf(request))]).toEqual([
    ["note", AWKWARD],
    ["a[b][0][c]", "0"],
    ["a[b][1][c]", "false"],
    ["tags", "x"],
    ["tags", "y"],
    ["ids", "1,2"],
    ["empty", ""],
  ]);
});

test("multipart files keep their bytes, and a file name cannot add a header", async () => {
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  const name = 'é"\r\nX-Evil: 1.txt';
  const body = {
    image: { $file: { base64: "{{data}}", filename: "a.png", content_type: "image/png" } },
    note: { $file: { text: "{{note}}", filename: "{{name}}" } },
  };
  const request = await requestOf(
    { body_type: "multipart", body },
    { data: bytes.toString("base64"), note: AWKWARD, name },
  );
  const form = await formOf(request);
  expect([form.get("image").name, form.get("image").type]).toEqual(["a.png", "image/png"]);
  expect(Buffer.from(await form.get("image").arrayBuffer())).toEqual(bytes);
  expect([form.get("note").name, await form.get("note").text()]).toEqual([name, AWKWARD]);
  expect(request.body).not.toContain("\r\nX-Evil");
});

test("a file as the whole body is sent again whole on a retry, and bad base64 is refused", async () => {
  const { api, call } = await httpTool(
    {
      parameters: { data: text },
      execution: {
        method: "PUT",
        retry: quickRetry,
        body: { $file: { base64: "{{data}}", content_type: "image/png" } },
      },
    },
    { replies: [{ status: 503 }, { json: 1 }] },
  );
  await expectError(call({ data: "not base64!" }), "invalid_arguments", "data");
  await dataOf(call({ data: "AP8=" }));
  expect(api.requests.map(({ bytes, headers }) => `${headers["content-type"]} ${bytes.toString("hex")}`)).toEqual([
    "image/png 00ff",
    "image/png 00ff",
  ]);
});

test("a text body is sent as it is, under a stated type if there is one", async () => {
  const plain = await requestOf({ body_type: "text", body: "> {{note}}" }, { note: AWKWARD });
  expect([plain.body, plain.headers["content-type"]]).toEqual([`> ${AWKWARD}`, "text/plain; charset=utf-8"]);
  const csv = await requestOf({ body_type: "text", body: "a,b", headers: { "Content-Type": "text/csv" } }, {});
  expect(csv.headers["content-type"]).toBe("text/csv");
});

test.each([
  [undefined, "k=a%2Cb&k=c%20d"],
  ["comma", "k=a%2Cb,c%20d"],
  ["space", "k=a%2Cb%20c%20d"],
  ["pipe", "k=a%2Cb%7Cc%20d"],
  ["brackets", "k%5B%5D=a%2Cb&k%5B%5D=c%20d"],
])("an array in the style %s", async (style, query) => {
  const { api, call } = await httpTool({
    parameters: { k: { type: "array", items: { type: "string" } } },
    execution: { params: { k: "{{k}}" }, params_style: style && { k: style } },
  });
  await dataOf(call({ k: ["a,b", "c d"] }));
  await dataOf(call({ k: [] }));
  expect(api.requests.map(({ url }) => url)).toEqual([`/x?${query}`, "/x"]);
});

test("a GraphQL query is not a template, and only errors with no data fail", async () => {
  const query = 'query($n: Int) {a(s: "${HOME}") {b}}';
  const errors = [{ message: "no access" }];
  const { api, call } = await httpTool(
    {
      parameters: { n: { type: "integer" } },
      execution: { graphql: { query, variables: { n: "{{n}}" } } },
      output: { transform: "data.a" },
    },
    { replies: [{ json: { data: { a: 1, b: null }, errors } }, { json: { errors } }] },
  );
  expect(await dataOf(call({ n: 5 }))).toBe(1);
  expect(JSON.parse(api.requests[0].body)).toEqual({ query, variables: { n: 5 } });
  await expectError(call(), "api_error", "no access");
});

test("the timeout covers $expr", async () => {
  const endless = "($f := function($n) { $f($n + 1) }; $f(0))";
  const { api, call } = await httpTool({ execution: { timeout: "300ms", params: { a: { $expr: endless } } } });
  await expectError(call(), "timeout");
  expect(api.requests).toEqual([]);
});

test("a failing $expr does not hide a refused argument", async () => {
  const { call } = await httpTool({
    parameters: { id: text },
    execution: { url: "${API}/{{id}}", params: { a: { $expr: "$number(id)" } } },
  });
  await expectError(call({ id: ".." }), "invalid_arguments", "id");
  await expectError(call({ id: "abc" }), "transform_error", "$expr");
});

test("an argument in a text body that is labelled as JSON stays one string", async () => {
  const value = 'a "b" \\ c\n", "admin": true';
  const body = '{"note": "say \\"{{value}}\\"", "whole": {{json value}}, "count": {{count}} }';
  const parameters = { value: { type: "string", required: true }, count: { type: "integer", required: true } };
  const execution = { method: "POST", headers: { "Content-Type": "application/json" }, body_type: "text", body };
  const { api, call } = await httpTool({ parameters, execution });
  await dataOf(call({ value, count: 2 }));
  expect(JSON.parse(api.requests[0].body)).toEqual({ note: `say "${value}"`, whole: value, count: 2 });
});
