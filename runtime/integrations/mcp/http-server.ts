import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, type McpRequestContext, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { isRecord } from "../../core/json/value.js";
import type { HttpOptions, RunningHttpServer, ServedRegistry, ViewChooser } from "./api.js";
import { digest } from "./approval-gate.js";
import { approvalsInMemory, approvalsInRedis } from "./approval-store.js";
import { GenerationWatch } from "./generation-watch.js";
import { bracketed, HttpAccess, Refusal, unauthorized } from "./http-access.js";
import { readJsonBody, sendJson, sendRefusal } from "./http-body.js";
import { checkServerOptions, HTTP_RULES } from "./options.js";
import { RunningWork } from "./running-work.js";
import { type Peer, ToolService } from "./tool-service.js";

const DEFAULT_BODY_BYTES = 4 * 2 ** 20;
/** Longer than load balancers keep an idle connection, or they would send a request into one that is closing. */
const KEEP_ALIVE_MS = 65_000;

export async function startHttpServer(
  source: ServedRegistry | ViewChooser,
  options: HttpOptions,
): Promise<RunningHttpServer> {
  checkServerOptions(options, HTTP_RULES);
  const { host = "127.0.0.1", port, redis, maxBodyBytes = DEFAULT_BODY_BYTES } = options;
  const access = new HttpAccess(host, options);
  const listener = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  await once(listener.listen({ port, host }), "listening");

  const approvals = redis ? approvalsInRedis(redis) : approvalsInMemory();
  const service = new ToolService(options, approvals);
  const work = new RunningWork();
  const handler = createMcpHandler(serverFor);
  const serveProtocol = toNodeHandler(handler, { onerror: (error) => service.report(error) });
  const notifyToolsChanged = () => handler.notify.toolsChanged();
  const generations = new GenerationWatch(notifyToolsChanged);
  let isStopping = false;

  function serverFor({ authInfo, era }: McpRequestContext) {
    const peer = authInfo?.extra?.peer as Peer;
    // An older client could hear of a change only in a session.
    const server = service.serverFor(peer, era === "modern");
    // It also cancels by a second request. Among replicas, that may meet another client's call of the same id.
    if (era === "legacy" && !redis)
      server.setNotificationHandler("notifications/cancelled", ({ params }) =>
        service.running.cancel(peer.identity(), params.requestId),
      );
    return server;
  }

  async function identify({ headers }: IncomingMessage): Promise<Peer> {
    const caller = await access.authenticate(headers);
    const consulted = new Map([["authorization", headers.authorization]]);
    const header = (name: string) => {
      const key = name.toLowerCase();
      consulted.set(key, Object.hasOwn(headers, key) ? String(headers[key]) : undefined);
      return consulted.get(key);
    };
    const registry = typeof source === "function" ? await source({ caller, header }) : source;
    if (!registry) throw unauthorized(headers.authorization !== undefined);
    generations.follow(registry);
    // Only an approval or a cancellation needs the digest.
    const chosenBy = [...consulted];
    return { registry: () => registry, caller, identity: () => digest(caller, Object.fromEntries(chosenBy)) };
  }

  async function route(request: IncomingMessage, response: ServerResponse, onSubscribed: () => void): Promise<void> {
    const path = request.url?.replace(/\/?(?:\?.*)?$/s, "");
    if (isStopping) throw new Refusal(503, "The server is stopping", { connection: "close" });
    // A load balancer's probe has neither a token nor a known Host.
    if (path === "/health" || path === "/healthz") return sendJson(response, 200, { status: "ok" });
    access.checkSite(request.headers);
    if (path !== "/mcp") throw new Refusal(404, "The MCP endpoint is /mcp");
    const peer = await identify(request);
    if (request.method !== "POST") throw new Refusal(405, "Method not allowed", { allow: "POST" });
    const body = await readJsonBody(request, maxBodyBytes);
    if (isRecord(body) && body.method === "subscriptions/listen") onSubscribed();
    const auth = { token: "", clientId: peer.caller ?? "", scopes: [], extra: { peer } };
    await serveProtocol(Object.assign(request, { auth }), response, body);
  }

  listener.on("error", (error) => service.report(error));
  listener.on("request", (request, response) => {
    const end = work.begin();
    response.once("close", end);
    // A subscription never finishes, so a stop does not wait for it.
    const onSubscribed = () => {
      if (!response.destroyed) end();
      response.off("close", end);
    };
    route(request, response, onSubscribed).catch((thrown) => {
      if (!(thrown instanceof Refusal)) service.report(thrown);
      const failure = new Refusal(500, "Internal server error", {}, ProtocolErrorCode.InternalError);
      if (response.headersSent) response.destroy();
      else sendRefusal(response, thrown instanceof Refusal ? thrown : failure);
    });
  });

  async function stop(): Promise<void> {
    isStopping = true;
    listener.close();
    generations.stop();
    await work.finish(() => service.running.cancelAll(), options.graceMs);
    await Promise.all([handler.close(), approvals.close()]);
    // The subscriptions' last messages are on their way to the sockets.
    await new Promise(setImmediate);
    listener.closeAllConnections();
  }

  let requestStop = () => {};
  const closed = new Promise<void>((resolve) => {
    requestStop = resolve;
  }).then(stop);
  return {
    url: `http://${bracketed(host)}:${(listener.address() as AddressInfo).port}/mcp`,
    notifyToolsChanged,
    closed,
    close() {
      requestStop();
      return closed;
    },
  };
}
