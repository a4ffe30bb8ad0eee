// An MCP server that does next to nothing, so that a call's time is mostly the protocol's and the client's.
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";

function makeServer() {
  const server = new Server({ name: "upstream", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/call", ({ params: { arguments: args } }) => {
    const user = { id: args.id, name: `name ${args.id}`, active: true };
    return { content: [{ type: "text", text: JSON.stringify(user) }], structuredContent: user };
  });
  return server;
}

if (process.argv[2] === "http") {
  const server = createServer({ keepAliveTimeout: 65_000 }, toNodeHandler(createMcpHandler(makeServer)));
  server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}/mcp`));
  process.on("disconnect", () => process.exit());
} else serveStdio(makeServer);
