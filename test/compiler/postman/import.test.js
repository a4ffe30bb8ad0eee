import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { readCollection } from "../../../dist/compiler/postman/collection.js";
import { collectionDefinitions } from "../../../dist/compiler/postman/definitions.js";
import { cli, diagnosticsOf, loadModule, writeProject } from "../../support/project.js";
import { startServer } from "../../support/server.js";
import { collection, item, shop } from "./shop.js";

const U = "https://api.example.com";

function convert(tree, options) {
  const definitions = collectionDefinitions(readCollection(tree, "c.json"), {
    name: "shop",
    earlier: new Map(),
    ...options,
  });
  const files = Object.fromEntries([
    ["definitions/_service.yaml", definitions.serviceText],
    ...definitions.tools.map(({ plan, text }) => [`definitions/${plan.name}.yaml`, text]),
  ]);
  expect(diagnosticsOf(files)).toEqual([]);
  expect(JSON.stringify(definitions)).not.toContain("S3CR3T");
  return { ...definitions, files, first: parse(definitions.tools[0].text), service: parse(definitions.serviceText) };
}

test("each request is sent as the collection has it", async () => {
  const api = await startServer();
  const env = {
    SHOP_T: "t",
    SHOP_USERNAME: "root",
    SHOP_PW: "pw",
    SHOP_PASSWORD: "p&",
    SHOP_API_KEY: "k",
    SHOP_TOKEN: "q",
  };
  const { files, service } = convert(shop(api.url));
  expect(service.base_url).toBe(`\${SHOP_BASE_URL:-${api.url}/v1}`);
  const registry = (await loadModule(files)).createRegistry({ env });
  onTestFinished(() => registry.close());
  const sent = async (name, args = {}) => {
    expect(await registry.invoke(`shop_${name}`, args)).toMatchObject({ ok: true });
    const { method, url, headers, body } = api.requests.at(-1);
    return { line: `${method} ${url}`, auth: headers.authorization, headers, body };
  };
  const list = await sent("list_orders");
  expect(list).toMatchObject({ line: "GET /v1/orders?flag&limit=20&q=caf%C3%A9%2050%25", auth: "Bearer t", body: "" });
  expect([list.headers["x-tenant"], list.headers["x-debug"]]).toEqual(["acme", undefined]);
  expect((await sent("list_orders", { state: "paid" })).line).toContain("&state=paid");
  expect((await sent("delete_order", { order_id: "a/b" })).line).toBe("DELETE /v1/orders/a%2Fb");
  expect((await registry.invoke("shop_delete_order", {})).ok).toBe(false);
  expect((await sent("create_order", { note: "n", to_city: "Hull", id: "12345678901234567890" })).body).toBe(
    '{"note":"n","count":20,"to":{"city":"Hull"},"id":12345678901234567890}',
  );
  expect((await sent("change_order", { order_id: "1", paid: false })).body).toBe('{"paid":false}');
  expect(await sent("log_in", { user: "ada" })).toMatchObject({ auth: undefined, body: "user=ada&password=p%26" });
  expect(await sent("upload", { title: "T", meta: "{}" })).toMatchObject({
    auth: `Basic ${btoa("root:pw")}`,
    body: expect.stringContaining('name="meta"\r\nContent-Type: application/json\r\n\r\n{}'),
  });
  expect(JSON.parse((await sent("find_author", { id: "a2" })).body)).toEqual({
    query: "query($id: ID!) { a(id: $id) { b }}",
    variables: { id: "a2" },
  });
  expect(await sent("send_xml", { tenant: '"' })).toMatchObject({
    line: "PUT /v1/xml?key=k",
    auth: undefined,
    body: '<a t="&quot;">1</a>',
  });
  expect((await sent("get_health")).line).toBe("GET /health?token=q");
});

test("version 2.0, as Postman's API wraps it", () => {
  const items = [{ name: "Ping", request: `${U}/ping` }, item("Head", "get", `${U}/h`, { header: "A: 1\nB: x:y" })];
  const { service, tools } = convert({
    collection: collection(items, { auth: { type: "bearer", bearer: { token: "S3CR3T" } } }),
  });
  expect(service.auth).toEqual({ type: "bearer", token: "${SHOP_TOKEN}" });
  expect(parse(tools[1].text).execution).toEqual({ method: "GET", url: "/h", headers: { A: "1", B: "x:y" } });
});

test.each([
  [
    {
      type: "oauth2",
      oauth2: { grant_type: "client_credentials", accessTokenUrl: `${U}/t`, clientSecret: "S3CR3T", scope: "a b" },
    },
    {
      type: "oauth2",
      token_url: `${U}/t`,
      client_id: "${SHOP_CLIENT_ID}",
      client_secret: "${SHOP_CLIENT_SECRET}",
      scopes: ["a", "b"],
    },
  ],
  [
    { type: "oauth2", oauth2: { accessToken: "S3CR3T" } },
    { type: "bearer", token: "${SHOP_TOKEN}" },
  ],
  [
    { type: "awsv4", awsv4: { secretKey: "S3CR3T", service: "s3" } },
    {
      type: "aws_sigv4",
      access_key: "${SHOP_ACCESS_KEY}",
      secret_key: "${SHOP_SECRET_KEY}",
      region: "us-east-1",
      service: "s3",
    },
  ],
])("auth %#", (auth, expected) =>
  expect(convert(collection([item("A", "GET", U)], { auth })).service.auth).toEqual(expected),
);

test("scripts, dynamic variables and other kinds of auth are named", () => {
  const request = item("A", "POST", "{{url}}/a", {
    header: [{ key: "X-Request-Id", value: "{{$guid}}" }],
    body: { mode: "raw", raw: '{"from": "{{$randomEmail}}", "to": "{{$randomEmail}}"}' },
    auth: { type: "digest", digest: { password: "S3CR3T" } },
  });
  const event = [
    { listen: "prerequest", script: { exec: ["throw 'S3CR3T'"] } },
    { listen: "test", script: { exec: [""] } },
  ];
  const { first, tools, service } = convert(collection([request], { event }));
  expect(service).toEqual({ base_url: "${SHOP_URL}", toolset: "shop" });
  expect(Object.keys(first.parameters)).toEqual(["from", "to", "x_request_id"]);
  expect(tools[0].notes).toEqual(
    ["$randomEmail", "digest", "$guid", "pre-request"].map((word) => expect.stringContaining(word)),
  );
});

test("a request that cannot become a tool is skipped with its reason", () => {
  const items = [item("A", "GET", U), item("B", "PROPFIND", U), item("C", "GET", ""), item("D", "GET", "{{a}}"), null];
  const variable = [
    { key: "a", value: "{{b}}" },
    { key: "b", value: "{{a}}" },
  ];
  expect(convert(collection(items, { variable })).skipped.map(({ reason }) => reason)).toEqual(
    ["PROPFIND", "no address", "without end", "no address"].map((words) => expect.stringContaining(words)),
  );
});

test("a tool keeps its name when another request comes to share its route", () => {
  const [a, b] = [item("Search", "GET", `${U}/s?q=1`), item("Browse", "GET", `${U}/s`)];
  const earlier = new Map(convert(collection([a])).tools.map(({ key, plan }) => [key, plan.name]));
  expect(convert(collection([b, a]), { earlier }).tools.map(({ key, plan }) => [key, plan.name])).toEqual([
    ["GET /s (Browse)", "shop_browse"],
    ["GET /s", "shop_search"],
  ]);
});

describe("other files of Postman's", () => {
  test.each([
    [{ name: "A", order: [], requests: [] }, "version 1"],
    [{ name: "A", values: [] }, "environment"],
    [collection([]), "no requests"],
  ])("%j", (tree, message) => expect(() => readCollection(tree, "c.json")).toThrow(message));
});

test("the command filters by folder, and keeps an edit when it imports again", async () => {
  const cwd = writeProject({ "c.json": JSON.stringify(shop(U)) });
  const first = await cli(["import", "c.json", "--tag", "orders"], { cwd });
  expect(first.stdout).toContain("Imported 4 of 10 operations into definitions/shop");
  const path = join(cwd, "definitions/shop/shop_list_orders.yaml");
  const edited = `${readFileSync(path, "utf8")}output: { transform: orders }\n`;
  writeFileSync(path, edited);
  const second = await cli(["import", "c.json"], { cwd });
  expect(second.stdout).toContain("(6 created, 3 unchanged)");
  expect(readFileSync(path, "utf8")).toBe(edited);
  const texts = readdirSync(join(path, "..")).map((file) => readFileSync(join(path, "..", file), "utf8"));
  expect(JSON.stringify([first, second, texts])).not.toContain("S3CR3T");
  expect((await cli(["check", "--strict"], { cwd })).status).toBe(0);
});
