import { getEventListeners, once } from "node:events";
import { describe, expect, test, vi } from "vitest";
import { cli, run, toolFiles, writeProject } from "../../support/project.js";
import { codeRegistry, dataOf, expectError, gate, httpTool, never } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";

/** A call whose request has arrived and gets no answer. */
async function hangingCall(options) {
  const arrived = gate();
  const replies = (_, response) => arrived.open({ hungUp: once(response, "close") });
  const { registry, call } = await httpTool({}, { replies });
  const result = call({}, options);
  return { registry, result, ...(await arrived.opened) };
}

describe("a signal", () => {
  test("that is aborted already runs nothing", async () => {
    const handler = vi.fn();
    await expectError(codeRegistry({ handler }).call("t", {}, { signal: AbortSignal.abort() }), "cancelled");
    expect(handler).not.toHaveBeenCalled();
  });

  test("ends a request and its connection", async () => {
    const controller = new AbortController();
    const { result, hungUp } = await hangingCall({ signal: controller.signal });
    controller.abort();
    await expectError(result, "cancelled");
    await hungUp;
  });

  test("reaches a handler through an alias and middleware that replaces it", async () => {
    const [started, controller] = [gate(), new AbortController()];
    const registry = codeRegistry({ handler: (_, { signal }) => started.open(signal) ?? never() });
    registry.alias("t", { name: "u" });
    registry.use((call, next) => next({ ...call, signal: new AbortController().signal }));
    const result = registry.call("u", {}, { signal: controller.signal });
    const signal = await started.opened;
    controller.abort();
    await expectError(result, "cancelled");
    expect(signal.aborted).toBe(true);
  });

  test("ends the wait for approval, and a late yes runs nothing", async () => {
    const [asked, answer, controller, handler] = [gate(), gate(), new AbortController(), vi.fn()];
    const registry = codeRegistry({ confirm: true, handler }, { approve: () => asked.open() ?? answer.opened });
    const result = registry.call("t", {}, { signal: controller.signal });
    await asked.opened;
    controller.abort();
    await expectError(result, "cancelled");
    answer.open(true);
    await new Promise(setImmediate);
    expect(handler).not.toHaveBeenCalled();
  });

  test("that many calls share has one listener, and none afterwards", async () => {
    const [registry, { signal }] = [codeRegistry({}), new AbortController()];
    const calls = Array.from({ length: 50 }, () => dataOf(registry.call("t", {}, { signal })));
    expect(getEventListeners(signal, "abort")).toHaveLength(1);
    await Promise.all(calls);
    expect(getEventListeners(signal, "abort")).toHaveLength(0);
  });
});

describe("a timeout", () => {
  test("of the tool wins over timeoutMs, and covers a body that never ends", async () => {
    const replies = (_, response) => void response.write("[");
    const { call } = await httpTool({ execution: { timeout: "300ms" } }, { replies, timeoutMs: 1 });
    await expectError(call(), "timeout", "300 ms");
  });

  test("aborts a handler's signal", async () => {
    const started = gate();
    const registry = codeRegistry({ handler: (_, { signal }) => started.open(signal) ?? never() }, { timeoutMs: 10 });
    await expectError(registry.call("t"), "timeout");
    expect((await started.opened).aborted).toBe(true);
  });
});

describe("close", () => {
  test("ends running calls and refuses later ones", async () => {
    const { registry, result, hungUp } = await hangingCall();
    await registry.close();
    await expectError(result, "cancelled");
    await hungUp;
    await expectError(registry.call("t"), "unavailable", "closed");
  });

  test("does nothing on a view", async () => {
    const view = codeRegistry({}).select({});
    await view.close();
    await dataOf(view.call("t"));
  });
});

test.each([[undefined], [null], [{}], [Symbol("t")], ["constructor"], ["__proto__"]])(
  "dispatch of %o does not throw",
  async (name) => {
    expect(JSON.parse(await codeRegistry({}).dispatch(name)).code).toBe("unknown_tool");
  },
);

test("an idle registry lets the process exit", async () => {
  const api = await startServer({ json: { words: "a b" } });
  api.server.keepAliveTimeout = 600_000;
  const project = writeProject({
    ...toolFiles({
      check: { url: "${API}/up" },
      execution: { url: "${API}/x" },
      output: { transform: "$split(words, /\\s/)" },
    }),
    // The unreferenced timer fires only if something else holds the process open.
    "main.mjs": `
      import { createRegistry } from "./registry.mjs";
      console.log(await createRegistry().dispatch("t"));
      setTimeout(() => process.exit(3), 10_000).unref();`,
  });
  await cli(["build", "-o", "registry.mjs"], { cwd: project });
  const { status, stdout } = await run(process.execPath, ["main.mjs"], { cwd: project, env: { API: api.url } });
  expect({ status, stdout }).toEqual({ status: 0, stdout: '["a","b"]\n' });
});
