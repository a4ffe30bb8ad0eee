import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { toNodeHandler } from "@modelcontextprotocol/node";
import type { HttpOptions, RunningHttpServer, ServedRegistry, ViewChooser } from "./api.js";
import { bracketed } from "./hosts.js";
import { readNodeBody } from "./http-body.js";
import { openEndpoint } from "./http-endpoint.js";
import { withoutEndSlash } from "./oauth/addresses.js";
import { checkHttpOptions, HTTP_RULES } from "./options.js";

/** Longer than load balancers keep an idle connection, or they would send a request into one that is closing. */
const KEEP_ALIVE_MS = 65_000;

async function send(answer: Response, response: ServerResponse): Promise<void> {
  const text = await answer.text();
  response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(text);
}

export async function startHttpServer(
  source: ServedRegistry | ViewChooser,
  options: HttpOptions,
): Promise<RunningHttpServer> {
  checkHttpOptions(options, HTTP_RULES);
  const { host = "127.0.0.1", port, audience } = options;
  const paths = ["/mcp", ...(audience ? [withoutEndSlash(new URL(audience).pathname)] : [])];
  const endpoint = await openEndpoint(source, options, { host, isEndpoint: (path) => paths.includes(path) });
  const report = (error: unknown) => endpoint.service.report(error);
  const serveProtocol = toNodeHandler(endpoint.protocol, { onerror: report });
  const listener = createServer({ keepAliveTimeout: KEEP_ALIVE_MS });
  await once(listener.listen({ port, host }), "listening").catch(async (thrown) => {
    await endpoint.stop();
    throw thrown;
  });

  async function route(request: IncomingMessage, response: ServerResponse, onSubscribed: () => void): Promise<void> {
    const { headers, method = "", url = "" } = request;
    const path = url.replace(/\/?(?:\?.*)?$/s, "");
    endpoint.checkOpen();
    // A load balancer's probe has neither a token nor a known Host.
    if (path === "/health" || path === "/healthz") return send(Response.json({ status: "ok" }), response);
    const { body, auth, isSubscription } = await endpoint.admit({
      method,
      path,
      header: (name) => (Object.hasOwn(headers, name) ? String(headers[name]) : undefined),
      readBytes: (limit) => readNodeBody(request, limit),
    });
    if (isSubscription) onSubscribed();
    await serveProtocol(Object.assign(request, { auth }), response, body);
  }

  listener.on("error", report);
  listener.on("request", (request, response) => {
    const end = endpoint.work.begin();
    response.once("close", end);
    const onSubscribed = () => {
      if (!response.destroyed) end();
      response.off("close", end);
    };
    route(request, response, onSubscribed)
      .catch((thrown) => send(endpoint.answerTo(thrown), response))
      .catch(() => response.destroy());
  });

  async function stop(): Promise<void> {
    listener.close();
    await endpoint.stop();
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
    notifyToolsChanged: endpoint.notifyToolsChanged,
    closed,
    close() {
      requestStop();
      return closed;
    },
  };
}
