import { afterEach, describe, expect, test, vi } from "vitest";
import { registryOf } from "../../support/project.js";
import { codeRegistry, echoTool, expectError, httpTool, never, offeredBy } from "../../support/runtime.js";

afterEach(() => vi.useRealTimers());

test("variables are read at each use", async () => {
  const env = {};
  const registry = await registryOf(echoTool("t", { requires_env: ["SITE"] }), { env });
  for (const [value, want] of [
    [undefined, []],
    ["x", ["t"]],
    ["", []],
    ["${SITE}", []],
  ]) {
    env.SITE = value;
    expect(await offeredBy(registry)).toEqual(want);
  }
  await expectError(registry.call("t"), "unavailable", "SITE");
});

test.each([
  [204, ["t"]],
  [401, []],
])("a url check that gets %i offers %j, and is asked once", async (status, want) => {
  const { api, registry } = await httpTool({ check: { url: "${API}/health" } }, { replies: { status } });
  expect([await offeredBy(registry), await offeredBy(registry)]).toEqual([want, want]);
  expect(api.requests).toMatchObject([{ method: "GET", url: "/health" }]);
});

test("a probe is not shared across credentials", async () => {
  const replies = ({ query }) => ({ status: query.get("key") === "good" ? 200 : 401 });
  const tool = { check: { url: "${API}/health?key=${TOKEN}" } };
  const { api, registry } = await httpTool(tool, { replies, env: { TOKEN: "good" } });
  expect(await offeredBy(registry)).toEqual(["t"]);
  expect(await offeredBy(registry.select({ env: { API: api.url, TOKEN: "bad" } }))).toEqual([]);
});

test("a command check looks on PATH", async () => {
  const tools = [
    echoTool("here", { check: { command: "node" } }),
    echoTool("gone", { check: { command: "no-such-program" } }),
  ];
  expect(await offeredBy(await registryOf(tools, { env: { PATH: process.env.PATH } }))).toEqual(["here"]);
});

describe("a check in code", () => {
  test.each([
    ["is false", () => false],
    ["throws", () => JSON.parse("{")],
    ["rejects", () => Promise.reject(new Error("down"))],
    ["never answers", never],
  ])("that %s takes only its own tool away", async (_, t) => {
    const registry = codeRegistry([{}, { name: "other" }], { checks: { t }, timeoutMs: 50 });
    expect(await offeredBy(registry)).toEqual(["other"]);
    await expectError(registry.call("t"), "unavailable", "check");
  });

  test("is shared by concurrent listings and by its tools", async () => {
    const checkFn = vi.fn(async () => true);
    const registry = codeRegistry([{ checkFn }, { name: "u", checkFn }], { checkTtlMs: 0 });
    await Promise.all([registry.definitions(), registry.definitions(), registry.select({}).tools()]);
    expect(checkFn).toHaveBeenCalledTimes(1);
    await registry.definitions();
    expect(checkFn).toHaveBeenCalledTimes(2);
  });

  test("is cached for 30 s, and a failure within 60 s of a success is forgiven", async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: 0 });
    const checkFn = vi.fn(() => false).mockReturnValueOnce(true);
    const registry = codeRegistry({ checkFn });
    for (const [now, runs, want] of [
      [0, 1, ["t"]],
      [29_999, 1, ["t"]],
      [30_000, 2, ["t"]],
      [59_999, 2, ["t"]],
      [60_000, 3, []],
    ]) {
      vi.setSystemTime(now);
      expect([now, await offeredBy(registry), checkFn.mock.calls.length]).toEqual([now, want, runs]);
    }
  });

  test("does not run for a tool that is not selected", async () => {
    const checkFn = vi.fn(() => true);
    await codeRegistry({ checkFn }, { external: { tools: ["t"] }, disabledTools: ["t"] }).definitions();
    expect(checkFn).not.toHaveBeenCalled();
  });
});
