import { expect, test } from "vitest";
import { dataIn, listen, send, until } from "../../../support/mcp.js";
import { codeRegistry, never } from "../../../support/runtime.js";

const post = (url, message) => send(url, { body: { jsonrpc: "2.0", ...message } });
const call = (url, id, name) => post(url, { id, method: "tools/call", params: { name, arguments: {} } });
const cancel = (url, requestId) => post(url, { method: "notifications/cancelled", params: { requestId } });

test.each([
  ["a registry", false],
  ["a program's wrapper", true],
])("cancelling a call of %s touches no call before, beside or after it", async (_, isWrapped) => {
  const signals = [];
  const keeping = (result) => (_args, context) => {
    if (!isWrapped) signals.push(context.signal);
    return result();
  };
  const registry = codeRegistry([
    { name: "quick", handler: keeping(() => ({ done: true })) },
    { name: "stuck", handler: keeping(never) },
  ]);
  const wrapped = (inner) => ({
    ...inner,
    select: (options) => wrapped(inner.select(options)),
    invoke(name, args, options) {
      signals.push(options.signal);
      return inner.invoke(name, args, options);
    },
  });
  const { url } = await listen(isWrapped ? wrapped(registry) : registry);
  await call(url, 1, "quick");
  const second = call(url, 2, "stuck");
  await until(() => signals.length === 2);
  const third = call(url, 3, "stuck");
  await until(() => signals.length === 3);
  await cancel(url, 1);
  expect(signals.map(({ aborted }) => aborted)).toEqual([false, false, false]);
  await cancel(url, 2);
  expect(dataIn((await second).result).code).toBe("cancelled");
  expect(signals.map(({ aborted }) => aborted)).toEqual([false, true, false]);
  expect(dataIn((await call(url, 4, "quick")).result)).toEqual({ done: true });
  await cancel(url, 3);
  expect(dataIn((await third).result).code).toBe("cancelled");
});
