import { expect, test } from "vitest";
import { serviceNameFrom } from "../../../dist/compiler/importing/names.js";
import { plainProse } from "../../../dist/compiler/importing/prose.js";
import { body, imported, object, STRING } from "./support.js";

const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const withSchema = (schema, schemas) =>
  imported({ "/a": { post: body(object({ v: schema })) } }, { components: { schemas } });

test.each([
  [
    { type: "integer", minimum: 0, exclusiveMinimum: true },
    { type: "integer", exclusiveMinimum: 0 },
  ],
  [
    { type: "string", enum: [1, "a", null], minimum: 1 },
    { type: "string", enum: ["1", "a"] },
  ],
  [{ type: "string", pattern: "(?i)a", format: "password" }, STRING],
  [
    { type: "string", format: "phone-number" },
    { type: "string", description: "Format: phone-number" },
  ],
  [{ type: "array" }, { type: "array", items: {} }],
  [
    { type: "array", enum: ["a"], items: STRING },
    { type: "array", items: { type: "string", enum: ["a"] } },
  ],
  [
    { type: "integer", default: 3 },
    { type: "integer", description: "Default: 3" },
  ],
  [{ anyOf: [STRING, { type: "null" }] }, { type: "string", nullable: true }],
  [
    {
      oneOf: [
        { const: 1, title: "Low" },
        { const: 2, title: "High" },
      ],
    },
    { type: "integer", enum: [1, 2], description: "1: Low; 2: High" },
  ],
  [
    {
      allOf: [
        { type: "number", maximum: 9 },
        { type: "integer", maximum: 20 },
      ],
    },
    { type: "integer", maximum: 9 },
  ],
  [
    { allOf: [object({ id: { ...STRING, readOnly: true } }, ["id"]), object({ a: STRING }), { required: ["a"] }] },
    { type: "object", properties: { a: { type: "string", required: true } } },
  ],
  [
    { enum: [2], allOf: [{ oneOf: [{ const: 1 }, { const: 2 }] }] },
    { type: "integer", enum: [2] },
  ],
  [{ type: "boolean", enum: [true, false] }, { type: "boolean" }],
  [
    { type: "string", format: "url", pattern: "^\\p{L}+$" },
    { type: "string", format: "uri" },
  ],
  [{ $ref: "#/components/schemas/Count", type: "string" }, { type: "integer" }],
])("schema %j", async (given, want) => {
  expect((await withSchema(given, { Count: { type: "integer" } })).tool.parameters.v).toEqual(want);
});

test("a discriminator tells the branches apart, also where they inherit it", async () => {
  const { tool } = await withSchema(ref("Pet"), {
    Pet: {
      ...object({ kind: STRING }),
      oneOf: [ref("Cat"), ref("Dog")],
      discriminator: { propertyName: "kind", mapping: { cat: "Cat" } },
    },
    Cat: { allOf: [ref("Pet")] },
    Dog: { allOf: [ref("Pet")] },
  });
  expect(tool.parameters.v.anyOf.map(({ properties }) => properties.kind.enum)).toEqual([["cat"], ["Dog"]]);
});

test("recursion is cut with a note", async () => {
  const { tool, tools } = await withSchema(ref("Node"), {
    Node: object({ name: STRING, next: ref("Node") }, ["name"]),
  });
  expect(tool.parameters.v.properties.next).toEqual({
    ...object({ name: { ...STRING, required: true } }),
    additionalProperties: true,
  });
  expect(tools[0].notes.join()).toMatch(/recursive/);
});

test("a schema that would expand to 10^30 fields stays affordable", async () => {
  const names = [..."abcdefghij"];
  const level = (depth) =>
    object(Object.fromEntries(names.map((name) => [name, depth < 30 ? ref(depth + 1) : STRING])), names);
  const { tools } = await withSchema(
    ref(0),
    Object.fromEntries(Array.from({ length: 31 }, (_, depth) => [depth, level(depth)])),
  );
  expect(tools[0].text.length).toBeLessThan(20_000);
  expect(tools[0].notes.join()).toMatch(/cut/);
});

test.each([
  ["<p>See <a href='x'>the **docs**</a> &amp; [more](http://a/(b)).</p>", "See the docs & more."],
  ["## Use\n`a_b` in <name>\n```sh\ncurl\n\n-x\n```\nDone <!-- hidden -->", "Use: a_b in <name> Done"],
  ["2 * 3 * 4 of */* and __init__\u001b\u202e", "2 * 3 * 4 of */* and __init__"],
  [`${"word ".repeat(8)}end. ${"more ".repeat(20)}`, `${"word ".repeat(8)}end.`],
])("prose %j", (given, want) => expect(plainProse(given, 60)).toBe(want));

test("text stays text", async () => {
  const text = "${API_TOKEN} $${A} ${ b {{x}} {{#if}} \\{{y}} {z}";
  const parameters = [
    { name: "q", in: "query", required: true, description: text, schema: { enum: [text], default: text } },
  ];
  const { plan } = (await imported({ "/a": { get: { summary: text, parameters } } })).tools[0];
  expect([plan.description, plan.descriptionTemplate, plan.requires]).toEqual([text, undefined, undefined]);
  expect(plan.parameters.properties.q).toEqual({ type: "string", enum: [text], description: text });
});

test("names are valid, distinct and independent of order", async () => {
  const ids = ["listHTTPUsers", undefined, "same", "same", "日本語", `${"long".repeat(30)}A`, `${"long".repeat(30)}B`];
  const entries = ids.map((operationId, index) => [`/p${index}/{id}`, { get: { operationId } }]);
  const namesOf = async (list) => (await imported(Object.fromEntries(list))).written.map(({ name }) => name);
  const names = await namesOf(entries);
  expect(names.slice(0, 3)).toEqual(["shop_list_http_users", "shop_get_p1_by_id", "shop_same_get_p2_by_id"]);
  expect(new Set(names).size).toBe(ids.length);
  expect(await namesOf(entries.toReversed())).toEqual(names.toReversed());
});

test.each([
  [
    { servers: [{ url: "https://{r}.example.com/v1/", variables: { r: { default: "eu" } } }] },
    "${SHOP_BASE_URL:-https://eu.example.com/v1}",
  ],
  [{ servers: [{ url: "https://me:pw@example.com/?key=k" }] }, "${SHOP_BASE_URL:-https://example.com}"],
  [{ servers: [{ url: "https://${HOST}/v1" }] }, "${SHOP_BASE_URL}"],
  [{ servers: [{ url: "https://your-domain.example.com" }] }, "${SHOP_BASE_URL}"],
  [{ servers: [{ url: "https://{team}.example.com", variables: { team: { default: "TEAM" } } }] }, "${SHOP_BASE_URL}"],
  [
    { servers: [{ url: "http://a.example.com" }, { url: "https://a.example.com" }] },
    "${SHOP_BASE_URL:-https://a.example.com}",
  ],
  [{ servers: [{ url: "/v1" }] }, "${SHOP_URL}/v1"],
  [{ servers: [] }, "${SHOP_URL}"],
  [{ swagger: "2.0", schemes: ["http"], basePath: "/v1" }, "${SHOP_BASE_URL:-http://api.example.com/v1}"],
])("server %j", async (given, want) => {
  expect((await imported({ "/a": { get: {} } }, given)).service.base_url).toBe(want);
});

const securitySchemes = {
  bearer: { type: "http", scheme: "Bearer" },
  basic: { type: "http", scheme: "basic" },
  key: { type: "apiKey", in: "query", name: "k" },
  client: { type: "oauth2", flows: { clientCredentials: { tokenUrl: "/token" } } },
};
test.each([
  [[{ basic: [] }, { bearer: [] }], { type: "bearer", token: "${SHOP_TOKEN}" }],
  [[{}, { bearer: [] }], { token: "${SHOP_TOKEN:-}" }],
  [[{ basic: [] }], { username: "${SHOP_USERNAME}", password: "${SHOP_PASSWORD}" }],
  [[{ key: [] }], { type: "api_key", in: "query", name: "k", value: "${SHOP_API_KEY}" }],
  [[{ client: ["read"] }], { token_url: "${SHOP_OAUTH_URL:-https://api.example.com/token}", scopes: ["read"] }],
])("security %j", async (security, want) => {
  expect(
    (await imported({ "/a": { get: {} } }, { security, components: { securitySchemes } })).service.auth,
  ).toMatchObject(want);
});

test("an operation may need no credentials or two, and never asks the model for one", async () => {
  const both = {
    security: [{ bearer: [], key: [] }],
    parameters: [
      { name: "k", in: "query" },
      { name: "Authorization", in: "header" },
    ],
  };
  const { written } = await imported(
    { "/a": { get: { security: [] }, delete: both } },
    { components: { securitySchemes } },
  );
  expect(written[0].execution.auth).toBeNull();
  expect(written[1]).toMatchObject({ destructive: true, execution: { params: { k: "${SHOP_API_KEY}" } } });
  expect(written[1].parameters).toBeUndefined();
});

test("a key that a scheme describes is a secret variable, also where only a parameter asks for it", async () => {
  const schemes = Object.fromEntries(["X-App", "X-Sign"].map((name) => [name, { type: "apiKey", in: "header", name }]));
  const parameters = Object.keys(schemes).map((name) => ({ name, in: "header", required: true }));
  const { tool } = await imported({ "/a": { get: { parameters } } }, { components: { securitySchemes: schemes } });
  expect(tool.parameters).toBeUndefined();
  expect(tool.execution.headers).toEqual({ "X-App": "${SHOP_API_KEY}", "X-Sign": "${SHOP_SIGN_SECRET}" });
});

test.each([
  ["Swagger Petstore - OpenAPI 3.0", "petstore"],
  ["GitHub's official OpenAPI spec + Octokit extension", "github"],
  ["API v1.0.0", "example"],
  ["天気", "example"],
])("the title %s names the service %s", (title, want) => {
  expect(serviceNameFrom(title, "https://api.example.com/v1")).toBe(want);
});

test.each([
  ["API key. It identifies your project.", "${SHOP_API_KEY:-}"],
  ["The key of the entry.", "{{key}}"],
])("a query parameter called key, described as %j", async (description, want) => {
  const { tool } = await imported({ "/a": { get: { parameters: [{ name: "key", in: "query", description }] } } });
  expect(tool.execution.params).toEqual({ key: want });
});

test("a merge patch is preferred to a JSON Patch", async () => {
  const media = { schema: { type: "object" } };
  const content = { "application/json-patch+json": media, "application/merge-patch+json": media };
  const { tool } = await imported({ "/a": { patch: { requestBody: { content } } } });
  expect(tool.execution.headers).toEqual({ "Content-Type": "application/merge-patch+json" });
});

test("a GET's optional body is left out, with a note only if it could hold something", async () => {
  const get = (schema) => ({ get: { requestBody: { content: { "application/json": { schema } } } } });
  const { tools, written } = await imported({
    "/a": get(object({ a: STRING })),
    "/b": get({ additionalProperties: false }),
  });
  expect(written.map(({ execution }) => execution.body)).toEqual([undefined, undefined]);
  expect(tools.map(({ notes }) => notes.length)).toEqual([1, 0]);
});

test("odd operations are skipped with their reasons", async () => {
  const { tools, skipped } = await imported({
    "/a": { get: {}, trace: {}, put: null, post: { parameters: [{ name: "a b", in: "header", required: true }] } },
    "/b": null,
  });
  expect([tools.length, ...skipped.map(({ key }) => key)]).toEqual([1, "TRACE /a", "PUT /a", "POST /a"]);
});

test.each([
  [{ tag: ["pet-store"] }, ["GET /pets"]],
  [{ method: ["post"] }, ["POST /pets"]],
  [{ path: ["/pets"], method: ["GET"] }, ["GET /pets", "GET /pets/{id}"]],
  [{ operation: ["add*", "shop_get_petshops"] }, ["POST /pets", "GET /petshops"]],
])("filter %j", async (given, want) => {
  const paths = {
    "/pets": { get: { tags: ["Pet Store"] }, post: { operationId: "addPet" } },
    "/pets/{id}": { get: {} },
    "/petshops": { get: {} },
  };
  expect((await imported(paths, {}, given)).tools.map(({ key }) => key)).toEqual(want);
});
