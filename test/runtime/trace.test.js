import { describe, expect, test } from "vitest";
import { webRegistryOf } from "../support/bundle.js";
import { registryOf } from "../support/project.js";
import { startServer } from "../support/server.js";

async function traceOf(tools, replies, { args, env, open = registryOf } = {}) {
  const api = await startServer(replies);
  const events = [];
  const registry = await open(tools, { env: { API_URL: api.url, ...env }, onTrace: (event) => events.push(event) });
  const result = await registry.call("t", args);
  const lines = events.map(({ type, name, reason, number, url, status, error, skipped }) =>
    [type, name, reason, number, url?.replace(api.url, ""), status, error, skipped]
      .filter((part) => part !== undefined)
      .join(" "),
  );
  return { registry, result, events, lines };
}

const leaf = { name: "leaf", execution: { url: "${API_URL}/leaf" } };

describe("onTrace", () => {
  test.each([
    ["Node", registryOf],
    ["the web", webRegistryOf],
  ])("tells of attempts, waits and redirects on %s", async (_, open) => {
    const tool = { execution: { url: "${API_URL}/a", retry: { backoff: "1ms" } } };
    const replies = [{ reset: true }, { status: 503 }, { status: 302, headers: { location: "/b" } }, { json: [1] }];
    const { lines, events } = await traceOf(tool, replies, { open });
    expect(lines).toEqual([
      "request /a network_error",
      "wait retry 2",
      "request /a 503",
      "wait retry 3",
      "request /a 302",
      "redirect /b 302",
      "request /b 200",
    ]);
    expect(events.at(-1)).toMatchObject({ tool: "t", method: "GET", bytes: 3, ms: expect.any(Number) });
  });

  test("tells of pages, and of the wait for a rate limit", async () => {
    const pagination = { type: "page", param: "page", items: "$" };
    const tool = { execution: { url: "${API_URL}/a", pagination, rate_limit: { per_second: 1 } } };
    const { lines, events } = await traceOf(tool, [{ json: [1, 2] }, { json: [] }]);
    expect(lines).toEqual(["request /a?page=1 200", "page 1", "wait rate_limit", "request /a?page=2 200", "page 2"]);
    expect(events[1]).toMatchObject({ count: 2, bytes: 5 });
  });

  test("tells of steps, polls and items, under one number for each call", async () => {
    const steps = [
      { id: "poll", tool: "leaf", until: "done", every: "100ms" },
      { id: "never", tool: "leaf", when: "1 = 2" },
      { id: "each", tool: "leaf", for_each: "[1, 2]", concurrency: 1, on_error: "continue" },
    ];
    const replies = [{ json: {} }, { json: { done: true } }, { status: 404 }, { json: { done: true } }];
    const { lines, events, registry } = await traceOf([{ execution: { type: "steps", steps } }, leaf], replies);
    expect(lines.filter((line) => !line.startsWith("request"))).toEqual([
      "wait poll poll 2",
      "step poll",
      "step never true",
      "item each 1 http_error",
      "item each 2",
      "step each",
    ]);
    await registry.call("leaf");
    expect(new Set(events.map(({ call }) => call)).size).toBe(2);
  });

  test("tells of a token that is fetched, and not of one that is kept", async () => {
    const auth = { type: "oauth2", token_url: "${API_URL}/token", client_id: "me", client_secret: "${CLIENT_SECRET}" };
    const replies = [{ json: { access_token: "tok-123456", expires_in: 3600 } }, { json: {} }];
    const { lines, events, registry } = await traceOf({ execution: { url: "${API_URL}/a", auth } }, replies, {
      env: { CLIENT_SECRET: "shh-123456" },
    });
    expect(lines).toEqual(["request /token 200", "token oauth2", "request /a 200"]);
    await registry.call("t");
    expect(events).toHaveLength(4);
  });

  test("shows no token that a login meets", async () => {
    const login = { name: "login", internal: true, execution: { method: "POST", url: "${API_URL}/login" } };
    const tool = { execution: { url: "${API_URL}/a", auth: { type: "session", tool: "login", token: "id" } } };
    const replies = [{ status: 303, headers: { location: "/s3ss10n?pin=1234" } }, { json: { id: "s3ss10n" } }];
    const { lines } = await traceOf([tool, login], replies);
    expect(lines).toEqual([
      "request /login 303",
      "redirect /...?pin=... 303",
      "request /...?pin=... 200",
      "token session",
      "request /a 200",
    ]);
  });

  test("shows the caller's arguments, and no key or signature", async () => {
    const tool = {
      parameters: { q: { type: "string" } },
      execution: { url: "${API_URL}/bot${BOT_TOKEN}/a", params: { q: "{{q}}", key: "${API_KEY}" } },
    };
    const replies = [
      { status: 302, headers: { location: "/f/9f8e7d6c5b4a39281706/x;sid=ab?Signature=abc&bare" } },
      { json: {} },
    ];
    const { lines } = await traceOf(tool, replies, {
      args: { q: "a b" },
      env: { API_KEY: "123", BOT_TOKEN: "long-enough" },
    });
    expect(lines[0]).toBe("request /bot[redacted]/a?q=a%20b&key=[redacted] 302");
    expect(lines[1]).toBe("redirect /f/.../...?Signature=...&...&key=[redacted] 302");
  });

  test.each([
    ["throws", () => JSON.parse("{")],
    ["rejects", () => Promise.reject(new Error("no"))],
  ])("a listener that %s breaks no call", async (_, onTrace) => {
    const api = await startServer({ json: 1 });
    const registry = await registryOf(leaf, { env: { API_URL: api.url }, onTrace });
    expect(await registry.call("leaf")).toEqual({ ok: true, data: 1 });
  });
});
