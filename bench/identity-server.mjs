// The small call behind serveHttp, open or protected. Asked for its heap, it first serves that many new users.
import assert from "node:assert/strict";
import { mcpHandler, serveHttp } from "../dist/bundle/mcp.js";
import { AUDIENCE, startIssuer } from "../test/support/jwt-issuer.js";
import { CALLS } from "./workload.mjs";

const AT_ONCE = 20;
const [mode, , port] = process.argv.slice(2);
const { createRegistry } = await import(process.env.REGISTRY_MODULE);
const registry = createRegistry();

if (mode === "heap") {
  const issuer = await startIssuer();
  const handler = mcpHandler(registry, { issuer: issuer.url, audience: AUDIENCE });
  const params = { name: CALLS.small.tool, arguments: JSON.parse(CALLS.small.args) };
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
  let user = 0;
  const callAsNewUser = async () => {
    const authorization = `Bearer ${await issuer.sign({ sub: String(++user), scope: "read" })}`;
    const headers = {
      authorization,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
    };
    assert.match(
      await (await handler(new Request(AUDIENCE, { method: "POST", headers, body }))).text(),
      /structuredContent/,
    );
  };
  process.on("message", async (users) => {
    for (let served = 0; served < users; served += AT_ONCE)
      await Promise.all(Array.from({ length: AT_ONCE }, callAsNewUser));
    // Node frees a request's signal only in a task after the collection that finds it.
    for (let round = 0; round < 3; round++) await new Promise((done) => setTimeout(done, 100, globalThis.gc()));
    process.send(process.memoryUsage().heapUsed / 2 ** 20);
  });
  process.on("disconnect", () => process.exit());
  process.send("ready");
} else {
  await serveHttp(registry, {
    port: Number(port),
    ...(mode === "protected" && { issuer: process.env.ISSUER, audience: AUDIENCE }),
  });
}
