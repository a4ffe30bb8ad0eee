// What the runs with replicas share: a Redis of their own, and calls over MCP.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { start } from "./scratch.mjs";

export const PASSWORD = randomUUID();
export const redisUrl = (port) => `redis://:${PASSWORD}@127.0.0.1:${port}`;

export async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

export async function freePort() {
  const placeholder = createServer();
  const port = await listening(placeholder);
  await once(placeholder.close(), "close");
  return port;
}

export function startRedis(port, ...more) {
  const args = ["--bind", "127.0.0.1", "--port", String(port), "--save", "", "--requirepass", PASSWORD, ...more];
  return start(process.env.REDIS_SERVER_BIN || "redis-server", args, { ready: /Ready to accept/ }).catch((error) => {
    throw new Error(`${error.message}\nInstall redis-server, and put it on PATH or in REDIS_SERVER_BIN.`);
  });
}

/** `outcome` is "ok", "input_required", a tool error's code or a protocol error's. */
export async function call({ url }, name, more) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
  };
  const response = await fetch(url, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": name,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, _meta, ...more } }),
  });
  const { result, error } = await response.json();
  const text = result?.content?.[0].text;
  const outcome = error?.code ?? (result.isError ? JSON.parse(text).code : text ? "ok" : result.resultType);
  return { outcome, text, requestState: result?.requestState };
}
