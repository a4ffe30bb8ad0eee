import { cpSync, existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileTokenStore } from "hermes-compile";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { connect, dataIn } from "../../support/mcp.js";
import { cli, loadModule, root, run, toolFiles, writeProject } from "../../support/project.js";
import { firstTokenOf, ROTATING_AUTH, startRotatingApi } from "../../support/rotating-issuer.js";
import { dataOf, expectError, gate, httpTool } from "../../support/runtime.js";
import { arrival, oauth, startIssuer } from "../../support/services.js";

const tool = { execution: { url: "${API}/me", auth: ROTATING_AUTH } };
const paged = { name: "paged", execution: { ...tool.execution, pagination: { type: "offset", max_items: 1 } } };
const module = await loadModule(toolFiles([tool, paged]));

function open(options) {
  const registry = module.createRegistry({ onWarning() {}, ...options });
  onTestFinished(() => registry.close());
  return registry;
}

/** What a program would write over its own database. */
function customStore() {
  const [entries, queues] = [new Map(), new Map()];
  return {
    entries,
    get: (key) => entries.get(key),
    set: (key, value) => (value === undefined ? entries.delete(key) : entries.set(key, value)),
    lock(key, work) {
      const turn = (queues.get(key) ?? Promise.resolve()).then(work);
      queues.set(
        key,
        turn.catch(() => {}),
      );
      return turn;
    },
  };
}

const saveInVariable = ({ env, variable, refreshToken }) => Object.assign(env, { [variable]: refreshToken });

describe("in memory", () => {
  test("1,200 long-lived views outlast many rotations", async () => {
    const api = await startRotatingApi({ lifetime: 0 });
    const registry = open({ env: {} });
    const views = Array.from({ length: 1200 }, (_, user) => registry.select({ env: api.envOf(user) }));
    for (let round = 0; round < 10; round++) {
      const results = await Promise.all(views.slice(0, round % 9 ? 20 : undefined).map((view) => view.call("t")));
      expect(results.filter(({ data }, user) => data?.user !== String(user))).toEqual([]);
    }
  });

  test("a view that has been idle finds the line that another has moved on", async () => {
    const api = await startRotatingApi({ lifetime: 0 });
    const env = api.envOf("u");
    const registry = open({ env, onToken: saveInVariable });
    await dataOf(registry.call("t"));
    const idle = registry.select({ env: Object.freeze({ ...env }) });
    await dataOf(idle.call("t"));
    for (let round = 0; round < 20; round++) await dataOf(registry.call("t"));
    await dataOf(idle.call("t"));
  });
});

describe.each([
  ["a program's own store", customStore],
  ["the file", () => fileTokenStore(writeProject())],
])("registries that share %s", (_, makeStore) => {
  test("refresh one at a time, and use one another's tokens", async () => {
    const [api, tokenStore] = [await startRotatingApi(), makeStore()];
    const registries = [1, 2, 3].map(() => open({ env: api.envOf("u"), tokenStore }));
    for (let round = 1; round <= 4; round++) {
      await Promise.all(registries.flatMap((registry) => [1, 2].map(() => dataOf(registry.call("t")))));
      expect(api.rotations.get("u")).toBe(round);
      api.expire("u");
    }
  });

  test("stay on one line when onToken has put a later token in the variable of one", async () => {
    const [api, tokenStore] = [await startRotatingApi({ lifetime: 0 }), makeStore()];
    const saved = api.envOf("u");
    const onToken = (token) => saveInVariable({ ...token, env: saved });
    for (let round = 0; round < 12; round++)
      for (const env of [api.envOf("u"), { ...saved }]) {
        await dataOf(open({ env, tokenStore, onToken }).call("t"));
      }
    expect(api.rotations.get("u")).toBe(24);
  });

  test("follow a new value of the variable, and keep their token when the client's secret changes", async () => {
    const [api, tokenStore] = [await startRotatingApi(), makeStore()];
    const userWith = async (changes) =>
      (await dataOf(open({ env: { ...api.envOf("u"), ...changes }, tokenStore }).call("t"))).user;
    expect(await userWith({})).toBe("u");
    expect(await userWith({ REFRESH: firstTokenOf("v") })).toBe("v");
    expect(await userWith({ APP_SECRET: "another-secret" })).toBe("u");
    expect(api.rotations.get("u")).toBe(2);
  });

  test("all drop a token with no lifetime that one of them saw refused", async () => {
    const [api, tokenStore] = [await startRotatingApi({ lifetime: null }), makeStore()];
    const call = () => open({ env: api.envOf("u"), tokenStore }).call("t");
    api.reply = () => (api.rotations.get("u") === 1 ? { status: 403 } : { json: 1 });
    await expectError(call(), "http_error", "403");
    expect(await dataOf(call())).toBe(1);
  });

  test("take one another's cursors over rotations, and nobody else's", async () => {
    const [api, tokenStore] = [await startRotatingApi({ lifetime: 0 }), makeStore()];
    api.reply = (_, { query }) => ({ json: [1, 2, 3].slice(query.get("offset")) });
    const env = api.envOf("u");
    const { next_cursor: cursor } = await dataOf(open({ env, tokenStore, onToken: saveInVariable }).call("paged"));
    expect((await dataOf(open({ env, tokenStore }).call("paged", { cursor }))).items).toEqual([2]);
    await expectError(open({ env: api.envOf("v"), tokenStore }).call("paged", { cursor }), "invalid_arguments");
  });
});

describe("a store that fails", () => {
  const broken = () => Promise.reject(new Error("disk full"));

  test.each(["get", "set", "lock"])("in %s keeps a refresh token from being spent", async (method) => {
    const [api, tokenStore] = [await startRotatingApi(), customStore()];
    const spy = vi.spyOn(tokenStore, method).mockImplementation(broken);
    const registry = open({ env: api.envOf("u"), tokenStore });
    expect(await expectError(registry.call("t"), "unavailable", "disk full")).toMatchObject({ retryable: true });
    expect(api.requests).toEqual([]);
    spy.mockRestore();
    await dataOf(registry.call("t"));
  });

  test.each(["get", "set", "lock"])("in %s is done without for client credentials", async (method) => {
    const [issuer, warnings] = [await startIssuer(), []];
    const { call } = await httpTool(
      { execution: { auth: oauth } },
      {
        env: issuer.env,
        tokenStore: { ...customStore(), [method]: broken },
        onWarning: ({ code }) => warnings.push(code),
      },
    );
    await dataOf(call());
    await dataOf(call());
    expect([issuer.requests.length, warnings]).toEqual([1, ["token_not_stored"]]);
  });

  test("after a rotation holds the new token back until it is stored", async () => {
    const tokenStore = customStore();
    let spy;
    const beforeIssue = () => {
      spy ??= vi.spyOn(tokenStore, "set").mockImplementation(broken);
    };
    const api = await startRotatingApi({ beforeIssue });
    const registry = open({ env: api.envOf("u"), tokenStore });
    await expectError(registry.call("t"), "unavailable", "disk full");
    expect(api.requests).toHaveLength(1);
    spy.mockRestore();
    await dataOf(registry.call("t"));
    api.expire("u");
    await dataOf(open({ env: api.envOf("u"), tokenStore }).call("t"));
  });

  test.each([
    ["while another process waits for it", async () => {}],
    ["when its registry closes", (registry) => registry.close()],
  ])("after a rotation gets the new token later, %s", async (_, finish) => {
    const tokenStore = customStore();
    let spy;
    const api = await startRotatingApi({
      beforeIssue() {
        spy ??= vi.spyOn(tokenStore, "set").mockImplementation(broken);
      },
    });
    const registry = open({ env: api.envOf("u"), tokenStore });
    await expectError(registry.call("t"), "unavailable");
    spy.mockRestore();
    await finish(registry);
    await dataOf(open({ env: api.envOf("u"), tokenStore }).call("t"));
    expect(api.rotations.get("u")).toBe(1);
  });

  test("does not have a password in its error shown", async () => {
    const api = await startRotatingApi();
    const get = () => Promise.reject(new Error("no route to postgres://app:Xy81vLm4Tx7@db/shop"));
    const { error } = await open({ env: api.envOf("u"), tokenStore: { ...customStore(), get } }).call("t");
    expect(error.message).toContain("app:[redacted]@db");
  });

  test("by losing its data is filled again from memory", async () => {
    const [api, tokenStore] = [await startRotatingApi({ lifetime: 0 }), customStore()];
    const registry = open({ env: api.envOf("u"), tokenStore });
    await dataOf(registry.call("t"));
    tokenStore.entries.clear();
    await dataOf(registry.call("t"));
    await dataOf(open({ env: api.envOf("u"), tokenStore }).call("t"));
  });
});

test("a refresh whose call is cancelled and whose registry closes is still stored", async () => {
  const answer = gate();
  const [api, tokenStore] = [await startRotatingApi({ beforeIssue: () => answer.opened }), customStore()];
  const registry = open({ env: api.envOf("u"), tokenStore });
  const pending = registry.call("t");
  await arrival(api);
  const closing = registry.close();
  await expectError(pending, "cancelled");
  answer.open();
  await closing;
  await dataOf(open({ env: api.envOf("u"), tokenStore }).call("t"));
});

test("a new refresh token is kept even if it comes without an access token", async () => {
  const [api, tokenStore] = [await startRotatingApi(), customStore()];
  const serve = api.replies;
  api.replies = [async (request) => ({ json: { ...(await serve(request)).json, access_token: undefined } }), serve];
  await expectError(open({ env: api.envOf("u"), tokenStore }).call("t"), "invalid_response");
  await dataOf(open({ env: api.envOf("u"), tokenStore }).call("t"));
});

test("a grant that was revoked names the variable to set", async () => {
  const api = await startRotatingApi();
  api.revoked.add("u");
  await expectError(open({ env: api.envOf("u") }).call("t"), "http_error", "Put a new one in REFRESH");
});

describe("the command line", () => {
  const checked = { ...tool, check: { url: "${API}/me" }, tests: [{ response: { body: 1 }, expect: 1 }] };
  const tokenFile = (directory) => join(directory, ".hermes-compile/tokens.json");

  test("shares one line between commands at once, serve and a program, in a private file", async () => {
    const api = await startRotatingApi({ lifetime: 0 });
    const [directory, env] = [writeProject(toolFiles(checked)), api.envOf("u")];
    const commands = [["call", "t"], ["list"], ["call", "t"]].map((args) => cli([...args, "-C", directory], { env }));
    for (const { status, stderr } of await Promise.all(commands))
      expect([status, stderr]).toEqual([0, expect.not.stringContaining("token")]);
    const client = await connect("2.x modern", { args: ["-C", directory], env });
    expect(dataIn(await client.call("t"))).toEqual({ user: "u" });
    await dataOf(open({ env, tokenStore: fileTokenStore(directory) }).call("t"));
    expect([api.revoked.size, api.rotations.get("u") >= 8]).toEqual([0, true]);

    expect(statSync(tokenFile(directory)).mode & 0o777).toBe(0o600);
    expect(readFileSync(tokenFile(directory), "utf8")).not.toMatch(/-of-u|app-secret/);
    expect(readdirSync(join(directory, ".hermes-compile")).sort()).toEqual([".gitignore", "tokens.json"]);
    await run("git", ["init", "-q"], { cwd: directory });
    expect((await run("git", ["status", "--porcelain"], { cwd: directory })).stdout).toBe("?? definitions/\n");
  });

  test("stores nothing for an offline test or a dry run", async () => {
    const api = await startRotatingApi();
    const directory = writeProject(toolFiles({ ...checked, check: undefined }));
    for (const args of [["test"], ["call", "t", "--dry-run"]])
      expect((await cli([...args, "-C", directory], { env: api.envOf("u") })).status).toBe(0);
    expect([existsSync(join(directory, ".hermes-compile")), api.requests]).toEqual([false, []]);
  });

  test.each([
    ["file", () => "{ broken", "tokens.json is damaged"],
    ["entry", (text) => text.replace(/"v1\..{8}/, '"v1.AAAAAAAA'), "is damaged"],
  ])("leaves a damaged %s alone, and spends nothing", async (_, damage, phrase) => {
    const api = await startRotatingApi();
    const [directory, env] = [writeProject(toolFiles(tool)), api.envOf("u")];
    await dataOf(open({ env, tokenStore: fileTokenStore(directory) }).call("t"));
    const damaged = damage(readFileSync(tokenFile(directory), "utf8"));
    writeFileSync(tokenFile(directory), damaged);
    expect((await cli(["call", "t", "-C", directory], { env })).stdout).toContain(phrase);
    expect([readFileSync(tokenFile(directory), "utf8"), api.revoked.size]).toEqual([damaged, 0]);
  });
});

// The file was written once, after two rotations with onToken. It is never written again.
test.each([firstTokenOf("u"), "refresh-of-u-1"])("a frozen token file opens with %s", async (REFRESH) => {
  const directory = writeProject();
  cpSync(join(root, "test/fixtures/frozen/tokens-v1.json"), join(directory, ".hermes-compile/tokens.json"));
  const api = await startRotatingApi();
  api.rotations.set("u", 2);
  // The address is part of the key, so the server is reached as the proxy for a fixed one.
  api.server.prependListener("request", (request) => {
    request.url = request.url.replace("http://api.test", "");
  });
  const env = { ...api.envOf("u"), REFRESH, API: "http://api.test", HTTP_PROXY: api.url };
  await dataOf(open({ env, tokenStore: fileTokenStore(directory) }).call("t"));
  expect(api.rotations.get("u")).toBe(3);
});
