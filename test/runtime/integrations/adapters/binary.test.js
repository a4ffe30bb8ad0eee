import { withToolSearch } from "hermes-compile";
import { describe, expect, test } from "vitest";
import { codeRegistry, httpTool } from "../../../support/runtime.js";
import { DRIVERS } from "./drivers.js";

const file = (mime_type, start, length = 150_000) => ({
  mime_type,
  base64: Buffer.concat([Buffer.from(start, "latin1"), Buffer.alloc(length)], length).toString("base64"),
});
const PNG = file("image/png", "\x89PNG\r\n\x1a\n");
const JPEG = file("image/jpeg", "\xff\xd8\xff");
const urlOf = ({ mime_type, base64 }) => `data:${mime_type};base64,${base64}`;
const CALL = { id: "c", name: "t", args: {} };

async function answerTo(adapter, data, { end, options, ...tool } = {}) {
  const [answer] = await DRIVERS[adapter](codeRegistry({ handler: () => data, ...tool }), [CALL], end, options);
  return answer;
}

function expectOnlyNote({ text, pictures }, mime_type = "image/png") {
  expect(pictures).toEqual([]);
  expect(JSON.parse(text)).toEqual({ mime_type, base64: expect.stringMatching(/^\[\d+ bytes, left out.{1,50}$/) });
}

describe.each(Object.keys(DRIVERS).filter((adapter) => adapter !== "chat"))("through %s", (adapter) => {
  test("a picture from a server is an image block, once", async () => {
    const replies = { headers: { "content-type": "image/png" }, body: Buffer.from(PNG.base64, "base64") };
    const [{ text, pictures }] = await DRIVERS[adapter]((await httpTool({}, { replies })).registry, [CALL]);
    expect(pictures).toEqual([urlOf(PNG)]);
    expect(JSON.parse(text)).toEqual({ mime_type: "image/png", base64: "[150000 bytes, in attachment 1]" });
  });

  test("other binary data is a note, as is a picture if they are turned off", async () => {
    expectOnlyNote(await answerTo(adapter, file("application/pdf", "%PDF")), "application/pdf");
    expectOnlyNote(await answerTo(adapter, PNG, { options: { pictures: false } }));
  });
});

test.each([
  ["chat", undefined],
  ["gemini", { modelVersion: "gemini-2.5-flash" }],
  ["langChain", { response_metadata: { model_provider: "openai", finish_reason: "tool_calls" } }],
  ["langChain", { response_metadata: { finishReason: "STOP" } }],
])("%s with %j has no place for a picture, and gets a note", async (adapter, end) => {
  expectOnlyNote(await answerTo(adapter, PNG, { end }));
});

test.each([
  ["gemini", { modelVersion: "gemini-3-flash" }],
  ["langChain", { response_metadata: { model_provider: "openai", status: "completed" } }],
  ["langChain", { response_metadata: { model_provider: "anthropic", stop_reason: "tool_use" } }],
])("%s with %j gets the picture", async (adapter, end) => {
  expect((await answerTo(adapter, PNG, { end })).pictures).toEqual([urlOf(PNG)]);
});

test("pictures at any depth go in order, and the fields beside them stay", async () => {
  const { text, pictures } = await answerTo("anthropic", [
    { name: "a", shot: PNG },
    { name: "b", ...JPEG },
  ]);
  expect(pictures).toEqual([PNG, JPEG].map(urlOf));
  expect(JSON.parse(text)).toMatchObject([
    { name: "a", shot: { base64: expect.stringContaining("attachment 1") } },
    { name: "b", base64: expect.stringContaining("attachment 2") },
  ]);
});

test("the text beside a picture keeps to the budget, also behind tool search", async () => {
  const registry = codeRegistry({ handler: () => ({ ...PNG, caption: "x".repeat(5_000) }), maxResultSizeChars: 500 });
  const call = { id: "c", name: "tool_call", args: { name: "t" } };
  const [{ text, pictures }] = await DRIVERS.anthropic(withToolSearch(registry), [call]);
  expect([pictures.length, JSON.parse(text).truncated]).toEqual([1, true]);
  expect(text.length).toBeLessThanOrEqual(500);
});

test.each([
  ["a wrong label", { ...JPEG, mime_type: "image/png" }],
  ["no label", { ...JPEG, mime_type: "application/octet-stream" }],
  ["line breaks", { ...JPEG, base64: JPEG.base64.replace(/.{76}/g, "$&\n") }],
])("a picture with %s is sent as a provider takes it", async (_, data) => {
  expect((await answerTo("anthropic", data)).pictures).toEqual([urlOf(JPEG)]);
});

test.each([
  ["anthropic", "of a type that it refuses", file("image/tiff", "II*")],
  ["gemini", "of a type that it refuses", file("image/gif", "GIF89a")],
  ["anthropic", "that is too large", file("image/png", "\x89PNG", 4_000_000)],
  ["anthropic", "that is damaged", { ...PNG, base64: `${PNG.base64}[redacted]` }],
])("%s gets a note for a picture %s", async (adapter, _, data) => {
  expectOnlyNote(await answerTo(adapter, data), data.mime_type);
});

test.each(Object.keys(DRIVERS))("through %s, the notes for many pictures keep to the budget", async (adapter) => {
  // The second picture is shorter than its note, so the budget is met until the notes are in.
  for (const [count, pic] of [
    [20, file("image/png", "\x89PNG", 3_000)],
    [8, file("image/png", "\x89PNG", 4)],
  ]) {
    const items = Array.from({ length: count }, (_, id) => ({ id, pic }));
    const { text, pictures } = await answerTo(adapter, items, { maxResultSizeChars: 500 });
    expect(text.length).toBeLessThanOrEqual(500);
    expect(JSON.parse(text).items.length).toBeGreaterThan(3);
    expect(pictures).toHaveLength(adapter === "chat" ? 0 : count);
  }
});

test("pages that are cut give each picture once, with its item", async () => {
  const json = Array.from({ length: 9 }, (_, id) => ({ id, pic: file("image/png", `\x89PNG${id}`, 3_000) }));
  const tool = { max_result_size_chars: 500, execution: { pagination: { type: "link" } } };
  const { registry } = await httpTool(tool, { replies: () => ({ json }) });
  const seen = [];
  let cursor;
  do {
    const [{ text, pictures }] = await DRIVERS.anthropic(registry, [{ ...CALL, args: { cursor } }]);
    const page = JSON.parse(text);
    expect(text.length).toBeLessThanOrEqual(500);
    expect(pictures).toEqual(page.items.map(({ id }) => urlOf(json[id].pic)));
    seen.push(...page.items.map(({ id }) => id));
    cursor = page.next_cursor;
  } while (cursor);
  expect(seen).toEqual([...json.keys()]);
});

test("a result has at most 20 pictures", async () => {
  const { text, pictures } = await answerTo("anthropic", Array(21).fill(file("image/png", "\x89PNG", 30)));
  expect([pictures.length, JSON.parse(text)[20].base64]).toEqual([20, expect.stringContaining("left out")]);
});

test("a few bytes that are no picture stay as they are", async () => {
  const key = file("application/octet-stream", "key", 32);
  expect(JSON.parse((await answerTo("chat", key)).text)).toEqual(key);
});

test("Gemini gets a result with a $ref key as text, and one that only mentions it as data", async () => {
  const outputFor = async (data) => JSON.parse((await answerTo("gemini", data)).text);
  for (const data of [{ $ref: "#/a" }, [{ paths: { get: [{ schema: { $ref: 1 } }] } }]])
    expect(await outputFor(data)).toBe(JSON.stringify(data));
  const mention = { key: "$ref", source: '{"$ref": "#/a"}' };
  expect(await outputFor(mention)).toEqual(mention);
});
