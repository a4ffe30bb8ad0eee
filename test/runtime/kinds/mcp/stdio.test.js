import { describe, expect, test } from "vitest";
import { until } from "../../../support/local.js";
import { registryOf, writeProject } from "../../../support/project.js";
import { dataOf, expectError, offeredBy } from "../../../support/runtime.js";
import { openedWith } from "../../../support/services.js";
import { isAlive, mcpTool, serviceFile, stdioServer } from "../../../support/upstream.js";

const TOOLS = ["echo", "give", "about", "crash", "wait", "huge", "noisy", "ask", "gone"].map((name) => mcpTool(name));
const text = (words) => ({ type: "text", text: words });

describe("a server on stdio", () => {
  test("starts on the first call, once, and gets only its own variables and the network's", async () => {
    const server = stdioServer([], { env: { OWN: "${GIVEN}" } });
    const env = {
      GIVEN: "given",
      OTHER_TOKEN: "k9Zq7Lm2Xw4Rt8Vb",
      HTTPS_PROXY: "http://127.0.0.1:1",
      SSL_CERT_DIR: "/certs",
    };
    const registry = await registryOf(TOOLS, { env }, server.files);
    expect(await offeredBy(registry)).toContain("about");
    expect(server.starts()).toBe(0);
    const [first, second] = await Promise.all([dataOf(registry.call("about")), dataOf(registry.call("about"))]);
    expect(second.pid).toBe(first.pid);
    expect(first.env).toMatchObject({ OWN: "given", HTTPS_PROXY: env.HTTPS_PROXY, SSL_CERT_DIR: "/certs" });
    const others = Object.keys(first.env).filter((name) => !/proxy|cert|ca_bundle|^(?:PATH|HOME|LANG)$/i.test(name));
    expect(others.sort()).toEqual(["LOG", "OWN"]);
    expect(await dataOf(registry.call("echo", { echo: env.OTHER_TOKEN }))).toEqual({ echo: "[redacted]" });
    expect(server.starts()).toBe(1);
    await registry.close();
    expect(isAlive(first.pid)).toBe(false);
  });

  test("gives each form of result as one value", async () => {
    const tools = [...TOOLS, mcpTool("table", { execution: { tool: "give" }, output: { format: "csv" } })];
    const registry = await registryOf(tools, {}, stdioServer().files);
    const give = (...content) => dataOf(registry.call("give", { result: { content } }));
    const picture = { type: "image", mimeType: "image/png", data: "AAAA" };
    const structured = { content: [text("a,b\n1,2")], structuredContent: { a: 1 } };
    expect(await dataOf(registry.call("give", { result: structured }))).toEqual({ a: 1 });
    expect(await dataOf(registry.call("table", { result: structured }))).toEqual([{ a: "1", b: "2" }]);
    expect(await give()).toBeNull();
    expect(await give(text("words"))).toBe("words");
    expect(await give(text('{"id":12345678901234567891}'))).toEqual({ id: "12345678901234567891" });
    expect(await give(picture)).toEqual({ mime_type: "image/png", base64: "AAAA" });
    expect(
      await give(
        text("first"),
        { type: "audio", mimeType: "audio/wav", data: "AAAA" },
        { type: "resource_link", uri: "file:///a", name: "a" },
        { type: "resource", resource: { uri: "file:///b", text: "b" } },
        { type: "resource", resource: { uri: "file:///c", mimeType: "application/pdf", blob: "AAAA" } },
      ),
    ).toEqual([
      "first",
      { mime_type: "audio/wav", base64: "AAAA" },
      { uri: "file:///a", name: "a" },
      { uri: "file:///b", text: "b" },
      { uri: "file:///c", mime_type: "application/pdf", base64: "AAAA" },
    ]);
    await expectError(registry.call("give", { result: { isError: true, content: [text("no")] } }), "api_error", "no");
    await expectError(registry.call("give", { result: { content: 5 } }), "invalid_response");
    await expectError(registry.call("gone"), "api_error", "No gone here");
  });

  test("gets mapped and pinned arguments, with the digits of big integers, also from a step", async () => {
    const id = { type: "integer", required: true };
    const tools = [
      mcpTool("digits", { parameters: { id } }),
      mcpTool("echo", {
        parameters: { id, note: { type: "string" } },
        execution: { args: { where: { id: "{{id}}" }, note: "{{note}}", next: { $expr: "id + 1" } } },
      }),
      { name: "pinned", extends: "echo", args: { id: 7 }, output: { transform: "where.id" } },
      {
        name: "stepped",
        execution: { type: "steps", steps: [{ id: "one", tool: "echo", args: { id: 2 } }] },
        output: { transform: "one.next" },
      },
    ];
    const server = stdioServer();
    const registry = await registryOf(tools, {}, server.files);
    expect(await registry.dispatch("digits", '{"id":12345678901234567891}')).toBe('{"id":"12345678901234567891"}');
    expect(server.received("tools/call")[0]).toContain('"id":12345678901234567891}');
    expect(await dataOf(registry.call("echo", { id: 1 }))).toEqual({ where: { id: 1 }, next: 2 });
    expect(await dataOf(registry.call("pinned"))).toBe(7);
    expect(await dataOf(registry.call("stepped"))).toBe(3);
  });

  test("is not shared between users whose variables or context differ", async () => {
    const server = stdioServer([], { env: { KEY: "${KEY}", API_TOKEN: "{{@context.grant}}" } });
    const files = { ...server.files, "toolsets.yaml": { context: { grant: { type: "string" } } } };
    const registry = await registryOf(TOOLS, {}, files);
    const about = (KEY, grant) => dataOf(registry.select({ env: { KEY } }).call("about", {}, { context: { grant } }));
    const seen = await Promise.all([
      about("a", "grant-number-1"),
      about("b", "grant-number-1"),
      about("a", "grant-number-2"),
    ]);
    expect(new Set(seen.map(({ pid }) => pid)).size).toBe(3);
    expect((await about("a", "grant-number-1")).pid).toBe(seen[0].pid);
    expect(seen[0].env.API_TOKEN).toBe("[redacted]");
  });

  test("is not started for a dry run, nor for a call that is not approved", async () => {
    const server = stdioServer([], { env: { API_KEY: "${SHORT}" } });
    const opened = openedWith(mcpTool("echo", { confirm: true }), { env: { SHORT: "abc" } }, server.files);
    expect(await dataOf(opened.dryRun("echo", { a: 1 }))).toEqual({
      type: "mcp",
      server: { argv: server.mcp.argv, env: { LOG: server.mcp.env.LOG, API_KEY: "[redacted]" } },
      tool: "echo",
      args: { a: 1 },
    });
    await expectError(opened.registry.call("echo"), "not_approved");
    expect(server.starts()).toBe(0);
  });

  test("keeps to a rate limit", async () => {
    const server = stdioServer();
    const tools = [mcpTool("echo"), mcpTool("quick", { execution: { tool: "echo", timeout: "2s" } })];
    const registry = await registryOf(tools, {}, serviceFile({ mcp: server.mcp, rate_limit: { per_minute: 1 } }));
    await dataOf(registry.call("echo"));
    await expectError(registry.call("quick"), "rate_limited");
    expect(server.received("tools/call")).toHaveLength(1);
  });
});

describe("revisions", () => {
  test.each([
    ["an older server that ends at any other first request", "strict", undefined, 1],
    ["the same, said to be newer", "strict", "2026-07-28", 2],
    ["a newer server", "new-only", "2026-07-28", 1],
    ["the same, with no revision stated", "new-only", undefined, 2],
  ])("%s", async (_, quirk, protocol, starts) => {
    const server = stdioServer([quirk], { protocol });
    const registry = await registryOf(TOOLS, {}, server.files);
    expect(await dataOf(registry.call("echo", { a: 1 }))).toEqual({ a: 1 });
    expect(server.starts()).toBe(starts);
  });

  test("a newer server that wants a person's answer has not made its write", async () => {
    const { files } = stdioServer(["new-only"], { protocol: "2026-07-28" });
    const registry = await registryOf(mcpTool("confirm", { read_only: false }), {}, files);
    await expectError(registry.call("confirm"), "api_error", "a person or a model");
  });

  const inspect = (server, options) => {
    const opened = openedWith(mcpTool("echo"), {}, server.files);
    return opened.inspectMcp("echo", opened.catalog.get("echo").executions[0], options);
  };

  test("an inspection gives every page and the revision, or says why not", async () => {
    const server = stdioServer();
    const { tools, ...about } = await dataOf(inspect(server));
    expect(about).toEqual({ protocol: "2024-11-05", server: { name: "by-hand", version: "1.0" } });
    expect(tools.map(({ name }) => name)).toEqual(["tool_0", "tool_1", "tool_2"]);
    expect(tools[0].inputSchema.maximum).toBe(2 ** 63);
    expect(server.starts()).toBe(1);
    await expectError(inspect(stdioServer(["endless"])), "invalid_response", "do not come to an end");
    await expectError(inspect(stdioServer(["silent"]), { timeoutMs: 100 }), "timeout");
    await expectError(inspect(stdioServer([], { env: { A: "${UNSET}" } })), "unavailable", "UNSET");
  });
});

describe("a server that misbehaves", () => {
  test("is missing, or ends as it starts, and nothing was written", async () => {
    const write = (name, mcp) => mcpTool(name, { read_only: false, execution: { mcp } });
    const opened = openedWith([
      write("missing", { argv: ["no-such-server"] }),
      write("broken", stdioServer(["broken"]).mcp),
    ]);
    await expectError(opened.registry.call("missing"), "command_error", "no-such-server could not be started");
    await expectError(opened.registry.call("broken"), "command_error", "status 3", "no such database");
    const faults = Object.fromEntries((await opened.examineOffers()).map(({ name, faults }) => [name, faults]));
    expect(faults).toMatchObject({ broken: [], missing: [{ code: "missing_program" }] });
  });

  test("is there but not executable, or has no folder, which doctor tells apart", async () => {
    const tool = (name, mcp) => mcpTool(name, { execution: { mcp } });
    const tools = [
      tool("plain", { argv: ["./server.mjs"] }),
      tool("homeless", { argv: [process.execPath], cwd: "gone" }),
    ];
    const offers = await openedWith(tools, { cwd: writeProject({ "server.mjs": "" }) }).examineOffers();
    expect(Object.fromEntries(offers.map(({ name, faults }) => [name, faults]))).toMatchObject({
      plain: [
        { message: expect.stringContaining("./server.mjs is not executable"), hint: "Do that, or correct mcp.argv." },
      ],
      homeless: [{ message: expect.stringContaining("no folder gone"), hint: expect.stringContaining("mcp.cwd") }],
    });
  });

  test("crashes: a write is in doubt and is not repeated, and the next call works", async () => {
    const server = stdioServer([], { env: { KEY: "${API_KEY}" } });
    const tools = [...TOOLS, mcpTool("write", { read_only: undefined, execution: { tool: "crash" } })];
    const registry = await registryOf(tools, { env: { API_KEY: "a-secret-value" } }, server.files);
    await expectError(registry.call("crash"), "command_error", "the key [redacted] broke it");
    await expectError(registry.call("write"), "outcome_unknown", "status 3");
    expect(server.received("tools/call")).toHaveLength(2);
    const { pid } = await dataOf(registry.call("about"));
    process.kill(pid, "SIGKILL");
    await until(() => !isAlive(pid));
    expect((await dataOf(registry.call("about"))).pid).not.toBe(pid);
  });

  test("does not answer a call: it is told of the cancellation, and keeps running", async () => {
    const server = stdioServer();
    const tools = [...TOOLS, mcpTool("write", { read_only: false, execution: { tool: "wait", timeout: "50ms" } })];
    const registry = await registryOf(tools, {}, server.files);
    const aborter = new AbortController();
    const waiting = registry.call("wait", {}, { signal: aborter.signal });
    await until(() => server.received("tools/call").length === 1);
    aborter.abort();
    await expectError(waiting, "cancelled");
    await dataOf(registry.call("echo"));
    await expectError(registry.call("write"), "outcome_unknown", "timeout");
    await dataOf(registry.call("echo"));
    expect(server.received("notifications/cancelled")).toHaveLength(2);
    expect(server.starts()).toBe(1);
  });

  test("prints noise, floods stderr, asks for what the client lacks, or sends too much", async () => {
    const tools = [...TOOLS, mcpTool("small", { execution: { tool: "huge", max_response_size: "1KB" } })];
    const registry = await registryOf(tools, {}, stdioServer().files);
    const { pid } = await dataOf(registry.call("about"));
    expect(await dataOf(registry.call("noisy"))).toBe("done");
    for (const method of ["sampling/createMessage", "elicitation/create", "roots/list"])
      expect(await dataOf(registry.call("ask", { method }))).toBe(-32601);
    await expectError(registry.call("small", { size: 2000 }), "response_too_large");
    expect(isAlive(pid)).toBe(true);
    await expectError(registry.call("huge", { size: 17e6 }), "response_too_large");
    expect(isAlive(pid)).toBe(false);
    expect(await dataOf(registry.call("huge", { size: 3 }))).toBe("xxx");
  });
});
