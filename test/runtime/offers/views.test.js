import { describe, expect, test, vi } from "vitest";
import { codeRegistry, codeTool, dataOf, expectError, never, offeredBy } from "../../support/runtime.js";

const limitedTo = (maximum) => ({ parameters: { properties: { n: { maximum } } } });

describe("a call through a new view runs no other tool's probe", () => {
  test.each([
    ["no override", undefined],
    ["an override that reads variables", ({ env }) => limitedTo(Number(env.MOST))],
    ["an override that asks about one tool", ({ tools }) => limitedTo(tools.includes("on") ? 1 : 0)],
  ])("with %s", async (_, dynamicSchemaOverrides) => {
    const checkFn = vi.fn(never);
    const registry = codeRegistry([
      { dynamicSchemaOverrides, properties: { n: { type: "integer" } } },
      { name: "on", checkFn: async () => true },
      { name: "stuck", checkFn },
    ]);
    await dataOf(registry.select({ env: { MOST: "1" } }).call("t", { n: 1 }));
    expect(checkFn).not.toHaveBeenCalled();
  });
});

test.each([
  ["includes", (tools) => [tools.includes("on"), tools.includes("off"), tools.includes("nothing")]],
  ["includes from a position", (tools) => tools.includes("on", 1)],
  ["spreading", (tools) => [...tools]],
  ["its length", (tools) => tools.length],
  ["its keys", (tools) => Object.keys(tools)],
  ["a filter", (tools) => tools.filter((name) => name !== "t")],
  ["JSON", (tools) => JSON.stringify(tools)],
  ["structuredClone", (tools) => structuredClone(tools)],
  ["its kind", (tools) => [Array.isArray(tools), Object.isFrozen(tools)]],
])("an override that reads the tools by %s sees the same in a call as in a listing", async (_, read) => {
  const seen = [];
  const t = ({ tools }) => {
    seen.push(read(tools));
    return {};
  };
  const onWarning = vi.fn();
  const tools = [{}, { name: "on", checkFn: async () => true }, { name: "off", checkFn: async () => false }];
  await dataOf(codeRegistry(tools, { overrides: { t }, onWarning }).call("t"));
  await codeRegistry(tools, { overrides: { t }, onWarning }).tools();
  const expected = read(Object.freeze(["on", "t"]));
  expect(seen).toEqual([expected, expected]);
  expect(onWarning).not.toHaveBeenCalled();
});

test("an override that catches everything still holds the call to its real answer", async () => {
  const t = ({ tools }) => {
    try {
      return limitedTo(tools.includes("on") ? 1 : 9);
    } catch {
      return limitedTo(9);
    }
  };
  const registry = codeRegistry([{}, { name: "on", checkFn: async () => true }], { overrides: { t } });
  await expectError(registry.call("t", { n: 2 }), "invalid_arguments", "at most 1");
  await dataOf(registry.select({ disabledTools: ["on"] }).call("t", { n: 2 }));
});

test("views with equal options stay apart, and follow later changes", async () => {
  const registry = codeRegistry({ toolset: "a", requiresEnv: ["WHO"], handler: (_, { env }) => ({ who: env.WHO }) });
  const envs = [{ WHO: "ann" }, { WHO: "bob" }];
  const [ann, bob] = envs.map((env) => registry.select({ env, enabledToolsets: ["all"] }));
  expect([await dataOf(ann.call("t")), await dataOf(bob.call("t"))]).toEqual([{ who: "ann" }, { who: "bob" }]);
  delete envs[0].WHO;
  expect(() => registry.select({ disabledTools: ["late*"] })).toThrow("Unknown tool");
  registry.register(codeTool({ name: "later", toolset: "b" }));
  expect([await offeredBy(ann), await offeredBy(bob)]).toEqual([["later"], ["later", "t"]]);
  expect(await offeredBy(bob.select({ disabledTools: ["late*"] }))).toEqual(["t"]);
  registry.deregister("later");
  await expectError(bob.call("later"), "unknown_tool");
  expect(() => registry.select({ disabledTools: ["late*"] })).toThrow("Unknown tool");
});

test("a selection that was seen before warns of a tool that is registered later", () => {
  const warned = [];
  const registry = codeRegistry({ toolset: "a" }, { onWarning: ({ tool }) => warned.push(tool) });
  const options = { enabledToolsets: ["a"], disabledToolsets: ["all"] };
  registry.select(options);
  registry.register(codeTool({ name: "later", toolset: "a" }));
  registry.select(options);
  expect(warned).toEqual(["t", "later"]);
});
