// The work on wrong arguments is bounded, whatever their size.
import { expect, test } from "vitest";
import { codeRegistry, dataOf, expectError, httpTool } from "../../support/runtime.js";

const [string, integer, boolean] = ["string", "integer", "boolean"].map((type) => ({ type }));
const listOf = (items, more) => ({ type: "array", items, ...more });
const objectOf = (properties, more) => ({ type: "object", properties, additionalProperties: false, ...more });
const either = { anyOf: [objectOf({ a: string }, { required: ["a"] }), boolean] };
const MANY = 200_000;
const many = (item) => Array(MANY).fill(item);
const manyKeys = (value) => Object.fromEntries(Array.from({ length: 50_000 }, (_, at) => [`k${at}`, value]));

/** The largest number of like problems that a message counts, which is how far the check went. */
const counted = ({ message }) =>
  Math.max(0, ...[...message.matchAll(/(\d+) more (?:like it|problems)/g)].map(([, count]) => Number(count)));

test.each([
  ["past maxItems", listOf(either, { maxItems: 100 }), () => many(1), `at most 100 items, got ${MANY}`],
  ["right, but past maxItems", listOf(integer, { maxItems: 100 }), () => many("1"), `at most 100 items, got ${MANY}`],
  ["of no branch", listOf(either), () => many({}), "v[0].a is required"],
  ["in nested unions", { anyOf: [string, listOf({ anyOf: [listOf(either), integer] })] }, () => many([1]), "v[0][0]"],
  ["below a minimum", listOf({ ...integer, minimum: 5 }), () => many(1), "at least 5, got 1 (and at least"],
  ["of a map", { additionalProperties: { ...integer, minimum: 5 } }, () => manyKeys(1), "v.k0 must be at least 5"],
  ["of a map of unions", { type: "object", additionalProperties: either }, () => manyKeys(1), "too many wrong fields"],
  ["behind allOf", { allOf: [objectOf({}), {}] }, () => manyKeys(1), "v.k0 is not a known field"],
  ["without the one wanted", { type: "array", contains: string }, () => many(1), "must contain"],
  ["that repeat", listOf(integer, { uniqueItems: true }), () => many(1), "twice"],
])("items %s are checked only so far, and hide no other problem", async (_, v, value, phrase) => {
  const registry = codeRegistry({ properties: { first: boolean, v } });
  const error = await expectError(
    registry.call("t", { first: 1, v: value() }),
    "invalid_arguments",
    phrase,
    "first must be true or false",
  );
  expect(counted(error)).toBeLessThan(11_000);
});

test("unknown keys are counted, and leave room for the list of parameters", () =>
  expectError(
    codeRegistry({ properties: { name: string } }).call("t", manyKeys(1)),
    "invalid_arguments",
    "k19 is not a parameter (and 49980 more like it). Parameters: name.",
  ));

test("a long valid list is taken whole, also by the last branch of a union", async () => {
  const v = { anyOf: [listOf({ ...integer, minimum: 5 }), listOf(string), listOf(integer)] };
  const registry = codeRegistry({ properties: { v }, handler: ({ v: items }) => [items.length, items.at(-1)] });
  expect(await dataOf(registry.call("t", { v: many(1) }))).toEqual([MANY, 1]);
  await expectError(registry.call("t", { v: [...many(1), null] }), "invalid_arguments");
});

test("a template stops refusing the items of a long list", async () => {
  const { api, call } = await httpTool({
    parameters: { tags: listOf(string, { required: true }) },
    execution: { headers: { "x-tags": "{{#each tags}}{{this}},{{/each}}" } },
  });
  expect(counted(await expectError(call({ tags: many("\n") }), "invalid_arguments", "line break"))).toBeLessThan(
    11_000,
  );
  expect(api.requests).toEqual([]);
});

test("a recursive union does not take exponential time", async () => {
  const branch = (op) => objectOf({ arg: { $ref: "#/$defs/Node" }, op: { const: op } }, { required: ["op"] });
  const parameters = objectOf({ v: { $ref: "#/$defs/Node" } }, { $defs: { Node: { anyOf: ["a", "b"].map(branch) } } });
  const registry = codeRegistry({ parameters });
  const nested = (levels, op) => (levels === 0 ? { op } : { arg: nested(levels - 1, op), op: "b" });
  await expectError(registry.call("t", { v: nested(55, "c") }), "invalid_arguments", "too complex");
  await dataOf(registry.call("t", { v: nested(10, "a") }));
});
