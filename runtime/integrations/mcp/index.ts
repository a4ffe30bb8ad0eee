import type {
  HandlerOptions,
  HttpOptions,
  McpHandler,
  RunningHttpServer,
  RunningServer,
  ServedRegistry,
  ServeOptions,
  ViewChooser,
} from "./api.js";
import { checkHttpOptions, HANDLER_RULES } from "./options.js";

export type {
  CallRecord,
  HandlerOptions,
  HttpOptions,
  McpHandler,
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

/** The server of `serveHttp` as a function from `Request` to `Response`, to mount in an app. */
export function mcpHandler(registry: ServedRegistry | ViewChooser, options: HandlerOptions = {}): McpHandler {
  checkHttpOptions(options, HANDLER_RULES);
  let opening: Promise<McpHandler> | undefined;
  const open = () =>
    (opening ??= import("./fetch-handler.js").then(({ openHandler }) => openHandler(registry, options)));
  return Object.assign(async (request: Request) => (await open())(request), {
    notifyToolsChanged: () => void opening?.then((handler) => handler.notifyToolsChanged()).catch(() => {}),
    close: async () => (await open()).close(),
  });
}
