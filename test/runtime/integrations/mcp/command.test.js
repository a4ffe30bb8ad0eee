import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { connect, dataIn, namesIn, send, spawnHttp, spawnServe, until } from "../../../support/mcp.js";
import { cli, toolFiles, writeProject } from "../../../support/project.js";
import { echo, sampleProject } from "../../../support/sample-project.js";
import { startServer } from "../../../support/server.js";

const line = (id, method, params) => JSON.stringify({ jsonrpc: "2.0", id, method, params });
const HELLO = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
const linesOf = (text) => text.trim().split("\n");
const PINS = { "toolsets.yaml": { toolsets: { pinned: { tools: ["echo"], config: { "echo.text": "fixed" } } } } };
const NOISY = `
  console.log("loading");
  export default (registry) => registry.register({
    name: "noisy",
    schema: { description: "Prints." },
    async handler() {
      process.stdout.write("running\\n");
      Promise.reject(new Error("a stray promise"));
      await new Promise((resolve) => setTimeout(resolve, 20));
      return { done: true };
    },
  });`;

test("on stdio, bad lines get errors, a plugin cannot print to stdout, and the end of input loses no answer", async () => {
  const { hermes } = sampleProject({ "noisy.mjs": NOISY, ...PINS });
  const input = [
    "not json",
    line(1, "initialize", HELLO),
    '{"jsonrpc":"2.0","id":2}',
    line(3, "tools/list", { padding: "x".repeat(21 * 2 ** 20) }),
    "",
    line(4, "nope"),
    line(5, "tools/call", { name: "noisy" }),
    line(6, "tools/call", { name: "echo", arguments: { text: "private words" } }),
  ].join("\r\n");
  const { status, stdout, stderr } = await hermes(["serve", "--plugin", "noisy.mjs"], { input });
  const outcomes = linesOf(stdout)
    .map(JSON.parse)
    .map(({ id, error }) => `${id} ${error?.code ?? "ok"}`);
  expect(outcomes.sort()).toEqual(["1 ok", "2 -32600", "4 -32601", "5 ok", "6 ok", "null -32600", "null -32700"]);
  expect(status).toBe(0);
  for (const text of ["loading", "running", "no config applies", "config of pinned"]) expect(stderr).toContain(text);
  expect(stderr).not.toContain("private words");
  const logged = linesOf(stderr).filter((text) => text.startsWith("{"));
  expect(logged.map(JSON.parse)).toContainEqual(
    expect.objectContaining({ tool: "echo", outcome: "ok", duration_ms: expect.any(Number) }),
  );
  expect(logged).toHaveLength(2);
});

test.each([
  ["1.x", "stdio"],
  ["2.x modern", "stdio"],
  ["2.x modern", "HTTP"],
])("--watch tells the %s client on %s, and survives a broken edit", async (kind, transport) => {
  const api = await startServer();
  const limited = { name: "limited", execution: { url: "${API}/x", rate_limit: { per_minute: 1 }, timeout: 20 } };
  const directory = writeProject(toolFiles([echo, limited]));
  const [args, env] = [["-C", directory, "--watch"], { API: api.url }];
  const served = transport === "HTTP" && (await spawnHttp(args, env));
  const client = await connect(kind, served ? { url: served.url } : { args, env });
  if (kind === "2.x modern") await client.listen({ toolsListChanged: true });
  await client.call("limited");
  const file = join(directory, "definitions/added.yaml");

  writeFileSync(file, "name: [");
  await until(() => (served || client.seen).stderr.includes("last good"));
  expect([await namesIn(client), client.seen.changes]).toEqual([["echo", "limited"], 0]);
  writeFileSync(file, stringify({ ...echo, name: "added" }));
  await until(() => client.seen.changes > 0);
  expect(await namesIn(client)).toEqual(["added", "echo", "limited"]);
  expect(dataIn(await client.call("limited")).code).toBe("rate_limited");
});

test("each token gets its toolsets with their pins, and SIGTERM lets a call finish", async () => {
  let reply;
  const api = await startServer(() => new Promise((resolve) => (reply = resolve)));
  const env = { API: api.url, API_TOKEN: "x", ANN: "ann-0123456789abcdef", BOB: "bob-0123456789abcdef" };
  const { directory } = sampleProject(PINS);
  const served = await spawnHttp(["-C", directory, "--token-env", "ANN", "--token-env", "BOB=pinned"], env);
  const as = (token) => connect("1.x", { url: served.url, headers: { authorization: `Bearer ${token}` } });
  const [ann, bob] = [await as(env.ANN), await as(env.BOB)];
  expect([await namesIn(ann), await namesIn(bob)]).toEqual([["echo", "search"], ["echo"]]);
  expect(dataIn(await bob.call("echo"))).toEqual({ text: "fixed" });
  await expect(bob.call("search", { query: "x" })).rejects.toMatchObject({ code: -32602 });
  expect((await send(served.url, { body: "{}" })).status).toBe(401);

  const pending = ann.call("search", { query: "x" });
  await until(() => reply);
  served.child.kill("SIGTERM");
  await until(() => fetch(new URL("/health", served.url)).then(({ ok }) => !ok, Boolean));
  reply({ json: { late: true } });
  expect(dataIn(await pending)).toEqual({ late: true });
  expect([await served.ended, served.stdout, api.requests.length]).toEqual([0, "", 1]);
  expect(served.stderr).toContain('"caller":"BOB"');
  expect(served.stderr).not.toContain("0123456789");
});

test("--search keeps to the selection, and .env fills a variable that the client left unexpanded", async () => {
  const api = await startServer({ json: { found: 1 } });
  const { directory } = sampleProject({ ".env": `API=${api.url}\nAPI_TOKEN=from-the-file` });
  const args = ["-C", directory, "--search", "--telemetry", "--toolset", "web"];
  const client = await connect("1.x", { args, env: { API_TOKEN: "${API_TOKEN}" } });
  expect(await namesIn(client)).toEqual(["tool_call", "tool_describe", "tool_search"]);
  expect(dataIn(await client.call("tool_call", { name: "search", arguments: { query: "x" } }))).toEqual({ found: 1 });
  expect(dataIn(await client.call("tool_call", { name: "echo" })).code).toBe("unavailable");
  await until(() => client.seen.stderr.includes('"outcome":"unavailable"'));
  expect(client.seen.stderr.match(/(?<="tool":")\w+/g)).toEqual(["search", "echo"]);
});

test.each(["before", "after"])("a client that leaves %s it is asked for approval is not waited for", async (when) => {
  const served = spawnServe(["-C", writeProject(toolFiles([{ ...echo, confirm: true }]))]);
  const hello = line("a", "initialize", { ...HELLO, capabilities: { elicitation: {} } });
  served.child.stdin.write(`${hello}\n${line("b", "tools/call", { name: "echo" })}\n`);
  if (when === "after") await until(() => served.stdout.includes("elicitation/create"));
  served.child.stdin.end();
  expect(await served.ended).toBe(0);
  const { result } = linesOf(served.stdout)
    .map(JSON.parse)
    .find(({ id }) => id === "b");
  expect(result).toMatchObject({ isError: true, content: [{ text: expect.stringContaining("The client has left") }] });
});

test("numbers in arguments arrive as they were written, on both transports", async () => {
  const api = await startServer();
  const parameters = { id: { type: "integer" }, version: { type: "string" }, more: { type: "object" } };
  const body = { id: "{{id}}", version: "{{version}}", more: "{{more}}" };
  const directory = writeProject(
    toolFiles([{ name: "t", parameters, execution: { method: "POST", url: api.url, body } }]),
  );
  const values = '{"id":12345678901234567891,"version":1.10,"more":{"id":12345678901234567893,"size":2.0}}';
  const call = line(2, "tools/call", { name: "t", arguments: "VALUES" }).replace('"VALUES"', values);
  await cli(["serve", "-C", directory], { input: `${line(1, "initialize", HELLO)}\n${call}\n` });
  const { url } = await spawnHttp(["-C", directory]);
  await send(url, { body: call });
  await send(url, { body: `[${call}]` });
  expect(api.requests.map((request) => request.body)).toEqual(
    Array(3).fill('{"id":12345678901234567891,"version":"1.10","more":{"id":12345678901234567893,"size":2}}'),
  );
});

test("--telemetry exports what the SDK still holds when the client leaves", async () => {
  const load = (name) => `require(${JSON.stringify(createRequire(import.meta.url).resolve(`@opentelemetry/${name}`))})`;
  const plugin = `
    const { trace, metrics } = ${load("api")};
    const { BasicTracerProvider, BatchSpanProcessor, ConsoleSpanExporter } = ${load("sdk-trace-base")};
    const { MeterProvider, PeriodicExportingMetricReader, ConsoleMetricExporter } = ${load("sdk-metrics")};
    const spanProcessors = [new BatchSpanProcessor(new ConsoleSpanExporter(), { scheduledDelayMillis: 600000 })];
    const readers = [new PeriodicExportingMetricReader({ exporter: new ConsoleMetricExporter() })];
    trace.setGlobalTracerProvider(new BasicTracerProvider({ spanProcessors }));
    metrics.setGlobalMeterProvider(new MeterProvider({ readers }));
    module.exports = () => {};`;
  const input = `${line(1, "initialize", HELLO)}\n${line(2, "tools/call", { name: "echo" })}\n`;
  const { hermes } = sampleProject({ "otel.cjs": plugin });
  const { stderr } = await hermes(["serve", "--telemetry", "--plugin", "otel.cjs"], { input });
  for (const name of ["execute_tool echo", "gen_ai.execute_tool.duration"]) expect(stderr).toContain(name);
});

test("a second signal of either kind ends the server without waiting for its calls", async () => {
  const api = await startServer({ hang: true });
  const served = await spawnHttp(["-C", sampleProject().directory], { API: api.url, API_TOKEN: "x" });
  const body = line(1, "tools/call", { name: "search", arguments: { query: "x" } });
  const pending = fetch(served.url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body,
  })
    .then((response) => response.text())
    .catch(() => {});
  await until(() => api.requests.length > 0);
  served.child.kill("SIGINT");
  await until(() => fetch(new URL("/health", served.url)).then(({ ok }) => !ok, Boolean));
  served.child.kill("SIGTERM");
  await Promise.all([served.ended, pending]);
  expect(served.child.signalCode).toBe("SIGTERM");
});

describe("--print-config", () => {
  const env = { API: "http://127.0.0.1:1", API_TOKEN: "value-of-the-token", HERMES_MCP_TOKEN: "value-of-the-bearer" };

  test.each([
    ["hermes", "mcp_servers", "${API_TOKEN}"],
    ["claude", "mcpServers", "${API_TOKEN}"],
    ["cursor", "mcpServers", "${env:API_TOKEN}"],
    ["vscode", "servers", "${env:API_TOKEN}"],
  ])("%s names the variables and no value", async (client, key, reference) => {
    const args = ["serve", "--print-config", client, "--redis", "redis://:value-of-the-password@127.0.0.1:1"];
    const { stdout, stderr } = await sampleProject().hermes(args, { env });
    const entry = parse(stdout)[key]["hermes-compile"];
    expect(Object.keys(entry.env)).toEqual(["API", "API_TOKEN", "HERMES_REDIS_URL"]);
    expect(entry.env.API_TOKEN).toBe(reference);
    expect(stdout + stderr).not.toContain("value-of");
  });

  test("gives a command that works, with the selection and only its variables", async () => {
    const { stdout } = await sampleProject().hermes(["serve", "--print-config", "hermes", "--toolset", "local"]);
    const entry = parse(stdout).mcp_servers["hermes-compile"];
    expect(entry.env).toEqual({});
    expect(await namesIn(await connect("1.x", { args: entry.args.slice(2), env }))).toEqual(["echo"]);
  });

  test("passes the proxy and certificate variables that are set through Hermes Agent's filter", async () => {
    const network = {
      https_proxy: "http://user:value-of-it@127.0.0.1:1",
      NO_PROXY: "localhost",
      SSL_CERT_DIR: "/certs",
    };
    const args = ["serve", "--print-config", "hermes", "--toolset", "local"];
    const { stdout, stderr } = await sampleProject().hermes(args, { env: network });
    expect(parse(stdout).mcp_servers["hermes-compile"].env).toEqual({
      https_proxy: "${https_proxy}",
      NO_PROXY: "${NO_PROXY}",
      SSL_CERT_DIR: "${SSL_CERT_DIR}",
    });
    expect(stdout + stderr).not.toContain("value-of");
  });

  test("has Hermes Agent speak the revision in which HTTP carries approvals", async () => {
    const { stdout } = await sampleProject().hermes(["serve", "--print-config", "hermes", "--http", "8123"]);
    expect(parse(stdout).mcp_servers["hermes-compile"]).toEqual({
      url: "http://127.0.0.1:8123/mcp",
      protocol: "stateless",
    });
  });

  test("gives the address and the token's variable for --http", async () => {
    const { stdout } = await sampleProject().hermes(["serve", "--print-config", "claude", "--http", "8123"], { env });
    expect(JSON.parse(stdout).mcpServers["hermes-compile"]).toEqual({
      type: "http",
      url: "http://127.0.0.1:8123/mcp",
      headers: { Authorization: "Bearer ${HERMES_MCP_TOKEN}" },
    });
  });
});

test.each([
  // No machine has this address, so nothing could listen on it even if the check failed.
  ["--http 192.0.2.1:0", 2, "needs a bearer token"],
  ["--http 70000", 2, "takes a port"],
  ["--http 0 --token-env UNSET", 1, "UNSET is not set"],
  ["--http 0 --token-env hunter2", 2, "not the token"],
  ["--http 0 --token-env KEY=lokal", 1, 'Did you mean "local"'],
  ["--token-env KEY", 2, "only with --http"],
  ["--redis http://:hunter2@127.0.0.1:1", 2, "redis://"],
])("serve %s is refused", async (args, expected, message) => {
  const { status, stdout, stderr } = await sampleProject().hermes(["serve", ...args.split(" ")], { env: { KEY: "k" } });
  expect([status, stdout]).toEqual([expected, ""]);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/hunter2|\n\s+at /);
});

test("a port in use and a project that does not compile are plain errors", async () => {
  const { port } = (await startServer()).server.address();
  const busy = spawnServe(["-C", sampleProject().directory, "--http", String(port)]);
  expect([await busy.ended, busy.stderr]).toEqual([1, expect.stringContaining("the port is in use")]);
  const broken = await cli(["serve", "-C", writeProject({ "definitions/t.yaml": "name: [" })]);
  expect(broken).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("does not compile") });
});
