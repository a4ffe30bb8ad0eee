import fc from "fast-check";
import jsonata from "jsonata";
import { expect, test } from "vitest";
import { pickedTransform } from "../../../../dist/compiler/cli/workbench/picked-transform.js";
import { diagnosticsOf, registryOf, toolFiles } from "../../../support/project.js";
import { startServer } from "../../../support/server.js";

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

test.each([
  [[["a"]], '{ "a": a }'],
  [
    [
      ["data", "id"],
      ["data", "owner", "id"],
    ],
    '{ "id": data.id, "owner_id": data.owner.id }',
  ],
  [
    [
      ["rows", null, "due-date"],
      ["rows", null, "in"],
    ],
    '[rows.{ "due-date": `due-date`, "in": `in` }]',
  ],
  [[["total"], ["rows", null, "id"]], '{ "total": total, "rows": [rows.{ "id": id }] }'],
  [[[null, "id"]], '[$.{ "id": id }]'],
  [[["a", "b"], ["a_b"]], '{ "a_b": a.b, "a_b_2": a_b }'],
  [[["a", "b"], ["a"]], '{ "a": a }'],
  [[], "$"],
])("%j is written as %s", (fields, transform) => {
  expect(pickedTransform(fields, [])).toBe(transform);
});

const key = fc.constantFrom(
  "id",
  "a",
  "a_id",
  "b",
  "due-date",
  "two words",
  "in",
  "null",
  "1",
  "$x",
  "é",
  "a.b",
  "it's",
  'q"',
  "t`k",
  "l\nb",
  "\\",
  "*",
  "",
  "length",
  "constructor",
);
const scalar = fc.oneof(fc.nat(99), fc.constantFrom("", "text", null, true, false));
const { branch } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4, depthIdentifier: "reply" }, scalar, tie("branch"), tie("branch")),
  object: fc.dictionary(key, tie("value"), { minKeys: 1, maxKeys: 4, noNullPrototype: true }),
  branch: fc.oneof(tie("object"), fc.array(tie("object"), { maxLength: 3 }), fc.array(tie("value"), { maxLength: 3 })),
}));

/** Those that the page lets one click: any key, unless it is inside a list of lists. */
function clickable(value, path = []) {
  if (Array.isArray(value)) return value.filter(isObject).flatMap((item) => clickable(item, [...path, null]));
  return isObject(value)
    ? Object.entries(value).flatMap(([name, inner]) => [[...path, name], ...clickable(inner, [...path, name])])
    : [];
}

const picks = branch
  .filter((reply) => clickable(reply).length > 0)
  .chain((reply) =>
    fc.tuple(
      fc.constant(reply),
      fc.shuffledSubarray(clickable(reply), { minLength: 1, maxLength: Math.min(5, clickable(reply).length) }),
    ),
  );

/** What was clicked, found without JSONata. An object is given as its values, since the names are the writer's choice. */
function clicked(value, fields, isTop = true) {
  const parts = new Map();
  for (const field of fields) {
    const cut = field.includes(null) ? field.indexOf(null) : field.length;
    const way = JSON.stringify(field.slice(0, cut));
    parts.set(way, [...(parts.get(way) ?? []), ...(cut < field.length ? [field.slice(cut + 1)] : [])]);
  }
  const found = [...parts].map(([way, inner]) => {
    const at = JSON.parse(way).reduce(
      (held, name) => (isObject(held) && Object.hasOwn(held, name) ? held[name] : undefined),
      value,
    );
    return inner.length === 0
      ? at
      : {
          each: [at]
            .flat()
            .filter(isObject)
            .map((item) => clicked(item, inner, false)),
        };
  });
  return isTop && found.length === 1 && found[0]?.each
    ? found[0]
    : { values: found.filter((part) => part !== undefined) };
}

function expectExactly(result, wanted) {
  if (!wanted?.each && !(isObject(wanted) && wanted.values)) return expect(result).toEqual(wanted);
  expect(Array.isArray(result)).toBe("each" in wanted);
  const [parts, wantedParts] = [Object.values(result), wanted.each ?? wanted.values];
  expect(parts).toHaveLength(wantedParts.length);
  // Keys that are numbers come first in an object, whatever their order.
  const left = [...parts];
  for (const part of wantedParts) {
    const fits = (candidate) => {
      try {
        expectExactly(candidate, part);
        return true;
      } catch {
        return false;
      }
    };
    const index = wanted.each ? (fits(left[0]) ? 0 : -1) : left.findIndex(fits);
    expect(index, JSON.stringify(part)).toBeGreaterThanOrEqual(0);
    left.splice(index, 1);
  }
}

/** A field that is a list in one item and an object in another has no one meaning. */
function hasOneShape([reply, fields]) {
  const holds = (value, [step, ...rest]) => {
    if (step === undefined) return true;
    if (step === null)
      return [value]
        .flat()
        .filter(isObject)
        .every((item) => holds(item, rest));
    return !Array.isArray(value) && (!isObject(value) || !Object.hasOwn(value, step) || holds(value[step], rest));
  };
  return fields.every((field) => holds(reply, field));
}

const apart = picks.filter(hasOneShape).map(([reply, fields]) => {
  const covers = (outer, inner) => outer.length < inner.length && outer.every((step, index) => step === inner[index]);
  return { reply, fields, kept: fields.filter((field) => !fields.some((other) => covers(other, field))) };
});

test("the written transform gives exactly the clicked fields", async () => {
  const property = fc.asyncProperty(apart, async ({ reply, fields, kept }) => {
    const result = await jsonata(pickedTransform(fields, [reply])).evaluate(structuredClone(reply));
    expectExactly(JSON.parse(JSON.stringify(result)), clicked(reply, kept));
  });
  await fc.assert(property, { seed: 14, numRuns: 1_000 });
});

test("and so it does in a compiled tool", async () => {
  const cases = fc.sample(apart, { seed: 15, numRuns: 100 });
  const api = await startServer(({ path }) => ({ json: cases[path.slice(1)].reply }));
  const registry = await registryOf(
    cases.map(({ reply, fields }, index) => ({
      name: `t${index}`,
      execution: { url: `${api.url}/${index}` },
      output: { transform: pickedTransform(fields, [reply]) },
    })),
  );
  for (const [index, { reply, kept }] of cases.entries())
    expectExactly((await registry.call(`t${index}`)).data, clicked(reply, kept));
});

test("with its reply as a test, a written transform gets no warning", () => {
  const tools = fc.sample(apart, { seed: 16, numRuns: 200 }).map(({ reply, fields }, index) => ({
    name: `t${index}`,
    description: `Tool ${index}.`,
    execution: { url: "https://api.example.com" },
    output: { transform: pickedTransform(fields, [reply]) },
    tests: [{ name: "recorded", response: { body: reply }, expect: {} }],
  }));
  expect(diagnosticsOf(toolFiles(tools))).toEqual([]);
});
