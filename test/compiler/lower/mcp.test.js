import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bundleOf, webRegistryOf } from "../../support/bundle.js";
import { cli, diagnosticsOf, toolFiles, writeProject } from "../../support/project.js";
import { dataOf } from "../../support/runtime.js";
import { openedWith } from "../../support/services.js";
import { serviceFile, stdioServer } from "../../support/upstream.js";

const PROGRAM = { argv: ["server"] };
const toolOf = (execution, more) => ({
  parameters: { q: { type: "string", default: "all" } },
  execution: { type: "mcp", tool: "find", ...execution },
  ...more,
});
const problemsOf = (tool, service = { mcp: PROGRAM }) =>
  diagnosticsOf({ ...toolFiles(tool), ...serviceFile(service) }).map(({ code, message }) => `${code}: ${message}`);

describe("type: mcp", () => {
  test.each([
    ["no server", { mcp: null }, /^missing_key.*names no MCP server/],
    ["no tool", { tool: undefined }, /^missing_key.*"tool"/],
    ["a program and an address", { mcp: { ...PROGRAM, url: "https://a.example" } }, /^conflicting_keys.*"argv"/],
    ["a command line", { mcp: { argv: ["npx server"] } }, /^invalid_command/],
    ["an argument in the program", { mcp: { argv: ["server", "{{q}}"] } }, /^invalid_value.*the argument "q"/],
    ["an argument in the address", { mcp: { url: "https://a.example/{{q}}" } }, /^invalid_value.*the argument "q"/],
    ["auth for a program", { auth: { type: "bearer", token: "${TOKEN}" } }, /^conflicting_keys.*"auth"/],
    ["a revision that is no date", { mcp: { protocol: "new" } }, /^invalid_value/],
    ["args that are text", { args: "a {{q}}" }, /^invalid_value.*a map of arguments/],
    ["a parameter that args leaves out", { args: { a: 1 } }, /^unused_parameter/],
    ["its keys without its type", { type: undefined }, /^conflicting_keys.*applies only to type mcp/],
  ])("reports %s", (_, execution, expected) => {
    expect(problemsOf(toolOf(execution))).toEqual([expect.stringMatching(expected)]);
  });

  test("shares a service with HTTP tools, and is a write unless it says otherwise", () => {
    const service = serviceFile({
      mcp: PROGRAM,
      base_url: "https://a.example",
      auth: { type: "bearer", token: "${TOKEN}" },
    });
    const { catalog } = openedWith([toolOf(), { name: "plain", execution: { url: "/x" } }], {}, service);
    expect(catalog.get("t").readOnly).toBeUndefined();
    expect(catalog.get("t").executions[0].requires).toBeUndefined();
    expect(catalog.get("plain").executions[0].type).toBe("http");
  });

  test("gives a tool's own server none of the service's variables or credentials", async () => {
    const service = serviceFile({
      mcp: { ...PROGRAM, env: { KEY: "${TOKEN}" } },
      base_url: "https://a.example",
      auth: { type: "bearer", token: "${TOKEN}" },
    });
    const servers = { own: { argv: ["other"] }, away: { url: "https://b.example/mcp" }, home: { url: "/mcp" } };
    const tools = Object.entries(servers).map(([name, mcp]) => toolOf({ mcp }, { name }));
    const opened = openedWith(tools, { env: { TOKEN: "a-secret-value" } }, service);
    const serverOf = async (name) => (await dataOf(opened.dryRun(name))).server;
    expect(await serverOf("own")).toEqual({ argv: ["other"], env: {} });
    expect((await serverOf("away")).headers.authorization).toBeUndefined();
    expect(await serverOf("home")).toMatchObject({
      url: "https://a.example/mcp",
      headers: { authorization: "Bearer [redacted]" },
    });
  });

  test("has its transform's paths checked against the replies in its tests", () => {
    const tests = [
      { response: { body: { title: "a" } } },
      { response: { body: { why: 1 }, is_error: true }, error: "api_error" },
    ];
    expect(problemsOf(toolOf({}, { output: { transform: "title" }, tests }))).toEqual([]);
    expect(problemsOf(toolOf({}, { output: { transform: "titel" }, tests }))).toEqual([
      expect.stringContaining("titel"),
    ]);
  });

  test("is recorded without its secrets, and is tested with no server", async () => {
    const server = stdioServer([], { env: { KEY: "${API_KEY}" } });
    const tests = [
      {
        name: "right",
        args: { q: "a" },
        request: { tool: "echo", args: { q: "a" } },
        response: { body: '{"n":1}' },
        expect: { n: 1 },
      },
      { name: "wrong", args: { q: "a" }, request: { args: { q: "b" } }, response: { body: 1 } },
      { name: "failed", response: { body: "no", is_error: true }, error: "api_error" },
    ];
    const tool = toolOf({ tool: "echo", args: { q: "{{q}}", key: "${API_KEY}" } }, { read_only: true, tests });
    const cwd = writeProject({ ...toolFiles(tool), ...server.files });
    const called = await cli(["call", "t", "q=hi", "--record", "--trace"], {
      cwd,
      env: { API_KEY: "a-secret-value" },
    });
    expect(called.stderr).toMatch(/t: mcp echo/);
    const text = readFileSync(join(cwd, "definitions/t.yaml"), "utf8");
    expect(text).toMatch(/body:[\s{]+q: hi,?\s+key: "\[redacted\]"/);
    const { stdout } = await cli(["test"], { cwd });
    expect(stdout).toMatch(/wrong[\s\S]*- +"q": "b"[\s\S]*3 passed/);
    expect(server.starts()).toBe(1);
  });

  test("on stdio is unavailable on the web, and the client is bundled only with such a tool", async () => {
    const registry = await webRegistryOf(toolOf({ mcp: PROGRAM }));
    expect((await registry.call("t")).error.message).toMatch(/runs a program/);
    for (const platform of ["node", "web"])
      expect(await bundleOf({ execution: { url: "${API}/x" } }, platform)).not.toMatch(
        /modelcontextprotocol|mcp-session-id/,
      );
  });
});
