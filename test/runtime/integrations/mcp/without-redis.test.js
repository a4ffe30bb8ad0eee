// What must hold when Redis cannot be used. e2e/redis.mjs runs against a real one.
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { build } from "esbuild";
import { compile } from "hermes-compile/compiler";
import { expect, onTestFinished, test } from "vitest";
import { dataIn, listen, modernCall } from "../../../support/mcp.js";
import { registryOf, run, sourcesOf, toolFiles, writeProject } from "../../../support/project.js";
import { codeRegistry, dataOf, expectError } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";

const get = (name, rate_limit) => ({ name, execution: { url: `\${API}/${name}`, rate_limit } });
const TOOLS = [get("free"), get("rated", { per_second: 100 }), get("queued", { concurrency: 1 })];

async function brokenRedis(onConnection) {
  const server = createServer((socket) => onConnection(socket.on("error", () => {})));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return `redis://:hunter2-hunter2@127.0.0.1:${server.address().port}`;
}

test.each([
  ["hangs up", (socket) => socket.destroy()],
  ["never answers", (socket) => socket.resume()],
  ["echoes the password", (socket) => socket.on("data", () => socket.write("-ERR not hunter2-hunter2\r\n"))],
])("with a Redis that %s, limited calls fail and others go on", async (_, behaviour) => {
  const api = await startServer();
  const options = { env: { API: api.url }, redis: await brokenRedis(behaviour) };
  const registry = await registryOf(TOOLS, options);
  const policed = await registryOf(TOOLS, { ...options, policy: { web: { rate_limit: 100 } } });
  const calls = [registry.call("rated"), registry.call("queued"), policed.call("free")];
  for (const pending of calls) {
    const { message, retryable } = await expectError(pending, "unavailable", "Redis at 127.0.0.1");
    expect([message.includes("hunter2"), retryable]).toEqual([false, true]);
  }
  await dataOf(registry.call("free"));
  expect(api.requests.map(({ path }) => path)).toEqual(["/free"]);
});

test("an approval is not asked for when it could not be recorded", async () => {
  const redis = await brokenRedis((socket) => socket.destroy());
  const { url } = await listen(codeRegistry([{ confirm: true }, { name: "free" }]), { redis });
  expect(dataIn((await modernCall(url, "t", {})).result).code).toBe("unavailable");
  expect((await modernCall(url, "free", {})).result.isError).toBeUndefined();
});

test("without ioredis, a limited call says what to install", async () => {
  const api = await startServer();
  const directory = writeProject({
    ...compile(sourcesOf(toolFiles(TOOLS)), { output: "registry.mjs" }).files,
    "main.mjs": `
      import { createRegistry } from "./registry.mjs";
      console.log(await createRegistry({ redis: process.env.REDIS }).dispatch("rated"));`,
  });
  // A bundle leaves ioredis out, and nothing near this one has it.
  const outfile = join(directory, "bundle.mjs");
  await build({ entryPoints: [join(directory, "main.mjs")], outfile, bundle: true, platform: "node", format: "esm" });
  const env = { API: api.url, REDIS: await brokenRedis((socket) => socket.destroy()) };
  expect((await run(process.execPath, [outfile], { env })).stdout).toContain("npm install ioredis");
  expect(api.requests).toEqual([]);
});
