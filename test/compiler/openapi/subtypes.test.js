import { expect, test } from "vitest";
import { body, called, imported, object, requestOf, STRING } from "./support.js";

const INTEGER = { type: "integer" };
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const extending = (parent, properties, required) => ({ allOf: [ref(parent), object(properties, required)] });
const family = (mapping, more) => ({
  components: {
    schemas: {
      Vehicle: { ...object({ kind: STRING }, ["kind"]), discriminator: { propertyName: "kind", mapping } },
      Van: extending("Vehicle", { load: INTEGER }, ["load"]),
      Bike: extending("Vehicle", { gears: INTEGER }),
      Tandem: extending("Bike", { seats: INTEGER, towed: ref("Vehicle") }),
      ...more,
    },
  },
});
const taking = (name) => ({ "/a": { post: body(object({ vehicle: ref(name) })) } });
const kindsOf = ({ anyOf }) => anyOf.flatMap(({ properties }) => properties.kind.enum);

test.each([
  [{ van: "#/components/schemas/Van", bike: "Bike", lost: "Nowhere" }, ["van", "bike", "Tandem"]],
  [undefined, ["Vehicle", "Van", "Bike", "Tandem"]],
])("a parent is the choice of its subtypes, by the mapping %j", async (mapping, kinds) => {
  const { tool } = await imported(taking("Vehicle"), family(mapping));
  expect(kindsOf(tool.parameters.vehicle)).toEqual(kinds);
  const vehicle = { kind: "Tandem", gears: 3, seats: 2 };
  expect(JSON.parse((await requestOf(taking("Vehicle"), { vehicle }, family(mapping))).body)).toEqual({ vehicle });
});

test("a subtype's own required fields hold, in a whole body too", async () => {
  const [paths, extra] = [{ "/a": { post: body(ref("Vehicle")) } }, family({ van: "Van" })];
  expect((await requestOf(paths, { body: { kind: "van", load: 2 } }, extra)).body).toBe('{"kind":"van","load":2}');
  expect((await called(paths, { body: { kind: "van" } }, { extra })).result.error.code).toBe("invalid_arguments");
});

test("a subtype that is asked for by name is not offered its siblings", async () => {
  const { tool } = await imported(taking("Van"), family());
  expect(Object.keys(tool.parameters.vehicle.properties)).toEqual(["kind", "load"]);
});

test("Swagger's discriminator is a name, and a subtype may state its value", async () => {
  const parent = { $ref: "#/definitions/Pet" };
  const definitions = {
    Pet: { ...object({ kind: STRING }), discriminator: "kind" },
    Cat: { "x-ms-discriminator-value": "cat", allOf: [parent], properties: { lives: INTEGER } },
  };
  const post = { parameters: [{ name: "pet", in: "body", schema: parent }] };
  const { tool } = await imported({ "/a": { post } }, { swagger: "2.0", definitions });
  expect(kindsOf(tool.parameters.body)).toEqual(["Pet", "cat"]);
});

test("with too many subtypes, the parent keeps its fields and takes any others", async () => {
  const many = Object.fromEntries(
    Array.from({ length: 400 }, (_, n) => [`T${n}`, extending("Vehicle", { [`f${n}`]: STRING })]),
  );
  const { tool, tools } = await imported(taking("Vehicle"), family(undefined, many));
  expect(tool.parameters.vehicle).toMatchObject({
    properties: { kind: { required: true } },
    additionalProperties: true,
  });
  expect(tools[0].notes).toEqual([expect.stringContaining("cut")]);
});

test("a discriminator that its schema leaves optional stays so", async () => {
  const schemas = {
    Either: { oneOf: [ref("A"), ref("B")], discriminator: { propertyName: "kind" } },
    A: object({ kind: STRING, a: STRING }),
    B: object({ kind: STRING, b: STRING }, ["kind"]),
  };
  const { tool } = await imported(taking("Either"), { components: { schemas } });
  expect(tool.parameters.vehicle.anyOf.map(({ properties }) => properties.kind.required)).toEqual([undefined, true]);
});
