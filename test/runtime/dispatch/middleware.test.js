import { describe, expect, test, vi } from "vitest";
import { codeRegistry, dataOf, expectError } from "../../support/runtime.js";

const properties = { n: { type: "integer", default: 1 }, at: { type: "string" } };

describe("middleware", () => {
  test("nests in the order added, and a view's stays in the view", async () => {
    const registry = codeRegistry({ handler: () => "tool" });
    const wrap = (label) => async (call, next) => ({ ok: true, data: `${label}(${(await next(call)).data})` });
    const view = registry.select({});
    registry.use(wrap("a"));
    registry.use(wrap("b"));
    view.use(wrap("view"));
    expect([await dataOf(registry.call("t")), await dataOf(view.call("t"))]).toEqual([
      "a(b(tool))",
      "view(a(b(tool)))",
    ]);
  });

  test("passes a Date on as a call without it would", async () => {
    const registry = codeRegistry({ properties });
    registry.use((call, next) => next(call));
    expect((await dataOf(registry.call("t", { at: new Date(0) }))).at).toBe("1970-01-01T00:00:00.000Z");
  });

  test.each([
    [{ args: { n: "x" } }, "invalid_arguments"],
    [{ tool: "off" }, "unavailable"],
    [{ tool: "guarded" }, "not_approved"],
    [{ tool: "nothing" }, "unknown_tool"],
  ])("that passes on %j gets %s", (change, code) => {
    const tools = [{ properties }, { name: "off" }, { name: "guarded", confirm: true }];
    const view = codeRegistry(tools).select({ disabledTools: ["off"] });
    view.use((call, next) => next({ ...call, ...change }));
    return expectError(view.call("t"), code);
  });

  test("may try again", async () => {
    const registry = codeRegistry({ handler: vi.fn(() => "second").mockRejectedValueOnce(new Error("first")) });
    registry.use(async (call, next) => ((await next(call)).ok ? { ok: true, data: "first" } : next(call)));
    expect(await dataOf(registry.call("t"))).toBe("second");
  });

  test.each([
    ["throws", () => JSON.parse("{")],
    ["returns nothing", () => {}],
  ])("that %s is a handler_error", (_, middleware) => {
    const registry = codeRegistry({});
    registry.use(middleware);
    return expectError(registry.call("t"), "handler_error", "Middleware");
  });

  test("sees no secret, and its own result is redacted", async () => {
    const registry = codeRegistry({ handler: () => "hush-hush" }, { env: { MY_TOKEN: "hush-hush" } });
    registry.use(async (call, next) => ({ ok: true, data: [(await next(call)).data.toUpperCase(), "hush-hush"] }));
    expect(await dataOf(registry.call("t"))).toEqual(["[REDACTED]", "[redacted]"]);
  });
});

describe("approve", () => {
  test("is asked only about valid calls that need it, with the final arguments", async () => {
    const approve = vi.fn(() => true);
    const registry = codeRegistry([{ properties, confirm: true }, { name: "free" }], { approve });
    await dataOf(registry.call("free"));
    await expectError(registry.call("t", { n: "x" }), "invalid_arguments");
    await dataOf(registry.call("t", { at: 5 }));
    expect(approve.mock.calls).toEqual([[{ tool: "t", args: { at: "5", n: 1 } }]]);
  });

  test.each([
    ["is missing", undefined],
    ["says no", async () => false],
    ["says something else", () => "no"],
    ["throws", () => JSON.parse("{")],
  ])("that %s keeps the tool from running", async (_, approve) => {
    const handler = vi.fn();
    await expectError(codeRegistry({ confirm: true, handler }, { approve }).call("t"), "not_approved");
    expect(handler).not.toHaveBeenCalled();
  });

  test("may take longer than the timeout", () => {
    const approve = () => new Promise((resolve) => setTimeout(resolve, 50, true));
    return dataOf(codeRegistry({ confirm: true }, { approve, timeoutMs: 5 }).call("t"));
  });
});
