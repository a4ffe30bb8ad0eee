// A server on the SDK's lowest interface, with a list that is made once. It validates, limits and logs nothing.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { PARAMETERS, toolsOf } from "../workload.mjs";

const [client, count, , port] = process.argv.slice(2);
const { call } = (await import(`./${client}.mjs`)).open();
const tools = toolsOf(Number(count))
  .map(({ name, description, kind }) => ({
    name,
    description,
    inputSchema: PARAMETERS[kind],
    annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true },
  }))
  .sort((a, b) => (a.name < b.name ? -1 : 1));

function makeServer() {
  const server = new Server({ name: "plain", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({ tools }));
  server.setRequestHandler("tools/call", async ({ params }) => {
    const text = await call(params.name, JSON.stringify(params.arguments));
    return { content: [{ type: "text", text }], structuredContent: JSON.parse(text) };
  });
  return server;
}

if (port) {
  const handle = toNodeHandler(createMcpHandler(makeServer));
  // The SDK is quicker when it is handed the parsed body.
  createServer({ keepAliveTimeout: 65_000 }, (request, response) => {
    const chunks = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => handle(request, response, JSON.parse(Buffer.concat(chunks).toString())));
  }).listen(Number(port), "127.0.0.1");
} else serveStdio(makeServer);
