import { describe, expect, test } from "vitest";
import { loadModule, registryOf, toolFiles } from "../../support/project.js";
import { codeRegistry, codeTool, dataOf, echoTool, expectError, offeredBy, schemaIn } from "../../support/runtime.js";

describe("register", () => {
  test.each([
    [undefined, null],
    ["text", "text"],
    ["5", "5"],
    ['{"id":9007199254740993}', { id: "9007199254740993" }],
    ["[1]", [1]],
    ["[not JSON]", "[not JSON]"],
    [{ at: new Date(0), gone: undefined }, { at: "1970-01-01T00:00:00.000Z" }],
  ])("a handler's %j is %j", async (value, want) => {
    expect(await dataOf(codeRegistry({ handler: () => value }).call("t"))).toStrictEqual(want);
  });

  test("a result that looks like an error is not one", async () => {
    const result = await codeRegistry({ handler: () => ({ error: "x" }) }).invoke("t");
    expect(result).toEqual({ ok: true, data: { error: "x" }, text: '{"error":"x"}' });
  });

  test("a circular result is a handler_error", () => {
    const circular = {};
    circular.self = circular;
    return expectError(codeRegistry({ handler: () => circular }).call("t"), "handler_error", "JSON");
  });

  test("a class instance serves, with its own state", async () => {
    class Lamp {
      #on;
      schema = { description: "A lamp." };
      constructor(on) {
        this.#on = on;
      }
      get name() {
        return this.#on ? "lit" : "dark";
      }
      checkFn() {
        return this.#on;
      }
      dynamicSchemaOverrides() {
        return { description: `On: ${this.#on}` };
      }
      handler() {
        return this.#on;
      }
    }
    const registry = codeRegistry();
    for (const on of [true, false]) registry.register(new Lamp(on));
    expect(await registry.tools()).toMatchObject([{ name: "lit", description: "On: true" }]);
    expect(await dataOf(registry.call("lit"))).toBe(true);
  });

  test("keys of a schema that are undefined count as left out", async () => {
    const registry = codeRegistry({ parameters: { type: undefined, properties: undefined } });
    expect((await schemaIn(registry)).parameters).toMatchObject({ type: "object", properties: {} });
  });

  test.each([
    [{ name: "no spaces" }, "name"],
    [{ handler: undefined }, "handler"],
    [{ schema: {} }, "description"],
    [{ parameters: { type: "string" } }, "parameters"],
    [{ toolset: "all" }, "toolset"],
    [{ toolset: 5 }, "toolset"],
    [{ requiresEnv: "KEY" }, "requiresEnv"],
    [{ checkFn: true }, "checkFn"],
  ])("%j throws", (change, phrase) => expect(() => codeRegistry(change)).toThrow(phrase));

  test("a name held by another toolset needs override", async () => {
    const files = { "toolsets.yaml": { toolsets: { lister: { tools: ["t"] } } } };
    const registry = await registryOf(echoTool("t", { toolset: "owner" }), {}, files);
    for (const toolset of ["other", "lister", undefined]) {
      expect(() => registry.register(codeTool({ toolset }))).toThrow('"owner"');
    }
    registry.register(codeTool({ toolset: "other", override: true, handler: () => "new" }));
    expect(await dataOf(registry.call("t"))).toBe("new");
  });

  test.each([{ disabledTools: ["t"] }, { disabledToolsets: ["owner"] }])(
    "under %j a name stays disabled",
    async (options) => {
      const registry = await registryOf(echoTool("t", { toolset: "owner" }), options);
      registry.register(codeTool({ toolset: "other", override: true }));
      expect(await offeredBy(registry)).toEqual([]);
      registry.deregister("t");
      registry.register(codeTool({ toolset: "third" }));
      expect(await offeredBy(registry)).toEqual([]);
    },
  );

  test("generation rises with each change, and only then", async () => {
    const registry = codeRegistry();
    const view = registry.select({});
    const rises = (change) => {
      const before = view.generation;
      change();
      return view.generation > before;
    };
    expect(rises(() => registry.register(codeTool()))).toBe(true);
    expect(rises(() => registry.alias("t", { name: "u" }))).toBe(true);
    expect(await offeredBy(view)).toEqual(["t", "u"]);
    expect(rises(() => registry.deregister("t"))).toBe(true);
    expect(rises(() => registry.deregister("t"))).toBe(false);
    expect(await offeredBy(view)).toEqual([]);
  });
});

describe("alias", () => {
  const properties = { a: { type: "integer" }, b: { type: "integer" } };

  test("shows another face and pins arguments", async () => {
    const registry = codeRegistry({ properties, readOnly: true });
    registry.alias("t", { name: "u", description: "Other.", args: { a: 1 } });
    const [, alias] = await registry.tools();
    expect([alias.description, alias.readOnly, Object.keys(alias.parameters.properties)]).toEqual([
      "Other.",
      true,
      ["b"],
    ]);
    expect(await dataOf(registry.call("u", { b: "2" }))).toEqual({ a: 1, b: 2 });
    await expectError(registry.call("u", { a: 3 }), "invalid_arguments", "fixed");
  });

  test("is off with its original, and needs its approval", async () => {
    const registry = codeRegistry({ confirm: true });
    registry.alias("t", { name: "u" });
    await expectError(registry.call("u"), "not_approved");
    expect(await offeredBy(registry.select({ disabledTools: ["t"] }))).toEqual([]);
  });

  test.each([
    ["tt", { name: "u" }, "no such tool"],
    ["t", { name: "t" }, "exists"],
    ["t", { name: "u", args: { c: 1 } }, "no such parameter"],
    ["t", { name: "u", description: 1 }, "description"],
  ])("of %s as %j throws", (tool, alias, phrase) => {
    expect(() => codeRegistry({ properties }).alias(tool, alias)).toThrow(phrase);
  });
});

test("registries of one module share nothing", async () => {
  const { createRegistry } = await loadModule(toolFiles(echoTool("t", { parameters: { a: { type: "string" } } })));
  const [first, second] = [createRegistry({ env: {} }), createRegistry({ env: {} })];
  delete (await schemaIn(first)).parameters.properties.a;
  first.use(() => ({ ok: true, data: "intercepted" }));
  first.register(codeTool({ name: "extra" }));
  first.deregister("t");
  await first.close();
  expect(await offeredBy(second)).toEqual(["t"]);
  expect(await dataOf(second.call("t", { a: "x" }))).toEqual({ a: "x" });
  await second.close();
});
