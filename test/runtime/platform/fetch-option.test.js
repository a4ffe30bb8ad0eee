import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { dataOf, expectError, httpTool } from "../../support/runtime.js";

const REDIRECT = { status: 302, headers: { location: "/y" } };

test("every try and every redirect goes through the program's fetch", async () => {
  const paths = [];
  const { call } = await httpTool(
    { execution: { retry: { attempts: 2 } } },
    {
      replies: [
        { status: 503, headers: { "retry-after": "0" } },
        REDIRECT,
        { headers: { "content-encoding": "gzip" }, body: gzipSync('{"n":1}') },
      ],
      fetch: (url, init) => paths.push(new URL(url).pathname) && fetch(url, init),
    },
  );
  expect(await dataOf(call())).toEqual({ n: 1 });
  expect(paths).toEqual(["/x", "/x", "/y"]);
});

test("a reply is not used if the fetch followed a redirect itself", async () => {
  const { call } = await httpTool(
    {},
    { replies: [REDIRECT, { json: {} }], fetch: (url, init) => fetch(url, { ...init, redirect: "follow" }) },
  );
  await expectError(call(), "blocked", 'redirect: "manual"');
});

test("a timeout ends the call although the fetch ignores its signal", async () => {
  const { call } = await httpTool({}, { timeoutMs: 20, fetch: () => new Promise(() => {}) });
  await expectError(call(), "timeout");
});

test("a write whose connection breaks is not repeated, and is reported as unknown", async () => {
  const { api, call } = await httpTool({ execution: { method: "POST" } }, { replies: { reset: true }, fetch });
  expect((await call()).error).toMatchObject({ code: "outcome_unknown", retryable: false });
  expect(api.requests).toHaveLength(1);
});

test("a write that found no server is known not to have been applied", async () => {
  const { api, call } = await httpTool({ execution: { method: "POST", retry: false } }, { fetch });
  await new Promise((closed) => api.server.close(closed));
  expect((await call()).error).toMatchObject({ code: "network_error", retryable: true });
});
