import { withToolSearch } from "hermes-compile";
import { mcpHandler } from "hermes-compile/mcp";
import { CompactSign, generateKeyPair, UnsecuredJWT } from "jose";
import { expect, onTestFinished, test, vi } from "vitest";
import { AUDIENCE, startIssuer } from "../../../support/jwt-issuer.js";
import { dataIn, listen, modernCall, send, spawnHttp, until } from "../../../support/mcp.js";
import { cli, registryOf, toolFiles, writeProject } from "../../../support/project.js";
import { codeRegistry, codeTool, echoTool, never } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";

const METADATA = "https://tools.example.com/.well-known/oauth-protected-resource/mcp";
const LAYOUT = {
  context: {
    user_id: { type: "integer", claim: "sub" },
    org: { type: "string", claim: "https://example.com/org" },
    roles: { type: "array", items: { type: "string" }, claim: "realm.roles" },
  },
  toolsets: {
    open: { tools: ["me"] },
    reader: { tools: ["read"], includes: ["open"], scopes: ["read"] },
    admin: { tools: ["wipe"], includes: ["reader"], scopes: ["admin", "write"] },
    wrapper: { includes: ["admin"] },
    everything: { tools: ["*"] },
  },
};
const TOOLS = [
  { name: "me", description: "The context.", execution: { type: "expression" }, output: { transform: "$context" } },
  echoTool("read"),
  echoTool("wipe"),
  { name: "flow", description: "Steps.", execution: { type: "steps", steps: [{ id: "first", tool: "wipe" }] } },
  { name: "face", description: "A face.", extends: "wipe" },
];
const bearer = (token) => ({ headers: { authorization: `Bearer ${token}` } });
const rpc = (method, params) => ({ jsonrpc: "2.0", id: 1, method, params });

async function setUp({
  issuerOptions,
  selection,
  present = (view) => view,
  options,
  tools = TOOLS,
  layout = LAYOUT,
} = {}) {
  const issuer = await startIssuer(issuerOptions);
  onTestFinished(issuer.close);
  const registry = await registryOf(tools, selection, { "toolsets.yaml": layout });
  const ran = [];
  registry.use((call, next) => ran.push(call.tool) && next(call));
  const settings = { issuer: issuer.url, audience: AUDIENCE, ...options };
  const { url } = await listen(present(registry), settings);
  const call = async (claims, name = "me", args = {}, more) =>
    modernCall(url, name, args, {
      ...bearer(typeof claims === "string" ? claims : await issuer.sign(claims)),
      ...more,
    });
  const names = async (scope) =>
    (await send(url, { ...bearer(await issuer.sign({ scope })), body: rpc("tools/list") })).result.tools.map(
      ({ name }) => name,
    );
  return { issuer, registry, ran, url, settings, call, names };
}

test("a request without a token is led to the metadata, which needs no issuer", async () => {
  const { url, issuer } = await setUp();
  const { status, headers } = await modernCall(url, "me", {});
  expect([status, headers["www-authenticate"]]).toEqual([
    401,
    `Bearer resource_metadata="${METADATA}", scope="admin read write"`,
  ]);
  for (const path of [new URL(METADATA).pathname, "/.well-known/oauth-protected-resource"])
    expect(await (await fetch(new URL(path, url), { headers: { origin: "https://app.example" } })).json()).toEqual({
      resource: AUDIENCE,
      authorization_servers: [issuer.url],
      scopes_supported: ["admin", "read", "write"],
    });
  expect(issuer.requests).toEqual([]);
});

test("a call that lacks a value names the claim that gives it", async () => {
  const { call } = await setUp({ tools: [...TOOLS.slice(1), { ...TOOLS[0], output: { transform: "$context.org" } }] });
  const { result } = await call({ sub: "7" });
  expect(JSON.parse(result.content[0].text).error).toContain('must have the claim "https://example.com/org"');
});

test("a bad token gets 401 with its cause, and nothing runs", async () => {
  const { issuer, call, ran } = await setUp();
  const now = Date.now() / 1000;
  const stranger = (await generateKeyPair("ES256")).privateKey;
  const cases = [
    ["not a JWT", "opaque"],
    ["expired", issuer.sign({ exp: now - 1 })],
    ["no expiry", issuer.sign({ exp: undefined })],
    ["not valid yet", issuer.sign({ nbf: now + 60 })],
    ["another audience", issuer.sign({ aud: "https://tools.example.com/other" })],
    ["another audience", issuer.sign({ aud: undefined })],
    ["another issuer", issuer.sign({ iss: "https://other.example.com" })],
    ["public-key", new UnsecuredJWT(issuer.claims()).encode()],
    ["public-key", issuer.sign({}, { alg: "HS256" }, new Uint8Array(32))],
    ["not signed by", issuer.sign({}, {}, stranger)],
    ["not signed by", issuer.sign({}, { kid: "unknown" }, stranger)],
    ["not an access token", issuer.sign({}, { typ: "logout+jwt" })],
    ["not an access token", issuer.sign({ nonce: "n" }, { typ: "JWT" })],
    ["not an access token", issuer.sign({ typ: "Refresh" }, { typ: undefined })],
    ["bound to a key", issuer.sign({ cnf: { jkt: "x" } })],
    ["no sub", issuer.sign({ sub: undefined })],
  ];
  for (const [cause, token] of cases) {
    const { status, headers } = await call(await token);
    expect([cause, status]).toEqual([cause, 401]);
    expect(headers["www-authenticate"]).toMatch(
      new RegExp(`^Bearer error="invalid_token".*${cause}.*resource_metadata="${METADATA}"`),
    );
  }
  expect(ran).toEqual([]);
  expect((await call(await issuer.sign({ aud: ["other", AUDIENCE] }, { typ: "JWT" }))).status).toBe(200);
});

test("a token that was verified is refused once it expires, and keys are not trusted for ever", async () => {
  const { issuer, call } = await setUp();
  const [token, withdrawn] = [await issuer.sign({ exp: Date.now() / 1000 + 60 }), await issuer.sign()];
  expect((await call(token)).status).toBe(200);
  await issuer.rotate();
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 601_000 });
  onTestFinished(() => vi.useRealTimers());
  expect([(await call(token)).status, (await call(withdrawn)).status]).toEqual([401, 401]);
});

test("a new key is taken up at once, and unknown keys do not flood the issuer", async () => {
  const { issuer, call } = await setUp({
    issuerOptions: { path: "/realm", metadataPath: "/realm/.well-known/openid-configuration" },
  });
  expect((await call({})).status).toBe(200);
  for (const kid of ["next", "next"]) {
    await issuer.rotate(kid);
    expect((await call({})).status).toBe(200);
  }
  const tokens = await Promise.all(Array.from({ length: 40 }, (_, at) => issuer.sign({}, { kid: `${at}` })));
  for (const token of tokens) expect((await call(token)).status).toBe(401);
  expect(issuer.requests.filter((path) => path === "/keys").length).toBeLessThan(20);
});

test("while the issuer is down or is another, nobody is let in, and the server recovers", async () => {
  const onError = vi.fn();
  const { issuer, call, ran } = await setUp({ options: { onError } });
  issuer.isDown = true;
  expect(await call({})).toMatchObject({
    status: 503,
    headers: { "retry-after": "2" },
    error: { message: expect.stringContaining(issuer.url) },
  });
  Object.assign(issuer, { isDown: false, metadata: { issuer: "https://other.example.com" } });
  expect((await call({})).status).toBe(503);
  expect(onError.mock.calls.join("\n")).toMatch(/answered 502.*\n.*is about the issuer/);
  expect(ran).toEqual([]);
  issuer.metadata = {};
  expect((await call({})).status).toBe(200);
});

test("claims fill the context in its declared types, and never as another user", async () => {
  const { call, issuer } = await setUp();
  const { result } = await call({ "https://example.com/org": 7, realm: { roles: "staff" } });
  expect(dataIn(result)).toEqual({ user_id: 42, org: "7", roles: ["staff"] });
  for (const sub of ["042", "4.2e1", "alice"]) expect(dataIn((await call({ sub })).result).code).toBe("unavailable");
  const text = JSON.stringify(issuer.claims({ sub: 0 })).replace('"sub":0', '"sub":9007199254740993');
  const token = await new CompactSign(Buffer.from(text)).setProtectedHeader({ alg: "ES256" }).sign(issuer.privateKey());
  expect(dataIn((await call(token)).result)).toEqual({ user_id: "9007199254740993" });
});

test.each([[undefined], [["wrapper", "everything"]]])(
  "scopes decide what is offered, with the toolsets %j",
  async (enabledToolsets) => {
    const { names, call, registry, ran } = await setUp({ selection: { enabledToolsets } });
    expect(await names("other admin")).toEqual(["me"]);
    expect(await names("read")).toEqual(["me", "read"]);
    expect((await registry.explain("wipe")).reasons.map(({ message }) => message).join()).toContain("admin and write");
    registry.alias("wipe", { name: "again" });
    expect(await names("admin write")).toEqual(["again", "face", "flow", "me", "wipe"]);
    for (const name of ["wipe", "flow", "face", "again"]) {
      const { status, headers } = await call({ scope: "read admin" }, name);
      expect([status, headers["www-authenticate"]]).toEqual([
        403,
        expect.stringMatching(/"insufficient_scope".*scope="admin write"/),
      ]);
    }
    expect(ran).toEqual([]);
    expect((await call({ scp: ["admin", "write"] }, "flow")).result.isError).toBeUndefined();
  },
);

test("a toolset's scopes cover what is served only through it, and a tool that is not served is not challenged for", async () => {
  const { names, call } = await setUp({ selection: { enabledToolsets: ["reader"] } });
  expect([await names(""), await names("read")]).toEqual([[], ["me", "read"]]);
  expect((await call({}, "wipe")).error.code).toBe(-32602);
});

test("tool search neither finds nor runs a tool whose scopes are lacking", async () => {
  const { call } = await setUp({ present: withToolSearch });
  const found = async (scope) => JSON.stringify((await call({ scope }, "tool_search", { query: "wipe" })).result);
  expect(await found("admin write")).toContain("wipe");
  expect(await found("read")).not.toContain('"name":"wipe"');
  expect((await call({}, "tool_describe", { name: "wipe" })).result.isError).toBe(true);
  expect((await call({}, "tool_call", { name: "wipe" })).status).toBe(403);
  expect(dataIn((await call({}, "tool_call", { name: "me" })).result)).toEqual({ user_id: 42 });
});

test("an approval and a cancellation hold across a user's tokens, and for no other user", async () => {
  const { call, registry, url, issuer } = await setUp();
  const signals = [];
  registry.register(codeTool({ name: "pay", confirm: true, handler: () => "paid" }));
  registry.register(codeTool({ name: "wait", handler: (_, { signal }) => signals.push(signal) && never() }));
  const { requestState } = (await call({}, "pay")).result;
  const yes = { requestState, inputResponses: { approval: { action: "accept", content: {} } } };
  expect((await call({ sub: "43" }, "pay", {}, yes)).error.code).toBe(-32602);
  expect((await call({}, "pay", {}, yes)).result.content[0].text).toContain("paid");

  const post = async (sub, body) => send(url, { ...bearer(await issuer.sign({ sub })), body });
  const cancel = { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 1 } };
  const waiting = post("42", rpc("tools/call", { name: "wait" }));
  await until(() => signals.length > 0);
  await post("43", cancel);
  expect(signals[0].aborted).toBe(false);
  await post("42", cancel);
  expect(dataIn((await waiting).result).code).toBe("cancelled");
});

test("a cursor holds across a user's tokens, and the API never sees a token", async () => {
  const api = await startServer({ json: { items: [1, 2], next: "more" } });
  const pagination = { type: "cursor", items: "items", next: "next", param: "after", max_pages: 1 };
  const tools = [
    { name: "list", description: "Lists.", execution: { url: `${api.url}/{{@context.user_id}}`, pagination } },
  ];
  const { call, issuer } = await setUp({ tools, layout: { context: LAYOUT.context } });
  const token = await issuer.sign();
  const cursor = dataIn((await call(token, "list")).result).next_cursor;
  expect(dataIn((await call({ sub: "43" }, "list", { cursor })).result).code).toBe("invalid_arguments");
  expect((await call({}, "list", { cursor })).result.isError).toBeUndefined();
  expect(api.requests).toHaveLength(2);
  expect(JSON.stringify(api.requests)).not.toContain(token.split(".")[2]);
});

test("mcpHandler has the same guards, at any path", async () => {
  const { registry, settings, issuer } = await setUp();
  const handler = mcpHandler(registry, { ...settings, maxBodyBytes: 500 });
  const headers = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    ...bearer(await issuer.sign()).headers,
  };
  const post = ({ url = "https://tools.example.com/api/tools", name = "me", body, ...more } = {}) =>
    handler(
      new Request(url, {
        method: "POST",
        headers: { ...headers, ...more },
        body: body ?? JSON.stringify(rpc("tools/call", { name })),
      }),
    );
  expect(await (await post()).text()).toContain('"user_id":42');
  const refusals = [
    [401, { authorization: "" }],
    [403, { name: "wipe" }],
    [403, { url: "https://other.example.com/mcp" }],
    [403, { origin: "https://other.example.com" }],
    [413, { body: " ".repeat(501) }],
    [415, { "content-type": "text/plain" }],
    [400, { body: "{" }],
  ];
  for (const [status, request] of refusals) expect((await post(request)).status).toBe(status);
  expect((await (await handler(new Request(METADATA))).json()).resource).toBe(AUDIENCE);

  registry.register(codeTool({ name: "slow", handler: () => new Promise((done) => setTimeout(done, 50, "finished")) }));
  const running = await post({ name: "slow" });
  await handler.close();
  expect(await running.text()).toContain("finished");
  expect((await post()).status).toBe(503);
});

test("options that would leave a server open are refused", async () => {
  const { registry, settings, issuer } = await setUp();
  expect(() => mcpHandler(registry, { issuer: settings.issuer })).toThrow("need each other");
  expect(() => mcpHandler(registry, { ...settings, issuer: "http://id.example.com" })).toThrow("https://");
  const { url } = await listen({ ...registry, select: () => registry }, settings);
  expect((await modernCall(url, "me", {}, bearer(await issuer.sign()))).status).toBe(500);
  await expect(listen({ ...registry, invoke: (...args) => registry.invoke(...args) }, settings)).rejects.toThrow(
    "not a wrapper",
  );
  expect((await cli(["serve", "--http", "0", "--issuer", settings.issuer])).stderr).toContain("needs --audience");
});

test("the command takes static tokens beside an issuer's, logs neither, and warns of a shared account", async () => {
  const issuer = await startIssuer();
  onTestFinished(issuer.close);
  const auth = { type: "oauth2", device_url: `${issuer.url}/d`, token_url: `${issuer.url}/t`, client_id: "app" };
  const signingIn = (name, user) => ({
    name,
    description: "A tool.",
    execution: { url: issuer.url, auth: { ...auth, user } },
  });
  const tools = [...TOOLS, signingIn("common"), signingIn("personal", "{{@context.user_id}}")];
  const directory = writeProject({ ...toolFiles(tools), "toolsets.yaml": LAYOUT });
  const BOT = "a-static-token-of-some-length";
  const served = await spawnHttp(
    ["-C", directory, "--issuer", issuer.url, "--audience", AUDIENCE, "--token-env", "BOT=reader"],
    { BOT },
  );
  const token = await issuer.sign();
  expect(dataIn((await modernCall(served.url, "me", {}, bearer(token))).result)).toEqual({ user_id: 42 });
  expect((await modernCall(served.url, "read", {}, bearer(BOT))).result.isError).toBeUndefined();
  expect((await modernCall(served.url, "read", {}, bearer(await issuer.sign({ sub: "BOT" })))).status).toBe(403);
  expect((await modernCall(served.url, "me", {})).headers["www-authenticate"]).toContain('scope="admin read write"');
  await until(() => served.stderr.includes('"caller":"BOT"'));
  expect(served.stderr).toContain('"caller":"42"');
  expect(served.stderr).toContain("All users share one account at common, whose");
  expect(served.stderr).not.toMatch(new RegExp(`${BOT}|${token.split(".")[2]}`));
});

test("a call through mcpHandler stops when its request is aborted or its answer is dropped", async () => {
  const signals = [];
  const handler = mcpHandler(codeRegistry([{ handler: (_, { signal }) => signals.push(signal) && never() }]));
  onTestFinished(() => handler.close());
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const body = JSON.stringify(rpc("tools/call", { name: "t" }));
  for (const [at, leave] of [(aborter) => aborter.abort(), (_, response) => response.body.cancel()].entries()) {
    const aborter = new AbortController();
    const response = await handler(
      new Request("http://localhost/mcp", { method: "POST", headers, body, signal: aborter.signal }),
    );
    await until(() => signals[at]);
    await leave(aborter, response);
    await vi.waitFor(() => expect(signals[at].aborted).toBe(true), { timeout: 10_000 });
  }
});
