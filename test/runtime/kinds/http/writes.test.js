// What a failure says of a write: not sent, refused, applied or in doubt.
import { describe, expect, test } from "vitest";
import { registryOf } from "../../../support/project.js";
import { codeRegistry, dataOf, expectError, httpTool, never } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { arrival, quickRetry } from "../../../support/services.js";

const DOUBT = "may have been applied";
const ok = { json: { id: 1 } };
const reset = { reset: true };
const to = (status, location) => ({ status, headers: { location } });
const writing = (method, replies, { output, ...execution } = {}) =>
  httpTool({ execution: { method, retry: quickRetry, ...execution }, output }, { replies });

async function expectFinal(pending, code, ...phrases) {
  const error = await expectError(pending, code, ...phrases);
  expect(error.retryable).toBe(false);
  return error;
}

describe("a redirect", () => {
  test.each([
    ["POST", 301, "/elsewhere"],
    ["POST", 302, "/x/"],
    ["POST", 302, "https://127.0.0.1:9/x"],
    ["POST", 302, "http://localhost:9/x/?key=1"],
    ["PUT", 302, "/login"],
    ["PATCH", 302, "/x"],
    ["DELETE", 302, "/login"],
  ])("of a %s by %i to %s is not followed, and names the address", async (method, status, location) => {
    const { api, call } = await writing(method, [to(status, location), ok]);
    const { origin, pathname } = new URL(location, api.url);
    const error = await expectFinal(call(), "http_error", `${origin}${pathname},`, "Nothing was written");
    expect([error.status, api.requests.length]).toEqual([status, 1]);
  });

  test("does not turn a search by POST into a GET without its body", async () => {
    const tool = { read_only: true, execution: { method: "POST", body: { q: 1 } } };
    const { call } = await httpTool(tool, { replies: [to(301, "/y"), ok] });
    expect((await expectError(call(), "http_error", "/y")).message).not.toContain("written");
  });

  test.each([
    ["POST", 302, "/made/1", "GET"],
    ["POST", 302, "/x?saved=1", "GET"],
    ["POST", 308, "/y", "POST"],
    ["PATCH", 301, "/y", "PATCH"],
    ["DELETE", 303, "/list", "GET"],
  ])("of a %s by %i to %s is followed by a %s", async (method, status, location, next) => {
    const { api, call } = await writing(method, [to(status, location), ok]);
    expect(await dataOf(call())).toEqual(ok.json);
    expect(api.requests[1]).toMatchObject({ method: next, url: location });
  });

  test.each([
    ["a 404", { status: 404 }, {}],
    ["a 503", { status: 503 }, {}],
    ["a reply that cannot be read", { body: "<" }, {}],
    ["a transform that fails", ok, { output: { transform: "$number('x')" } }],
    ["an error in the body", ok, { output: { error_when: "id = 1" } }],
  ])("by 302 with %s behind it leaves a POST in doubt", async (_, reply, execution) => {
    const { call } = await writing("POST", [to(302, "/made/1"), reply], execution);
    expect((await expectFinal(call(), "outcome_unknown", DOUBT)).message).not.toContain("accepted");
  });

  test("by 303 says that the write was accepted, even if it cannot be followed", async () => {
    const { call } = await writing("PUT", to(303, "ftp://127.0.0.1/x"));
    await expectFinal(call(), "blocked", "was accepted");
  });
});

describe("after a try whose reply was lost", () => {
  test.each([400, 404, 405, 409, 412, 429, 500, 302])("a %i does not prove that nothing was done", async (status) => {
    const { call } = await writing("DELETE", [reset, to(status, "/y")]);
    const { message } = await expectFinal(call(), "outcome_unknown", DOUBT, String(status));
    expect(message).not.toContain("Nothing was written");
  });

  test("nor does an error in the body", async () => {
    const { call } = await writing("PUT", [reset, ok], { output: { error_when: "id = 1" } });
    await expectFinal(call(), "outcome_unknown", DOUBT);
  });

  test("a success is a success", async () => {
    expect(await dataOf((await writing("DELETE", [reset, ok])).call())).toEqual(ok.json);
  });
});

test.each([
  [422, "http_error", "HTTP 422"],
  [201, "outcome_unknown", "began with HTTP 201"],
])("a reply of %i to a POST that breaks off is %s", async (status, code, phrase) => {
  const cut = (_, response) =>
    void response.writeHead(status, { "content-length": 99 }).write("[", () => response.destroy());
  await expectFinal((await writing("POST", cut)).call(), code, phrase);
});

test("the advice survives a long error and a small budget", async () => {
  const tool = { max_result_size_chars: 150, execution: { method: "POST" } };
  const { registry } = await httpTool(tool, { replies: { status: 500, body: "x".repeat(9000) } });
  expect(await registry.dispatch("t")).toContain(DOUBT);
});

test.each([
  ["a reply over the limit", { json: "x".repeat(2000) }, { max_response_size: 1000 }, "response_too_large", "accepted"],
  ["a broken reply", { body: "{" }, {}, "invalid_response", "accepted"],
  ["a broken reply that would tell", { body: "{" }, { output: { error_when: "failed" } }, "outcome_unknown", DOUBT],
])("%s to a POST does not invite another", async (_, reply, execution, code, phrase) => {
  await expectFinal((await writing("POST", reply, execution)).call(), code, phrase);
});

test.each([
  [{ status: 404 }, {}, "http_error"],
  [{ status: 304 }, {}, "http_error"],
  [ok, { output: { error_when: "id = 1" } }, "api_error"],
])("a refusal by %j is reported as it is", async (reply, execution, code) => {
  const { message } = await expectError((await writing("DELETE", reply, execution)).call(), code);
  expect(message).not.toMatch(/accepted|applied/);
});

describe("through middleware", () => {
  test("a cancelled write is in doubt", async () => {
    const { api, registry, call } = await writing("POST", { hang: true });
    registry.use((inner, next) => next(inner));
    const aborter = new AbortController();
    const pending = call({}, { signal: aborter.signal });
    await arrival(api);
    aborter.abort();
    await expectFinal(pending, "cancelled", DOUBT);
  });

  test("a failure after the write says that it was made", async () => {
    const { registry, call } = await writing("POST", ok);
    registry.use(async (inner, next) => (await next(inner)).missing.field);
    await expectFinal(call(), "handler_error", "do not repeat");
  });
});

describe("in steps", () => {
  async function stepsOver(replies, { save, timeout, output } = {}) {
    const api = await startServer(replies);
    const steps = ["first", "second"].map((id) => ({ id, tool: "save" }));
    const tools = [
      { name: "save", execution: { method: "POST", url: "${API}/x", retry: quickRetry, ...save } },
      { execution: { type: "steps", steps, timeout }, output },
    ];
    return (await registryOf(tools, { env: { API: api.url } })).call("t");
  }

  test("a transform that fails at the end says that the writes were made", async () => {
    await expectFinal(stepsOver(ok, { output: { transform: "$number('x')" } }), "transform_error", "do not repeat");
  });

  test("a second write that is turned away does not invite the first again", async () => {
    const { message } = await expectFinal(stepsOver([ok, { status: 429 }]), "rate_limited", "do not repeat");
    expect(message).not.toContain(DOUBT);
  });

  test("a doubt is told once", async () => {
    const { message } = await expectFinal(stepsOver([ok, reset]), "outcome_unknown", '"second"');
    expect(message.split(DOUBT)).toHaveLength(2);
  });

  test("a timeout while the write has not left leaves no doubt", async () => {
    const save = { auth: { type: "oauth2", token_url: "${API}/token", client_id: "app" } };
    expect(await expectError(stepsOver({ hang: true }, { save, timeout: "300ms" }), "timeout")).toMatchObject({
      retryable: true,
    });
  });
});

test.each([
  [{}, false],
  [{ readOnly: true }, true],
])("a handler with the hints %j that times out is retryable: %s", async (hints, retryable) => {
  const registry = codeRegistry({ handler: never, ...hints }, { timeoutMs: 50 });
  expect(await expectError(registry.call("t"), "timeout")).toMatchObject({ retryable });
});
