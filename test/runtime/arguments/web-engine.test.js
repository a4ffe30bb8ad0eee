// The web engine gives Ajv's verdicts, in the same words and within the same bounds.
import { formatNames } from "ajv-formats/dist/formats.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { bundleForWeb, onNode, onWeb } from "./web-validator.js";

const RUNS = { seed: Number(process.env.SEED ?? 11), numRuns: Number(process.env.RUNS ?? 300) };
const [string, integer] = ["string", "integer"].map((type) => ({ type }));
const holding = (v, more) => ({ type: "object", properties: { v }, ...more });
const TEXTS = [
  ...["", "null", "a", "ab", "a_b", "A-1", "😀😀", "\ud800", "12", "2030-01-31", "2030-02-30", "09:30:00Z", "09:30:00"],
  ...["2030-01-31T09:30:00Z", "2030-01-31 09:30:00", "P1DT2H", "a@example.com", "a@b", "https://example.com/a?b#c"],
  ...["10.0.0.1", "::1", "/a/~0", "#/a", "1/a", "YQ==", "(", "{a}", "123e4567-e89b-12d3-a456-426614174000"],
];
const NUMBERS = [0, 1, 2, -3, 0.07, 0.3, 2.5, 2 ** 31, 1e21];

function deepFreeze(value) {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

const key = fc.constantFrom("a", "b", "c", "a/~b", "é %", "__proto__", "constructor", "toString");
const mapOf = (keys, values) => fc.array(fc.tuple(keys, values), { maxLength: 3 }).map(Object.fromEntries);
const scalar = fc.oneof(fc.constantFrom(...TEXTS), fc.constantFrom(...NUMBERS), fc.constantFrom(null, true, false));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.constantFrom(2n ** 63n, 2n ** 63n + 1n, "a", 1),
    fc.array(tie("value"), { maxLength: 4 }),
    mapOf(key, tie("value")),
  ),
}));

const typeName = fc.constantFrom("string", "number", "integer", "boolean", "null", "array", "object");
const pattern = fc.constantFrom("^a", "^[a-z\\_]+$", "^\\p{L}+$", "^.{2}$", "^(a|b)*$", "\\d");
const count = fc.nat(3);
const constant = fc.oneof(scalar, fc.constantFrom([], [1], { a: 1 }, {}));
const each = (names, arbitrary) => names.split(" ").map((name) => arbitrary.map((stated) => ({ [name]: stated })));

/** A `$ref` stands only below a step into the value, since one that leads to itself never ends. */
const { schema } = fc.letrec((tie) => {
  const part = fc.oneof({ arbitrary: tie("schema"), weight: 8 }, { arbitrary: fc.boolean(), weight: 1 });
  const inner = fc.oneof(part, part, fc.constantFrom({ $ref: "#/$defs/a~1b" }, { $ref: "#/properties/v", minimum: 1 }));
  const assertion = fc.oneof(
    ...each("type type", fc.oneof(typeName, typeName, fc.uniqueArray(typeName, { minLength: 1, maxLength: 3 }))),
    ...each("minimum maximum exclusiveMinimum exclusiveMaximum", fc.constantFrom(...NUMBERS)),
    ...each("minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains", count),
    ...each("multipleOf", fc.constantFrom(0.01, 0.1, 2)),
    ...each("pattern", pattern),
    ...each("format", fc.constantFrom(...formatNames, "unknown")),
    ...each("const", constant),
    ...each("default", constant),
    ...each("enum", fc.array(constant, { minLength: 1, maxLength: 3 })),
    ...each("required", fc.uniqueArray(key, { maxLength: 2 })),
    ...each("dependentRequired", mapOf(key, fc.uniqueArray(key, { maxLength: 2 }))),
    fc.constantFrom({ uniqueItems: true }, { additionalProperties: false }),
  );
  const applicator = fc.oneof(
    ...each("anyOf oneOf allOf", fc.array(part, { minLength: 1, maxLength: 3 })),
    ...each("not propertyNames", part),
    ...each("items contains additionalProperties", inner),
    ...each("prefixItems", fc.array(inner, { minLength: 1, maxLength: 2 })),
    ...each("properties properties", mapOf(key, inner)),
    ...each("patternProperties", mapOf(pattern, inner)),
    ...each("dependentSchemas", mapOf(key, part)),
    ...each("dependencies", mapOf(fc.constantFrom("a", "b"), fc.oneof(part, fc.constant(["c"])))),
    fc.tuple(...each("if then else", part)).map(([condition, ...clauses]) => Object.assign(condition, ...clauses)),
  );
  const merged = (keyword) => fc.array(keyword, { minLength: 1, maxLength: 3 }).map((all) => Object.assign({}, ...all));
  return {
    schema: fc.oneof({ maxDepth: 3 }, merged(assertion), {
      arbitrary: merged(fc.oneof(assertion, applicator)),
      weight: 3,
    }),
  };
});

test("random schemas and values give the same arguments and the same problems", () => {
  const verdicts = { valid: 0, invalid: 0 };
  const property = fc.property(
    schema,
    schema,
    fc.array(value, { minLength: 12, maxLength: 12 }),
    (v, shared, values) => {
      const whole = deepFreeze(holding(v, { $defs: { "a/b": shared } }));
      const [web, node] = [onWeb(whole), onNode(whole)];
      for (const one of values) {
        const expected = node.problems({ v: one });
        verdicts[expected.length === 0 ? "valid" : "invalid"]++;
        expect(web.problems({ v: one })).toEqual(expected);
        expect(web.call({ v: one })).toEqual(node.call({ v: one }));
      }
    },
  );
  fc.assert(property, RUNS);
  expect(Math.min(verdicts.valid, verdicts.invalid)).toBeGreaterThan(RUNS.numRuns * 2);
});

function expectSame(whole, values) {
  const [web, node] = [onWeb(deepFreeze(whole)), onNode(whole)];
  const expected = values.map((v) => node.call({ v }).problems);
  expect(values.map((v) => web.call({ v }).problems)).toEqual(expected);
  expect(values.map((v) => web.problems({ v }))).toEqual(values.map((v) => node.problems({ v })));
  return expected.map((problems) => problems.length === 0);
}

test("every format takes the same values", () => {
  const verdicts = formatNames.flatMap((format) => expectSame(holding({ format }), [...TEXTS, ...NUMBERS]));
  expect(new Set(verdicts).size).toBe(2);
});

const [withA, withB] = ["a", "b"].map((name) => ({ properties: { [name]: integer }, required: [name] }));

test.each([
  ["undefined fields", holding(withA), { a: 1, b: undefined }, { a: undefined }],
  ["inherited names", holding({ required: ["toString"] }), { toString: 1 }, {}],
  ["neighbouring big integers", holding({ uniqueItems: true }), [2n ** 63n, 2n ** 63n + 1n], [2n ** 63n, 2n ** 63n]],
  ["a constant object", holding({ const: { valueOf: [1] } }), { valueOf: [1] }, { toString: 1 }],
  [
    "key patterns beside a union",
    holding({ anyOf: [withA, { maxProperties: 1 }], patternProperties: { "^b": integer } }),
    { b: 1 },
    { b: 1, c: 1 },
  ],
  ["an empty list after a full one", holding({ items: { contains: integer } }), [[1], [1]], [[1], []]],
  ["nullable", holding({ items: { ...integer, nullable: true } }), [null], [true]],
  ["an anchor", holding({ $ref: "#n" }, { $defs: { n: { $anchor: "n", ...integer } } }), 1, true],
  [
    "an $id",
    holding({ $ref: "n.json" }, { $id: "https://example.com/s", $defs: { n: { $id: "n.json", ...integer } } }),
    1,
    true,
  ],
  ["an escaped $ref", holding({ $ref: "#/definitions/a%20b" }, { definitions: { "a b": integer } }), 1, true],
  ["a $ref to the root", holding({ $ref: "#" }), { v: {} }, { v: 1 }],
  ["unevaluated keys", holding({ allOf: [withA], unevaluatedProperties: false }), { a: 1 }, { a: 1, b: 1 }],
  [
    "unevaluated keys of a union",
    holding({ anyOf: [withA, withB], unevaluatedProperties: false }),
    { a: 1, b: 1 },
    { a: 1, b: true },
  ],
  ["unevaluated items", holding({ allOf: [{ prefixItems: [integer] }], unevaluatedItems: string }), [1, "a"], [1, {}]],
  ["no unevaluated items", holding({ prefixItems: [integer], unevaluatedItems: false }), [1], [1, 2]],
])("%s", (_, whole, valid, invalid) => expect(expectSame(whole, [valid, invalid])).toEqual([true, false]));

test.each([
  { type: "text" },
  { minimum: "1" },
  { required: true },
  { items: [string] },
  { enum: [] },
  { pattern: "(" },
  { nullable: true },
  { $ref: "#/$defs/missing" },
  { properties: { a: null } },
])("the schema %j is refused before any value is checked", (v) => {
  expect(() => onNode(holding(v))).toThrow();
  expect(() => onWeb(holding(v))).toThrow();
});

const many = Array(12_000).fill(1);
const manyKeys = Object.fromEntries(many.map((one, at) => [`k${at}`, one]));

test.each([
  [{ items: { minimum: 5 } }, many],
  [{ contains: string, uniqueItems: true }, many],
  [{ additionalProperties: { minimum: 5 } }, manyKeys],
  [{ allOf: [{ additionalProperties: false }, {}] }, manyKeys],
  [{ patternProperties: { "^k": string, "\\d$": string } }, manyKeys],
  [{ propertyNames: { maxLength: 1 } }, manyKeys],
  [{ unevaluatedProperties: false }, manyKeys],
])("the check of %j ends after as many faults", (v, wrong) => expect(expectSame(holding(v), [wrong])).toEqual([false]));

test("a recursive union does not take exponential time", () => {
  const branch = (op) => ({ properties: { arg: { $ref: "#/properties/v" }, op: { const: op } } });
  const { call } = onWeb(holding({ anyOf: ["a", "b"].map(branch) }));
  const nested = (levels, op) => (levels === 0 ? { op } : { arg: nested(levels - 1, op), op: "b" });
  expect(call({ v: nested(55, "c") }).problems[0].text).toContain("too complex");
  expect(call({ v: nested(10, "a") }).problems).toEqual([]);
});

test("the web validator is small, and generates no code", async () => {
  const source = await bundleForWeb('export * from "./schema-validator.js";');
  expect(source.length).toBeLessThan(35_000);
  expect(source).not.toMatch(/\bFunction\(|\beval\(|node:/);
});
