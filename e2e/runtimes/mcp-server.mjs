// The MCP server that the calls reach: a program on stdio when it is run, and else two handlers for HTTP.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { NodeStreamableHTTPServerTransport, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

export const MCP_PROGRAM = fileURLToPath(import.meta.url);
/** Long enough for a Worker's request to end in the middle. */
const HANDSHAKE_MS = 300;

function makeServer() {
  const state = { id: randomUUID(), calls: 0, cancelled: 0 };
  const tools = {
    echo: (args) => args,
    state: () => state,
    slow: () => sleep(300, state),
    stall: (_, { mcpReq }) => new Promise(() => mcpReq.signal.addEventListener("abort", () => state.cancelled++)),
    refuse: () => Promise.reject(new Error("No such shelf.")),
    family: () => ({ pids: [process.pid, spawn("sleep", ["120"], { stdio: "ignore" }).pid] }),
    crash: () => process.stderr.write("Out of ink.", () => process.exit(3)) && new Promise(() => {}),
  };
  const server = new Server({ name: "upstream", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    state.calls++;
    return { content: [{ type: "text", text: JSON.stringify(await tools[params.name](params.arguments, context)) }] };
  });
  return server;
}

/** `/mcp` speaks the revision without a handshake, and `/mcp-sessions` the older one, in event streams. */
export function mcpRoutes(secret) {
  const sessions = new Map();
  async function inSession(request, response) {
    const id = request.headers["mcp-session-id"];
    if (id) return sessions.get(id)?.handleRequest(request, response) ?? response.writeHead(404).end();
    const transport = new NodeStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (made) => sessions.set(made, transport),
      onsessionclosed: (ended) => sessions.delete(ended),
    });
    await Promise.all([makeServer().connect(transport), sleep(HANDSHAKE_MS)]);
    return transport.handleRequest(request, response);
  }
  const guarded = (handle) => (request, response) =>
    request.headers.authorization === `Bearer ${secret}` ? handle(request, response) : response.writeHead(401).end();
  const routes = { "/mcp": guarded(toNodeHandler(createMcpHandler(makeServer))), "/mcp-sessions": guarded(inSession) };
  return { sessions, routes };
}

if (process.argv[1] === MCP_PROGRAM) serveStdio(makeServer);
