import { describe, expect, test } from "vitest";
import { registryOf } from "../../support/project.js";
import { codeRegistry, dataOf, echoTool, expectError, offeredBy, schemaIn } from "../../support/runtime.js";

describe("in YAML", () => {
  const parameters = {
    action: { type: "string", description: "What", enum: ["read", "ban"] },
    why: { type: "string", required: true },
  };
  const open = (overrides, options) =>
    registryOf([echoTool("t", { parameters, overrides }), echoTool("a"), echoTool("b")], options);

  test.each([
    [{ env: ["X", "Y"] }, { env: { X: "1", Y: "1" } }, true],
    [{ env: ["X", "Y"] }, { env: { X: "1" } }, false],
    [{ not_env: ["X", "Y"] }, { env: { X: "" } }, true],
    [{ not_env: ["X", "Y"] }, { env: { Y: "1" } }, false],
    [{ tools: ["a", "b"] }, {}, true],
    [{ tools: "a" }, { checks: { a: () => false } }, false],
    [{ not_tools: "a" }, { disabledTools: ["a"] }, true],
    [{ not_tools: ["a", "b"] }, { disabledTools: ["a"] }, false],
    [{ env: "X", tools: "a" }, {}, false],
  ])("when %j under %j matches: %s", async (when, options, matches) => {
    const { description } = await schemaIn(await open([{ when, description: "Changed." }], options));
    expect(description).toBe(matches ? "Changed." : "A tool.");
  });

  test("entries apply in order, at each listing", async () => {
    const env = {};
    const first = { description: "Uses {{join (available 'a' 'b') '+'}} in ${MODE:-plain}" };
    const registry = await open([first, { when: { env: "LAST" }, description: "Last" }], { env, disabledTools: ["a"] });
    for (const [change, want] of [
      [{}, "Uses b in plain"],
      [{ MODE: "x" }, "Uses b in x"],
      [{ LAST: "1" }, "Last"],
    ]) {
      Object.assign(env, change);
      expect((await schemaIn(registry)).description).toBe(want);
    }
  });

  test("parameters are merged or removed, and calls are held to the result", async () => {
    const registry = await open([{ parameters: { action: { enum: ["read"] }, why: null } }]);
    const { properties } = (await schemaIn(registry)).parameters;
    expect(properties).toEqual({ action: { type: "string", description: "What", enum: ["read"] } });
    await dataOf(registry.call("t", { action: "read" }));
    await expectError(
      registry.call("t", { action: "ban", why: "x" }),
      "invalid_arguments",
      "action must",
      "why is not",
    );
  });

  test("a hidden tool cannot be called, also from a view", async () => {
    const registry = await open([{ when: { tools: "a" }, hide: true }]);
    expect(await offeredBy(registry)).toEqual(["a", "b"]);
    await expectError(registry.select({ disabledTools: ["a"] }).call("t", { why: "x" }), "unavailable", "hides");
  });
});

describe("in code", () => {
  test("sees the available tools and the environment", async () => {
    const t = ({ tools, env }) => ({ description: `${tools} ${env.MODE}` });
    const tools = [
      { properties: { n: { type: "integer" } } },
      { name: "on" },
      { name: "off", checkFn: async () => false },
    ];
    const schema = await schemaIn(codeRegistry(tools, { overrides: { t }, env: { MODE: "x" } }));
    expect(schema).toMatchObject({ description: "on,t x", parameters: { properties: { n: { type: "integer" } } } });
  });

  test("calls are held to its parameters", async () => {
    let maximum = 1;
    const registry = codeRegistry({
      dynamicSchemaOverrides: () => ({ parameters: { properties: { n: { maximum } } } }),
    });
    await expectError(registry.call("t", { n: 2 }), "invalid_arguments", "at most 1");
    maximum = 2;
    await dataOf(registry.call("t", { n: 2 }));
  });

  test.each([
    ["throws", () => JSON.parse("{")],
    ["gives a string", () => "text"],
    ["gives null", () => null],
    ["gives a list", () => []],
    ["rejects", () => Promise.reject(new Error("late"))],
  ])("one that %s warns once and leaves the static schema", async (_, t) => {
    const warnings = [];
    const registry = codeRegistry({}, { overrides: { t }, onWarning: (warning) => warnings.push(warning) });
    await registry.definitions();
    expect((await schemaIn(registry)).description).toBe("A tool.");
    expect(warnings).toMatchObject([{ code: "override_failed", tool: "t" }]);
  });
});
