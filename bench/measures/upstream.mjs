import assert from "node:assert/strict";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { compare, elapsedMicroseconds } from "../compare.mjs";
import { environmentOf, here, startChild, writeDefinitions } from "../support.mjs";

const [OLD, NEW] = ["2025-11-25", "2026-07-28"];
const [command, ...args] = [process.execPath, here("upstream-server.mjs")];

async function measure(report, title, mcp, transport, sizes) {
  const tool = {
    name: "get_user",
    description: "Get a user.",
    read_only: true,
    parameters: { id: { type: "integer", required: true } },
    execution: { type: "mcp", mcp, tool: "get_user" },
  };
  const { REGISTRY_MODULE, API_URL, API_TOKEN } = environmentOf("http://127.0.0.1", writeDefinitions([tool]));
  // The process's own variables, as in most programs: they are slower to read than an object.
  Object.assign(process.env, { API_URL, API_TOKEN });
  const registry = (await import(REGISTRY_MODULE)).createRegistry();
  const versionNegotiation = { mode: mcp.protocol === NEW ? { pin: NEW } : "legacy" };
  const client = new Client({ name: "bench", version: "1" }, { versionNegotiation });
  await client.connect(transport);
  const byHand = async (json) =>
    JSON.stringify((await client.callTool({ name: "get_user", arguments: JSON.parse(json) })).structuredContent);

  await compare(
    report,
    {
      title: `Elapsed time of a warm call ${title}, revision ${mcp.protocol}`,
      against: "against the official client",
      limit: 1.2,
      sizes,
      clock: elapsedMicroseconds,
      check: (text) => assert.equal(text, '{"id":7,"name":"name 7","active":true}'),
    },
    { "hermes-compile": () => registry.dispatch("get_user", '{"id":7}'), "official client": () => byHand('{"id":7}') },
  );
  await Promise.all([registry.close(), client.close()]);
}

export async function measureUpstream(_url, report) {
  for (const protocol of [OLD, NEW]) {
    const transport = new StdioClientTransport({ command, args });
    await measure(report, "on stdio", { argv: [command, ...args], protocol }, transport, { warmUp: 5_000, round: 500 });
  }
  const { greeting: url, stop } = await startChild("upstream-server.mjs", ["http"]);
  const transport = new StreamableHTTPClientTransport(new URL(url));
  await measure(report, "on HTTP", { url, protocol: NEW }, transport, { warmUp: 2_000, round: 100 });
  stop();
}
