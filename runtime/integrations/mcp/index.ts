import type {
  HttpOptions,
  RunningHttpServer,
  RunningServer,
  ServedRegistry,
  ServeOptions,
  ViewChooser,
} from "./api.js";

export type {
  CallRecord,
  HttpOptions,
  McpRequest,
  RunningHttpServer,
  RunningServer,
  ServedRegistry,
  ServeOptions,
  ViewChooser,
} from "./api.js";

/** Serves MCP on stdin and stdout. Meanwhile, whatever else the process writes to stdout goes to stderr. */
export async function serveStdio(
  registry: ServedRegistry | (() => ServedRegistry),
  options: ServeOptions = {},
): Promise<RunningServer> {
  return (await import("./stdio-server.js")).startStdioServer(registry, options);
}

/** Serves stateless Streamable HTTP at `/mcp`, over one registry or over a view chosen for each request. */
export async function serveHttp(
  registry: ServedRegistry | ViewChooser,
  options: HttpOptions,
): Promise<RunningHttpServer> {
  return (await import("./http-server.js")).startHttpServer(registry, options);
}
