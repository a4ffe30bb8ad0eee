import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test, vi } from "vitest";
import { webRegistryOf } from "../../../support/bundle.js";
import { cli, cliPath, diagnosticsOf, run, toolFiles, writeProject } from "../../../support/project.js";
import { dataOf, expectError, httpTool } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { openedWith, quickRetry } from "../../../support/services.js";

const saver = ({ execution, output, ...more } = {}) => ({
  parameters: { name: { type: "string", default: "a.bin" } },
  execution: { url: "${API}/x", retry: quickRetry, ...execution },
  output: { save_to: "out/{{name}}", ...output },
  ...more,
});
const started = (headers, then) => (_, response) =>
  void response.writeHead(200, headers).write("start", () => then?.(response));
const cut = (headers) => started(headers, (response) => response.socket.end());

async function saving(tool, options) {
  const cwd = writeProject({ "out/a.bin": "older" });
  const names = () => readdirSync(join(cwd, "out"));
  const read = (name = "a.bin") => readFileSync(join(cwd, "out", name));
  const expectUntouched = () => expect([names(), String(read())]).toEqual([["a.bin"], "older"]);
  return { ...(await httpTool(saver(tool), { cwd, ...options })), names, read, expectUntouched };
}

const large = randomBytes(17 * 2 ** 20);

describe.each([
  ["undici", {}],
  ["fetch", { fetch }],
])("a download through %s", (_, options) => {
  test.each([
    ["in chunks", {}],
    ["of a stated length", { "content-length": large.length }],
    ["on a connection that closes", { connection: "close", "content-length": large.length }],
    ["compressed", { "content-encoding": "gzip" }],
  ])("saves more than a reply may hold, %s", async (_, headers) => {
    const body = headers["content-encoding"] ? gzipSync(large, { level: 0 }) : large;
    const replies = { body, headers: { "content-type": "Image/PNG; x=1", ...headers } };
    const { call, read, names } = await saving({}, { replies, ...options });
    expect(await dataOf(call())).toEqual({ path: "out/a.bin", bytes: large.length, mime_type: "image/png" });
    expect([read().equals(large), names()]).toEqual([true, ["a.bin"]]);
  });

  test.each([
    ["a cut reply", cut({ "content-length": 99 }), "network_error"],
    ["cut chunks", cut({}), "network_error"],
    ["an error status", { status: 404, body: "no" }, "http_error"],
    ["an error in a 200", { json: { ok: false } }, "api_error"],
    ["too much", { body: "x".repeat(2000) }, "response_too_large"],
    [
      "too much once unpacked",
      { body: gzipSync("x".repeat(9999)), headers: { "content-encoding": "gzip" } },
      "response_too_large",
    ],
    ["a stall", started(), "timeout"],
  ])("leaves the older file after %s", async (_, replies, code) => {
    const execution = { max_response_size: 1000, timeout: code === "timeout" ? "200ms" : 30 };
    const { call, expectUntouched } = await saving(
      { execution, output: { error_when: "ok = false" } },
      { replies, ...options },
    );
    await expectError(call(), code);
    expectUntouched();
  });

  test("is gone by the time that its cancellation is reported", async () => {
    const stop = new AbortController();
    const { call, names, expectUntouched } = await saving({}, { replies: started(), ...options });
    const pending = call({}, { signal: stop.signal });
    await vi.waitUntil(() => names().length === 2);
    stop.abort();
    await expectError(pending, "cancelled");
    expectUntouched();
  });
});

test("cut gzip and cut chunks on a closing connection are not taken for the file", async () => {
  const replies = [
    { body: gzipSync(large.subarray(0, 999)).subarray(0, 500), headers: { "content-encoding": "gzip" } },
  ];
  const { call, expectUntouched } = await saving({}, { replies: [...replies, cut({ connection: "close" })] });
  await expectError(call(), "invalid_response", "gzip");
  await expectError(call(), "network_error");
  expectUntouched();
});

test("a GET starts again after a break, unless it is stated to be a write", async () => {
  const replies = [cut({}), { body: "whole" }];
  const { call, read, names } = await saving({}, { replies });
  await dataOf(call({ name: "new/b.txt" }));
  expect([String(read("new/b.txt")), names()]).toEqual(["whole", ["a.bin", "new"]]);
  await expectError((await saving({ read_only: false }, { replies })).call(), "outcome_unknown");
});

test.skipIf(process.platform === "win32")("a write that the system refuses leaves the older file", async () => {
  const api = await startServer({ body: large });
  const cwd = writeProject({ ...toolFiles(saver()), "out/a.bin": "older" });
  const limited = ["-c", 'ulimit -f 2048 && exec "$@"', "sh", process.execPath, cliPath, "call", "t"];
  const { stdout, stderr } = await run("sh", limited, { cwd, env: { API: api.url } });
  expect(stdout + stderr).toContain("file_error");
  expect([readdirSync(join(cwd, "out")), readFileSync(join(cwd, "out/a.bin"), "utf8")]).toEqual([["a.bin"], "older"]);
});

test("neither a throttled reply nor an accepted status is saved", async () => {
  const retry = { ...quickRetry, when: 'error = "slow"' };
  const slow = { json: { error: "slow" } };
  const replies = [slow, { ...slow, status: 403 }, { status: 404, json: {} }];
  const { call, expectUntouched } = await saving(
    { execution: { retry }, output: { accept_status: [404] } },
    { replies },
  );
  expect(await dataOf(call())).toEqual({ path: null, bytes: 0, mime_type: "application/json" });
  expectUntouched();
});

test("the path is judged before anything is sent", async () => {
  const policy = { filesystem: { denied_paths: ["out/private"], max_file_size: 3 } };
  const { call, api, expectUntouched } = await saving({}, { policy, replies: { body: "four" } });
  for (const name of ["../b", ".env", "private/b"]) await expectError(call({ name }), "blocked");
  await expectError(call({ name: "." }), "file_error", "is a folder");
  await expectError(call({ name: "b/" }), "invalid_arguments");
  expect(api.requests).toEqual([]);
  await expectError(call(), "blocked", "max_file_size");
  expectUntouched();
});

test("a dry run shows the path, and the tool is not read-only", async () => {
  const cwd = writeProject();
  const opened = openedWith(saver(), { cwd, env: { API: "http://127.0.0.1" } });
  expect((await dataOf(opened.dryRun("t"))).save_to).toBe(join(cwd, "out/a.bin"));
  expect(opened.catalog.get("t").readOnly).toBeFalsy();
  expect(existsSync(join(cwd, "out"))).toBe(false);
});

test("the web build says why it cannot", async () => {
  const registry = await webRegistryOf(saver(), { env: { API: "http://127.0.0.1" } });
  await expectError(registry.call("t"), "unavailable", "needs files");
});

test.each([
  saver({ output: { format: "json" } }),
  saver({ execution: { method: "HEAD" } }),
  { execution: { type: "command", argv: ["ls"] }, output: { save_to: "a" } },
])("the compiler refuses %j", (tool) => {
  expect(diagnosticsOf(toolFiles(tool)).map(({ code }) => code)).toEqual(["conflicting_keys"]);
});

test("a download and a stream are recorded, and played back with no file and no wait", async () => {
  const api = await startServer(({ path }, response) => {
    if (path === "/x") return { body: "whole", headers: { "content-type": "text/plain" } };
    response.writeHead(200, { "content-type": "application/x-ndjson" }).write('{"a":1}\n{"a":');
  });
  const tests = [{ name: "live" }];
  const execution = { url: "${API}/watch", stream: { for: "1h", max_items: 1 } };
  const quiet = { response: { open: true, body: "" }, expect: { items: [], complete: false } };
  const watch = { name: "w", execution, output: { format: "ndjson" }, tests: [...tests, quiet] };
  const cwd = writeProject(toolFiles([saver({ tests }), watch]));
  const { status, stdout, stderr } = await cli(["test", "--record", "--yes"], { cwd, env: { API: api.url } });
  expect(status, stdout + stderr).toBe(0);
  const recorded = readFileSync(join(cwd, "definitions/w.yaml"), "utf8");
  expect(recorded.match(/open: true|complete: false/g)).toHaveLength(4);
  const copy = writeProject({ "definitions/t.yaml": readFileSync(join(cwd, "definitions/t.yaml"), "utf8") });
  expect(readFileSync(join(copy, "definitions/t.yaml"), "utf8")).toContain("bytes: 5");
  expect(await cli(["test"], { cwd: copy })).toMatchObject({ status: 0 });
  expect(readdirSync(copy)).toEqual(["definitions"]);
});

describe("a reply that is not simply the file", () => {
  const part = (range) => ({ status: 206, body: "abc", headers: { "content-range": range } });

  test("a part is saved only if it was asked for, or is the whole", async () => {
    const unasked = await saving({}, { replies: part("bytes 0-2/100") });
    await expectError(unasked.call(), "invalid_response", "206", "bytes 0-2/100");
    unasked.expectUntouched();
    for (const [headers, range] of [
      [{ Range: "bytes=0-2" }, "bytes 0-2/100"],
      [{}, "bytes 0-2/3"],
    ]) {
      const { call, read } = await saving({ execution: { headers } }, { replies: part(range) });
      await dataOf(call());
      expect(String(read())).toBe("abc");
    }
  });

  test("a 204 leaves the older file", async () => {
    const { call, expectUntouched } = await saving({}, { replies: { status: 204 } });
    expect(await dataOf(call())).toMatchObject({ path: null, bytes: 0 });
    expectUntouched();
  });

  test("Accept-Encoding: identity keeps a stored encoding, also after a redirect", async () => {
    const body = gzipSync("archive");
    const store = await startServer({ body, headers: { "content-encoding": "gzip" } });
    const replies = { status: 302, headers: { location: store.url } };
    const { call, read } = await saving({ execution: { headers: { "Accept-Encoding": "identity" } } }, { replies });
    await dataOf(call());
    expect([read().equals(body), store.requests[0].headers["accept-encoding"]]).toEqual([true, "identity"]);
  });

  test("a failure leaves no new folder", async () => {
    const { call, expectUntouched } = await saving({ output: { save_to: "out/x/y/{{name}}" } }, { replies: cut({}) });
    await expectError(call(), "network_error");
    expectUntouched();
  });
});

test("a download clears what a killed one left, and not what a running one writes", async () => {
  const slow = await startServer(started({}));
  const cwd = writeProject({ ...toolFiles(saver()), "out/a.bin": "older" });
  const names = () => readdirSync(join(cwd, "out"));
  const { call } = await httpTool(saver(), { cwd });
  const child = spawn(process.execPath, [cliPath, "call", "t"], { cwd, env: { API: slow.url }, stdio: "ignore" });
  try {
    await vi.waitUntil(() => names().length === 2, { timeout: 20_000 });
    await dataOf(call());
    expect(names()).toHaveLength(2);
  } finally {
    child.kill("SIGKILL");
  }
  await once(child, "exit");
  await dataOf(call());
  expect(names()).toEqual(["a.bin"]);
});
