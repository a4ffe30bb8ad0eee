import type { Server } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { RunningServer, ServedRegistry, ServeOptions } from "./api.js";
import { approvalsInMemory } from "./approval-store.js";
import { GenerationWatch } from "./generation-watch.js";
import { checkServerOptions, SERVE_RULES } from "./options.js";
import { RunningWork } from "./running-work.js";
import { StdioTransport } from "./stdio-transport.js";
import { ToolService } from "./tool-service.js";

export function startStdioServer(
  source: ServedRegistry | (() => ServedRegistry),
  options: ServeOptions,
): RunningServer {
  checkServerOptions(options, SERVE_RULES);
  let server: Server | undefined;
  // It fails only if the client has not connected yet, or has left.
  const notifyToolsChanged = () => void server?.sendToolListChanged().catch(() => {});
  const generations = new GenerationWatch(notifyToolsChanged);
  const registry = () => generations.follow(typeof source === "function" ? source() : source);
  registry();

  let requestStop = () => {};
  const stopRequested = new Promise<void>((resolve) => {
    requestStop = resolve;
  });
  const service = new ToolService(options, approvalsInMemory());
  const work = new RunningWork();
  const transport = new StdioTransport(work, requestStop);
  const connection = serveStdio(
    () => {
      server = service.serverFor({ registry, caller: undefined, identity: () => "stdio" }, true);
      return server;
    },
    { transport },
  );

  const closed = stopRequested.then(async () => {
    transport.isStopping = true;
    generations.stop();
    await work.finish(() => service.running.cancelAll(), options.graceMs);
    await connection.close();
  });
  return {
    notifyToolsChanged,
    closed,
    close() {
      requestStop();
      return closed;
    },
  };
}
