import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { stringify } from "yaml";
import { bracketed, isLoopback } from "../../../runtime/integrations/mcp/hosts.js";
import type { OpenRegistry } from "../../../runtime/tooling/index.js";
import { packageFile } from "../../package-files.js";
import { envFilePaths } from "../env-file.js";
import { type Address, REDIS_VARIABLE, type ServeFlags } from "./flags.js";
import { neededVariables, networkVariables } from "./needed-variables.js";
import { type Grant, TOKEN_VARIABLE } from "./tokens.js";

const SERVER_NAME = "hermes-compile";

interface Client {
  file: string;
  key: string;
  /** How it refers to a variable of its own environment. */
  refer(name: string, isRequired: boolean): string;
  statesType?: boolean;
  /** It gives a server that it starts only the variables that its settings name. */
  filtersEnvironment?: boolean;
  httpSettings?: Record<string, string>;
}

const CLIENTS: Record<NonNullable<ServeFlags["printConfig"]>, Client> = {
  hermes: {
    file: "~/.hermes/config.yaml",
    key: "mcp_servers",
    refer: (name) => `\${${name}}`,
    filtersEnvironment: true,
    // By default it opens with an older revision of MCP, in which HTTP cannot carry an approval.
    httpSettings: { protocol: "stateless" },
  },
  claude: {
    file: ".mcp.json",
    key: "mcpServers",
    refer: (name, isRequired) => `\${${name}${isRequired ? "" : ":-"}}`,
    statesType: true,
  },
  cursor: { file: ".cursor/mcp.json", key: "mcpServers", refer: (name) => `\${env:${name}}` },
  vscode: { file: ".vscode/mcp.json", key: "servers", refer: (name) => `\${env:${name}}`, statesType: true },
};

/** A client starts the server from a folder and a PATH of its own, so every path is absolute. */
function commandArguments(flags: ServeFlags): string[] {
  const { directory } = flags;
  const valued = (flag: string, values: string[] | undefined) => (values ? [flag, values.join(",")] : []);
  const located = (file: string) => [resolve(directory, file)].find(existsSync) ?? resolve(file);
  return [
    ...[packageFile("dist/compiler/cli/main.js"), "serve", "-C", directory],
    ...envFilePaths(flags).flatMap((path) => ["--env-file", path]),
    ...valued("--toolset", flags.toolset),
    ...valued("--disable-toolset", flags.disableToolset),
    ...valued("--disable-tool", flags.disableTool),
    ...(flags.platform ? ["--platform", flags.platform] : []),
    ...(flags.context ?? []).flatMap((pair) => ["--context", pair]),
    ...(flags.plugin ?? []).flatMap((file) => ["--plugin", located(file)]),
    ...(["watch", "search", "telemetry"] as const).filter((flag) => flags[flag]).map((flag) => `--${flag}`),
  ];
}

function httpEntry({ host, port }: Address, [grant]: readonly Grant[], flags: ServeFlags, client: Client) {
  // The client finds the issuer and signs its user in by itself.
  if (flags.audience) return { url: flags.audience, ...client.httpSettings };
  const reachable = flags.allowHost?.[0] ?? (host === "0.0.0.0" || host === "::" ? "localhost" : host);
  const variable = grant?.variable ?? (isLoopback(host) ? undefined : TOKEN_VARIABLE);
  return {
    url: `http://${bracketed(reachable)}:${port}/mcp`,
    headers: variable && { Authorization: `Bearer ${client.refer(variable, true)}` },
    ...client.httpSettings,
  };
}

/** The snippet for a client's settings, and a note on using it. Neither holds a variable's value. */
export function clientConfig(
  name: keyof typeof CLIENTS,
  opened: OpenRegistry,
  { flags, address, grants }: { flags: ServeFlags; address: Address | undefined; grants: readonly Grant[] },
): { snippet: string; note: string } {
  const client = CLIENTS[name];
  const variables = neededVariables(opened);
  if (flags.redis) variables.push({ name: REDIS_VARIABLE, isRequired: true });
  const passesNetwork = client.filtersEnvironment && !address;
  if (passesNetwork) variables.push(...networkVariables(process.env));
  const env = Object.fromEntries(variables.map(({ name, isRequired }) => [name, client.refer(name, isRequired)]));
  const entry = {
    type: client.statesType ? (address ? "http" : "stdio") : undefined,
    ...(address
      ? httpEntry(address, grants, flags, client)
      : { command: process.execPath, args: commandArguments(flags), env }),
  };
  const settings = { [client.key]: { [SERVER_NAME]: entry } };
  const names = Object.keys(env).join(", ");
  const where = address ? "the server's" : "the client's";
  const files = flags.envFile?.join(" and ") ?? "the project's .env";
  const network = passesNetwork
    ? " Proxy and certificate variables reach the server only if they are under env; it has those that are set here."
    : "";
  return {
    snippet: name === "hermes" ? stringify(settings, { lineWidth: 0 }) : `${JSON.stringify(settings, null, 2)}\n`,
    note: `Add this to ${client.file}.${names && ` The tools read these from ${where} environment or ${files}: ${names}.`}${network}`,
  };
}
