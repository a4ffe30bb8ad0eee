import { createPublicKey, generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeJwt, jwtVerify } from "jose";
import { expect, test } from "vitest";
import { bundleOf, webRegistryOf } from "../../../support/bundle.js";
import { manualClock } from "../../../support/clock.js";
import { cli, diagnosticsOf, toolFiles, writeProject } from "../../../support/project.js";
import { dataOf, expectError, httpTool } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { openedWith, sent, startIssuer } from "../../../support/services.js";

const keyOf = (type, options) => generateKeyPairSync(type, options).privateKey;
const pem = (key, type = "pkcs8", more) => key.export({ type, format: "pem", ...more });
const [rsa, p256, p521, ed] = [
  keyOf("rsa", { modulusLength: 2048 }),
  keyOf("ec", { namedCurve: "P-256" }),
  keyOf("ec", { namedCurve: "P-521" }),
  keyOf("ed25519"),
];
const jwt = { type: "jwt", key: "${KEY}", claims: { iss: "app", tenant: 7, sub: "${USER_ID:-}" } };
const toolWith = (auth, more) => ({ execution: { url: "${API}/x", auth: { ...jwt, ...auth } }, ...more });
const bearersOf = (api) => sent(api, "authorization").map((value) => value.slice("Bearer ".length));
const echo = ({ headers }) => ({ json: { got: headers.authorization } });
const account = JSON.stringify({ type: "service_account", private_key: pem(rsa) }, null, 2);
const files = { "key.pem": `\ufeff${pem(rsa, "pkcs1").replaceAll("\n", "\r\n")}`, "account.json": account };

test.each([
  ["PKCS#8", pem(rsa), rsa, "RS256"],
  ["PKCS#1", pem(rsa, "pkcs1"), rsa, "PS384", "PS384"],
  [
    "SEC1 after its parameters",
    `-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n${pem(p256, "sec1")}`,
    p256,
    "ES256",
  ],
  ["SEC1 of P-521", pem(p521, "sec1"), p521, "ES512"],
  ["Ed25519", pem(ed), ed, "EdDSA"],
  ["spelled-out line breaks", pem(p256).replaceAll("\n", "\\n"), p256, "ES256"],
  ["one line", pem(rsa).replaceAll("\n", " "), rsa, "RS256"],
  ["a file from Windows", "key.pem", rsa, "RS256"],
  ["a service account", account, rsa, "RS256"],
  ["its file", "account.json", rsa, "RS256"],
  ["a shared secret", "a-shared-secret\n", undefined, "HS256", "HS256"],
])("signs with %s", async (_, KEY, key, alg, algorithm) => {
  const options = { replies: echo, env: { KEY }, cwd: writeProject(files) };
  const { api, call } = await httpTool(toolWith({ algorithm, expires_in: "5m" }), options);
  expect(await dataOf(call())).toEqual({ got: "Bearer [redacted]" });
  const { payload, protectedHeader } = await jwtVerify(
    bearersOf(api)[0],
    key ? createPublicKey(key) : Buffer.from(KEY.trim()),
  );
  expect(protectedHeader).toEqual({ alg, typ: "JWT" });
  expect(payload).toEqual({ iss: "app", tenant: 7, iat: expect.any(Number), exp: payload.iat + 300 });
});

test.each([
  [pem(rsa, "pkcs8", { cipher: "aes-128-cbc", passphrase: "word" }), undefined, "encrypted"],
  [pem(createPublicKey(rsa), "spki"), undefined, "public key"],
  [pem(rsa).slice(0, 300), undefined, "cut short"],
  [pem(rsa, "pkcs1").replace(/\n.*\n.*/, ""), undefined, "damaged"],
  [pem(p256), "RS256", 'Set "algorithm" to ES256'],
  [pem(rsa), "HS256", "shared secret"],
  ["a-shared//secret", undefined, "HS256"],
  ["missing.pem", undefined, "does not exist"],
])("an unusable key is named, and not quoted (%#)", async (KEY, algorithm, phrase) => {
  const { api, call } = await httpTool(toolWith({ algorithm }), { env: { KEY } });
  await expectError(call(), "unavailable", "auth.key (from KEY)", phrase);
  expect((await call()).error.message).not.toMatch(/[\w+/]{40}|a-shared/);
  expect(api.requests).toEqual([]);
});

test("a JWT is used until shortly before it expires, and only for its own claims", async () => {
  const [api, clock] = [await startServer(), manualClock()];
  const env = { API: api.url, KEY: pem(p256) };
  const { registry } = openedWith(toolWith(), { env }, {}, { clock });
  for (const ms of [0, 500_000, 50_000]) {
    clock.turn(ms);
    await dataOf(registry.call("t"));
  }
  await dataOf(registry.select({ env: { ...env, USER_ID: "ada" } }).call("t"));
  const [first, second, third, fourth] = bearersOf(api);
  expect(second).toBe(first);
  expect(decodeJwt(third).iat - decodeJwt(first).iat).toBe(550);
  expect(decodeJwt(fourth).sub).toBe("ada");
});

test("it is exchanged once for many calls, and again after a 401", async () => {
  const issuer = await startIssuer();
  const { api, call } = await httpTool(toolWith({ token_url: "${AUTH}/token", params: { scope: "read" } }), {
    env: { ...issuer.env, KEY: pem(rsa) },
  });
  await Promise.all([1, 2, 3].map(() => dataOf(call())));
  expect(bearersOf(api)).toEqual(Array(3).fill("access-token-1"));
  const { assertion, ...form } = Object.fromEntries(new URLSearchParams(issuer.requests[0].body));
  expect(form).toEqual({ grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer", scope: "read" });
  await jwtVerify(assertion, createPublicKey(rsa), { audience: `${issuer.url}/token` });
  api.replies = ({ headers }) => ({ status: headers.authorization.endsWith("-1") ? 401 : 200, json: {} });
  await dataOf(call());
  expect(issuer.requests).toHaveLength(2);
});

test("an assertion that is echoed in a refusal is redacted", async () => {
  const issuer = await startServer(({ body }) => ({ status: 400, json: { error: body } }));
  const { call } = await httpTool(toolWith({ token_url: issuer.url }), { env: { KEY: pem(p256) } });
  await expectError(call(), "http_error", "assertion=[redacted]");
});

test("a dry run reads no key, and a recording holds no token and plays back without one", async () => {
  const [api, issuer] = [await startServer(echo), await startIssuer()];
  const dry = await dataOf(openedWith(toolWith(), { env: { API: api.url, KEY: "missing.pem" } }).dryRun("t"));
  expect(dry.headers.authorization).toBe("Bearer [redacted]");
  const testOf = (token) => [{ request: { headers: { authorization: `Bearer ${token}` } } }];
  const cwd = writeProject(
    toolFiles([
      toolWith({}, { tests: testOf("test-jwt-token") }),
      toolWith({ token_url: "${AUTH}" }, { name: "u", tests: testOf("test-access-token") }),
    ]),
  );
  const env = { API: api.url, AUTH: issuer.url, KEY: pem(p256) };
  expect(await cli(["test", "--record"], { cwd, env })).toMatchObject({ status: 0 });
  for (const name of ["t", "u"])
    expect(readFileSync(join(cwd, `definitions/${name}.yaml`), "utf8")).toMatch(/got: .*\[redacted\]/);
});

test("the web build signs with PEM text, says that it has no files, and leaves the library out when it can", async () => {
  const api = await startServer();
  const registry = await webRegistryOf(toolWith(), { env: { API: api.url, KEY: pem(rsa, "pkcs1") } });
  await dataOf(registry.call("t"));
  await jwtVerify(bearersOf(api)[0], createPublicKey(rsa));
  await expectError(registry.select({ env: { API: api.url, KEY: "key.pem" } }).call("t"), "unavailable", "PEM text");
  expect(await bundleOf({ execution: { url: "${API}" } }, "web")).not.toMatch(/CompactSign|sessionSource/);
});

test.each([
  [{ claims: { exp: 5 } }, "invalid_value"],
  [{ claims: { jti: { $expr: "$random()" } } }, "invalid_value"],
  [{ params: { scope: "a" } }, "conflicting_keys"],
  [{ key: "written-in-the-file", algorithm: "HS256" }, "literal_secret"],
  [{ key: "keys/app.pem" }],
])("%j gives %s", (auth, ...codes) => {
  expect(diagnosticsOf(toolFiles(toolWith(auth))).map(({ code }) => code)).toEqual(codes);
});

test("key_id is the kid, and jti: true gives each JWT an id of its own", async () => {
  const tool = toolWith({ key_id: "${KID:-}", claims: { jti: true } });
  const { api, call, registry } = await httpTool(tool, { env: { KEY: pem(p256), KID: "AB12" } });
  await dataOf(call());
  await dataOf(registry.select({ env: { API: api.url, KEY: pem(p256) } }).call("t"));
  const [first, second] = await Promise.all(bearersOf(api).map((token) => jwtVerify(token, createPublicKey(p256))));
  expect([first.protectedHeader.kid, second.protectedHeader.kid]).toEqual(["AB12", undefined]);
  expect(first.payload.jti).toMatch(/^[\da-f-]{36}$/);
  expect(second.payload.jti).not.toBe(first.payload.jti);
});
