import { once } from "node:events";
import { constants, createBrotliCompress, createDeflate, createGzip, gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { webRegistryOf } from "../../../support/bundle.js";
import { manualClock } from "../../../support/clock.js";
import { connect, listen } from "../../../support/mcp.js";
import { diagnosticsOf, registryOf, toolFiles, writeProject } from "../../../support/project.js";
import { dataOf, expectError, gate, httpTool } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { arrival, oauth, openedWith, quickRetry, sent, startIssuer, text } from "../../../support/services.js";

const watch = (stream, output, execution) => ({
  execution: { url: "${API}/x", stream, retry: quickRetry, ...execution },
  output: { format: "ndjson", ...output },
});
const open = (text, onClose) => (_, response) => {
  response.on("close", () => onClose?.()).writeHead(200);
  response.write(text);
};
const broken = (text) => (_, response) => void response.writeHead(200).write(text, () => response.destroy());

describe("formats", () => {
  const read = async (format, body) => (await httpTool({ output: { format } }, { replies: { body } })).call();

  test.each([
    ["ndjson", '\ufeff{"id":9007199254740993}\r\n\r\n"a"\r\nnull', [{ id: "9007199254740993" }, "a", null]],
    ["ndjson", "", []],
    [
      "sse",
      ': hi\n\nevent: a\nid: 1\ndata: {"id":\ndata: 9007199254740993}\n\nretry: 5\nx: y\ndata: [DONE]\n',
      [{ event: "a", data: { id: "9007199254740993" }, id: "1" }, { data: "[DONE]" }],
    ],
  ])("%s reads %j", async (format, body, items) => expect(await dataOf(read(format, body))).toEqual(items));

  test.each([
    ["ndjson", '1\r\n\r\n{"a":\r\n2\r\n', "Line 3 is not valid JSON"],
    ["sse", "\n<html>Sign in</html>", "Line 2 is no part"],
    ["sse", 'data: 1\n\ndata: {"a":', "Line 3 stops"],
  ])("%s refuses %j", (format, body, phrase) => expectError(read(format, body), "invalid_response", phrase));

  test("they read commands and files", async () => {
    const cwd = writeProject({ "a.jsonl": "1\n2\n" });
    const argv = [process.execPath, "-p", "'data: 3'"];
    const registry = await registryOf(
      [
        { execution: { type: "file", op: "read", path: "a.jsonl" }, output: { format: "ndjson" } },
        { name: "c", execution: { type: "command", argv }, output: { format: "sse" } },
      ],
      { cwd },
    );
    expect(await dataOf(registry.call("t"))).toEqual([1, 2]);
    expect(await dataOf(registry.call("c"))).toEqual([{ data: 3 }]);
  });
});

describe.each([
  ["undici", {}],
  ["fetch", { fetch }],
])("a stream through %s", (_, options) => {
  const streaming = (tool, replies) => httpTool(tool, { replies, ...options });

  test("ends at its time, without the unfinished line, and hangs up", async () => {
    const closed = gate();
    const { call } = await streaming(watch({ for: "50ms" }), open("1\n2\n3", closed.open));
    expect(await dataOf(call())).toEqual({ items: [1, 2], complete: false });
    await closed.opened;
  });

  test.each([
    ["1\n2", 5, [1, 2], true],
    ["1\n2\n", 2, [1, 2], true],
    ["1\n2\n3\n", 2, [1, 2], false],
    ["1\n2\n{oops\n", 2, [1, 2], false],
    ["", 2, [], true],
  ])("of %j with max_items %i", async (body, max_items, items, complete) => {
    const { call } = await streaming(watch({ max_items }), { body });
    expect(await dataOf(call())).toEqual({ items, complete });
  });

  test.each([
    ["gzip", createGzip, constants.Z_SYNC_FLUSH],
    ["deflate", createDeflate, constants.Z_SYNC_FLUSH],
    ["br", createBrotliCompress, constants.BROTLI_OPERATION_FLUSH],
  ])("in %s is read before it ends", async (encoding, compressor, flush) => {
    const { call } = await streaming(watch({ max_items: 2 }), (_, response) => {
      const packer = compressor({ flush });
      packer.pipe(response.writeHead(200, { "content-encoding": encoding }));
      packer.write("1\n2\n");
    });
    expect(await dataOf(call())).toEqual({ items: [1, 2], complete: false });
  });

  test("that breaks is tried again only before its first item", async () => {
    const { call, api } = await streaming(watch({ for: 5 }), [broken("7"), broken("1\n2"), { body: "9" }]);
    expect(await dataOf(call())).toEqual({ items: [1], complete: false });
    expect(api.requests).toHaveLength(2);
  });

  test("is closed by cancellation", async () => {
    const [closed, stop] = [gate(), new AbortController()];
    const { call, api } = await streaming(watch({ for: 60 }), open("1\n", closed.open));
    const pending = call({}, { signal: stop.signal });
    await arrival(api);
    stop.abort();
    await expectError(pending, "cancelled");
    await closed.opened;
  });

  test("that floods ends at the size limit", async () => {
    const line = `"${"x".repeat(1021)}"\n`;
    const { call } = await streaming(watch({ for: 60 }, {}, { max_response_size: "3MB" }), open(line.repeat(5000)));
    const { items, complete } = await dataOf(call());
    expect([items.length, complete]).toEqual([3072, false]);
  });
});

test.each([
  ["ndjson", '\ufeff"é😀"\r\n\n{"a":1}', "utf8", ["é😀", { a: 1 }]],
  ["ndjson", '\ufeff"é😀"\n2\n', "utf16le", ["é😀", 2]],
  ["sse", "data: é\r\ndata: 😀\r\n\r\nid: 2\rdata: 1\r\r", "utf8", [{ data: "é\n😀" }, { id: "2", data: 1 }]],
])("%s is the same wherever its chunks are cut: %j", async (format, text, encoding, items) => {
  const bytes = Buffer.from(text, encoding);
  let chunks;
  const send = async () => new Response(ReadableStream.from(chunks));
  const registry = await registryOf(watch({ for: 5 }, { format }), { env: { API: "http://127.0.0.1" }, fetch: send });
  const property = fc.asyncProperty(fc.subarray([...bytes.keys()]), async (cuts) => {
    chunks = [0, ...cuts].map((from, index) => bytes.subarray(from, cuts[index]));
    expect(await dataOf(registry.call("t"))).toEqual({ items, complete: true });
  });
  await fc.assert(property, { seed: 12, numRuns: 60 });
});

test("the time starts with the headers, and ends before the timeout", async () => {
  const [clock, answer] = [manualClock(), gate()];
  const api = await startServer((request, response) => answer.opened.then(() => open("1\n")(request, response)));
  const tools = [watch({ for: "40s" }), { ...watch({ max_items: 9 }, {}, { timeout: 5 }), name: "u" }];
  const { registry } = openedWith(tools, { env: { API: api.url } }, {}, { clock });
  const pending = registry.call("t");
  await arrival(api);
  clock.turn(5_000);
  answer.open();
  await vi.waitFor(() => expect(clock.waits()).toEqual([40_000, 45_000]));
  clock.turn(40_000);
  expect(await dataOf(pending)).toEqual({ items: [1], complete: false });
  const second = registry.call("u");
  await vi.waitFor(() => expect(clock.waits()).toEqual([4_500, 5_000]));
  clock.turn(4_500);
  expect(await dataOf(second)).toEqual({ items: [1], complete: false });
});

test("the transform sees each item, and what it drops is not counted", async () => {
  const tool = watch({ max_items: "{{n}}" }, { transform: "$ % 2 = 0 ? $ * $status" });
  const { call } = await httpTool(
    { ...tool, parameters: { n: { type: "integer" } } },
    { replies: open("1\n2\n3\n4\n6\n") },
  );
  expect(await dataOf(call({ n: 2 }))).toEqual({ items: [400, 800], complete: false });
  await expectError(call({ n: 0 }), "invalid_arguments", "1 or more");
});

test("an item past the bound cannot fail the call", async () => {
  const tool = watch({ max_items: 2 }, { error_when: "$ = 0", transform: "$ > 1 ? $" });
  const { call } = await httpTool(tool, {
    replies: [{ body: '1\n2\n1\n3\n0\n"a"\n' }, { body: "1\n2\n1\n0\n3\n4\n" }],
  });
  expect(await dataOf(call())).toEqual({ items: [2, 3], complete: false });
  await expectError(call(), "api_error");
});

test("errors end a stream at once, and say what became of a write", async () => {
  const tool = watch({ for: 60 }, { error_when: "$exists(error)" }, { method: "POST" });
  const replies = [
    open('{"error":"no"}\n'),
    open('1\n{"error":"late"}\n'),
    broken("1\n"),
    open("1\nx\n"),
    { status: 403 },
  ];
  const { call, api } = await httpTool(tool, { replies });
  expect((await expectError(call(), "api_error")).message).toBe("t failed: no");
  await expectError(call(), "api_error", "do not repeat", "late");
  await expectError(call(), "outcome_unknown");
  await expectError(call(), "invalid_response", "do not repeat", "Line 2");
  await expectError(call(), "http_error", "403");
  expect(api.requests).toHaveLength(5);
});

test("it follows a new token and a redirect to another origin", async () => {
  const [issuer, other] = [await startIssuer(), await startServer(open("data: 1\n\n"))];
  const { call } = await httpTool(watch({ max_items: 1 }, { format: "sse" }, { auth: oauth }), {
    replies: [{ status: 401 }, { status: 307, headers: { location: other.url } }],
    env: issuer.env,
  });
  expect(await dataOf(call())).toEqual({ items: [{ data: 1 }], complete: false });
  expect(sent(other, "accept")).toEqual(["text/event-stream"]);
});

test("retry.when and renew_when see the first item, and an accepted status is one", async () => {
  const issuer = await startIssuer();
  const auth = { ...oauth, renew_when: 'error = "stale"' };
  const retry = { ...quickRetry, when: 'error = "slow"' };
  const { call } = await httpTool(watch({ for: 5 }, { accept_status: [404] }, { method: "POST", auth, retry }), {
    replies: [
      { json: { error: "slow" } },
      { json: { error: "stale" } },
      { body: "1\n" },
      { status: 404, body: "gone" },
    ],
    env: issuer.env,
  });
  expect(await dataOf(call())).toEqual({ items: [1], complete: true });
  expect(await dataOf(call())).toEqual({ items: ["gone"], complete: true });
});

test("it holds a rate limit's slot until it is left", async () => {
  const { call, api } = await httpTool(watch({ for: "60ms" }, {}, { rate_limit: { concurrency: 1 } }), {
    replies: open("1\n"),
  });
  const [first, second] = [call(), call()];
  await once(api.server, "request");
  await first;
  expect(api.requests).toHaveLength(1);
  expect((await dataOf(second)).items).toEqual([1]);
});

test("a transform cannot show part of a secret", async () => {
  const tool = watch({ for: 5 }, { transform: "$substring($, 0, 12)" }, { headers: { key: "${API_KEY}" } });
  const { call } = await httpTool(tool, {
    replies: { body: '"hunter2-hunter2-x"\n' },
    env: { API_KEY: "hunter2-hunter2-x" },
  });
  expect((await dataOf(call())).items).toEqual(["[redacted]"]);
});

test("a later step gets the real items", async () => {
  const key = "hunter2-hunter2-x";
  const api = await startServer([{ body: `"${key}"\n` }, { json: 1 }]);
  const steps = [
    { id: "a", tool: "w" },
    { id: "b", tool: "put", args: { text: { $expr: "steps.a.items[0]" } } },
  ];
  const tools = [
    { execution: { type: "steps", steps } },
    { ...watch({ for: 5 }, { transform: "$uppercase($)" }, { headers: { key: "${API_KEY}" } }), name: "w" },
    { name: "put", parameters: { text }, execution: { method: "PUT", url: "${API}/x", body: "{{text}}" } },
  ];
  expect(diagnosticsOf(toolFiles(tools))).toEqual([]);
  await dataOf((await registryOf(tools, { env: { API: api.url, API_KEY: key } })).call("t"));
  expect(api.requests[1].body).toContain(key.toUpperCase());
});

test("a result that the budget cuts is not complete", async () => {
  const replies = [{ body: '"0123456789"\n'.repeat(50) }, { body: `"${"x".repeat(500)}"` }];
  const { registry } = await httpTool({ ...watch({ for: 5 }), max_result_size_chars: 120 }, { replies });
  const items = Array(4).fill("0123456789");
  expect(JSON.parse(await registry.dispatch("t"))).toEqual({ truncated: true, items, complete: false, omitted: 46 });
  const long = await registry.dispatch("t");
  expect(JSON.parse(long)).toMatchObject({ items: [{ truncated: true }], complete: false });
  expect(long.length).toBeLessThanOrEqual(120);
});

test("nor is its tail, as a table", async () => {
  const body = Array.from({ length: 99 }, (_, n) => `{"n":${n}}\n`).join("");
  const tool = { ...watch({ for: 5 }, { keep: "tail", as: "table" }), max_result_size_chars: 120 };
  const { items, complete } = JSON.parse(await (await httpTool(tool, { replies: { body } })).registry.dispatch("t"));
  expect([items.rows.at(-1), complete]).toEqual([[98], false]);
});

test("nor is its structure over MCP", async () => {
  const schema = { type: "object", properties: { items: { type: "array" }, complete: { type: "boolean" } } };
  const tool = { ...watch({ for: 5 }, { schema }), max_result_size_chars: 120 };
  const { registry } = await httpTool(tool, { replies: { body: "1234\n".repeat(99) } });
  const client = await connect("1.x", await listen(registry));
  expect((await client.callTool({ name: "t" })).structuredContent).toMatchObject({ truncated: true, complete: false });
});

test("the web build reads a stream", async () => {
  const api = await startServer(open("data: 1\n\ndata: 2"));
  const registry = await webRegistryOf(watch({ for: "50ms" }, { format: "sse" }), { env: { API: api.url } });
  expect(await dataOf(registry.call("t"))).toEqual({ items: [{ data: 1 }], complete: false });
});

test("the web build undoes what fetch has left compressed", async () => {
  const bodies = [gzipSync("1\n2\n"), gzipSync("1\n2\n").subarray(0, 12)];
  const send = async () => new Response(bodies.shift(), { headers: { "content-encoding": "identity, gzip" } });
  const registry = await webRegistryOf(watch({ for: 5 }), { env: { API: "http://127.0.0.1" }, fetch: send });
  expect(await dataOf(registry.call("t"))).toEqual({ items: [1, 2], complete: true });
  await expectError(registry.call("t"), "invalid_response", "gzip");
});

test.each([
  [watch({ for: 1 }, { format: "json" }), "missing_key"],
  [watch({}), "missing_key"],
  [watch({ for: "soon" }), "invalid_value"],
  [watch({ for: 1 }, {}, { pagination: { type: "link" } }), "conflicting_keys"],
  [watch({ for: 1 }, { save_to: "a" }), "conflicting_keys"],
])("the compiler refuses %j", (tool, code) => {
  expect(diagnosticsOf(toolFiles(tool)).map((found) => found.code)).toEqual([code]);
});

test.each([
  ["sse", '{"error":"expired"}', "data: 1\n\n", { data: 1 }],
  ["ndjson", '{\n  "error": "expired"\n}\n', "1\n", 1],
])("renew_when and retry.when see JSON that comes in place of %s", async (format, refusal, body, item) => {
  const issuer = await startIssuer();
  const when = 'error = "expired"';
  for (const execution of [{ auth: { ...oauth, renew_when: when } }, { retry: { ...quickRetry, when } }]) {
    const options = { replies: [{ body: refusal }, { body }], env: { AUTH: issuer.url, APP_SECRET: "secret-0001" } };
    const { call } = await httpTool(watch({ for: "5s" }, { format }, execution), options);
    expect(await dataOf(call())).toEqual({ items: [item], complete: true });
  }
});
