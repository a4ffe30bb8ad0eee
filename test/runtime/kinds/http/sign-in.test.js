import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileTokenStore } from "hermes-compile";
import { expect, onTestFinished, test, vi } from "vitest";
import { webRegistryOf } from "../../../support/bundle.js";
import { cli, diagnosticsOf, registryOf, writeProject } from "../../../support/project.js";
import { dataOf, expectError } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { userIssuer } from "../../../support/user-issuer.js";

const KEY = "k".repeat(32);
const redirectUri = "https://app.example/callback";
const SHARED = {
  type: "oauth2",
  authorization_url: "${API}/authorize?access_type=offline",
  device_url: "${API}/device",
  token_url: "${API}/token",
  client_id: "app",
  client_secret: "${CLIENT_SECRET:-}",
  scopes: ["read", "write"],
};
const tool = (name, more) => ({ name, description: "A tool.", execution: { url: `/${name}` }, ...more });
const filesWith = (auth, more) => ({
  "toolsets.yaml": { context: { user: { type: "string" } } },
  "definitions/crm/_service.yaml": { base_url: "${API}", toolset: "crm", auth: { ...SHARED, ...auth } },
  "definitions/crm/me.yaml": tool("me", more),
  "definitions/crm/echo.yaml": tool("echo"),
});
const PER_USER = { user: "{{@context.user}}" };
const as = (user) => ({ context: { user } });

function sharedStore() {
  const [entries, locks] = [new Map(), new Map()];
  const reach = () => {
    if (store.isDown) throw new Error("no route");
  };
  const store = {
    entries,
    get: async (key) => reach() ?? entries.get(key),
    set: async (key, value) => reach() ?? (value === undefined ? entries.delete(key) : entries.set(key, value)),
    lock(key, work) {
      const result = (locks.get(key) ?? Promise.resolve()).then(work);
      locks.set(
        key,
        result.catch(() => {}),
      );
      return result;
    },
  };
  return store;
}

/** Each registry that `open` gives stands for a process. */
async function setUp(files = filesWith(PER_USER)) {
  const [issuer, store] = [userIssuer(), sharedStore()];
  const api = await startServer(issuer.answer);
  const open = (env, options) =>
    registryOf([], { env: { API: api.url, HERMES_TOKEN_KEY: KEY, ...env }, tokenStore: store, ...options }, files);
  const registry = await open();
  const begin = (user, on = registry) => dataOf(on.beginSignIn("crm", { redirectUri, ...as(user) }));
  const signIn = async (user, on = registry) =>
    dataOf(on.completeSignIn("crm", issuer.consent((await begin(user, on)).url, user), as(user)));
  const me = (user, on = registry) => on.call("me", {}, as(user));
  return { issuer, store, api, open, registry, begin, signIn, me };
}

test("a sign-in begins in one process, ends in another, and serves that user alone until the sign-out", async () => {
  const { issuer, api, open, registry, begin, me } = await setUp();
  await expectError(me("ann"), "sign_in_required", "You are not signed in to crm");
  const { url } = await begin("ann");
  expect(api.requests).toEqual([]);
  expect(Object.fromEntries(new URL(url).searchParams)).toMatchObject({
    access_type: "offline",
    response_type: "code",
    scope: "read write",
    code_challenge_method: "S256",
  });
  const other = await open();
  await dataOf(other.select(as("ann")).completeSignIn("crm", new URL(issuer.consent(url, "ann"))));
  expect(await dataOf(me("ann"))).toEqual({ user: "ann" });
  await expectError(me("bob"), "sign_in_required");
  expect(await dataOf(other.signOut("crm", as("ann")))).toEqual({ wasSignedIn: true });
  await expectError(me("ann"), "sign_in_required");
  expect(await dataOf(registry.signOut("crm", as("ann")))).toEqual({ wasSignedIn: false });
});

test("a callback that is wrong, another user's, denied, used or late gets its own answer", async () => {
  const { issuer, api, registry, begin, me } = await setUp();
  const complete = (callback, user = "ann") => registry.completeSignIn("crm", callback, as(user));
  const { url, state } = await begin("ann");
  const callback = issuer.consent(url, "ann");
  await expectError(complete(callback.replace(state, "x".repeat(43))), "invalid_state", "not known");
  await expectError(complete("/callback?code=1"), "invalid_state", "no state");
  await expectError(complete(undefined), "invalid_state");
  await expectError(complete(state), "invalid_arguments", "no code");
  await expectError(complete(callback, "bob"), "wrong_user");
  await expectError(registry.completeSignIn("crm", callback), "unavailable", 'lacks "user"');
  await expectError(complete(`?error=access_denied&state=${(await begin("ann")).state}`), "sign_in_denied");
  await expectError(
    complete(`error=invalid_scope&state=${(await begin("ann")).state}`),
    "sign_in_failed",
    "invalid_scope",
  );
  expect(api.requests).toEqual([]);

  const results = await Promise.all([complete(callback), complete(callback)]);
  expect(results.map(({ error }) => error?.code)).toEqual([undefined, "invalid_state"]);
  const late = issuer.consent((await begin("bob")).url, "bob");
  const now = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 601_000);
  onTestFinished(() => now.mockRestore());
  await expectError(complete(late, "bob"), "invalid_state", "has expired");
  expect(api.requests).toHaveLength(1);
  await expectError(me("bob"), "sign_in_required");
});

test("a mistake of the program is named", async () => {
  const { registry, me } = await setUp(filesWith({ ...PER_USER, device_url: undefined }));
  await expectError(registry.beginSignIn("cmr", as("ann")), "unavailable", "crm");
  await expectError(registry.beginSignIn("crm", as("ann")), "invalid_arguments", "redirectUri");
  await expectError(registry.beginSignIn("crm", { ...as("ann"), redirectUri: "/x" }), "invalid_arguments");
  await expectError(registry.select({ env: {} }).signOut("crm", as("ann")), "unavailable", "API");
  await expectError(me(""), "unavailable", "names no user");
  await expectError(
    (await registryOf([tool("t", { execution: { url: "${A}" } })])).signOut("crm"),
    "unavailable",
    "no service",
  );
});

test("a sign-in that would serve everybody is not begun for one user", async () => {
  const { registry } = await setUp(filesWith({}));
  await expectError(registry.beginSignIn("crm", { redirectUri, ...as("ann") }), "unavailable", "every user");
  await dataOf(registry.beginSignIn("crm", { redirectUri }));
});

test("a step and a write say that a sign-in is needed, also after a 401", async () => {
  const { issuer, registry, signIn } = await setUp({
    ...filesWith(PER_USER),
    "definitions/crm/add.yaml": tool("add", { execution: { method: "POST", url: "/add" } }),
    "definitions/both.yaml": tool("both", { execution: { type: "steps", steps: [{ id: "a", tool: "add" }] } }),
  });
  await expectError(registry.call("both", {}, as("ann")), "sign_in_required", "not signed in to crm");
  await signIn("ann");
  issuer.grants.get("ann").isRevoked = true;
  await expectError(registry.call("add", {}, as("ann")), "sign_in_required", "has ended");
});

async function setUpSteps(later, options) {
  const steps = (name, list) => tool(name, { execution: { type: "steps", steps: list } });
  const flow = steps("flow", [
    { id: "first", tool: "note" },
    { id: "later", ...later },
  ]);
  const made = await setUp({
    ...filesWith(PER_USER),
    "definitions/note.yaml": tool("note", { execution: { method: "POST", url: "${NOTES}/note" } }),
    "definitions/inner.yaml": steps("inner", [{ id: "a", tool: "me" }]),
    "definitions/flow.yaml": { ...flow, parameters: { sync: { type: "boolean", default: true } }, ...options },
  });
  const [notes, asked] = [await startServer({ json: { sync: true } }), []];
  const registry = await made.open({ NOTES: notes.url }, { approve: (call) => asked.push(call) > 0 });
  return { ...made, notes, asked, flow: (args) => registry.call("flow", args, as("ann")) };
}

test.each([[{ tool: "me" }], [{ tool: "inner" }], [{ tool: "me", when: "args.sync" }]])(
  "steps neither ask nor write if the later step %j lacks a sign-in",
  async (later) => {
    const { flow, notes, asked, signIn } = await setUpSteps(later, { confirm: true });
    await expectError(flow(), "sign_in_required", "not signed in to crm");
    expect([notes.requests, asked]).toEqual([[], []]);
    await signIn("ann");
    expect(await dataOf(flow())).toEqual({ user: "ann" });
  },
);

test.each([[{ tool: "me", when: "args.sync" }], [{ tool: "me", on_error: "continue" }]])(
  "a step that the call can do without needs no sign-in: %j",
  async (later) => {
    const { flow, notes } = await setUpSteps(later);
    await dataOf(flow({ sync: false }));
    expect(notes.requests).toHaveLength(1);
  },
);

test("a need for a sign-in that shows only after a write advises no retry", async () => {
  const { flow } = await setUpSteps({ tool: "me", when: "steps.first.sync" });
  const { error } = await flow();
  expect(error).toMatchObject({ code: "sign_in_required", retryable: false });
  expect(error.message).toMatch(/^Something has been written already, so do not repeat.*Please sign in/);
  expect(error.message).not.toMatch(/again/);
});

test("with `issuer`, the code of a callback that names another or none is not spent", async () => {
  const { issuer, api, registry, begin, me } = await setUp(filesWith({ ...PER_USER, issuer: "${API}" }));
  const complete = async (more) =>
    registry.completeSignIn("crm", issuer.consent((await begin("ann")).url, "ann") + more, as("ann"));
  await expectError(complete("&iss=https://other.example"), "sign_in_failed", "another issuer");
  await expectError(complete(`&iss=${api.url}/`), "sign_in_failed", "another issuer");
  await expectError(complete("&iss=https://other.example&error=access_denied"), "sign_in_failed", "another issuer");
  await expectError(complete(""), "sign_in_failed", "no issuer");
  expect(api.requests).toEqual([]);
  await dataOf(complete(`&iss=${encodeURIComponent(api.url)}`));
  expect(await dataOf(me("ann"))).toEqual({ user: "ann" });
});

test("a recording uses the stored sign-in, and holds none of its tokens", async () => {
  const { issuer, api, open, signIn } = await setUp();
  const cwd = writeProject(filesWith(PER_USER));
  await signIn("ann", await open({ HERMES_TOKEN_KEY: undefined }, { tokenStore: fileTokenStore(cwd) }));
  issuer.expire("ann");
  const called = await cli(["call", "echo", "--context", "user=ann", "--record"], { cwd, env: { API: api.url } });
  expect(called).toMatchObject({ status: 0 });
  const recorded = readFileSync(join(cwd, "definitions/crm/echo.yaml"), "utf8");
  expect(recorded).toContain("bearer:");
  expect(issuer.issued.filter((secret) => (recorded + called.stdout + called.stderr).includes(secret))).toEqual([]);
  expect((await cli(["test"], { cwd })).stdout).toContain("1 passed");
});

test("the values of `user` do not run together", async () => {
  const files = filesWith({ user: "{{@context.org}}{{@context.user}}" });
  files["toolsets.yaml"].context.org = { type: "string" };
  const { registry, signIn, me } = await setUp(files);
  await signIn("bc", registry.select({ context: { org: "a" } }));
  await expectError(me("c", registry.select({ context: { org: "ab" } })), "sign_in_required");
});

test("the device flow waits for the user, and tells of a refusal", async () => {
  const { issuer, api, open, registry, me } = await setUp();
  issuer.device = { error: "authorization_pending" };
  const { state, ...shown } = await dataOf(registry.beginSignIn("crm", as("ann")));
  expect(shown).toMatchObject({ url: "https://a.example/", userCode: "AB-12" });
  const completing = (await open()).completeSignIn("crm", state, as("ann"));
  await vi.waitFor(() => expect(api.requests.length).toBeGreaterThan(2));
  issuer.device = { user: "ann" };
  await dataOf(completing);
  expect(await dataOf(me("ann"))).toEqual({ user: "ann" });
  for (const [error, code] of Object.entries({ access_denied: "sign_in_denied", expired_token: "invalid_state" })) {
    issuer.device = { error };
    const begun = await dataOf(registry.beginSignIn("crm", as("bob")));
    await expectError(registry.completeSignIn("crm", begun.state, as("bob")), code);
  }
});

test("processes share one refresh, and a revoked grant asks for a new sign-in", async () => {
  const { issuer, open, registry, signIn, me } = await setUp();
  await signIn("ann");
  const both = [registry, await open()];
  issuer.expire("ann");
  await Promise.all(Array.from({ length: 20 }, (_, index) => dataOf(me("ann", both[index % 2]))));
  expect(issuer).toMatchObject({ refreshes: 1, reuses: 0 });
  issuer.grants.get("ann").isRevoked = true;
  await expectError(me("ann"), "sign_in_required", "has ended");
  await signIn("ann");
  await dataOf(me("ann", both[1]));
});

test("nobody is signed out while the issuer or the store is down", async () => {
  const { issuer, store, api, registry, begin, signIn, me } = await setUp();
  await signIn("ann");
  const callback = issuer.consent((await begin("bob")).url, "bob");
  issuer.expire("ann");
  api.replies = (request) =>
    request.path === "/token" ? { status: 503, json: { error: "invalid_grant" } } : issuer.answer(request);
  await expectError(me("ann"), "http_error", "sign-in server", "503");
  await expectError(registry.completeSignIn("crm", callback, as("bob")), "http_error", "503");
  api.replies = issuer.answer;
  store.isDown = true;
  await expectError(me("ann"), "unavailable", "token store");
  await expectError(registry.signOut("crm", as("ann")), "unavailable", "token store");
  store.isDown = false;
  await dataOf(registry.completeSignIn("crm", callback, as("bob")));
  await dataOf(me("ann"));
});

test("a rotated token is not used until it is stored, and is not lost", async () => {
  const { issuer, store, api, open, signIn, me } = await setUp();
  await signIn("ann");
  issuer.expire("ann");
  api.replies = (request) => {
    store.isDown ||= request.path === "/token";
    return issuer.answer(request);
  };
  await expectError(me("ann"), "unavailable", "token store");
  expect(api.requests.at(-1).path).toBe("/token");
  [api.replies, store.isDown] = [issuer.answer, false];
  const other = await open();
  await dataOf(me("ann", other));
  issuer.expire("ann");
  await dataOf(me("ann", other));
  expect(issuer).toMatchObject({ refreshes: 2, reuses: 0 });
});

test("close() waits for a refresh that has left", async () => {
  const { issuer, api, open, registry, signIn, me } = await setUp();
  await signIn("ann");
  issuer.expire("ann");
  const closed = new Promise((resolve) => {
    api.replies = async (request) => {
      const reply = issuer.answer(request);
      if (request.path !== "/token") return reply;
      resolve(registry.close());
      return new Promise((send) => setTimeout(send, 50, reply));
    };
  });
  await expectError(me("ann"), "cancelled");
  await closed;
  await dataOf(me("ann", await open()));
  expect(issuer).toMatchObject({ refreshes: 1, reuses: 0 });
});

test("entries need the key, outlive a client's secret, and open under no other user's name", async () => {
  const { store, open, signIn, me } = await setUp();
  await signIn("ann");
  const ann = [...store.entries.values()].at(-1);
  await dataOf(me("ann", await open({ CLIENT_SECRET: "a-new-secret" })));
  await expectError(me("ann", await open({ HERMES_TOKEN_KEY: undefined })), "unavailable", "HERMES_TOKEN_KEY");
  await expectError(me("ann", await open({ HERMES_TOKEN_KEY: "short" })), "unavailable", "too short");
  await expectError(me("ann", await open({ HERMES_TOKEN_KEY: "n".repeat(32) })), "unavailable", "another key");
  await dataOf(me("ann", await open({ HERMES_TOKEN_KEY: `${"n".repeat(32)},${KEY}` })));
  await signIn("bob");
  store.entries.set([...store.entries.keys()].at(-1), ann);
  await expectError(me("bob"), "unavailable", "damaged");
});

test("no token, code or verifier is in a result, an error, the trace or the store", async () => {
  const { issuer, store, api, open, begin, signIn } = await setUp();
  const seen = [];
  const registry = await open({}, { onTrace: (event) => seen.push(event) });
  await signIn("ann", registry);
  issuer.expire("ann");
  seen.push(await dataOf(registry.call("echo", {}, as("ann"))));
  api.replies = ({ body }) => {
    issuer.issued.push(new URLSearchParams(body).get("code_verifier"));
    return { status: 400, json: { error: "invalid_request", error_description: body } };
  };
  seen.push(await registry.completeSignIn("crm", issuer.consent((await begin("bob")).url, "bob"), as("bob")));
  const text = JSON.stringify([seen, [...store.entries]]);
  expect(text).toMatch(/"type":"token".*REDACTED.*invalid_request/is);
  expect(issuer.issued.filter((secret) => text.includes(secret))).toEqual([]);
});

test("memory and the project's file need no key from the variables", async () => {
  const { open, signIn, me } = await setUp();
  const folder = writeProject();
  const keyless = (tokenStore) => open({ HERMES_TOKEN_KEY: undefined }, { tokenStore });
  const inMemory = await keyless(undefined);
  await signIn("ann", inMemory);
  await dataOf(me("ann", inMemory));
  await signIn("bob", await keyless(fileTokenStore(folder)));
  await dataOf(me("bob", await keyless(fileTokenStore(folder))));
  const keyFile = join(folder, ".hermes-compile/sign-in.key");
  expect(statSync(keyFile).mode & 0o777).toBe(0o600);
  expect(readFileSync(join(folder, ".hermes-compile/tokens.json"), "utf8")).not.toContain(
    readFileSync(keyFile, "utf8").trim(),
  );
});

test.each([[{}], [PER_USER]])("a check does not hide a tool from a user who has yet to sign in (%j)", async (auth) => {
  const { me } = await setUp(filesWith(auth, { check: { url: "/me" } }));
  await expectError(me("ann"), "sign_in_required");
});

test("the web build signs in", async () => {
  const issuer = userIssuer();
  const api = await startServer(issuer.answer);
  const me = tool("me", { execution: { url: "${API}/me", auth: SHARED } });
  const registry = await webRegistryOf([me], { env: { API: api.url } });
  const { url } = await dataOf(registry.beginSignIn("me", { redirectUri }));
  await dataOf(registry.completeSignIn("me", issuer.consent(url, "ann")));
  issuer.expire("ann");
  expect(await dataOf(registry.call("me"))).toEqual({ user: "ann" });
});

test("offline tests need no sign-in, and doctor and explain say who must log in", async () => {
  const tests = [{ context: { user: "ann" }, response: { body: { user: "ann" } }, expect: { user: "ann" } }];
  const cwd = writeProject(filesWith(PER_USER, { tests }));
  const run = (...args) => cli(args, { cwd, env: { API: "http://127.0.0.1:9" } });
  const [tested, doctor, explained] = await Promise.all([
    run("test"),
    run("doctor"),
    run("explain", "me", "--context", "user=ann"),
  ]);
  expect(tested.stdout).toContain("1 passed");
  expect(doctor.stdout).toMatch(/warning: Each user must sign in to crm.*login crm --context user=/s);
  expect(explained.stdout).toContain("This user is not signed in to crm");
});

test.each([
  [{ refresh_token: "${R}" }, "conflicting_keys"],
  [{ ...PER_USER, authorization_url: undefined, device_url: undefined }, "missing_key"],
  [{ issuer: "${API}", authorization_url: undefined }, "missing_key"],
  [{ user: "{{name}}" }, "unknown_parameter"],
  [{ authorization_url: "/authorize" }, "invalid_url"],
])("%j does not build", (auth, code) => {
  const files = filesWith(auth, { parameters: { name: { type: "string" } } });
  expect(JSON.stringify(diagnosticsOf(files))).toContain(code);
});
