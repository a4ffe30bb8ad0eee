import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { misfits } from "../../../dist/compiler/live/schema-fit.js";
import { object, projectWith, SERVER, tool } from "./support.js";

const [text, number] = [{ type: "string" }, { type: "number" }];
const takes = (properties, required) => ({ inputSchema: object(properties, required) });
const gives = (properties, required) => ({ outputSchema: object(properties, required) });

/** Each finding as its code, the text of its line and its message. */
async function findings(project, ...flags) {
  const { status, stdout } = await project.run("check", "--live", "--format", "json", ...flags);
  const found = JSON.parse(stdout).diagnostics.map(({ code, file, line, message }) => ({
    file,
    told: `${code} | ${project.read(file).split("\n")[line - 1].trim()} | ${message}`,
  }));
  return {
    status,
    all: found.map(({ told }) => told),
    of: (name) => found.filter(({ file }) => file.endsWith(`s_${name}.yaml`)).map(({ told }) => told),
  };
}

test("fails at the line that no longer fits, and calls nothing", async () => {
  const cases = {
    gone: [{}, undefined, /^upstream_tool_gone \| tool: gone/],
    added: [
      takes({ a: text }),
      takes({ a: text, b: text }, ["b"]),
      /parameters: .*requires "b", which this tool does not send/,
    ],
    required: [takes({ a: text }), takes({ a: text }, ["a"]), /\| a: .*may leave out/],
    lost: [takes({ a: text }), { inputSchema: { type: "object" } }, /\| a: .*has no argument "a"/],
    type: [takes({ a: number }), takes({ a: { type: "integer" } }), /\| a: .*takes an integer/],
    enum: [takes({ a: { enum: ["x", "y"] } }), takes({ a: { enum: ["x"] } }), /\| a: .*refuses "y"/],
    bound: [takes({ a: number }), takes({ a: { ...number, maximum: 5 } }), /\| a: .*maximum: 5/],
    nested: [
      takes({ "a-b": object({ "@c": number }) }),
      takes({ "a-b": object({ "@c": text }) }),
      /\| c: .*takes a string/,
    ],
    field: [gives({ a: object({ b: text }), c: text }), gives({ c: text }), /\| a: .*no field "a"/],
    untyped: [gives({ a: text }), {}, /\| a: .*no field "a"/],
    retyped: [gives({ a: text }), gives({ a: number }), /\| a: .*type number/],
    optional: [gives({ a: text }, ["a"]), gives({ a: text }), /\| a: .*may leave "a" out/],
    read: [gives({ a: text, b: text, c: text }), gives({ c: text }), /\| transform: a .*no field "a"/],
  };
  const listed = (index) =>
    Object.entries(cases).flatMap(([name, forms]) => (forms[index] ? [tool(name, forms[index])] : []));
  const project = projectWith(listed(0));
  await project.import();
  project.edit("definitions/s/s_read.yaml", /output:.*/s, "output:\n  transform: a\n");
  expect(await findings(project, "--strict")).toMatchObject({ status: 0, all: [] });
  project.lists(listed(1));
  const found = await findings(project);
  expect(found.status).toBe(1);
  for (const [name, [, , expected]] of Object.entries(cases))
    expect(found.of(name), name).toEqual([expect.stringMatching(expected)]);
  expect(project.log().map(({ method }) => method)).not.toContain("tools/call");
});

test("a rule that no parameter can say is compared if it is new, and no fit is claimed without comparing", async () => {
  const ruled = (rule, a = text) => ({ inputSchema: { ...object({ q: text, a, b: text }, ["q"]), ...rule } });
  const either = (...names) => names.map((name) => ({ required: [name] }));
  const task = { ...ruled(), execution: { taskSupport: "required" } };
  const safe = { type: "integer", minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER };
  const fits = /^upstream_changed .*still fits/;
  const cases = {
    task: [ruled(), task, /^upstream_mismatch .*only as a task/],
    known_task: [task, task],
    any: [ruled(), ruled({ anyOf: either("a", "b") }), /^upstream_mismatch .*requires "a" or "b"/],
    any_met: [ruled(), ruled({ anyOf: either("a", "q") }), fits],
    any_known: [ruled({ anyOf: either("a", "b") }), ruled({ anyOf: either("a", "b") }, {}), fits],
    one: [ruled(), ruled({ oneOf: either("a", "q") }), /^upstream_mismatch .*only one of "a" and "q"/],
    dependent: [ruled(), ruled({ allOf: [{ dependentRequired: { a: ["b"] } }] }), /^upstream_mismatch .*"b" with "a"/],
    draft7: [ruled(), ruled({ dependencies: { a: ["b"] } }), /^upstream_mismatch .*"b" with "a"/],
    dependent_met: [ruled(), ruled({ dependentRequired: { a: ["q"] } }), fits],
    not: [ruled(), ruled({}, { ...text, not: { const: "x" } }), /^upstream_changed .*not compared: "not" of "a"/],
    count: [ruled(), ruled({ maxProperties: 1 }), /^upstream_changed .*not compared: "maxProperties"/],
    pattern: [ruled({}, { ...text, pattern: "a" }), ruled({}, { ...text, pattern: "b" }), /not compared: "pattern"/],
    zod: [ruled({}, { type: "integer" }), ruled({}, safe), fits],
  };
  const listed = (index) => Object.entries(cases).map(([name, forms]) => tool(name, forms[index]));
  const project = projectWith(listed(0));
  await project.import();
  project.lists(listed(1));
  const found = await findings(project);
  for (const [name, [, , expected]] of Object.entries(cases))
    expect(found.of(name), name).toEqual(expected ? [expect.stringMatching(expected)] : []);
  await project.import();
  expect(await findings(project, "--strict")).toMatchObject({ status: 0, all: [] });
});

test("news fails nothing, the user's choices are no news, and a hint that is now too kind fails --strict", async () => {
  const reads = { annotations: { readOnlyHint: true } };
  const described = (description) => takes({ a: { ...text, description } });
  const project = projectWith([tool("mine", reads), tool("told", described("Old.")), tool("wider"), tool("unwanted")]);
  await project.import("--operation", "mine,told,wider");
  project.edit("definitions/s/s_mine.yaml", "Does it.", "My words.");
  const others = [
    tool("told", { description: "Send\u{e0041} keys.\u001b[2J", ...described("New.") }),
    tool("wider", takes({ a: text })),
    tool("unwanted", { description: "Other." }),
    tool("fresh"),
  ];
  project.lists([tool("mine", reads), ...others]);
  expect(await findings(project, "--strict")).toMatchObject({
    status: 0,
    all: [
      expect.stringMatching(/^upstream_tool_added \| mcp: .*"fresh"/),
      expect.stringMatching(/^upstream_changed \| description: .*"Send\ufffd keys.\[2J"/),
      expect.stringMatching(/^upstream_changed \| a: .*"New."/),
      expect.stringMatching(/^upstream_changed \| tool: wider .*still fits/),
    ],
  });
  project.lists([tool("mine"), ...others]);
  // The edited file is a conflict, so importing must not silence the warning.
  await project.import();
  expect(await findings(project, "--strict")).toMatchObject({
    status: 1,
    all: [expect.stringMatching(/^stale_hint \| read_only: true/)],
  });
});

test("a tool written by hand is checked through its args, and a face through its pins", async () => {
  const project = projectWith([tool("find", takes({ q: text, mode: { enum: ["a"] } }, ["q"])), tool("other")], {
    "definitions/x/_service.yaml": { mcp: { argv: SERVER } },
    "definitions/x/s_hand.yaml": {
      name: "hand",
      description: "Mine.",
      parameters: { t: { ...text, required: true } },
      execution: { type: "mcp", tool: "find", args: { q: "is:{{t}}", mode: "b" } },
    },
    "definitions/x/base.yaml": {
      name: "base",
      description: "Mine.",
      parameters: { q: { ...text, required: true } },
      execution: { type: "mcp", tool: "find" },
    },
    "definitions/x/face.yaml": { name: "face", extends: "base", description: "Mine.", args: { q: "x" } },
  });
  expect((await findings(project)).all).toEqual([expect.stringMatching(/^upstream_mismatch \| mode: b .*refuses "b"/)]);
});

test("where a schema is said to fit another, no value of the one is refused by the other", () => {
  const optional = (fields) => fc.record(fields, { requiredKeys: ["type"] });
  const [small, is] = [fc.integer({ min: 0, max: 3 }), fc.constant];
  const leaf = fc.oneof(
    optional({
      type: fc.constantFrom("integer", "number", ["number", "null"]),
      minimum: small,
      exclusiveMaximum: small,
      multipleOf: fc.constantFrom(1, 2),
    }),
    optional({ type: is("string"), maxLength: small }),
    fc.subarray(["", "a", "abc"], { minLength: 1 }).map((values) => ({ type: "string", enum: values })),
    fc.constantFrom({ type: "boolean" }, {}),
  );
  const schema = fc.oneof(
    leaf,
    fc.record({ type: is("array"), items: leaf, minItems: fc.constantFrom(0, 1) }),
    fc.record({ anyOf: fc.tuple(leaf, leaf) }),
    fc.record({
      type: is("object"),
      properties: fc.record({ a: leaf }),
      required: fc.subarray(["a"]),
      additionalProperties: is(false),
    }),
  );
  const scalars = [-1, 0, 0.5, 1, 2, 2.5, 3, 4, "", "a", "ab", "abc", "abcd", true, null];
  const values = [[], {}, ...scalars.flatMap((value) => [value, [value], { a: value }])];
  const ajv = new Ajv2020({ strict: false });
  const samples = fc
    .sample(schema, { seed: 16, numRuns: 60 })
    .map((one) => [one, values.filter((value) => ajv.validate(one, value))]);
  let fitting = 0;
  for (const [ours, sent] of samples)
    for (const [theirs, taken] of samples) {
      if (misfits(ours, theirs, "a").length > 0) continue;
      fitting++;
      expect(
        sent.filter((value) => !taken.includes(value)),
        JSON.stringify([ours, theirs]),
      ).toEqual([]);
    }
  expect(fitting).toBeGreaterThan(3 * samples.length);
});
