// The clients list first, and so check each result against the output schema themselves.
import { describe, expect, test } from "vitest";
import { CLIENTS, connect, dataIn, listen } from "../../../support/mcp.js";
import { httpTool } from "../../../support/runtime.js";

const BUDGET = 500;
const ROWS = Array.from({ length: 1_000 }, (_, id) => ({ id, name: `Row number ${id}` }));
const PICTURE = { mime_type: "image/png", base64: Buffer.alloc(90_000, 7).toString("base64") };
const IMAGE_BLOCK = { type: "image", mimeType: "image/png", data: PICTURE.base64 };

const text = { type: "string" };
const object = (properties, more) => ({ type: "object", properties, required: Object.keys(properties), ...more });
const rows = { type: "array", items: object({ id: { type: "integer" }, name: text }) };
const binary = object({ mime_type: text, base64: text });

describe.each(CLIENTS)("the %s client", (kind) => {
  async function resultOf(json, schema, budget = BUDGET) {
    const { registry } = await httpTool({ max_result_size_chars: budget, output: { schema } }, { replies: { json } });
    const client = await connect(kind, await listen(registry));
    await client.listTools();
    const result = await client.call("t");
    const isWrapped = kind !== "2.x modern" && schema && schema.type !== "object";
    const structure = isWrapped ? result.structuredContent?.result : result.structuredContent;
    expect(JSON.stringify(structure ?? "").length).toBeLessThanOrEqual(budget);
    for (const block of result.content) expect(block.text?.length ?? 0).toBeLessThanOrEqual(budget);
    return { ...result, structure };
  }

  test.each([
    ["a list", ROWS, rows],
    ["a text", "x".repeat(30_000), text],
  ])("gets %s that was cut in the same form twice", async (_, json, schema) => {
    const result = await resultOf(json, schema);
    expect([result.isError, result.structure.truncated]).toEqual([undefined, true]);
    expect(result.structure).toEqual(dataIn(result));
  });

  test.each([{}, { additionalProperties: false }])(
    "gets an object with its keys and whole items (%j)",
    async (more) => {
      const { isError, structure } = await resultOf({ rows: ROWS, next: "page-2" }, object({ rows, next: text }, more));
      expect(isError).toBeUndefined();
      expect(structure.rows.length).toBeGreaterThan(5);
      expect(structure).toEqual({ rows: ROWS.slice(0, structure.rows.length), next: "page-2", truncated: true });
    },
  );

  test("gets the start of a long field", async () => {
    const { structure } = await resultOf({ id: "a1", body: "x".repeat(2_000_000) }, object({ id: text, body: text }));
    expect(structure).toEqual({ id: "a1", body: expect.stringMatching(/^x{300,}…$/), truncated: true });
  });

  test("is told that the call succeeded if no cut can fit the schema", async () => {
    const result = await resultOf({ rows: ROWS }, object({ rows: { ...rows, minItems: 500 } }));
    expect([result.isError, result.structure, dataIn(result).truncated]).toEqual([true, undefined, true]);
    expect(result.content[1].text).toMatch(/do not repeat.*had to be cut/);
  });

  test("is told what is wrong with a large result that breaks the schema even when whole", async () => {
    const { isError, content } = await resultOf({ rows: ROWS }, object({ rows: text }));
    expect([isError, content[1].text]).toEqual([true, expect.stringMatching(/does not match.*rows must be string/)]);
  });

  test("is told if only the note for a picture breaks the schema", async () => {
    const { content } = await resultOf(PICTURE, object({ base64: { ...text, minLength: 100 } }));
    expect(content[1].text).toContain("binary data had to be taken out");
  });

  test.each([BUDGET, 200_000])("gets a picture once, under a budget of %i", async (budget) => {
    const { isError, content, structure } = await resultOf(PICTURE, binary, budget);
    expect([isError, content]).toEqual([undefined, [IMAGE_BLOCK]]);
    expect(structure).toEqual({ mime_type: "image/png", base64: "[90000 bytes, in attachment 1]" });
  });

  test("gets a picture inside a result, and the rest within the budget", async () => {
    const { content } = await resultOf({ shot: PICTURE, log: "x".repeat(5_000) });
    expect(content).toEqual([IMAGE_BLOCK, { type: "text", text: expect.stringContaining("attachment 1") }]);
  });

  test("gets other binary data whole or not at all", async () => {
    const pdf = { ...PICTURE, mime_type: "application/pdf" };
    expect((await resultOf(pdf, binary, 200_000)).structure).toEqual(pdf);
    expect((await resultOf(pdf, binary)).structure.base64).toMatch(/^\[90000 bytes, left out/);
  });
});
