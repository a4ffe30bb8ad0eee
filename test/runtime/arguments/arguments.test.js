import { describe, expect, test } from "vitest";
import { registryOf } from "../../support/project.js";
import { codeRegistry, dataOf, echoTool, expectError, httpTool } from "../../support/runtime.js";

const [string, integer, number, boolean] = ["string", "integer", "number", "boolean"].map((type) => ({ type }));
const listOf = (items) => ({ type: "array", items });
const objectOf = (properties, more) => ({ type: "object", properties, ...more });
const callWith = (v, value) => codeRegistry({ properties: { v } }).call("t", { v: value });

describe("repair", () => {
  test.each([
    [integer, "5", 5],
    [number, "-1.5", -1.5],
    [boolean, "false", false],
    [string, 7, "7"],
    [string, "[1]", "[1]"],
    [listOf(integer), '["1", 2]', [1, 2]],
    [listOf(integer), "3", [3]],
    [listOf(string), "[draft] title", ["[draft] title"]],
    [listOf(objectOf({ n: integer })), '{"n":"1"}', [{ n: 1 }]],
    [objectOf({ a: objectOf({ b: listOf(boolean) }) }), { a: '{"b":"true"}' }, { a: { b: [true] } }],
    [objectOf({ a: string, b: { ...integer, default: 2 } }), { a: null, b: null }, { b: 2 }],
    [{ type: "object", additionalProperties: integer }, { k: "1" }, { k: 1 }],
    [{ type: "array", prefixItems: [integer], items: string }, ["1", 2], [1, "2"]],
    [{ enum: [1, 2] }, "2", 2],
    [{ enum: ["1", "2"] }, 2, "2"],
    [string, new Date(0), "1970-01-01T00:00:00.000Z"],
    [string, new URL("https://example.com"), "https://example.com/"],
  ])("%j takes %j as %j", async (schema, given, want) => {
    expect(await dataOf(callWith(schema, given))).toEqual({ v: want });
  });

  test.each([
    [integer, "5.5"],
    [integer, "007"],
    [number, "0x10"],
    [number, "0.1234567890123456789012"],
    [number, "Infinity"],
    [boolean, "yes"],
    [boolean, 1],
    [string, { a: 1 }],
    [objectOf({}), "[1]"],
    [listOf(integer), [1, null]],
  ])("%j refuses %j", (schema, given) => expectError(callWith(schema, given), "invalid_arguments", "must be"));

  test("follows references, as generated schemas have them", async () => {
    const $defs = { Point: objectOf({ x: integer }), Maybe: { type: ["string", "null"] } };
    const point = { $ref: "#/$defs/Point" };
    const parameters = objectOf({ a: point, b: { allOf: [point] }, c: { $ref: "#/$defs/Maybe" } }, { $defs });
    const data = await dataOf(codeRegistry({ parameters }).call("t", { a: { x: "1" }, b: { x: "2" }, c: null }));
    expect(data).toEqual({ a: { x: 1 }, b: { x: 2 }, c: null });
  });

  test("changes neither the caller's object nor a default", async () => {
    const properties = { tags: { ...listOf(string), default: ["a"] }, n: integer };
    const registry = codeRegistry({ properties, handler: ({ tags }) => tags.push("b") });
    const given = { n: "1" };
    expect([await dataOf(registry.call("t", given)), await dataOf(registry.call("t", given))]).toEqual([2, 2]);
    expect(given).toEqual({ n: "1" });
  });
});

describe("anyOf", () => {
  const shape = (kind, size) => objectOf({ kind: { const: kind }, size }, { required: ["kind"] });
  test.each([
    [[integer, string], "5", "5"],
    [[{ ...string, enum: ["auto"] }, integer], "5", 5],
    [[listOf(integer), integer], "5", 5],
    [
      [listOf(integer), listOf(string)],
      ["5", "a"],
      ["5", "a"],
    ],
    [
      [listOf(string), listOf(integer)],
      [1, 2],
      [1, 2],
    ],
    [[objectOf({ id: integer }), objectOf({ id: string })], { id: "5" }, { id: "5" }],
    [[shape("a", string), shape("b", integer)], { kind: "b", size: "2" }, { kind: "b", size: 2 }],
    [[{ anyOf: [integer, boolean] }, { type: "null" }], "true", true],
    [[integer, { type: "null" }], null, null],
  ])("%j takes %j as %j", async (anyOf, given, want) => {
    expect(await dataOf(callWith({ anyOf }, given))).toEqual({ v: want });
  });

  test("a refusal lists the branches", () =>
    expectError(callWith({ anyOf: [integer, boolean] }, "x"), "invalid_arguments", "an integer or true or false"));
});

describe("null", () => {
  const parameters = {
    plain: { ...string, default: "d" },
    nullable: { ...string, nullable: true, enum: ["x", "d"], default: "d" },
    needed: { ...string, required: true },
  };

  test("means absent, unless the parameter is nullable", async () => {
    const registry = await registryOf(echoTool("t", { parameters }));
    const data = await dataOf(registry.call("t", { plain: null, nullable: null, needed: "" }));
    expect(data).toEqual({ plain: "d", nullable: null, needed: "" });
    await expectError(registry.call("t", { needed: null }), "invalid_arguments", "needed");
  });
});

describe("JSON text", () => {
  test.each([
    ["", {}],
    [undefined, {}],
    [' {"s":"x"} ', { s: "x" }],
    [JSON.stringify('{"s":"x"}'), { s: "x" }],
    ['{"s":1.10}', { s: "1.10" }],
    ['{"s":12345678901234567890}', { s: "12345678901234567890" }],
  ])("%j is read as %j", async (given, want) => {
    expect(JSON.parse(await codeRegistry({ properties: { s: string } }).dispatch("t", given))).toEqual(want);
  });

  test.each([['{"s":'], ["[1]"], ["5"], ["{s: 1}"]])("%j is refused", (given) =>
    expectError(codeRegistry({}).invoke("t", given), "invalid_arguments", "JSON"),
  );
});

describe("an integer beyond 2^53", () => {
  const ID = "9007199254740993";
  const tool = {
    parameters: {
      id: { ...integer, required: true },
      ids: { ...listOf(integer), uniqueItems: true },
      any: { type: "object" },
    },
    execution: {
      method: "POST",
      url: "${API}/{{id}}",
      params: { id: "{{id}}" },
      body: { ids: "{{ids}}", any: "{{any}}", seen: { $expr: "id" } },
    },
  };

  test.each([[`{"id":${ID},"ids":[-${ID}],"any":{"k":${ID}}}`], [{ id: ID, ids: `[-${ID}]`, any: `{"k":${ID}}` }]])(
    "is sent with every digit from %j",
    async (args) => {
      const { api, registry } = await httpTool(tool);
      await dataOf(registry.invoke("t", args));
      registry.use((call, next) => next(call));
      await dataOf(registry.invoke("t", args));
      const want = { url: `/${ID}?id=${ID}`, body: `{"ids":[-${ID}],"any":{"k":${ID}},"seen":"${ID}"}` };
      expect(api.requests).toMatchObject([want, want]);
    },
  );

  test("is told apart from its neighbour", async () => {
    const { call } = await httpTool(tool);
    await dataOf(call({ id: 1, ids: [ID, "9007199254740992"] }));
    await expectError(call({ id: 1, ids: [ID, ID] }), "invalid_arguments", "twice");
  });

  test("reaches a handler as digits", async () => expect(await dataOf(callWith(integer, ID))).toEqual({ v: ID }));

  test.each([[integer], [string], [number], [{}]])("is refused for %j once it is rounded", (schema) =>
    expectError(callWith(schema, Number(ID)), "invalid_arguments", "rounded"),
  );

  test("comes back as digits, and only it", async () => {
    const body = `{"id":${ID},"safe":9007199254740991,"real":0.12345678901234568,"text":"\\" ${ID}"}`;
    const { call } = await httpTool({}, { replies: { body } });
    expect(await dataOf(call())).toEqual({ id: ID, safe: 2 ** 53 - 1, real: 0.12345678901234568, text: `" ${ID}` });
  });
});

describe("a refusal", () => {
  test("lists every problem, of the schema and of the templates, and sends nothing", async () => {
    const parameters = {
      id: { ...string, required: true },
      title: { ...string, required: true },
      limit: { ...integer, maximum: 10 },
      day: { ...string, format: "date" },
      rows: listOf(objectOf({ state: { ...string, enum: ["open", "done"] } })),
    };
    const { api, call } = await httpTool({ parameters, execution: { url: "${API}/{{id}}" } });
    const args = { id: "..", limit: 11, day: "today", rows: [{ state: "shut" }], limt: 1 };
    const phrases = [
      "id must not",
      "title is required",
      "at most 10",
      "valid date",
      "rows[0].state",
      '"done"',
      "mean limit",
    ];
    await expectError(call(args), "invalid_arguments", ...phrases);
    expect(api.requests).toEqual([]);
  });

  test("does not let one repeated mistake crowd out another", () => {
    const registry = codeRegistry({ properties: { list: listOf(integer), last: boolean } });
    const args = { list: Array(5_000).fill("x"), last: 3 };
    return expectError(registry.call("t", args), "invalid_arguments", "4999 more", "last must be");
  });
});

describe("names from Object.prototype", () => {
  test("are ordinary parameters", async () => {
    const parameters = {
      constructor: { ...string, required: true },
      toString: string,
      valueOf: { ...integer, default: 1 },
    };
    const params = { c: "{{constructor}}", s: "{{toString}}", v: "{{valueOf}}" };
    const { api, call } = await httpTool({ parameters, execution: { params } });
    await expectError(call({}), "invalid_arguments", "constructor is required");
    await dataOf(call({ constructor: "x" }));
    expect(api.requests.map(({ url }) => url)).toEqual(["/x?c=x&v=1"]);
  });

  test("__proto__ is data inside an object, and no parameter", async () => {
    const registry = codeRegistry({ properties: { v: { type: "object" } } });
    const nested = '{"v":{"__proto__":{"admin":true}}}';
    expect(await registry.dispatch("t", nested)).toBe(nested);
    await expectError(registry.invoke("t", '{"__proto__":{}}'), "invalid_arguments", "__proto__");
  });
});

test.each(["^(a+)+$", "^(a|a)*$", `^${"a*".repeat(12)}$`])("the pattern %s cannot stall the host", async (pattern) => {
  const registry = codeRegistry({ properties: { v: { ...string, pattern } } });
  await expectError(registry.call("t", { v: `${"a".repeat(80)}!` }), "invalid_arguments", "v could not be checked");
  await dataOf(registry.call("t", { v: "aaa" }));
});
