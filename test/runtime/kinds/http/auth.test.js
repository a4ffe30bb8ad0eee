import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test, vi } from "vitest";
import { registryOf } from "../../../support/project.js";
import { dataOf, expectError, httpTool } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { oauth, quickRetry, sent, startIssuer } from "../../../support/services.js";

const PASS = "p@ss word/&+value";
const echo = ({ url, headers }) => ({ json: { url, headers } });
const key = (place) => ({ type: "api_key", name: "X-Key", value: "${PASS}", in: place });

test.each([
  [{ type: "bearer", token: "${PASS}" }, ({ headers }) => headers.authorization, `Bearer ${PASS}`],
  [
    { type: "basic", username: "me", password: "${PASS}" },
    ({ headers }) => headers.authorization,
    `Basic ${btoa(`me:${PASS}`)}`,
  ],
  [key("header"), ({ headers }) => headers["x-key"], PASS],
  [key("query"), ({ query }) => query.get("X-Key"), PASS],
  [key("cookie"), ({ headers }) => headers.cookie, `X-Key=${PASS}`],
])("sends and redacts %j", async (auth, read, expected) => {
  const { api, call } = await httpTool({ execution: { auth } }, { replies: echo, env: { PASS } });
  const shown = JSON.stringify(await dataOf(call()));
  expect(read(api.requests[0])).toBe(expected);
  expect(shown).toContain("[redacted]");
  for (const form of [PASS, encodeURIComponent(PASS), btoa(`me:${PASS}`)]) expect(shown).not.toContain(form);
});

async function withOAuth({ issue, auth, execution, env, ...options } = {}) {
  const issuer = await startIssuer(issue);
  const tool = { execution: { auth: { ...oauth, ...auth }, retry: quickRetry, ...execution } };
  return { issuer, ...(await httpTool(tool, { ...options, env: { ...issuer.env, ...env } })) };
}
const formsOf = (issuer) => issuer.requests.map(({ body }) => Object.fromEntries(new URLSearchParams(body)));

test("client credentials go as Basic, or in the form when asked", async () => {
  const basic = await withOAuth({ auth: { scopes: ["read", "write"] } });
  await dataOf(basic.call());
  expect(formsOf(basic.issuer)).toEqual([{ grant_type: "client_credentials", scope: "read write" }]);
  expect(sent(basic.issuer, "authorization")).toEqual([`Basic ${btoa("app:app-secret-value")}`]);
  const inBody = await withOAuth({ auth: { client_auth: "body" } });
  await dataOf(inBody.call());
  expect(formsOf(inBody.issuer)[0]).toMatchObject({ client_id: "app", client_secret: "app-secret-value" });
  expect(sent(inBody.issuer, "authorization")).toEqual([undefined]);
});

test("concurrent calls share one token, and one renewal when it is revoked", async () => {
  const { issuer, api, call } = await withOAuth();
  const burst = () => Promise.all(Array.from({ length: 20 }, () => dataOf(call())));
  await burst();
  await dataOf(call());
  expect(issuer.requests).toHaveLength(1);
  api.replies = ({ headers }) => (headers.authorization === "Bearer access-token-1" ? { status: 401 } : { json: 1 });
  await burst();
  expect(issuer.requests).toHaveLength(2);
});

test("a token is replaced shortly before its lifetime is over", async () => {
  const { api, call } = await withOAuth();
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  for (const seconds of [0, 3560, 20]) {
    vi.setSystemTime(Date.now() + seconds * 1000);
    await dataOf(call());
  }
  expect(sent(api, "authorization").map((value) => value.at(-1))).toEqual(["1", "1", "2"]);
});

test.each([
  [0, 2],
  ["3600", 1],
  [null, 1],
])("with expires_in %j, two calls take %i tokens", async (expires_in, count) => {
  const { issuer, call } = await withOAuth({ issue: () => ({ expires_in }) });
  await dataOf(call());
  await dataOf(call());
  expect(issuer.requests).toHaveLength(count);
});

test.each([
  ["a form", { headers: { "content-type": "text/plain" }, body: "access_token=a%2Bb-token&expires_in=3600\n" }],
  ["JSON with a byte order mark", { body: '\ufeff{"access_token":"a+b-token"}' }],
  ["compressed JSON", { headers: { "content-encoding": "gzip" }, body: gzipSync('{"access_token":"a+b-token"}') }],
])("a token is read from %s", async (_, reply) => {
  const { issuer, api, call } = await withOAuth();
  issuer.replies = reply;
  await dataOf(call());
  expect(sent(api, "authorization")).toEqual(["Bearer a+b-token"]);
});

test.each([
  [undefined, ["1", "2"]],
  [3600, ["1", "1"]],
])("after a 403 to a token whose lifetime is %s, two calls use the tokens %j", async (expires_in, tokens) => {
  const { api, call } = await withOAuth({ issue: () => ({ expires_in }), replies: [{ status: 403 }, { json: 1 }] });
  await expectError(call(), "http_error", "403");
  await dataOf(call());
  expect(sent(api, "authorization").map((value) => value.at(-1))).toEqual(tokens);
});

test("a second 401 is the answer, also for a write, and shows neither token", async () => {
  const { api, call } = await withOAuth({
    execution: { method: "POST" },
    replies: { status: 401, json: { message: "access-token-1 and access-token-2 are no good" } },
  });
  const error = await expectError(call(), "http_error", "[redacted] and [redacted]");
  expect(error).toMatchObject({ status: 401, retryable: false });
  expect(api.requests).toHaveLength(2);
});

test.each([
  [{ status: 401, json: { error: "invalid_client app-secret-value" } }, "http_error", false, 1],
  [{ status: 503 }, "http_error", true, 3],
  [{ reset: true }, "network_error", true, 3],
  [{ json: { token: "misplaced-secret" } }, "invalid_response", false, 1],
])(
  "a token endpoint that gives %j fails the call, and is asked again by the next",
  async (reply, code, retryable, tries) => {
    const { issuer, api, call } = await withOAuth({ execution: { method: "POST" } });
    const working = issuer.replies;
    issuer.replies = reply;
    const error = await expectError(call(), code, "OAuth token");
    expect(error.message).not.toMatch(/app-secret|misplaced/);
    expect([error.retryable, issuer.requests.length, api.requests.length]).toEqual([retryable, tries, 0]);
    issuer.replies = working;
    await dataOf(call());
  },
);

test("views share a token only if they have the same credentials", async () => {
  const { issuer, api, registry, call } = await withOAuth();
  const view = (APP_SECRET) => registry.select({ env: { ...issuer.env, API: api.url, APP_SECRET } });
  await dataOf(call());
  for (const secret of ["another-secret", issuer.env.APP_SECRET, "another-secret"])
    await dataOf(view(secret).call("t"));
  expect(sent(api, "authorization").map((value) => value.at(-1))).toEqual(["1", "2", "1", "2"]);
});

const rotating = {
  auth: { refresh_token: "${REFRESH}" },
  env: { REFRESH: "refresh-token-0" },
  issue: (count) => ({ refresh_token: `refresh-token-${count}`, expires_in: 0 }),
};
const spent = (issuer) => formsOf(issuer).map((form) => form.refresh_token);

test("a rotated refresh token is used next, reported and redacted", async () => {
  const onToken = vi.fn();
  const { issuer, call } = await withOAuth({ ...rotating, onToken, replies: { json: "refresh-token-1" } });
  expect([await dataOf(call()), await dataOf(call())]).toEqual(["[redacted]", "[redacted]"]);
  expect(spent(issuer)).toEqual(["refresh-token-0", "refresh-token-1"]);
  expect(onToken.mock.calls.map(([{ variable, refreshToken }]) => `${variable}=${refreshToken}`)).toEqual([
    "REFRESH=refresh-token-1",
    "REFRESH=refresh-token-2",
  ]);
});

test("storing the new refresh token in its variable does not start another round", async () => {
  const { issuer, call } = await withOAuth({
    ...rotating,
    issue: () => ({ refresh_token: "refresh-token-1" }),
    onToken: ({ env, variable, refreshToken }) => Object.assign(env, { [variable]: refreshToken }),
  });
  await dataOf(call());
  await dataOf(call());
  expect(issuer.requests).toHaveLength(1);
});

test.each([[undefined], [() => Promise.reject(new Error("disk full"))]])(
  "a rotation that is not stored warns",
  async (onToken) => {
    const warnings = [];
    const { call } = await withOAuth({ ...rotating, onToken, onWarning: ({ code }) => warnings.push(code) });
    await dataOf(call());
    expect(warnings).toEqual(["token_not_stored"]);
  },
);

test("tools with different scopes never spend a refresh token twice", async () => {
  const [issuer, api] = [await startIssuer(rotating.issue), await startServer()];
  const names = ["read", "write", "admin"];
  const registry = await registryOf(
    names.map((name) => ({
      name,
      execution: { url: "${API}/x", auth: { ...oauth, ...rotating.auth, scopes: [name] } },
    })),
    { env: { ...issuer.env, ...rotating.env, API: api.url }, onToken() {} },
  );
  await Promise.all(names.map((name) => dataOf(registry.call(name))));
  expect(spent(issuer)).toEqual(["refresh-token-0", "refresh-token-1", "refresh-token-2"]);
  expect(new Set(sent(api, "authorization")).size).toBe(3);
});

test("a token that expires while its call is queued is replaced before the request leaves", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const { issuer, api, call } = await withOAuth({ execution: { rate_limit: { concurrency: 1 } } });
  api.replies = ({ headers }) => {
    if (headers.authorization !== `Bearer access-token-${issuer.requests.length}`) return { status: 401 };
    vi.setSystemTime(Date.now() + 3_600_000);
    return { json: 1 };
  };
  await Promise.all([1, 2, 3].map(() => dataOf(call())));
  expect(sent(api, "authorization").map((value) => value.at(-1))).toEqual(["1", "2", "3"]);
});

test.each([{}, { refresh_token: "${REFRESH}" }])("params are sent, and keep tokens apart (%j)", async (grant) => {
  const params = { audience: "${AUDIENCE}", resource: ["a", "b"], tenant: "${TENANT:-}" };
  const env = { AUDIENCE: "one", REFRESH: "refresh-value" };
  const { issuer, api, registry } = await withOAuth({ auth: { ...grant, params }, env });
  for (const AUDIENCE of ["one", "two", "one"])
    await dataOf(registry.select({ env: { ...issuer.env, ...env, API: api.url, AUDIENCE } }).call("t"));
  expect(issuer.requests[1].body).toMatch(/&audience=two&resource=a&resource=b$/);
  expect(sent(api, "authorization").map((value) => value.at(-1))).toEqual(["1", "2", "1"]);
});

test("params may name another grant, and its password is a secret", async () => {
  const params = { grant_type: "password", username: "me", password: "${WORD}" };
  const { issuer, call } = await withOAuth({ auth: { params }, env: { WORD: PASS }, replies: { json: PASS } });
  expect(await dataOf(call())).toBe("[redacted]");
  expect(formsOf(issuer)).toEqual([{ ...params, password: PASS }]);
});

test.each([
  ["$status = 403 and code = 190", { status: 403, json: { code: 190 } }],
  ['$contains($headers.location, "signin")', { status: 302, headers: { location: "/signin" } }],
  ['$ = "expired"', { status: 500, body: "expired", headers: { "content-type": "text/plain" } }],
])("renew_when: %s gets a new token, and leaves no write in doubt", async (renew_when, refusal) => {
  const { issuer, call } = await withOAuth({ auth: { renew_when }, execution: { method: "POST" }, replies: refusal });
  expect((await call()).error).toMatchObject({ code: "http_error", message: expect.stringMatching(/^HTTP/) });
  expect(issuer.requests).toHaveLength(2);
});
