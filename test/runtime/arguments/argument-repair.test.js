// What repair takes for "no value", what it refuses to guess, and that it leaves a valid value alone.
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { registryOf } from "../../support/project.js";
import { codeRegistry, codeTool, dataOf, echoTool, expectError } from "../../support/runtime.js";

const [string, integer, number, boolean] = ["string", "integer", "number", "boolean"].map((type) => ({ type }));
const listOf = (items, more) => ({ type: "array", items, ...more });
const objectOf = (properties, more) => ({ type: "object", properties, ...more });
const callWith = (v, value, more) => codeRegistry({ parameters: objectOf({ v }, more) }).call("t", { v: value });
const REQUIRED = { required: ["v"] };

describe("text for a list", () => {
  test.each([
    "['bug', 'ui']",
    " [bug, ui]\n",
    "[bug]",
    '["bug", "ui"',
    '["bug", "ui",]',
    '["bug"] and more',
    "[bug, u",
    '[\\"bug\\"]',
    '"[\\"bug\\"]"',
    "[“bug”, “ui”]",
    "[{'name': 'bug'}]",
    "('bug', 'ui')",
    "('bug',)",
    "{'bug', 'ui'}",
    '"bug", "ui"',
    '```json\n["bug"]\n```',
  ])("%j is refused, at any depth", async (text) => {
    await expectError(callWith(listOf(string), text), "invalid_arguments", "v must be an array", "send a JSON array");
    const nested = listOf(objectOf({ labels: { anyOf: [listOf(string), { type: "null" }] } }));
    await expectError(callWith(nested, [{ labels: text }]), "invalid_arguments", "v[0].labels must be an array");
  });

  test.each([
    "[draft] title",
    "[a] or [b]",
    "[a-z]+",
    "[1] Smith",
    "a, b",
    '"quoted"',
    '{"a":1,"b":2}',
    '("a" OR "b")',
  ])("%j is one item", async (text) => expect(await dataOf(callWith(listOf(string), text))).toEqual({ v: [text] }));

  test("stays text where text is allowed", async () => {
    const text = "['a', 'b']";
    expect(await dataOf(callWith({ anyOf: [listOf(string), string] }, text))).toEqual({ v: text });
    expect(await dataOf(callWith(listOf(string), [text]))).toEqual({ v: [text] });
  });
});

describe.each(["", "null"])("%j", (filler) => {
  const neverThatText = [
    integer,
    number,
    boolean,
    listOf(string),
    objectOf({}),
    { enum: ["a"] },
    { const: "a" },
    { ...string, minLength: 5 },
    { ...string, format: "date" },
    { ...string, pattern: "^[0-9]+$" },
    { ...string, anyOf: [{ format: "date" }, { format: "email" }] },
    { anyOf: [integer, listOf(string), { ...string, format: "uuid" }] },
  ];

  test.each(neverThatText)("is absent for an optional %j, and refused for a required one", async (schema) => {
    expect(await dataOf(callWith(schema, filler))).toEqual({});
    const nested = listOf({ anyOf: [boolean, objectOf({ a: schema, b: integer })] });
    expect(await dataOf(callWith(nested, [{ a: filler, b: "1" }]))).toEqual({ v: [{ b: 1 }] });
    await expectError(callWith(schema, filler, REQUIRED), "invalid_arguments", "v must");
  });

  test.each([
    string,
    {},
    { type: ["string", "null"] },
    { enum: ["", "null"] },
    { ...string, pattern: "^[a-z]*$" },
    { ...string, format: "uri-reference" },
    { anyOf: [integer, string] },
  ])("is text for %j", async (schema) => expect(await dataOf(callWith(schema, filler))).toEqual({ v: filler }));

  test("gives way to the default", async () =>
    expect(await dataOf(callWith({ ...integer, default: 3 }, filler))).toEqual({ v: 3 }));

  test("is not an item to drop", () =>
    expectError(callWith(listOf(integer), [1, filler]), "invalid_arguments", "v[1]"));
});

test('where null is allowed, "null" is null, and "" does not clear the value', async () => {
  const nullable = { type: ["integer", "null"] };
  expect(await dataOf(callWith(nullable, "null", REQUIRED))).toEqual({ v: null });
  expect(await dataOf(callWith({ anyOf: [listOf(string), { type: "null" }] }, "null"))).toEqual({ v: null });
  expect(await dataOf(callWith(listOf(nullable), ["null", "1"]))).toEqual({ v: [null, 1] });
  expect(await dataOf(callWith(nullable, ""))).toEqual({});
});

describe("a valid value", () => {
  test.each([
    [{ const: ["a", "b"] }, ["a", "b"], "a"],
    [{ const: [1] }, [1], 1],
    [{ const: [false] }, [false], false],
    [{ const: { a: null, b: "" } }, { a: null, b: "" }, {}],
    [{ const: "a", nullable: true }, null, "b"],
    [{ enum: [["a"], ["a", "b"]] }, ["a", "b"], ["b"]],
    [{ enum: [{ a: 1 }, "x"] }, { a: 1 }, { a: 2 }],
    [{ anyOf: [{ const: ["1"] }, listOf(boolean)] }, ["1"], ["2"]],
    [{ properties: { a: integer, b: { ...integer, default: 2 } }, const: { a: 1 } }, { a: 1 }, { a: 2 }],
  ])("of %j in YAML is taken", async (v, valid, invalid) => {
    const registry = await registryOf(echoTool("t", { parameters: { v } }));
    expect(await dataOf(registry.call("t", { v: valid }))).toEqual({ v: valid });
    if (typeof invalid === "object") await expectError(registry.call("t", { v: invalid }), "invalid_arguments");
  });

  const wrapped = (leaf, wrap) => wrap(wrap(wrap(wrap(wrap(wrap(leaf))))));
  test.each([
    [{ anyOf: [wrapped(integer, listOf), wrapped(string, listOf)] }, wrapped("5", (item) => [item])],
    [{ anyOf: [objectOf({ a: string }), objectOf({ a: { type: ["string", "null"] } })] }, { a: null }],
    [{ anyOf: [objectOf({ a: { ...string, format: "date" } }), objectOf({ a: string })] }, { a: "" }],
    [objectOf({ a: integer, b: { ...integer, default: 2 } }, { maxProperties: 1 }), { a: 1 }],
    [objectOf({}, { patternProperties: { "^s": string }, additionalProperties: integer }), { s: "5" }],
  ])("of %j is not repaired", async (v, value) => expect(await dataOf(callWith(v, value))).toEqual({ v: value }));

  test("passes unchanged, whatever the schema", async () => {
    const texts = fc.constantFrom("", "null", "5", "true", "[1]", "['a']", '{"a":1}', "x");
    const scalars = fc.oneof(texts, fc.constantFrom(5, 1.5, true, null));
    const keys = fc.constantFrom("a", "b");
    const { value: values } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        scalars,
        fc.array(tie("value"), { maxLength: 2 }),
        fc.dictionary(keys, tie("value"), { maxKeys: 2, noNullPrototype: true }),
      ),
    }));
    const { schema: schemas } = fc.letrec((tie) => ({
      schema: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(string, integer, number, boolean, { type: "null" }, { ...string, pattern: "^x" }),
        values.map((constant) => ({ const: constant })),
        tie("schema").map((items) => listOf(items)),
        fc.dictionary(keys, tie("schema"), { maxKeys: 2 }).map((properties) => objectOf(properties)),
        fc.array(tie("schema"), { minLength: 1, maxLength: 2 }).map((anyOf) => ({ anyOf })),
      ),
    }));
    // A schema that the value fits. An optional null is absent by design, so every field is required.
    const fitting = (value) => {
      const own = Array.isArray(value)
        ? fc.tuple(...value.map(fitting)).map((anyOf) => listOf(anyOf.length > 0 ? { anyOf } : string))
        : typeof value === "object" && value !== null
          ? fc
              .record(Object.fromEntries(Object.entries(value).map(([key, field]) => [key, fitting(field)])))
              .map((properties) => objectOf(properties, { required: Object.keys(value) }))
          : fc.constant({ type: value === null ? "null" : typeof value });
      const exact = fc.oneof(
        own,
        own,
        fc.constant({ const: value }),
        values.map((other) => ({ enum: [other, value] })),
      );
      return fc.oneof(
        exact,
        fc.tuple(schemas, exact).map((anyOf) => ({ anyOf })),
      );
    };
    const cases = values.chain((value) => fc.tuple(fc.constant(value), fitting(value)));
    const [registry, ajv] = [codeRegistry(), new Ajv2020({ strict: false, validateSchema: false })];
    let count = 0;
    const passes = async ([value, v]) => {
      expect(ajv.validate(v, value)).toBe(true);
      const name = `t${count++}`;
      registry.register(codeTool({ name, parameters: objectOf({ v }, REQUIRED) }));
      expect(await dataOf(registry.call(name, { v: value }))).toEqual({ v: value });
    };
    await fc.assert(fc.asyncProperty(cases, passes), { seed: 7, numRuns: 400 });
  });
});
