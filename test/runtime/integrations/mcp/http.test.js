import { compile } from "hermes-compile/compiler";
import { serveHttp } from "hermes-compile/mcp";
import { describe, expect, test } from "vitest";
import { connect, dataIn, listen, modernCall, namesIn, send, until } from "../../../support/mcp.js";
import { registryOf, sourcesOf, toolFiles, writeProject } from "../../../support/project.js";
import { codeRegistry, codeTool, echoTool, gate, never } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { typeCheck } from "../../../support/typescript.js";

const LIST = { jsonrpc: "2.0", id: 1, method: "tools/list" };
const TOKEN = { authorization: "Bearer right-token" };
const CALL_START = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","arguments":';
const HUGE = JSON.stringify({ ...LIST, params: { padding: "x".repeat(5 * 2 ** 20) } });

describe("bad input gets the protocol's error, and the server goes on", () => {
  test.each([
    ["no token", { headers: { authorization: "" } }, 401],
    ["a wrong token", { headers: { authorization: "Bearer right-toke" } }, 401],
    ["a foreign Host", { headers: { host: "other.example" } }, 403],
    ["a foreign Origin", { headers: { origin: "https://other.example" } }, 403],
    ["an opaque Origin", { headers: { origin: "null" } }, 403],
    ["broken JSON", { body: '{"jsonrpc":' }, 400, -32700],
    ["an empty body", { body: "" }, 400, -32700],
    ["JSON that is no message", { body: { hello: 1 } }, 400, -32600],
    ["null", { body: "null" }, 400, -32600],
    ["an unknown method", { body: { ...LIST, method: "nope" } }, 200, -32601],
    ["a call without a name", { body: { ...LIST, method: "tools/call", params: {} } }, 200, -32602],
    [
      "JSON nested without end",
      { body: `${CALL_START}{"a":${"[".repeat(200_000)}${"]".repeat(200_000)}}}}` },
      400,
      -32600,
    ],
    ["a form", { headers: { "content-type": "text/plain" } }, 415],
    ["a huge body", { body: HUGE }, 413],
    ["a huge body of no stated length", { body: HUGE, headers: { "transfer-encoding": "chunked" } }, 413],
    ["a GET", { method: "GET", body: "" }, 405],
  ])("%s", async (_, { headers, ...changes }, status, code = -32000) => {
    const { url } = await listen(codeRegistry({}), { tokens: { ann: "right-token" } });
    const reply = await send(url, { body: LIST, headers: { ...TOKEN, ...headers }, ...changes });
    expect([reply.status, reply.error.code]).toEqual([status, code]);
    if (status === 401) expect(reply.headers["www-authenticate"]).toMatch(/^Bearer/);
    expect((await send(url, { body: LIST, headers: TOKEN })).result.tools).toHaveLength(1);
  });
});

test("the health route needs neither a token nor a known Host, and other hosts can be allowed", async () => {
  const { url } = await listen(codeRegistry(), { tokens: { ann: "right-token" }, allowedHosts: ["Tools.example"] });
  expect((await send(new URL("/health", url), { method: "GET", headers: { host: "other.example" } })).status).toBe(200);
  const headers = { ...TOKEN, host: "tools.example:443", origin: "https://tools.example" };
  expect((await send(url, { body: LIST, headers })).status).toBe(200);
});

test.each([
  // No machine has this address, so nothing could listen on it even if the check failed.
  [{ host: "192.0.2.1" }, "needs the option tokens"],
  [{ token: "x" }, 'Did you mean "tokens"'],
  [{ tokens: { ann: undefined } }, "tokens must be"],
  [{ tokens: {} }, "tokens must be"],
  [{ redis: "localhost" }, "redis://"],
])("%j is refused", async (options, message) => {
  await expect(serveHttp(codeRegistry(), { port: 0, ...options })).rejects.toThrow(message);
});

test("each request gets the view that is chosen for it, with that user's credentials", async () => {
  const api = await startServer();
  const registry = await registryOf({ execution: { url: "${API}/x", headers: { "x-key": "${KEY}" } } });
  const errors = [];
  const choose = ({ caller }) => {
    if (caller === "eve") throw new Error("the vault's password is wrong");
    return caller === "nobody" ? undefined : registry.select({ env: { API: api.url, KEY: `key-of-${caller}` } });
  };
  const { url } = await listen(choose, { tokens: async (token) => token, onError: (error) => errors.push(error) });
  const callAs = (user) => modernCall(url, "t", {}, { headers: { authorization: `Bearer ${user}` } });
  await Promise.all([callAs("ann"), callAs("bob")]);
  expect(api.requests.map(({ headers }) => headers["x-key"]).sort()).toEqual(["key-of-ann", "key-of-bob"]);
  expect((await callAs("nobody")).status).toBe(401);
  expect(await callAs("eve")).toMatchObject({ status: 500, error: { message: "Internal server error" } });
  expect(errors).toHaveLength(1);
});

test("a tool that is registered later is announced", async () => {
  const registry = codeRegistry({});
  const client = await connect("2.x modern", await listen(registry));
  await client.listen({ toolsListChanged: true });
  registry.register(codeTool({ name: "later" }));
  await until(() => client.seen.changes > 0);
  expect(await namesIn(client)).toEqual(["later", "t"]);
});

describe("stopping", () => {
  async function callThenClose(work, graceMs) {
    const started = gate();
    const handler = () => {
      started.open();
      return work;
    };
    const server = await listen(codeRegistry({ handler }), { graceMs });
    const client = await connect("2.x modern", server);
    await client.listen({ toolsListChanged: true });
    const pending = client.call("t");
    await started.opened;
    return { server, pending, closing: server.close() };
  }

  test("waits for a running call, and not for a subscription", async () => {
    const work = gate();
    const { server, pending, closing } = await callThenClose(work.opened, Infinity);
    await expect(
      fetch(new URL("/health", server.url)).then(({ ok }) => ok || Promise.reject(new Error())),
    ).rejects.toThrow();
    work.open({ done: true });
    expect(dataIn(await pending)).toEqual({ done: true });
    await closing;
  });

  test("cancels a call that outlasts the grace, and tells its caller", async () => {
    const { pending, closing } = await callThenClose(never(), 0);
    expect(dataIn(await pending).code).toBe("cancelled");
    await closing;
  });
});

test("a generated registry is served without a cast", async () => {
  const tool = echoTool("echo", { parameters: { text: { type: "string", required: true } } });
  const directory = writeProject({
    ...compile(sourcesOf(toolFiles(tool)), { output: "registry.mts" }).files,
    "main.mts": `
      import { withToolSearch } from "hermes-compile";
      import { serveHttp, serveStdio } from "hermes-compile/mcp";
      import { createRegistry } from "./registry.mjs";
      const registry = createRegistry({ redis: "redis://localhost" });
      await serveStdio(registry);
      await serveStdio(withToolSearch(registry));
      const choose = async (user?: string) => (user ? registry.select({ env: { user } }) : undefined);
      (await serveHttp((request) => choose(request.header("x-user")), { port: 0 })).url satisfies string;`,
  });
  expect(await typeCheck(directory, ["main.mts"])).toEqual({ status: 0, output: "" });
});
