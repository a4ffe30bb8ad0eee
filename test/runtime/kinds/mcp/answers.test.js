import { runAnthropicCalls } from "hermes-compile/anthropic";
import { describe, expect, test } from "vitest";
import { CLIENTS, connect, listen } from "../../../support/mcp.js";
import { registryOf } from "../../../support/project.js";
import { dataOf, expectError } from "../../../support/runtime.js";
import { mcpTool, serviceAt, startOld, stdioServer } from "../../../support/upstream.js";

const text = (words) => ({ type: "text", text: words });
const message = (fields) => `{"jsonrpc":"2.0","id":ID${fields && ","}${fields}}\n`;
const raw = (name, { execution, ...more } = {}) => mcpTool(name, { execution: { tool: "raw", ...execution }, ...more });
const TOOLS = [raw("read"), raw("write", { read_only: false })];

/** Each sends back the text that it is given, with the request's id in it. */
const SERVERS = {
  stdio: () => stdioServer().files,
  HTTP: async () =>
    serviceAt(
      await startOld(({ id, request }) => ({ body: JSON.parse(request.body).params.arguments.echo.replace("ID", id) })),
    ),
};

describe.each(Object.keys(SERVERS))("on %s", (transport) => {
  async function answering(tools = TOOLS) {
    const registry = await registryOf(tools, {}, await SERVERS[transport]());
    return (name, fields) => registry.call(name, { echo: message(fields) });
  }

  test("a malformed answer fails with one sentence, and leaves a write in doubt", async () => {
    const call = await answering();
    for (const [fields, cause] of [
      ['"result":null', "result is not an object: null"],
      ['"result":"ok"', 'result is not an object: "ok"'],
      ['"result":[1]', "result is not an object: [1]"],
      ['"error":"boom"', 'lacks a numeric code or a message: "boom"'],
      ['"error":{"message":"boom"}', "lacks a numeric code or a message: boom"],
      ['"result":{},"error":{"code":-32602,"message":"boom"}', "both a result and an error"],
      ["", "neither a result nor an error"],
      ['"result":{"_meta":5}', "_meta cannot be read"],
      ['"result":{"content":"ok"}', 'content is not a list: "ok"'],
      ['"result":{"content":[{"type":"text","text":"a"},{"type":"text"}]}', "block 2 of its content"],
      ['"result":{"content":[],"isError":"yes"}', "isError is not true or false"],
      ['"result":{"content":[],"structuredContent":[1]}', "structuredContent is not an object"],
    ]) {
      expect((await expectError(call("read", fields), "invalid_response", cause)).message).not.toContain("\n");
      expect((await expectError(call("write", fields), "outcome_unknown", cause)).retryable).toBe(false);
    }
  });

  test("null counts as no field of the protocol, and stays in the data", async () => {
    const call = await answering();
    const content = '"content":[{"type":"text","text":"ok","annotations":null}]';
    for (const fields of [
      `"result":{${content}},"error":null`,
      `"result":{${content}},"took":3`,
      `"result":{${content},"structuredContent":null,"isError":null,"_meta":null}`,
    ])
      expect(await dataOf(call("write", fields))).toBe("ok");
    expect(await dataOf(call("write", '"result":{"content":null,"structuredContent":{"a":null}}'))).toEqual({
      a: null,
    });
  });

  test("an error keeps its data, and only a refusal clears a write", async () => {
    const call = await answering();
    const error = (code) => `"result":null,"error":{"code":${code},"message":"boom","data":{"field":"title"}}`;
    await expectError(call("write", error(-32602)), "api_error", "refused: boom (-32602)", "title");
    await expectError(call("read", error(-32603)), "api_error", "met an error: boom (-32603)", "title");
    for (const code of [-32603, -32000, 0])
      await expectError(call("write", error(code)), "outcome_unknown", "may have been applied", "met an error: boom");
  });

  test("a write whose reply is too large is not advised to ask for less", async () => {
    const execution = { max_response_size: "1KB" };
    const call = await answering([raw("read", { execution }), raw("write", { read_only: false, execution })]);
    const large = `"result":${JSON.stringify({ content: [text("x".repeat(2000))] })}`;
    await expectError(call("read", large), "response_too_large", "Ask for less");
    const code = transport === "stdio" ? "response_too_large" : "outcome_unknown";
    expect((await expectError(call("write", large), code, "max_response_size")).message).not.toContain("Ask for less");
  });
});

test("a timeout quotes what was passed over on stdout", async () => {
  const tools = [...TOOLS, raw("quick", { execution: { timeout: "300ms" } })];
  const { files } = stdioServer([], { env: { KEY: "${API_KEY}" } });
  const registry = await registryOf(tools, { env: { API_KEY: "a-secret-value" } }, files);
  const answer = message('"result":{"content":[]}');
  const lost = (echo, ...phrases) => expectError(registry.call("quick", { echo }), "timeout", ...phrases);
  await dataOf(registry.call("read", { echo: `earlier\n${answer}` }));
  expect((await lost("")).message).not.toContain("stdout");
  await lost(`a-secret-value...${answer}done\n`, "stdout had a line that is no message", '[redacted]...{"jsonrpc"');
  await lost(answer.trim(), "no newline after it");
});

describe("a result", () => {
  const give = (name, more) => mcpTool(name, { execution: { tool: "give" }, ...more });
  const picture = { type: "image", mimeType: "image/png", data: "AAAA".repeat(500) };
  const ours = { mime_type: "image/png", base64: picture.data };

  test("is a number only if that keeps its spelling, and with `list` is a list of any number of rows", async () => {
    const registry = await registryOf([give("one"), give("rows", { output: { list: true } })], {}, stdioServer().files);
    const call = (name, ...texts) => dataOf(registry.call(name, { result: { content: texts.map(text) } }));
    const kept = ["1.10", "12e3", "1e999", "-0", "1.0", "0.12345678901234567890123", "9007199254740993", "007"];
    expect(await call("one", ...kept)).toEqual(kept);
    expect(await call("one", "42", "-1.5\n", '{"a":1.10}')).toEqual([42, -1.5, { a: 1.1 }]);
    for (const rows of [[], [{ id: 0 }], [{ id: 0 }, { id: 1 }]])
      expect(await call("rows", ...rows.map((row) => JSON.stringify(row)))).toEqual(rows);
  });

  test("gives its picture to a model as a picture, through an adapter and through serve", async () => {
    const registry = await registryOf(give("t"), {}, stdioServer().files);
    const client = await connect("1.x", await listen(registry));
    const resource = { type: "resource", resource: { uri: "file:///a", mimeType: "image/png", blob: picture.data } };
    const repeating = (block) => ({ content: [block], structuredContent: { content: [block] } });
    const beside = (structuredContent) => ({ content: [text("{}"), picture], structuredContent });
    for (const [result, data] of [
      [repeating(picture), { content: [picture] }],
      [repeating(resource), { content: [resource] }],
      [beside({ w: 1 }), { w: 1, attachments: [ours] }],
      [beside({ attachments: 2 }), { result: { attachments: 2 }, attachments: [ours] }],
      [{ content: [text("A cat"), picture] }, ["A cat", ours]],
    ]) {
      expect(await dataOf(registry.call("t", { result }))).toEqual(data);
      const use = { type: "tool_use", id: "1", name: "t", input: { result } };
      const adapted = JSON.stringify(await runAnthropicCalls(registry, { content: [use] }));
      expect(adapted).toContain(`"media_type":"image/png","data":"${picture.data}"`);
      expect(adapted.split(picture.data)).toHaveLength(2);
      const { content } = await client.call("t", { result });
      expect(content).toEqual([picture, text(expect.stringContaining("1500 bytes, in attachment 1"))]);
    }
    const failed = registry.call("t", { result: { isError: true, content: [text("No button"), picture] } });
    await expectError(failed, "api_error", "No button", "image/png");
  });

  test.each(CLIENTS)("with a big integer reaches a %s client of serve, or says what its schema lacks", async (kind) => {
    const properties = { id: { type: ["integer", "string"] }, count: { type: "integer" } };
    const output = { schema: { type: "object", properties } };
    const client = await connect(kind, await listen(await registryOf(raw("t", { output }), {}, stdioServer().files)));
    expect((await client.listTools()).tools[0].outputSchema.properties).toEqual(properties);
    const call = (field) =>
      client.call("t", { echo: message(`"result":{"content":[],"structuredContent":{"${field}":9007199254740993}}`) });
    expect((await call("id")).structuredContent).toEqual({ id: "9007199254740993" });
    const { isError, content } = await call("count");
    expect(isError).toBe(true);
    expect(content.map(({ text }) => text).join()).toMatch(/9007199254740993.*type: \[integer, string\]/);
  });
});
