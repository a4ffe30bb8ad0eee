import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { dataOf, expectError, httpTool } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";

const replyTo = async (replies, tool) => (await httpTool(tool, { replies })).call();
const typed = (type, body) => ({ headers: { "content-type": type }, body });

describe("decoding", () => {
  test.each([
    ["gzip", gzipSync],
    ["deflate", deflateSync],
    ["deflate", deflateRawSync],
    ["br", brotliCompressSync],
    ["gzip, BR", (text) => brotliCompressSync(gzipSync(text))],
    ["identity", (text) => text],
  ])("undoes %s", async (encoding, encode) => {
    const reply = { headers: { "content-encoding": encoding }, body: encode('{"a":"é"}') };
    expect(await dataOf(replyTo(reply))).toEqual({ a: "é" });
  });

  test.each([
    ["application/problem+json", "[1]", undefined, [1]],
    ["application/json", "\ufeff[1]", undefined, [1]],
    ["application/json", "", undefined, null],
    ["application/json; charset=utf-16le", Buffer.from('"語"', "utf16le"), undefined, "語"],
    ["text/plain; charset=windows-1252", Buffer.from([0x80, 0xe9]), undefined, "€é"],
    ['text/plain; charset="Shift_JIS"', Buffer.from([0x8c, 0xea]), undefined, "語"],
    ["text/plain; charset=nonsense", "é", undefined, "é"],
    ["text/plain; charset=iso-2022-kr", "plain", undefined, "plain"],
    ["text/plain; charset=euc-kr", Buffer.from([0x8c, 0x63]), undefined, "똠"],
    ["application/json", "\ufeff12345678901234567890", undefined, "12345678901234567890"],
    ["application/json", Buffer.from("\ufeff[12345678901234567890]", "utf16le"), undefined, ["12345678901234567890"]],
    ["text/plain", "[1]", undefined, "[1]"],
    ["text/html; charset=UTF-8", '\ufeff {"a_b":"<b>[c]</b>"}', undefined, { a_b: "<b>[c]</b>" }],
    ["text/html", "[1]", "html", [1]],
    ["text/html", "[1] <b>note</b>", undefined, "[1] **note**"],
    ["application/xml", "[1]", undefined, [1]],
    ["application/x-amz-json-1.1", "[1]", undefined, [1]],
    ["application/x-json-stream", "[1]\n[2]", undefined, "[1]\n[2]"],
    ["text/plain", "[1]", "json", [1]],
    ["application/json", "[1]", "text", "[1]"],
    ["text/plain", "hi", "binary", { mime_type: "text/plain", base64: "aGk=" }],
    ["image/png", Buffer.from([0xff, 0]), undefined, { mime_type: "image/png", base64: "/wA=" }],
  ])("reads %s (case %#)", async (type, body, format, want) => {
    expect(await dataOf(replyTo(typed(type, body), format && { output: { format } }))).toEqual(want);
  });

  test.each([300, 304, 305])("a %i is no success", (status) =>
    expectError(replyTo({ status }), "http_error", `${status}`),
  );

  test.each([
    ["broken JSON", { body: '{"a":' }],
    ["broken gzip", { headers: { "content-encoding": "gzip" }, body: gzipSync("[1]").subarray(0, 12) }],
    ["an unknown encoding", { headers: { "content-encoding": "compress" }, body: "[1]" }],
  ])("refuses %s", (_, reply) => expectError(replyTo(reply), "invalid_response"));
});

describe("a failed reply", () => {
  const noise = "x".repeat(5_000);
  test.each([
    ["a message", { json: { message: "no such board" } }],
    ["text", typed("text/plain", "no such board")],
    ["gzip", { headers: { "content-encoding": "gzip" }, body: gzipSync('{"error":"no such board"}') }],
    ["a page", typed("text/html", `<html><style>${noise}</style><p>no such&nbsp;board</p></html>`)],
    ["a message after noise", { json: { echo: noise, message: "no such board" } }],
    ["a message after a nested trace", { json: { error: { stack: noise, message: "no such board" } } }],
    ["a message in a wrapper", { json: { request: noise, response: { errors: ["no such board"] } } }],
    ["a list of errors", { json: [{ input: noise, msg: "no such board" }] }],
  ])("keeps the useful part of %s", async (_, reply) => {
    const error = await expectError(replyTo({ status: 404, ...reply }), "http_error", "404", "no such board");
    expect(error).toMatchObject({ status: 404, retryable: false });
  });

  test("429 is rate_limited", async () => {
    const error = await expectError(replyTo({ status: 429, headers: { "retry-after": "0" } }), "rate_limited");
    expect(error).toMatchObject({ status: 429, retryable: true });
  });

  test("a broken connection is a network_error", () => expectError(replyTo({ reset: true }), "network_error"));

  test("dispatch gives the error as JSON", async () => {
    const { registry } = await httpTool({}, { replies: { status: 403, json: { message: "no" } } });
    const want = { error: "HTTP 403 Forbidden: no", code: "http_error", retryable: false, status: 403 };
    expect(JSON.parse(await registry.dispatch("t", "{}"))).toEqual(want);
  });
});

describe("a redirect", () => {
  const to = (location, status = 302) => ({ status, headers: { location } });
  const post = { execution: { method: "POST", body: { a: 1 } } };

  test("is followed five times, and not six", async () => {
    expect(await dataOf(replyTo([...Array(5).fill(to("/again")), { json: 1 }]))).toBe(1);
    await expectError(replyTo([...Array(6).fill(to("/again")), { json: 1 }]), "http_error", "limit of 5");
  });

  test.each([
    [302, "GET", ""],
    [303, "GET", ""],
    [307, "POST", '{"a":1}'],
    [308, "POST", '{"a":1}'],
  ])("%i turns a POST into a %s", async (status, method, body) => {
    const { api, call } = await httpTool(post, { replies: [to("next?a=1", status), { json: 1 }] });
    await dataOf(call());
    expect(api.requests[1]).toMatchObject({ method, body, url: "/next?a=1" });
  });

  test("takes no header or secret to another origin", async () => {
    const other = await startServer();
    const execution = { headers: { Authorization: "Bearer ${TOKEN}", "X-Team": "ops" } };
    const replies = to(`${other.url}/y?key=token-12345678&page=2`);
    await dataOf((await httpTool({ execution }, { replies, env: { TOKEN: "token-12345678" } })).call());
    expect(other.requests[0].url).toBe("/y?page=2");
    expect(JSON.stringify(other.requests[0].headers)).not.toMatch(/authorization|x-team/);
  });

  test("never resends a body to another origin", async () => {
    const other = await startServer();
    await expectError(replyTo(to(other.url, 307), post), "blocked");
    expect(other.requests).toEqual([]);
  });
});
