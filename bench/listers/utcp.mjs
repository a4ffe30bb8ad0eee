// The manual is given in memory, which spares it a fetch.
import "@utcp/http";
import { UtcpClient, UtcpManualSerializer } from "@utcp/sdk";

const { tools } = await import(process.env.TOOLS_MODULE);
const { API_URL, API_TOKEN } = process.env;
const manual = new UtcpManualSerializer().validateDict({ utcp_version: "1.0.0", manual_version: "1.0.0", tools });
const client = await UtcpClient.create(process.cwd(), { variables: { api_URL: API_URL, api_TOKEN: API_TOKEN } });
const source = { name: "api", call_template_type: "http", http_method: "GET", url: `${API_URL}/manual` };
await client.config.tool_repository.saveManual(source, manual);

export const list = (await client.getTools()).map(({ name, description, inputs }) => ({
  type: "function",
  function: { name: name.slice("api.".length), description, parameters: inputs },
}));
