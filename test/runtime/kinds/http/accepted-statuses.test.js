import { expect, test } from "vitest";
import { diagnosticsOf, registryOf, toolFiles } from "../../../support/project.js";
import { dataOf, expectError, httpTool } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";

const transform = '{ "status": $status, "body": $ }';
const accepting = (accept_status, replies, { output, ...execution } = {}) =>
  httpTool({ execution, output: { accept_status, transform, ...output } }, { replies });

test.each([404, 429, 503, 304, 302])("an accepted %i is data, and is neither retried nor followed", async (status) => {
  const { api, call } = await accepting([status], { status, headers: { location: "/y" } });
  expect(await dataOf(call())).toEqual({ status, body: null });
  expect(api.requests).toHaveLength(1);
});

test("another status is still an error, and so is what error_when finds", async () => {
  const replies = [{ status: 403 }, { status: 404, json: { why: "no such project" } }];
  const { call } = await accepting(404, replies, { output: { error_when: "$exists(why)" } });
  await expectError(call(), "http_error", "HTTP 403");
  await expectError(call(), "api_error", "no such project");
});

test.each([
  ["json", "<p>Not found</p>", "<p>Not found</p>"],
  ["csv", "Not found", "Not found"],
  ["csv", '{"a":1}', { a: 1 }],
  ["xml", "<a>1</a>", { a: "1" }],
])("under format %s, the body %s is read", async (format, text, body) => {
  const { call } = await accepting([404], { status: 404, body: text }, { output: { format } });
  expect(await dataOf(call())).toEqual({ status: 404, body });
});

test("its body is whole or an error, never its start", async () => {
  const long = (size) => ({ status: 422, json: "x".repeat(size) });
  const cut = (_, response) =>
    void response.writeHead(422, { "content-length": 9 }).write("[1", () => response.destroy());
  const settings = { retry: false, max_response_size: "1MB", output: { transform: "$length($)" } };
  const { call } = await accepting([422], [long(600_000), long(2_000_000), cut], settings);
  expect(await dataOf(call())).toBe(600_000);
  await expectError(call(), "response_too_large");
  await expectError(call(), "network_error");
});

test("a write that got an accepted 409 is known not to have been applied", async () => {
  const { call } = await accepting([409], { status: 409 }, { method: "POST", output: { transform: '$error("no")' } });
  expect((await expectError(call(), "transform_error")).message).not.toContain("repeat");
});

test("a token is renewed once before a 401 is data, and its issuer is still retried", async () => {
  const issuer = await startServer([{ status: 503 }, { json: { access_token: "token-0001" } }]);
  const auth = { type: "oauth2", token_url: issuer.url, client_id: "a" };
  const { api, call } = await accepting([401, 503], { status: 401 }, { auth, retry: { backoff: "1ms" } });
  expect(await dataOf(call())).toEqual({ status: 401, body: null });
  expect([issuer.requests.length, api.requests.length]).toEqual([3, 2]);
});

test("it ends a walk, and its errors are not taken for items", async () => {
  const api = await startServer([{ json: [1] }, { status: 410, json: { errors: [{ a: 1 }] } }]);
  const execution = { url: api.url, pagination: { type: "page" } };
  const registry = await registryOf({ execution, output: { accept_status: [410] } });
  expect(await dataOf(registry.call("t"))).toEqual({ items: [1] });
  expect(await dataOf(registry.call("t"))).toEqual({ items: [] });
});

test("only HTTP has statuses", () => {
  const tool = { execution: { type: "command", argv: ["ls"] }, output: { accept_status: [404] } };
  expect(diagnosticsOf(toolFiles(tool))).toMatchObject([{ code: "conflicting_keys" }]);
});
