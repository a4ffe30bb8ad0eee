import type { HandlerOptions, McpHandler, ServedRegistry, ViewChooser } from "./api.js";
import { readFetchBody } from "./http-body.js";
import { openEndpoint } from "./http-endpoint.js";
import { withoutEndSlash } from "./oauth/addresses.js";

export async function openHandler(source: ServedRegistry | ViewChooser, options: HandlerOptions): Promise<McpHandler> {
  // The app decides where it is mounted.
  const endpoint = await openEndpoint(source, options, { isEndpoint: (path) => !path.startsWith("/.well-known/") });

  async function handle(request: Request): Promise<Response> {
    const end = endpoint.work.begin();
    try {
      endpoint.checkOpen();
      const { host, pathname } = new URL(request.url);
      const { body, auth } = await endpoint.admit({
        method: request.method,
        path: withoutEndSlash(pathname),
        header: (name) => request.headers.get(name) ?? (name === "host" ? host : undefined),
        readBytes: (limit) => readFetchBody(request, limit),
      });
      // The library may copy the request, which it cannot once the body is read.
      const { url, method, headers, signal } = request;
      const bare = new Request(url, { method, headers, signal });
      const response = await endpoint.protocol.fetch(bare, { authInfo: auth, parsedBody: body });
      // A streamed answer is given before its call is over.
      return keptUntilRead(response, (body as { method?: unknown } | null)?.method, [request, bare]);
    } catch (thrown) {
      return endpoint.answerTo(thrown);
    } finally {
      end();
    }
  }

  /** A stop waits for the stream. Its requests are held too: Node stops passing on the abort of one that is collected. */
  function keptUntilRead(response: Response, method: unknown, requests: Request[]): Response {
    if (!response.body || !response.headers.get("content-type")?.startsWith("text/event-stream")) return response;
    const end = method === "subscriptions/listen" ? undefined : endpoint.work.begin();
    const { readable, writable } = new TransformStream({}, undefined, { highWaterMark: UNREAD_MESSAGES });
    void response.body
      .pipeTo(writable)
      .catch(() => {})
      .finally(() => {
        requests.length = 0;
        end?.();
      });
    return new Response(readable, response);
  }

  return Object.assign(handle, { notifyToolsChanged: endpoint.notifyToolsChanged, close: () => endpoint.stop() });
}

/** So that a short answer which nobody reads does not hold up a stop. */
const UNREAD_MESSAGES = 16;
