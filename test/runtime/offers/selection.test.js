import { describe, expect, test } from "vitest";
import { registryOf } from "../../support/project.js";
import { codeTool, dataOf, echoTool, expectError, offeredBy, schemaIn } from "../../support/runtime.js";

const parameters = { project: { type: "string", required: true }, q: { type: "string" } };
const tools = [
  ...["web_get", "web_post", "shell", "chat", "board", "loose"].map((name) => echoTool(name)),
  echoTool("jira", { toolset: "tickets", parameters }),
];
const layout = {
  core_tools: ["shell"],
  external_tools: ["plugin"],
  platform_toolsets: { cli: ["web", "local"] },
  toolsets: {
    web: { tools: ["web_*"], aliases: ["net"] },
    local: { tools: ["shell"] },
    safe: { includes: ["web", "local"], exclude: ["*_post"] },
    "hermes-chat": { tools: ["chat"], includes: ["local"] },
    kit: { bundle: true, includes: ["safe"] },
    kanban: { tools: ["board"], enable_when_env: "TASK" },
    ops: { tools: ["jira", "plugin"], config: { "jira.project": "OPS", "plugin.depth": 2 } },
    hr: { tools: ["jira"], config: { "jira.project": "HR" } },
    oncall: { includes: ["ops"] },
  },
};
const open = (options, more) =>
  registryOf(tools, { onWarning() {}, ...options }, { "toolsets.yaml": { ...layout, ...more } });

test.each([
  [{}, "board chat jira loose shell web_get web_post"],
  [{ enabledToolsets: [] }, ""],
  [{ enabledToolsets: ["net"] }, "web_get web_post"],
  [{ enabledToolsets: ["tickets"] }, "jira"],
  [{ enabledToolsets: ["safe"] }, "shell web_get"],
  [{ enabledToolsets: ["safe", "web"] }, "shell web_get web_post"],
  [{ platform: "cli" }, "shell web_get web_post"],
  [{ enabledToolsets: ["web"], disabledToolsets: ["safe"] }, "web_post"],
  [{ enabledToolsets: ["safe"], disabledToolsets: ["net"] }, "shell"],
  [{ enabledToolsets: ["safe"], disabledTools: ["shell"] }, "web_get"],
  [{ enabledToolsets: ["hermes-chat"], disabledToolsets: ["hermes-chat"] }, "shell"],
  [{ platform: "cli", disabledToolsets: ["kit"] }, "shell web_post"],
  [{ enabledToolsets: ["local"], env: { TASK: "1" } }, "board shell"],
  [{ enabledToolsets: [], env: { TASK: "1" } }, ""],
  [{ enabledToolsets: ["local"], disabledToolsets: ["kanban"], env: { TASK: "1" } }, "shell"],
])("%j offers: %s", async (options, want) => {
  expect((await offeredBy(await open(options))).join(" ")).toBe(want);
});

test.each(["all", "*"])("%s is every toolset, and not every tool", async (name) => {
  const registry = await open(
    { enabledToolsets: [name] },
    { toolsets: { web: layout.toolsets.web, local: layout.toolsets.local } },
  );
  expect(await offeredBy(registry)).toEqual(["jira", "shell", "web_get", "web_post"]);
});

test("disabled names add to the file's", async () => {
  const registry = await open({ platform: "cli", disabledToolsets: ["local"] }, { disabled_toolsets: ["net"] });
  expect(await offeredBy(registry)).toEqual([]);
  await expectError(registry.call("web_get"), "unavailable", "disabled_toolsets");
});

test.each([
  [{ enabledToolsets: ["wbe"] }, '"web"'],
  [{ disabledToolsets: ["locl"] }, '"local"'],
  [{ disabledTools: ["shel"] }, '"shell"'],
  [{ platform: "clii" }, '"cli"'],
  [{ disableTools: ["shell"] }, '"disabledTools"'],
  [{ enabledToolsets: ["oncall", "hr"] }, /jira\.project.*"OPS" and "HR"/],
])("%j throws", (options, want) => expect(open(options)).rejects.toThrow(want));

test("taking a tool from a toolset that was enabled by name warns once", async () => {
  const warnings = [];
  const onWarning = (warning) => warnings.push(warning);
  const registry = await open({ enabledToolsets: ["safe"], disabledToolsets: ["local"], onWarning });
  await registry.definitions();
  registry.register(codeTool());
  await registry.definitions();
  expect(warnings).toMatchObject([{ tool: "shell", message: expect.stringMatching(/"local".*shell.*"safe"/) }]);
});

test("a near miss is suggested only if it is on offer", async () => {
  const registry = await open({ enabledToolsets: ["safe"] });
  await expectError(registry.call("web_gets"), "unknown_tool", "Unknown tool: web_gets", "mean web_get?");
  expect((await expectError(registry.call("jiraa"), "unknown_tool")).message).not.toContain("mean");
});

describe("config", () => {
  test("pins an argument through an include", async () => {
    const registry = await open({ enabledToolsets: ["oncall"] });
    const schema = (await schemaIn(registry, "jira")).parameters;
    expect([Object.keys(schema.properties), schema.required]).toEqual([["q"], undefined]);
    expect(await dataOf(registry.call("jira"))).toEqual({ project: "OPS" });
    await expectError(registry.call("jira", { project: "HR" }), "invalid_arguments", "project");
  });

  test("does not apply with no selection", async () => {
    expect(await dataOf((await open()).call("jira", { project: "X" }))).toEqual({ project: "X" });
  });

  test("reaches the handler of an external tool", async () => {
    const registry = await open({ enabledToolsets: ["ops"] });
    registry.register(codeTool({ name: "plugin", handler: (_, { config }) => config }));
    expect(await dataOf(registry.call("plugin"))).toEqual({ depth: 2 });
  });

  test("holds in a view, through an alias and against middleware", async () => {
    const registry = await open({ enabledToolsets: ["ops"] });
    const view = registry.select({ enabledToolsets: ["tickets"] });
    registry.alias("jira", { name: "mine", args: { q: "me" } });
    expect(await dataOf(view.call("mine"))).toEqual({ project: "OPS", q: "me" });
    registry.alias("jira", { name: "theirs", args: { project: "HR" } });
    await expectError(view.call("theirs"), "unavailable", "differently");
    expect(() => registry.select({ enabledToolsets: ["hr"] })).toThrow("differently");
    view.use((call, next) => next({ ...call, args: { project: "HR" } }));
    await expectError(view.call("jira"), "invalid_arguments", "project");
  });
});

describe("a view", () => {
  test.each([
    [{}, "board shell web_get"],
    [{ enabledToolsets: ["web"] }, "web_get"],
    [{ enabledToolsets: ["local"], env: { TASK: "1" } }, "shell"],
    [{ disabledTools: ["shell"] }, "board web_get"],
  ])("of %j offers no more than its parent: %s", async (options, want) => {
    const view = (await open({ enabledToolsets: ["safe"], env: { TASK: "1" } })).select(options);
    expect((await offeredBy(view)).join(" ")).toBe(want);
    await expectError(view.call("web_post"), "unavailable");
  });
});

describe("explain", () => {
  test.each([
    ["shell", { enabledToolsets: ["kit"] }, true, "enabled_toolset", "kit > safe > local"],
    ["board", { enabledToolsets: ["web"], env: { TASK: "1" } }, true, "forced_toolset", "TASK"],
    ["chat", { enabledToolsets: ["web"] }, false, "not_enabled", "hermes-chat"],
    ["web_post", { enabledToolsets: ["kit"] }, false, "excluded", "toolsets.safe.exclude"],
    ["shell", { disabledToolsets: ["safe"] }, false, "disabled_toolset", "safe > local"],
    ["shell", { disabledTools: ["shell"] }, false, "disabled_tool", "disabledTools"],
    ["plugin", {}, false, "not_registered", "register"],
    ["shel", {}, false, "unknown_tool", "Did you mean"],
  ])("%s under %j", async (name, options, offered, code, phrase) => {
    const explanation = await (await open(options)).explain(name);
    expect(explanation).toMatchObject({ name, offered, reasons: [{ code }] });
    expect(`${explanation.reasons[0].message} ${explanation.reasons[0].hint}`).toContain(phrase);
  });

  test("names every toolset that holds the tool", async () => {
    expect((await (await open()).explain("web_get")).toolsets).toEqual(["kit", "safe", "web"]);
  });
});
