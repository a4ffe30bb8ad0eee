import type { StandardSchemaV1 } from "@modelcontextprotocol/client";
import type { CallContext } from "../../context/call-context.js";
import type { JsonSchema } from "../../core/api.js";
import { ToolFailure } from "../../core/failure.js";
import { type Fields, isRecord } from "../../core/json/value.js";
import { LIMITS } from "../../core/limits.js";
import type { McpPlan } from "../../plan/mcp.js";
import { type Connection, connect } from "./connection.js";
import { endpointOf } from "./endpoint.js";
import type { Errand } from "./link.js";

const MOST_PAGES = 1_000;

/** As the server wrote it. Only `name` has been checked. */
export interface McpTool {
  name: string;
  title?: string;
  description?: string;
  inputSchema?: JsonSchema;
  outputSchema?: JsonSchema;
  annotations?: Fields;
  execution?: Fields;
}

export interface McpInspection {
  server: { name?: string; title?: string; version?: string; instructions?: string };
  /** The revision that was agreed on, which is what `mcp.protocol` takes. */
  protocol: string;
  tools: McpTool[];
}

/** The client's own schema would refuse a whole page over one odd tool. */
const AS_IT_IS: StandardSchemaV1<Fields> = {
  "~standard": { version: 1, vendor: "hermes-compile", validate: (value) => ({ value: value as Fields }) },
};

async function listTools(connection: Connection, errand: Errand): Promise<McpTool[]> {
  const tools: McpTool[] = [];
  const cursors = new Set<unknown>();
  for (let params = {}; ; ) {
    const { tools: page, nextCursor: cursor } = await connection.ask(errand, (client, options) =>
      client.request({ method: "tools/list", params }, AS_IT_IS, options),
    );
    if (!Array.isArray(page) || !page.every((tool) => isRecord(tool) && typeof tool.name === "string"))
      throw new ToolFailure("invalid_response", "The MCP server's listing is not a list of tools with names.");
    for (const tool of page) tools.push(tool);
    if (!cursor) return tools;
    if (cursors.has(cursor) || cursors.size >= MOST_PAGES)
      throw new ToolFailure("invalid_response", "The pages of the MCP server's listing do not come to an end.");
    cursors.add(cursor);
    params = { cursor };
  }
}

/** Asks a server on a connection of its own, which is closed before this settles. */
export async function inspect(plan: McpPlan, context: CallContext): Promise<McpInspection> {
  const endpoint = await endpointOf(plan, context);
  const [problem] = context.problems;
  if (problem) throw new ToolFailure("unavailable", `A value in the server's settings ${problem.text}.`);
  const errand = { context, channel: endpoint.channel, maxBytes: plan.maxResponseBytes ?? LIMITS.responseBytes };
  const connection = await connect(endpoint, errand, true);
  const { client, link } = connection;
  try {
    const { name, title, version } = client.getServerVersion() ?? {};
    return {
      server: { name, title, version, instructions: client.getInstructions() },
      protocol: client.getNegotiatedProtocolVersion() as string,
      tools: await listTools(connection, errand).catch((thrown: ToolFailure) =>
        thrown.code === "api_error" && !client.getServerCapabilities()?.tools ? [] : Promise.reject(thrown),
      ),
    };
  } finally {
    await link.close(context.control.failure !== undefined);
  }
}
