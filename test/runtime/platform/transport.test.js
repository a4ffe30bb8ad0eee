import { once } from "node:events";
import { connect, createServer } from "node:net";
import { Agent } from "undici";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { registryOf } from "../../support/project.js";
import { dataOf, expectError, gate, httpTool } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";
import { arrival, fenceNetwork, text } from "../../support/services.js";

/** A proxy that leads only to `api`, by a tunnel or by a plain request. `seen` logs what it was asked for. */
async function startProxy(api) {
  const seen = [];
  const proxy = await startServer(async ({ url, headers }) => {
    seen.push({ url, headers });
    return { json: await (await fetch(api.url)).json() };
  });
  proxy.server.on("connect", ({ url, headers }, client) => {
    seen.push({ url, headers });
    const upstream = connect(api.server.address().port, "127.0.0.1");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    for (const socket of [client, upstream]) socket.on("error", () => {});
    client.pipe(upstream).pipe(client);
  });
  return { url: proxy.url, seen };
}

async function throughProxy(variables) {
  const api = await startServer({ json: "hello" });
  const proxy = await startProxy(api);
  const registry = await registryOf(
    { execution: { url: "${API}/x" } },
    { env: { API: api.url, ...variables(proxy.url) } },
  );
  expect(await dataOf(registry.call("t"))).toBe("hello");
  return proxy.seen;
}

test.each([
  ["HTTP_PROXY", (url) => ({ HTTP_PROXY: url }), 1],
  ["http_proxy without a scheme", (url) => ({ http_proxy: url.replace("http://", "") }), 1],
  ["NO_PROXY", (url) => ({ HTTP_PROXY: url, NO_PROXY: "127.0.0.1" }), 0],
  ["a range in NO_PROXY", (url) => ({ HTTP_PROXY: url, NO_PROXY: "127.0.0.0/8" }), 0],
  ["HTTPS_PROXY, which is not for http", (url) => ({ HTTPS_PROXY: url }), 0],
])("honours %s", async (_, variables, uses) => {
  expect(await throughProxy(variables)).toHaveLength(uses);
});

test("asks a proxy for a tunnel to an https origin, and a refusal frees the place", async () => {
  const proxy = await startServer();
  const asked = [];
  proxy.server.on("connect", ({ url }, client) => {
    asked.push(url);
    client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  const options = { env: { HTTPS_PROXY: proxy.url }, maxConnections: 1 };
  const registry = await registryOf({ execution: { url: "https://api.test/x", method: "POST" } }, options);
  await Promise.all([1, 2].map(() => expectError(registry.call("t"), "network_error", "403")));
  expect(asked).toEqual(["api.test:443", "api.test:443"]);
});

test("gives a proxy its credentials", async () => {
  const [{ headers }] = await throughProxy((url) => ({ HTTP_PROXY: url.replace("//", "//me:pw@") }));
  expect(headers["proxy-authorization"]).toBe(`Basic ${btoa("me:pw")}`);
});

test("reuses connections across calls, failures and views", async () => {
  const { api, registry } = await httpTool({}, { replies: [{ status: 404, json: {} }, { json: {} }] });
  for (let round = 0; round < 20; round++) await registry.select({}).call("t");
  expect(api.requests).toHaveLength(20);
  expect(api.connections).toBe(1);
});

test("sends through a given dispatcher, and leaves it open", async () => {
  const agent = new Agent();
  onTestFinished(() => agent.destroy());
  const paths = [];
  const dispatcher = agent.compose((dispatch) => (options, handler) => {
    paths.push(options.path);
    return dispatch(options, handler);
  });
  const { api, registry, call } = await httpTool({}, { dispatcher });
  await dataOf(call());
  await registry.close();
  expect(paths).toEqual(["/x"]);
  expect((await agent.request({ origin: api.url, path: "/", method: "GET" })).statusCode).toBe(200);
});

/** Whether a request for `origin` goes to the proxy. The fence keeps a direct one on loopback. */
async function usesProxy(origin, NO_PROXY) {
  const [api, proxy] = [await startServer(), await startServer()];
  fenceNetwork(api, proxy);
  const port = api.server.address().port;
  const env = { API: `${origin}:${port}`, HTTP_PROXY: proxy.url, NO_PROXY: NO_PROXY.replace("PORT", port) };
  const registry = await registryOf({ execution: { url: "${API}/x", retry: false } }, { env });
  const { error } = await registry.call("t");
  vi.restoreAllMocks();
  if (error) expect(error.message).toContain("may not dial ::1");
  return proxy.requests.length > 0;
}

test.each([
  [
    "127.0.0.1",
    "127.0.0.1/32|127.9.9.9/8|126.0.0.0/7|0.0.0.0/0|*|127.0.0.1:PORT|a.test, 10.0.0.0/8 127.0.0.0/24",
    false,
  ],
  ["127.0.0.1", "10.0.0.0/8|127.0.0.2/32|127.0.0.128/25|127.0.0.0/33|127.0.0.0/|::/0|127.0.0.1:1|localhost|0.1", true],
  ["[::1]", "::1|[::1]|0:0:0:0:0:0:0:1|[::1]:PORT|::/127|[::]/64|::1/128", false],
  ["[::1]", "::2|::2/127|fd00::/8|::1/129|0.0.0.0/0|[::1]:1", true],
  ["api.shop.test", "shop.test|.shop.test|*.shop.test|SHOP.test.|api.shop.test:PORT|junk/8,,shop.test", false],
  ["api.shop.test.", "shop.test", false],
  ["api.shop.test", "hop.test|x.api.shop.test|shop.test:1|127.0.0.0/8|.", true],
])("for %s, each NO_PROXY of %s leaves the proxy in use: %s", async (host, lists, expected) => {
  for (const list of lists.split("|")) expect(await usesProxy(`http://${host}`, list), list).toBe(expected);
});

describe.each([
  ["directly", () => ({})],
  ["through a proxy", (api) => ({ API: "http://api.test", HTTP_PROXY: api.url })],
])("%s", (_, route) => {
  const execution = { url: "${API}/{{n}}", retry: false };
  const parameters = { n: { type: "integer", required: true } };

  /** Replies wait for `release`. `numbers` gives the requests in the order that they arrived. */
  async function capped(options, files) {
    const held = gate();
    const api = await startServer(() => held.opened.then(() => ({ json: 1 })));
    const tools = [
      { name: "read", parameters, execution },
      { name: "write", parameters, execution: { ...execution, method: "POST" } },
      { name: "hasty", parameters, execution: { ...execution, method: "POST", timeout: "50ms" } },
    ];
    const registry = await registryOf(tools, { env: { API: api.url, ...route(api) }, ...options }, files);
    const numbers = () => api.requests.map(({ path }) => Number(path.split("/").at(-1)));
    return { api, registry, numbers, release: held.open };
  }

  const policy = (max_connections) => ({ "toolsets.yaml": { policy: { web: { max_connections } } } });

  test.each([
    ["the option", { maxConnections: 3 }, {}],
    ["the policy", {}, policy(3)],
    ["the option, over the policy,", { maxConnections: 3 }, policy(9)],
  ])("%s caps the connections, for views too", async (_, options, files) => {
    const { api, registry, release } = await capped(options, files);
    const calls = Array.from({ length: 20 }, (_, n) => dataOf(registry.select({}).call("read", { n })));
    await arrival(api, 3);
    release();
    await Promise.all(calls);
    expect([api.requests.length, api.connections]).toEqual([20, 3]);
  });

  test("waiting requests keep their order, and one whose call ends never leaves", async () => {
    const { api, registry, numbers, release } = await capped({ maxConnections: 1 });
    const first = registry.call("write", { n: 0 });
    await arrival(api);
    const aborter = new AbortController();
    const cancelled = registry.call("write", { n: -1 }, { signal: aborter.signal });
    const rest = [1, 2, 3, 4].map((n) => registry.call("write", { n }));
    const late = await expectError(registry.call("hasty", { n: -2 }), "timeout", "max_connections allows 1 request");
    expect(late.retryable).toBe(true);
    aborter.abort();
    expect((await expectError(cancelled, "cancelled")).message).not.toContain("may have been applied");
    release();
    await Promise.all([first, ...rest].map(dataOf));
    // A request that left the line did not cost a connection either.
    expect([numbers(), api.connections]).toEqual([[0, 1, 2, 3, 4], 1]);
  });

  test("a failed connection frees its place", async () => {
    const { api, registry } = await capped({ maxConnections: 1 });
    api.replies = [{ reset: true }, { reset: true }, { json: 1 }];
    const results = await Promise.all([0, 1, 2].map((n) => registry.call("read", { n })));
    expect(results.map(({ ok }) => ok)).toEqual([false, false, true]);
  });

  test("close() ends waiting calls, which send nothing", async () => {
    const { api, registry, numbers } = await capped({ maxConnections: 1 });
    const calls = [0, 1, 2].map((n) => registry.call("write", { n }));
    await arrival(api);
    await registry.close();
    for (const call of calls) await expectError(call, "cancelled");
    expect([numbers(), api.connections]).toEqual([[0], 1]);
  });

  test("a reply may have 256 KB of headers", async () => {
    const { api, registry } = await capped();
    api.replies = [20_000, 260_000, 263_000].map((size) => ({ json: size, headers: { "x-long": "a".repeat(size) } }));
    for (const size of [20_000, 260_000]) expect(await dataOf(registry.call("read", { n: 0 }))).toBe(size);
    const error = await expectError(registry.call("read", { n: 0 }), "network_error");
    expect(error).toMatchObject({ retryable: false, message: expect.stringMatching(/headers/i) });
  });
});

test("origins that stall leave connections for the others", async () => {
  const proxy = await startServer(({ url }) => (url.includes("stalled") ? { hang: true } : { json: 1 }));
  const registry = await registryOf(
    { parameters: { host: text }, execution: { url: "http://{{host}}.shop.test/x" } },
    { env: { HTTP_PROXY: proxy.url } },
  );
  for (let count = 0; count < 600; count++) registry.call("t", { host: `stalled${count % 3}` });
  await arrival(proxy, 384);
  await dataOf(registry.call("t", { host: "well" }));
  expect(proxy.requests).toHaveLength(385);
});

test("close() ends a connection whose handshake is not finished", async () => {
  const silent = createServer();
  await once(silent.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => silent.close());
  const registry = await registryOf({ execution: { url: `https://127.0.0.1:${silent.address().port}/x` } });
  registry.call("t");
  const [socket] = await once(silent, "connection");
  socket.on("error", () => {}).resume();
  await registry.close();
  await vi.waitUntil(() => socket.destroyed, 5000);
});

test.each([0, 1.5, "8"])("refuses %j as maxConnections", async (maxConnections) => {
  await expect(httpTool({}, { maxConnections })).rejects.toThrow("maxConnections must be a whole number above 0");
});
