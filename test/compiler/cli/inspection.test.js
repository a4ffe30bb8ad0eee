// list, explain and doctor: the commands that say what is offered and why.
import { describe, expect, test } from "vitest";
import { toolFiles } from "../../support/project.js";
import { sampleProject, search } from "../../support/sample-project.js";
import { startServer } from "../../support/server.js";

const env = { API: "http://127.0.0.1", API_TOKEN: "token-12345678" };
const { hermes } = sampleProject({
  "toolsets.yaml": {
    toolsets: { research: { includes: ["web"], tools: ["echo"] } },
    platform_toolsets: { cli: ["local"] },
  },
});

describe("list", () => {
  test("shows each state with its cause and cost", async () => {
    const { status, stdout, stderr } = await hermes(["list"]);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
    expect(stdout).toMatch(/research +enabled +1 of 2 offered/);
    expect(stdout).toMatch(/echo +offered +~\d+ tokens +Give the arguments back/);
    expect(stdout).toMatch(/search +not offered .*API_TOKEN/);
  });

  test.each([
    ["--toolset web,local", ["echo", "search"]],
    ["--toolset web --toolset local", ["echo", "search"]],
    ["--toolset research --disable-toolset web", ["echo"]],
    ["--disable-tool echo", ["search"]],
    ["--platform cli", ["echo"]],
  ])("%s offers %j", async (flags, names) => {
    const { tools } = JSON.parse((await hermes(["list", "--json", ...flags.split(" ")], { env })).stdout);
    expect(tools.filter(({ offered }) => offered).map(({ name }) => name)).toEqual(names);
  });
});

describe("explain", () => {
  test("names the includes that offer a tool", async () => {
    const { stdout } = await hermes(["explain", "search", "--toolset", "research"], { env });
    expect(stdout).toMatch(/^search is offered\.\n.*research.*web/);
  });

  test("names every cause of a missing tool, and the setting", async () => {
    const { status, stdout } = await hermes(["explain", "search", "--disable-toolset", "web"]);
    expect(status).toBe(0);
    for (const text of ["not offered", "API_TOKEN", "--disable-toolset"]) expect(stdout).toContain(text);
  });

  test("shows a toolset's tree, and what disabling it would take", async () => {
    const { stdout } = await hermes(["explain", "research"], { env });
    expect(stdout).toContain("  research/\n    echo: offered\n    web/\n      search: offered\n");
    expect(stdout).toContain("from local: echo");
  });
});

describe("doctor", () => {
  test("passes a healthy project", async () => {
    expect(await hermes(["doctor"], { env })).toMatchObject({ status: 0, stdout: expect.stringContaining("2 of 2") });
  });

  test("fails on a missing variable, unless the tool is not selected", async () => {
    expect(await hermes(["doctor"])).toMatchObject({ status: 1, stdout: expect.stringContaining("API_TOKEN") });
    expect((await hermes(["doctor", "--toolset", "local"])).status).toBe(0);
  });

  test("names the collateral of disabling", async () => {
    const { stdout } = await hermes(["doctor", "--disable-toolset", "web"], { env });
    expect(stdout).toContain('Disabling toolset "web" also takes search from research');
  });

  test("finds a failing check, a tool in no toolset and pins that do not apply", async () => {
    const api = await startServer({ status: 401, json: { message: `bad ${env.API_TOKEN}` } });
    const project = sampleProject({
      ...toolFiles({ ...search, toolset: undefined, check: { url: "${API}/me" } }),
      "toolsets.yaml": { toolsets: { local: { config: { "echo.text": "a" } } } },
    });
    const { status, stdout } = await project.hermes(["doctor", "--json"], { env: { ...env, API: api.url } });
    expect(status).toBe(1);
    expect(JSON.parse(stdout).findings).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ severity: "error", tools: ["search"], message: expect.stringContaining("401") }),
        expect.objectContaining({ code: "tool_in_no_toolset" }),
        expect.objectContaining({ code: "config_not_applied" }),
      ]),
    );
    expect(stdout).not.toContain(env.API_TOKEN);
  });
});
