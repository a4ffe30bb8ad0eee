import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileTokenStore } from "hermes-compile";
import { expect, test } from "vitest";
import { webRegistryOf } from "../../../support/bundle.js";
import { manualClock } from "../../../support/clock.js";
import { cli, diagnosticsOf, registryOf, toolFiles, writeProject } from "../../../support/project.js";
import { dataOf, expectError, gate, offeredBy } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { arrival, oauth, openedWith, quickRetry, sent, startIssuer } from "../../../support/services.js";

const SERVICE = "definitions/_service.yaml";
const session = { type: "session", tool: "login", token: "sid" };
const logsIn = { method: "POST", url: "/login", body: { password: "${PASSWORD}" } };
const many = (count, call) => Promise.all(Array.from({ length: count }, () => dataOf(call())));

/** An API that takes only the sessions in `live`, and echoes them. `login` and `reply` may answer in its place. */
async function startApi({ login, reply } = {}) {
  const api = await startServer(async (request) => {
    if (request.path !== "/login") {
      const sid = /session-\d+/.exec(JSON.stringify(request.headers))?.[0];
      return (await reply?.(request, sid)) ?? (api.live.has(sid) ? { json: { sid } } : { status: 401, json: {} });
    }
    const sid = `session-000${++api.logins}`;
    api.live.add(sid);
    return (await login?.(sid, request)) ?? { json: { sid } };
  });
  return Object.assign(api, { logins: 0, live: new Set(), env: { API: api.url, PASSWORD: "first-password" } });
}

const projectOf = ({ auth, tool, loginTool, service, more = [] } = {}) => ({
  ...toolFiles([
    { execution: { url: "/x" }, ...tool },
    { name: "login", internal: true, execution: logsIn, ...loginTool },
    ...more,
  ]),
  [SERVICE]: { base_url: "${API}", auth: { ...session, ...auth }, retry: quickRetry, ...service },
});

async function withSession(setup = {}) {
  const api = await startApi(setup);
  const registry = await registryOf([], { env: api.env, ...setup.options }, projectOf(setup));
  return { api, registry, call: (options) => registry.call("t", {}, options) };
}

test("concurrent calls share one login, and one more when it is revoked", async () => {
  const { api, call } = await withSession();
  expect(await many(10, call)).toEqual(Array(10).fill({ sid: "[redacted]" }));
  expect(sent(api, "authorization").slice(0, 2)).toEqual([undefined, "Bearer session-0001"]);
  api.live.clear();
  await many(10, call);
  expect(api.logins).toBe(2);
});

test("a second 401 is the answer", async () => {
  const { api, call } = await withSession({ reply: () => ({ status: 401, json: {} }) });
  await expectError(call(), "http_error", "HTTP 401");
  expect(api.requests.map(({ path }) => path)).toEqual(["/login", "/x", "/login", "/x"]);
});

test.each([
  [{ header: "X-Session" }, "x-session", "session-0001"],
  [{ header: "Authorization" }, "authorization", "session-0001"],
  [{ prefix: "Token" }, "authorization", "Token session-0001"],
  [{ header: "X-Session", prefix: "Token " }, "x-session", "Token session-0001"],
  [{ header: "Cookie", prefix: "sid=" }, "cookie", "theme=dark; sid=session-0001"],
  [{ token: "$headers.authorization" }, "authorization", "Bearer session-0001"],
  [{ header: "Cookie", token: '$headers.`set-cookie`.$substringBefore(";")' }, "cookie", "theme=dark; id=session-0001"],
])("%j is sent, and redacted", async (auth, header, expected) => {
  const { api, call } = await withSession({
    auth,
    service: { headers: { Cookie: "theme=dark" } },
    login: (sid) => ({ json: { sid }, headers: { authorization: `Bearer ${sid}`, "set-cookie": `id=${sid}; Path=/` } }),
  });
  expect(await dataOf(call())).toEqual({ sid: "[redacted]" });
  expect(sent(api, header)[1]).toBe(expected);
});

test("a cookie that is set on a redirect is found", async () => {
  const { call } = await withSession({
    auth: { header: "Cookie", token: '$headers.`set-cookie`.$substringBefore(";")' },
    login: (sid) => ({ status: 302, headers: { location: "/home", "set-cookie": `id=${sid}; Path=/` } }),
    reply: ({ path }) => (path === "/home" ? { json: {} } : undefined),
  });
  await dataOf(call());
});

test("views share a session only if the login's variables are the same, and so do their checks", async () => {
  const { api, registry } = await withSession({
    tool: { check: { url: "/me" } },
    login: (_, { body }) => (body.includes("wrong") ? { status: 403 } : undefined),
  });
  const viewOf = (PASSWORD) => registry.select({ env: { ...api.env, PASSWORD } });
  for (const password of ["first-password", "other-password", "first-password"])
    await dataOf(viewOf(password).call("t"));
  const used = api.requests.filter(({ path }) => path === "/x").map(({ headers }) => headers.authorization.at(-1));
  expect(used).toEqual(["1", "2", "1"]);
  await expectError(viewOf("wrong-password").call("t"), "unavailable", "Logging in with login failed: HTTP 403");
  await expectError(viewOf(undefined).call("t"), "unavailable", "PASSWORD");
  expect(await offeredBy(viewOf(undefined))).toEqual([]);
});

test("a service's check runs in the session, and not before the login", async () => {
  const { api, call } = await withSession({ service: { check: { url: "/me" } } });
  await dataOf(call());
  expect(api.requests.map(({ path }) => path)).toEqual(["/login", "/me", "/x"]);
});

test("a login may have steps, and another kind of token of its own", async () => {
  const issuer = await startIssuer();
  const api = await startApi();
  const project = projectOf({
    loginTool: { execution: { type: "steps", steps: [{ id: "one", tool: "ask" }] }, check: null },
    more: [{ name: "ask", internal: true, check: null, execution: { ...logsIn, auth: oauth } }],
    service: { check: { url: "/me" } },
  });
  const tokenStore = fileTokenStore(writeProject());
  await dataOf((await registryOf([], { env: { ...api.env, ...issuer.env }, tokenStore }, project)).call("t"));
  expect(sent(api, "authorization")).toEqual(["Bearer access-token-1", "Bearer session-0001", "Bearer session-0001"]);
});

test("a login that times out between its steps does not tell what they gave", async () => {
  const clock = manualClock();
  const api = await startApi({ reply: () => ({ hang: true }) });
  const steps = [
    { id: "one", tool: "ask" },
    { id: "two", tool: "verify", until: "ready" },
  ];
  const project = projectOf({
    loginTool: { execution: { type: "steps", steps, timeout: 5 } },
    more: [
      { name: "ask", internal: true, execution: { ...logsIn, auth: null } },
      { name: "verify", internal: true, execution: { url: "/verify", auth: null } },
    ],
  });
  const pending = openedWith([], { env: api.env }, project, { clock }).registry.call("t");
  await arrival(api, 2);
  clock.turn(5_000);
  const { error } = await pending;
  expect(error.code).toBe("timeout");
  expect(error.message).not.toContain("session-0");
});

test("a cursor belongs to the session's credentials, and outlasts its token", async () => {
  const { api, registry } = await withSession({
    tool: {
      execution: { url: "/x", pagination: { type: "cursor", items: "rows", next: "next", param: "at", max_items: 1 } },
    },
    reply: ({ query }, sid) =>
      api.live.has(sid) ? { json: query.has("at") ? { rows: [2] } : { rows: [1], next: "b" } } : undefined,
  });
  const { next_cursor: cursor } = await dataOf(registry.call("t"));
  api.live.clear();
  expect(await dataOf(registry.call("t", { cursor }))).toEqual({ items: [2] });
  const other = registry.select({ env: { ...api.env, PASSWORD: "other-password" } });
  await expectError(other.call("t", { cursor }), "invalid_arguments");
});

test("a stream and a download are sent again after a 401", async () => {
  const cwd = writeProject();
  const { api, registry, call } = await withSession({
    tool: { execution: { url: "/x", stream: { for: "5s" } }, output: { format: "ndjson" } },
    more: [{ name: "save", execution: { url: "/x" }, output: { save_to: "out.json" } }],
    options: { cwd, policy: { filesystem: { allowed_paths: ["."] } } },
  });
  await dataOf(call());
  api.live.clear();
  expect(await dataOf(call())).toEqual({ items: [{ sid: "[redacted]" }], complete: true });
  api.live.clear();
  await dataOf(registry.call("save"));
  expect(api.logins).toBe(3);
});

test("a login is no write, whether it fails or what follows does", async () => {
  const failing = await withSession({
    tool: { execution: { method: "POST", url: "/x" } },
    login: () => ({ reset: true }),
  });
  const { error } = await failing.call();
  expect(error).toMatchObject({ code: "network_error", retryable: true });
  expect(error.message).not.toMatch(/writ/);
  const { call } = await withSession({ reply: () => ({ status: 503 }) });
  expect((await call()).error).toMatchObject({ message: "HTTP 503 Service Unavailable", retryable: true });
});

test.each([
  ["token", "finds nothing in its result, which has sid"],
  ["[sid, sid]", "gives a list"],
  ['sid & "\\n" & sid', "a header cannot hold"],
  ["$number(sid)", "could not be evaluated"],
])("the token %s is refused, and not quoted", async (token, phrase) => {
  const { api, call } = await withSession({ auth: { token } });
  const { error } = await call();
  expect(error.message).toContain(phrase);
  expect(error.message).not.toContain("session-0");
  expect(api.requests).toHaveLength(1);
});

test("the token is read before redaction and the budget, and middleware never sees it", async () => {
  const { api, registry, call } = await withSession({
    auth: { token: "id" },
    loginTool: { max_result_size_chars: 200, output: { transform: '{ "pad": pad, "id": $trim(sid) }' } },
    // The same again, which by then is a known secret.
    login: () => ({ json: { pad: "x".repeat(5000), sid: "session-0001" } }),
    reply: () => (api.logins === 1 ? { status: 401 } : undefined),
  });
  const seen = [];
  registry.use(async (request, next) => {
    seen.push(request.tool);
    return next(request);
  });
  await dataOf(call());
  expect(sent(api, "authorization").at(-1)).toBe("Bearer session-0001");
  expect(seen).toEqual(["t"]);
});

test("a token that expires while calls wait for the only slot is replaced through that slot", async () => {
  const clock = manualClock();
  const api = await startApi({
    reply() {
      if (api.logins === 1) clock.turn(10_000);
    },
  });
  const project = projectOf({ auth: { expires_in: "10s" }, service: { rate_limit: { concurrency: 1 } } });
  const { registry } = openedWith([], { env: api.env }, project, { clock });
  await many(3, () => registry.call("t"));
  expect(api.requests.map(({ path }) => path)).toEqual(["/login", "/x", "/login", "/x", "/x"]);
});

test("the first caller's cancellation leaves the login to the others", async () => {
  const held = gate();
  const { api, call } = await withSession({ login: () => held.opened });
  const aborter = new AbortController();
  const [first, second] = [call({ signal: aborter.signal }), call()];
  await arrival(api);
  aborter.abort();
  await expectError(first, "cancelled");
  held.open();
  await dataOf(second);
  expect(api.logins).toBe(1);
});

test("a redirect to another origin loses the token", async () => {
  const other = await startServer();
  const { call } = await withSession({
    auth: { header: "X-Session" },
    reply: () => ({ status: 302, headers: { location: other.url } }),
  });
  await dataOf(call());
  expect(sent(other, "x-session")).toEqual([undefined]);
});

test("renew_when makes a 401 of a 200, and the write that it refused goes again", async () => {
  const { api, call } = await withSession({
    auth: { renew_when: 'error = "expired"' },
    tool: { execution: { method: "POST", url: "/x" } },
    reply: (_, sid) =>
      sid === "session-0002" && api.requests.length === 4 ? undefined : { json: { error: "expired" } },
  });
  await dataOf(call());
  const { error } = await call();
  expect(error).toMatchObject({
    code: "http_error",
    status: 200,
    message: expect.stringMatching(/^HTTP 200.*expired.*renew_when.*renewed/),
  });
  expect(api.logins).toBe(3);
});

test("a store shares the session between registries, sealed, unless no secret could seal it", async () => {
  const entries = new Map();
  const tokenStore = {
    get: (key) => entries.get(key),
    set: (key, value) => entries.set(key, value),
    lock: (_, work) => work(),
  };
  const api = await startApi();
  const callAnew = async (setup) =>
    dataOf((await registryOf([], { env: api.env, tokenStore }, projectOf(setup))).call("t"));
  await callAnew();
  await callAnew();
  expect(api.logins).toBe(1);
  await callAnew({ loginTool: { execution: { method: "POST", url: "/login" } } });
  expect([...entries.values()]).toEqual([expect.stringMatching(/^v1\./)]);
});

test("a dry run logs nobody in", async () => {
  const api = await startApi();
  const opened = openedWith([], { env: api.env }, projectOf({ auth: { header: "X-Session" } }));
  expect((await dataOf(opened.dryRun("t"))).headers["x-session"]).toBe("[redacted]");
  expect(api.requests).toEqual([]);
});

test("a recording holds no token, even that of the login's own test, and plays back offline", async () => {
  const api = await startApi({ reply: (_, sid) => ({ json: { note: `for ${sid}` } }) });
  const request = { headers: { authorization: "Bearer test-session-token" } };
  const project = projectOf({
    auth: { token: "ticket" },
    tool: { tests: [{ request }] },
    loginTool: { output: { transform: '{ "ticket": sid }' }, tests: [{ name: "logs in" }] },
  });
  const cwd = writeProject(project);
  expect(await cli(["test", "--record", "--yes"], { cwd, env: api.env })).toMatchObject({ status: 0 });
  for (const name of ["t", "login"]) {
    const text = readFileSync(join(cwd, `definitions/${name}.yaml`), "utf8");
    expect(text).toContain("[redacted]");
    expect(text).not.toContain("session-0");
  }
});

test("it works in the web build", async () => {
  const api = await startApi();
  const login = { name: "login", internal: true, execution: { ...logsIn, url: "${API}/login" } };
  const registry = await webRegistryOf([{ execution: { url: "${API}/x", auth: session } }, login], { env: api.env });
  await many(3, () => registry.call("t"));
  expect(api.logins).toBe(1);
});

const stepsTo = (tool) => ({ execution: { type: "steps", steps: [{ id: "one", tool }] } });

test.each([
  [{ auth: { tool: "logon" } }, "unknown_tool", "logon"],
  [{ loginTool: { internal: false } }, "invalid_login", "model"],
  [{ loginTool: { confirm: true } }, "invalid_login", "approval"],
  [
    { loginTool: { parameters: { user: { type: "string", required: true } }, execution: { url: "/{{user}}" } } },
    "invalid_login",
    "needs user",
  ],
  [{ loginTool: { execution: { ...logsIn, auth: session } } }, "invalid_login", "login -> login"],
  [{ loginTool: stepsTo("t") }, "invalid_login", "login -> t -> login"],
])("%j does not build", (setup, code, phrase) => {
  expect(diagnosticsOf(projectOf(setup))).toMatchObject([{ code, message: expect.stringContaining(phrase) }]);
});
