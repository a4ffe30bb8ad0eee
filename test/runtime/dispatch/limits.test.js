import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { afterEach, describe, expect, test, vi } from "vitest";
import { codeRegistry, dataOf, expectError, gate, httpTool, never } from "../../support/runtime.js";

const MB = 1024 * 1024;
const nested = (levels) => `{"v":${"[".repeat(levels - 1)}${"]".repeat(levels - 1)}}`;
const accepting = (v = {}) => codeRegistry({ properties: { v }, handler: () => "ran" });

afterEach(() => vi.useRealTimers());

describe("arguments", () => {
  test("may take almost 10 MB", () => dataOf(accepting().call("t", { v: "x".repeat(10 * MB - 100) })));

  test.each([
    ["an object", () => ({ v: "x".repeat(10 * MB) })],
    ["JSON text", () => `{"v":"${"x".repeat(10 * MB)}"}`],
    ["many short wide strings", () => ({ v: Array(4_000).fill("語".repeat(1_000)) })],
  ])("past 10 MB in %s are refused", (_, args) =>
    expectError(accepting().invoke("t", args()), "invalid_arguments", "10 MB"),
  );

  test("may nest 64 levels", () => dataOf(accepting().invoke("t", nested(64))));

  test.each([65, 100_000])("may not nest %i", (levels) =>
    expectError(accepting().invoke("t", nested(levels)), "invalid_arguments", "64 levels"),
  );

  test("may not hide their depth in JSON text, or be circular", async () => {
    await expectError(
      accepting({ type: "object" }).call("t", { v: nested(100_000) }),
      "invalid_arguments",
      "64 levels",
    );
    const circular = {};
    circular.v = circular;
    await expectError(accepting().call("t", circular), "invalid_arguments", "64 levels");
  });
});

describe("a reply", () => {
  const replyOf = async (body, headers, execution) =>
    (
      await httpTool({ execution }, { replies: { body, headers: { "content-type": "text/plain", ...headers } } })
    ).call();
  const over = Buffer.alloc(16 * MB + 1, "x");
  const quickBrotli = (bytes) => brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } });

  test("may take 16 MB", async () => expect((await dataOf(replyOf(over.subarray(1)))).length).toBe(16 * MB));

  test.each([
    ["identity", (bytes) => bytes],
    ["gzip", gzipSync],
    ["br", quickBrotli],
  ])("past 16 MB in %s is refused", (encoding, encode) =>
    expectError(replyOf(encode(over), { "content-encoding": encoding }), "response_too_large", "16 MB"),
  );

  test("obeys max_response_size", () =>
    expectError(replyOf("x".repeat(1025), {}, { max_response_size: 1024 }), "response_too_large", "1 KB"));
});

test("a call may take 30 s", async () => {
  const started = gate();
  const registry = codeRegistry({ handler: () => started.open() ?? never() });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const settled = vi.fn((result) => result);
  const call = registry.call("t").then(settled);
  await started.opened;
  await vi.advanceTimersByTimeAsync(29_999);
  expect(settled).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  await expectError(call, "timeout", "30 s");
});

test("text for the model may take 100,000 characters", async () => {
  const textOf = (length) => codeRegistry({ handler: () => "x".repeat(length - 2) }).dispatch("t");
  expect(JSON.parse(await textOf(100_000))).toHaveLength(99_998);
  const cut = await textOf(100_001);
  expect([JSON.parse(cut).truncated, cut.length]).toEqual([true, 100_000]);
});

test("an error message may take 2,048 characters", async () => {
  const registry = codeRegistry({ handler: () => Promise.reject(new Error("x".repeat(MB))) });
  expect((await expectError(registry.call("t"), "handler_error")).message).toHaveLength(2_048);
});
