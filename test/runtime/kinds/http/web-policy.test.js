import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { classifyAddress } from "../../../../dist/runtime/platform/addresses.js";
import { dataOf, expectError } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { fenceNetwork, openedWith, sent, text } from "../../../support/services.js";

test.each([
  ["public", "8.8.8.8 172.32.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808"],
  ["loopback", "127.0.0.1 127.255.0.3 ::1 ::ffff:127.0.0.1 ::ffff:7f00:1 64:ff9b::7f00:1"],
  ["private", "10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1 fd00::1"],
  ["link-local", "169.254.1.1 fe80::1 fe80::1%eth0"],
  ["reserved", "0.0.0.0 :: 224.0.0.1 255.255.255.255 192.0.2.1 198.18.0.1 ff02::1 fec0::1 2002:7f00:1:: 2001:db8::1"],
  ["invalid", "example.test 1.2.3.4.5"],
])("classifies %s addresses", (kind, addresses) => {
  for (const address of addresses.split(" ")) expect(classifyAddress(address), address).toBe(kind);
});

/** Only ever classified: the fence keeps every socket on loopback. */
const PUBLIC = "8.8.8.8";
const NAMES = { "inner.test": ["127.0.0.1"], "public.test": [PUBLIC], "mixed.test": [PUBLIC, "127.0.0.1"] };

/** `fetch` takes its address from an argument, and `fixed` is for `host`. Every name leads to one of two servers. */
async function guarded({ web, host = "127.0.0.1", viaProxy, execution } = {}) {
  const [api, other] = [await startServer(), await startServer()];
  fenceNetwork(api, other);
  const at = (name, server = api) => server.url.replace("127.0.0.1", name);
  const { registry } = openedWith(
    [
      { name: "fetch", parameters: { url: text }, execution: { url: "{{url}}", retry: false, ...execution } },
      { name: "fixed", execution: { url: "${API}/x" } },
    ],
    { policy: { web }, env: { API: at(host), API_TOKEN: "secret-token-value", HTTP_PROXY: viaProxy && other.url } },
    {},
    { lookUpHost: async (name) => NAMES[name] ?? Promise.reject(new Error("no such name")) },
  );
  return { api, other, at, fetch: (url) => registry.call("fetch", { url }), fixed: () => registry.call("fixed") };
}

test("a host from an argument may not be loopback, however it is written", async () => {
  const { api, at, fetch } = await guarded();
  for (const host of [
    "127.0.0.1",
    "127.1",
    "2130706433",
    "0x7f.0.0.1",
    "[::ffff:127.0.0.1]",
    "LOCALHOST.",
    "a.localhost",
    "inner.test",
    "mixed.test",
  ])
    expect(await expectError(fetch(at(host)), "blocked", "loopback")).toMatchObject({ retryable: false });
  for (const url of [api.url.replace("http", "ftp"), at("me:pw@127.0.0.1"), "/x"])
    await expectError(fetch(url), "invalid_arguments");
  expect(api.connections).toBe(0);
});

test("a fixed host is trusted, and its connection is not lent to an argument", async () => {
  const { api, at, fetch, fixed } = await guarded({ host: "inner.test" });
  await dataOf(fixed());
  await expectError(fetch(at("inner.test")), "blocked");
  expect(api.requests).toHaveLength(1);
});

test.each([
  ["inner.test", true],
  ["public.test", false],
])("a redirect from %s to a private host is followed: %s", async (host, followed) => {
  const { api, other, at, fixed } = await guarded({ host });
  for (const target of ["127.0.0.1", "inner.test"]) {
    api.replies = { status: 302, headers: { location: at(target, other) } };
    expect((await fixed()).error?.code).toBe(followed ? undefined : "blocked");
  }
  expect(other.requests).toHaveLength(followed ? 2 : 0);
});

test("behind a proxy the target is judged, and plain http goes in absolute form", async () => {
  const { other: proxy, at, fetch } = await guarded({ viaProxy: true });
  for (const host of ["inner.test", "127.0.0.1", "unknown.test"]) await expectError(fetch(at(host)), "blocked");
  await dataOf(fetch(`${at("public.test")}/a?b=1`));
  expect(proxy.requests.map(({ method, url }) => `${method} ${url}`)).toEqual([`GET ${at("public.test")}/a?b=1`]);
  proxy.replies = { status: 302, headers: { location: at("inner.test") } };
  await expectError(fetch(at("public.test")), "blocked");
  expect(proxy.requests).toHaveLength(2);
});

test("guarded and trusted requests to an origin share its cap", async () => {
  const {
    other: proxy,
    at,
    fetch,
    fixed,
  } = await guarded({ host: "public.test", viaProxy: true, web: { max_connections: 2 } });
  let [open, most] = [0, 0];
  proxy.replies = async () => {
    most = Math.max(most, ++open);
    await sleep(20);
    open--;
    return { json: 1 };
  };
  await Promise.all(Array.from({ length: 12 }, (_, n) => dataOf(n % 2 ? fixed() : fetch(at("public.test")))));
  expect(most).toBeLessThanOrEqual(2);
});

test("a host from an argument never gets a secret", async () => {
  const web = { allow_private_hosts: true };
  const secret = "${API_TOKEN}";
  const { api, fetch } = await guarded({
    web,
    execution: {
      auth: { type: "bearer", token: secret },
      headers: { "X-Key": secret, "X-Plain": "1" },
      params: { key: secret },
    },
  });
  await dataOf(fetch(api.url));
  expect(sent(api, "x-plain")).toEqual(["1"]);
  expect(JSON.stringify(api.requests)).not.toContain("secret-token");
});

test("blocked_domains covers subdomains, fixed hosts and redirects", async () => {
  const { api, at, fetch, fixed } = await guarded({
    host: "api.bad.test",
    web: { allow_private_hosts: true, blocked_domains: ["Bad.test"] },
  });
  for (const call of [fixed(), fetch(at("bad.test")), fetch(at("a.BAD.test."))])
    await expectError(call, "blocked", "blocked_domains");
  await dataOf(fetch(at("notbad.test")));
  api.replies = { status: 302, headers: { location: at("bad.test") } };
  await expectError(fetch(at("notbad.test")), "blocked", "blocked_domains");
  expect(api.requests).toHaveLength(2);
});

test("allowed_domains binds arguments and redirects, not fixed hosts", async () => {
  const { api, at, fetch, fixed } = await guarded({
    web: { allow_private_hosts: true, allowed_domains: ["good.test"] },
  });
  await dataOf(fixed());
  await dataOf(fetch(at("docs.good.test")));
  await expectError(fetch(at("good.test.evil.test")), "blocked", "allowed_domains");
  api.replies = { status: 302, headers: { location: at("evil.test") } };
  await expectError(fixed(), "blocked", "allowed_domains");
});

test("rate_limit and user_agent apply to every tool", async () => {
  const { api, fetch, fixed } = await guarded({
    web: { allow_private_hosts: true, rate_limit: 2, user_agent: "Mine/1" },
  });
  await dataOf(fixed());
  await dataOf(fetch(api.url));
  await expectError(fixed(), "rate_limited");
  expect(sent(api, "user-agent")).toEqual(["Mine/1", "Mine/1"]);
});
