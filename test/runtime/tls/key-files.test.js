import { generateKeyPairSync } from "node:crypto";
import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { commandTool, hasBubblewrap, ownTools, stockTools, text } from "../../support/local.js";
import { cli, toolFiles, writeProject } from "../../support/project.js";
import { dataOf, expectError } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";

const newKey = () =>
  generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "pkcs8", format: "pem" });
const key = newKey();
const line = key.split("\n")[2];
const files = { "pki/a.key": key, "pki/b.key": newKey(), "pki/notes.txt": "open" };
const jwt = (key, more) => ({ url: "${API}/x", auth: { type: "jwt", key, ...more } });
const USERS = {
  "a jwt": jwt("${KEY}"),
  "a literal": jwt("pki/a.key"),
  "an optional tls.key": { url: "${API}/x", tls: { cert: "${CERT:-}", key: "${KEY:-}" } },
  SQL: { type: "sql", database: "${DB}", query: "select 1", tls: { cert: "c.pem", key: "${KEY}" } },
};
const read = { name: "rd", parameters: { path: text }, execution: { type: "file", op: "read", path: "{{path}}" } };
const withKey = (execution, options) =>
  stockTools({ files, project: toolFiles({ execution }), env: { KEY: "pki/a.key" }, ...options });

test.each(Object.keys(USERS))("the key file of %s is denied before any call has used it", async (name) => {
  const api = await startServer();
  const tools = [
    { execution: USERS[name] },
    read,
    { name: "up", execution: { method: "PUT", url: "${API}/x", body: { $file: { path: "pki/a.key" } } } },
    { name: "save", execution: { url: "${API}/x" }, output: { save_to: "pki/a.key" } },
  ];
  const { call, at } = await ownTools(tools, { files, env: { API: api.url, KEY: "pki/a.key" } });
  symlinkSync(at("pki/a.key"), at("link"));
  for (const pending of [call("rd", { path: "pki/a.key" }), call("rd", { path: "link" }), call("up"), call("save")])
    await expectError(pending, "blocked", "private key");
  await dataOf(call("rd", { path: "pki/notes.txt" }));
  expect(api.requests).toEqual([]);
});

test("a view's key is denied to the registry too, and allowed_paths can open a key", async () => {
  const tools = [{ execution: USERS["a jwt"] }, read];
  const policy = { filesystem: { allowed_paths: [".", "pki/a.key"] } };
  const { registry, call } = await ownTools(tools, { files, policy, env: { KEY: "pki/a.key" } });
  registry.select({ env: { KEY: "pki/b.key" } });
  await expectError(call("rd", { path: "pki/b.key" }), "blocked", "private key");
  expect(JSON.stringify(await dataOf(call("rd", { path: "pki/a.key" })))).toContain("[redacted]");
});

test("a search passes over it", async () => {
  const { call } = await withKey(USERS["a jwt"]);
  const found = JSON.stringify(await dataOf(call("search_files", { pattern: "BEGIN" })));
  expect([found.includes("a.key"), found.includes("b.key")]).toEqual([false, true]);
});

test.skipIf(!hasBubblewrap)("the sandbox hides it", async () => {
  const script = "cat pki/a.key | wc -c; cat pki/notes.txt; echo x > pki/a.key; true";
  const tools = [
    { execution: USERS["a jwt"] },
    commandTool({ argv: ["sh", "-c", script], sandbox: true }, { name: "c" }),
  ];
  const { call, read } = await ownTools(tools, { files, env: { KEY: "pki/a.key", PATH: process.env.PATH } });
  expect(JSON.stringify(await dataOf(call("c")))).toContain('"0\\nopen');
  expect(read("pki/a.key")).toBe(key);
});

test("it is redacted in another tool's reply, and by the line in a program's output", async () => {
  const api = await startServer({ json: { key } });
  const tools = [
    { execution: USERS["a jwt"] },
    { name: "get", execution: { url: api.url } },
    commandTool({ argv: ["sed", "-n", "3p", "pki/a.key"] }, { name: "c" }),
  ];
  const { registry } = await ownTools(tools, { files, env: { KEY: "pki/a.key", PATH: process.env.PATH } });
  for (const name of ["get", "c"]) {
    const shown = await registry.dispatch(name, {});
    expect([shown.includes("[redacted]"), shown.includes(line)]).toEqual([true, false]);
  }
});

test.each([
  ["pki/nope", "pki/nope, which does not exist"],
  ["/run/none/signing_key", "/run/none/signing_key, which does not exist"],
  ["AuthKey_X7.p8", "AuthKey_X7.p8, which does not exist"],
  ["pki/notes.txt", "pki/notes.txt, which is not PEM"],
  [Buffer.from(key).toString("base64"), "If it is in base64, decode it"],
  ["/k9Zq+Xw3/Tt7rPq0Lm2", "HS256"],
])("a wrong key is shown only if it is a path (%#)", async (KEY, phrase) => {
  const api = await startServer();
  const { call } = await ownTools({ execution: USERS["a jwt"] }, { files, env: { API: api.url, KEY } });
  const { message } = await expectError(call("t"), "unavailable", phrase);
  expect(message.includes(KEY)).toBe(phrase.includes(KEY));
});

test("a variable that another tool has as a shared secret stays one", async () => {
  const api = await startServer();
  const tools = [{ execution: USERS["a jwt"] }, { name: "hs", execution: jwt("${KEY}", { algorithm: "HS256" }) }];
  const { call } = await ownTools(tools, { env: { API: api.url, KEY: "hunter22.key" } });
  expect((await expectError(call("t"), "unavailable")).message).not.toContain("hunter22");
});

test("doctor tries the keys of JWTs, and looks for sockets", async () => {
  const tools = [
    { name: "good", execution: jwt("pki/a.key") },
    { name: "unfit", execution: jwt("pki/a.key", { algorithm: "RS256" }) },
    { name: "lost", execution: jwt("${KEY}") },
    { name: "absent", execution: { url: "${API}/x", socket: "no.sock" } },
    { name: "plain", execution: { url: "${API}/x", socket: "pki/notes.txt" } },
  ];
  const cwd = writeProject({ ...files, ...toolFiles(tools) });
  const { stdout } = await cli(["doctor", "--json"], {
    cwd,
    env: { API: (await startServer()).url, KEY: "pki/c.key" },
  });
  const errors = JSON.parse(stdout).findings.filter(({ severity }) => severity === "error");
  expect(Object.fromEntries(errors.map(({ tools, hint }) => [tools, hint]))).toEqual({
    unfit: expect.stringContaining("cannot sign with RS256"),
    lost: expect.stringContaining("pki/c.key, which does not exist"),
    absent: expect.stringContaining("no.sock does not exist"),
    plain: expect.stringContaining("is not a socket"),
  });
});
