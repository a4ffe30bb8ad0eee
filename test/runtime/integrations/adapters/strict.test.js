import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { createRegistry } from "hermes-compile";
import { chatTools } from "hermes-compile/openai";
import { toStrictJsonSchema } from "openai/lib/transform";
import { expect, test } from "vitest";
import { analyzeFiles, readProjectFiles } from "../../../../dist/compiler/cli/project-files.js";
import { strictForm } from "../../../../dist/runtime/integrations/adapters/strict-schema.js";
import { registryOf, root } from "../../../support/project.js";
import { codeRegistry, codeTool, dataOf, echoTool } from "../../../support/runtime.js";

const object = (properties, required = []) => ({ type: "object", properties, required, additionalProperties: false });
const string = { type: "string" };
const nested = (levels) => (levels === 0 ? string : object({ a: nested(levels - 1) }));

test("OpenAI's own transform leaves every stock tool's strict schema unchanged", () => {
  const loose = [];
  for (const { name, parameters } of analyzeFiles(readProjectFiles(root)).project.tools) {
    const { schema } = strictForm(parameters);
    if (schema) expect(toStrictJsonSchema(schema), name).toStrictEqual(schema);
    else loose.push(name);
  }
  // Its `data` holds whatever fields the called service has.
  expect(loose).toEqual(["ha_call_service"]);
});

test.each([
  ["a free-form object", { type: "object" }],
  ["a map", { type: "object", additionalProperties: string }],
  ["any value", {}],
  ["items of any type", { type: "array", items: {} }],
  ["an optional nullable value", { type: ["string", "null"] }],
  ["an optional nullable value with a default", { type: ["string", "null"], default: "a" }],
  ["not", { ...string, not: { const: "a" } }],
  ["an object in an enum", { enum: [{}] }],
  ["1,000 enum values and null", { enum: Array.from({ length: 1000 }, (_, n) => n) }],
  ["11 levels", nested(10)],
])("a tool with %s is sent as it is, beside a strict one", async (_, a) => {
  const registry = codeRegistry([{ properties: { a } }, { name: "u", properties: { a: nested(9) } }]);
  const [loose, strict] = (await chatTools(registry, { strict: true })).map((tool) => tool.function);
  expect(loose).toEqual({ ...(await registry.definitions())[0].function, strict: false });
  expect(strict.strict).toBe(true);
});

test("null stays null where it is a value, and rules that strict mode lacks are described and enforced", async () => {
  const parameters = {
    owner: { type: "string", nullable: true, required: true },
    link: { type: "string", format: "uri", description: "Where." },
    state: { enum: ["open", "closed"], default: "open" },
  };
  const registry = await registryOf(echoTool("t", { parameters }));
  expect((await chatTools(registry, { strict: true }))[0].function.parameters.properties).toEqual({
    owner: { type: ["string", "null"] },
    link: { type: ["string", "null"], description: 'Where. (format: "uri")' },
    state: { type: ["string", "null"], enum: ["open", "closed", null], description: '(default: "open")' },
  });
  const nulls = { owner: null, link: null, state: null };
  expect(await dataOf(registry.invoke("t", nulls))).toEqual({ owner: null, state: "open" });
  expect((await registry.invoke("t", { ...nulls, link: "no link" })).ok).toBe(false);
});

test("recursive references", async () => {
  const node = object({ label: string, next: { $ref: "#/$defs/node", description: "The rest." } });
  const parameters = { ...object({ head: { $ref: "#/$defs/node" } }), $defs: { node } };
  const { schema } = strictForm(parameters);
  expect(toStrictJsonSchema(schema)).toStrictEqual(schema);
  const args = { head: { label: null, next: { label: "b", next: null } } };
  expect(await dataOf(codeRegistry({ parameters }).invoke("t", args))).toEqual({ head: { next: { label: "b" } } });
});

// A sample is a schema, a value as a strict model would send it, and what the tool should then get.
const leaf = (schema, value) => fc.constant({ schema, sent: value, meant: value });
const fieldsOf = (sample) =>
  fc
    .dictionary(
      fc.constantFrom("a", "b", "type", "required"),
      fc.tuple(sample, fc.constantFrom("required", "given", "absent")),
      { maxKeys: 3 },
    )
    .map((fields) => {
      const entries = Object.entries(fields).map(([key, [inner, mode]]) => ({
        key,
        ...inner,
        mode: inner.meant === null ? "required" : mode,
      }));
      const pick = (list, value) => Object.fromEntries(list.map((entry) => [entry.key, value(entry)]));
      const required = entries.filter(({ mode }) => mode === "required").map(({ key }) => key);
      return {
        schema: object(
          pick(entries, ({ schema }) => schema),
          required,
        ),
        sent: pick(entries, ({ mode, sent }) => (mode === "absent" ? null : sent)),
        meant: pick(
          entries.filter(({ mode }) => mode !== "absent"),
          ({ meant }) => meant,
        ),
      };
    });
const tagged = (kind, { schema, sent, meant }) => ({
  schema: object({ kind: { const: kind }, value: schema }, ["kind", "value"]),
  sent: { kind, value: sent },
  meant: { kind, value: meant },
});
const { sample } = fc.letrec((tie) => ({
  sample: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(
      leaf({ type: "string", minLength: 1, pattern: "^(?!x)" }, "a"),
      leaf({ type: "integer", minimum: 0 }, 0),
      leaf({ type: "boolean" }, false),
      leaf({ enum: ["a", 1] }, 1),
      leaf({ const: "c" }, "c"),
      leaf({ type: ["number", "null"] }, null),
    ),
    fieldsOf(tie("sample")),
    tie("sample").map(({ schema, sent, meant }) => ({
      schema: { type: "array", items: schema, uniqueItems: true },
      sent: [sent],
      meant: [meant],
    })),
    fc.tuple(tie("sample"), tie("sample"), fc.constantFrom("anyOf", "oneOf")).map(([other, taken, keyword]) => {
      const chosen = tagged("taken", taken);
      return { ...chosen, schema: { [keyword]: [tagged("other", other).schema, chosen.schema] } };
    }),
  ),
}));

test("random schemas pass OpenAI's transform, and their nulls come back as absent", async () => {
  const property = fc.asyncProperty(fieldsOf(sample), async ({ schema: parameters, sent, meant }) => {
    const { schema } = strictForm(parameters);
    expect(toStrictJsonSchema(schema)).toStrictEqual(schema);
    expect(new Ajv2020({ strict: false, meta: false, validateSchema: false }).validate(schema, sent)).toBe(true);
    const registry = createRegistry({ env: {} });
    registry.register(codeTool({ parameters }));
    expect(await dataOf(registry.invoke("t", JSON.stringify(sent)))).toEqual(meant);
  });
  await fc.assert(property, { seed: 5, numRuns: 300 });
});
