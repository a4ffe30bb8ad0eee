// An MCP server that lists what tools.json holds, and answers a call with what it got. It logs each method.
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const answers = {
  initialize: () => ({
    protocolVersion: "2025-06-18",
    capabilities: { tools: {} },
    serverInfo: { name: "s", version: "1" },
  }),
  "tools/list": () => ({ tools: JSON.parse(readFileSync("tools.json", "utf8")) }),
  "tools/call": ({ name, arguments: args }) => ({ content: [], structuredContent: { name, args } }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  appendFileSync("log.ndjson", `${JSON.stringify({ method, argv: process.argv.slice(2), env: process.env })}\n`);
  const outcome = answers[method] ? { result: answers[method](params) } : { error: { code: -32601, message: "No." } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
}
