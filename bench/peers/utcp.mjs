// UTCP has no transforms, so its projection is written by hand. Its manual is given in memory, which spares it a fetch.
import "@utcp/http";
import { UtcpClient, UtcpManualSerializer } from "@utcp/sdk";
import { PARAMETERS, PROJECTIONS } from "../workload.mjs";

export async function open(tools) {
  const { API_URL, API_TOKEN } = process.env;
  // It logs every call, which would only count against it.
  console.log = () => {};
  const template = (path) => ({
    name: "api",
    call_template_type: "http",
    http_method: "GET",
    url: API_URL + path,
    headers: { Authorization: "Bearer ${TOKEN}" },
  });
  const manual = new UtcpManualSerializer().validateDict({
    utcp_version: "1.0.0",
    manual_version: "1.0.0",
    tools: tools.map(({ name, description, kind, path }) => ({
      name: `api.${name}`,
      description,
      inputs: PARAMETERS[kind],
      tool_call_template: template(kind === "get_user" ? `${path}/{id}` : path),
    })),
  });
  const client = await UtcpClient.create(process.cwd(), { variables: { api_TOKEN: API_TOKEN } });
  await client.config.tool_repository.saveManual(template("/manual"), manual);
  return {
    call: async (name, text) =>
      JSON.stringify(PROJECTIONS[name](await client.callTool(`api.${name}`, JSON.parse(text)))),
  };
}
