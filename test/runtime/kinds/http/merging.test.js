import { expect, test } from "vitest";
import { registryOf } from "../../../support/project.js";
import { dataOf, expectError, offeredBy } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { oauth, sent, startIssuer, text } from "../../../support/services.js";

const TOKEN = "service-token-value";
const bearer = { type: "bearer", token: "${API_TOKEN}" };

async function service(settings, tools, { files, env, ...options } = {}) {
  const [api, other] = [await startServer(), await startServer()];
  const registry = await registryOf(
    tools,
    { ...options, env: { API: api.url, OTHER: other.url, API_TOKEN: TOKEN, ...env } },
    { "definitions/_service.yaml": { base_url: "${API}/v1", ...settings }, ...files },
  );
  return { api, other, registry };
}

test("nearer settings win, maps merge, null removes and auth is replaced whole", async () => {
  const { api, registry } = await service(
    { auth: bearer, headers: { "X-A": "outer", "X-B": "outer", "X-C": "outer" }, params: { a: 1, b: 1 } },
    [],
    {
      files: {
        "definitions/inner/_service.yaml": {
          auth: { type: "api_key", name: "X-Key", value: "${API_TOKEN}" },
          headers: { "x-b": "inner" },
        },
        "definitions/inner/t.yaml": {
          name: "t",
          description: "A tool.",
          execution: { url: "/x", headers: { "X-C": null }, params: { b: null, c: 3 } },
        },
      },
    },
  );
  await dataOf(registry.call("t"));
  const [{ url, headers }] = api.requests;
  expect(url).toBe("/v1/x?a=1&c=3");
  expect(headers).toMatchObject({ "x-a": "outer", "x-b": "inner", "x-key": TOKEN });
  expect([headers["x-c"], headers.authorization]).toEqual([undefined, undefined]);
});

test("a service's pagination applies only to tools that ask for it, and its output to all", async () => {
  const { api, registry } = await service(
    { pagination: { type: "link", items: "rows" }, output: { error_when: "failed" } },
    [
      { name: "plain", execution: { url: "/x" } },
      { name: "paged", execution: { url: "/x", pagination: true } },
      { name: "short", execution: { url: "/x", pagination: { max_items: 1 } } },
    ],
  );
  api.replies = { json: { rows: [1, 2] } };
  expect(await dataOf(registry.call("plain"))).toEqual({ rows: [1, 2] });
  expect(await dataOf(registry.call("paged"))).toEqual({ items: [1, 2] });
  expect(await dataOf(registry.call("short"))).toEqual({ items: [1], next_cursor: expect.any(String) });
  api.replies = { json: { failed: true } };
  for (const name of ["plain", "paged"]) await expectError(registry.call(name), "api_error");
});

const CREDENTIALS = [
  ["bearer auth", { auth: bearer }],
  ["a key in the query", { auth: { type: "api_key", name: "key", value: "${API_TOKEN}", in: "query" } }],
  ["a key in a cookie", { auth: { type: "api_key", name: "key", value: "${API_TOKEN}", in: "cookie" } }],
  ["a header", { headers: { "X-Pass": "${API_TOKEN}" } }],
  ["a parameter", { params: { pass: "${API_TOKEN}" } }],
];
const carriesToken = ({ url, headers }) => JSON.stringify([url, headers]).includes(TOKEN);

test.each(CREDENTIALS)("%s goes only to the origin of base_url", async (_, settings) => {
  const { api, other, registry } = await service(
    settings,
    [
      { name: "home", check: { url: "/ping" }, execution: { url: "${API}/elsewhere" } },
      { name: "away", check: { url: "${OTHER}/ping" }, execution: { url: "${OTHER}/x" } },
      { name: "any", parameters: { url: text }, execution: { url: "{{url}}" } },
    ],
    { policy: { web: { allow_private_hosts: true } } },
  );
  await dataOf(registry.call("home"));
  await dataOf(registry.call("away"));
  await dataOf(registry.call("any", { url: `${other.url}/y` }));
  // As a careless server does, this one copies the query into its redirect.
  api.replies = ({ query }) => ({ status: 302, headers: { location: `${other.url}/moved?${query}` } });
  await dataOf(registry.call("home"));
  expect(api.requests.map(carriesToken)).toEqual([true, true, true]);
  expect(other.requests.map(({ path }) => path)).toEqual(["/ping", "/x", "/y", "/moved"]);
  expect(other.requests.filter(carriesToken)).toEqual([]);
});

test("a key too short to redact stays behind at a redirect too", async () => {
  const { api, other, registry } = await service(
    CREDENTIALS[1][1],
    { execution: { url: "/x?a=1" } },
    { env: { API_TOKEN: "abc" } },
  );
  api.replies = ({ url }) => ({ status: 302, headers: { location: other.url + url } });
  await dataOf(registry.call("t"));
  expect(other.requests[0].url).toBe("/v1/x?a=1");
});

test("a key in the query follows a redirect on its own origin, once", async () => {
  const { api, registry } = await service(CREDENTIALS[1][1], { execution: { url: "/x?a=1" } });
  const moves = ["/y?b=2", `/z?key=${TOKEN}`].map((location) => ({ status: 301, headers: { location } }));
  api.replies = [...moves, { json: 1 }];
  await dataOf(registry.call("t"));
  expect(api.requests.slice(1).map(({ url }) => url)).toEqual([`/y?b=2&key=${TOKEN}`, `/z?key=${TOKEN}`]);
});

test("an OAuth token is used for a check, and neither fetched nor sent for another origin", async () => {
  const issuer = await startIssuer();
  const { api, other, registry } = await service(
    { auth: oauth },
    [
      { name: "home", check: { url: "/ping" }, execution: { url: "/x" } },
      { name: "away", execution: { url: "${OTHER}/x" } },
    ],
    { env: issuer.env },
  );
  await dataOf(registry.call("away"));
  expect(issuer.requests).toEqual([]);
  expect(await offeredBy(registry)).toEqual(["away", "home"]);
  api.replies = { status: 307, headers: { location: `${other.url}/moved` } };
  await dataOf(registry.call("home"));
  expect(sent(api, "authorization")).toEqual(["Bearer access-token-1", "Bearer access-token-1"]);
  expect(sent(other, "authorization")).toEqual([undefined, undefined]);
});
