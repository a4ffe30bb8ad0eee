import { createMcpHandler, type McpRequestContext, ProtocolErrorCode } from "@modelcontextprotocol/server";
import { isRecord } from "../../core/json/value.js";
import type { HandlerOptions, ServedRegistry, ViewChooser } from "./api.js";
import { digest } from "./approval-gate.js";
import { type ApprovalStore, approvalsInMemory, approvalsInRedis } from "./approval-store.js";
import { GenerationWatch } from "./generation-watch.js";
import { HttpAccess, Refusal, unauthorized } from "./http-access.js";
import { checkContentType, parseBody, refusalResponse } from "./http-body.js";
import type { ResourceServer } from "./oauth/resource-server.js";
import { RunningWork } from "./running-work.js";
import { type Peer, ToolService } from "./tool-service.js";

const DEFAULT_BODY_BYTES = 4 * 2 ** 20;

/** A request of Node's or of the Fetch API. Making the second of the first would cost each call a stream. */
export interface Incoming {
  method: string;
  /** Without a query or a slash at its end. */
  path: string;
  /** By its name in lower case. */
  header(name: string): string | undefined;
  readBytes(limit: number): Promise<Buffer>;
}

interface Placement {
  /** The address that is bound, if the server binds one. */
  host?: string;
  isEndpoint(path: string): boolean;
}

/** Loads OAuth only for a server that has an issuer. */
export async function openEndpoint(
  source: ServedRegistry | ViewChooser,
  options: HandlerOptions,
  placement: Placement,
): Promise<HttpEndpoint> {
  const access = new HttpAccess(placement.host, options);
  const report = (error: unknown) => endpoint.service.report(error);
  const oauth = options.issuer
    ? new (await import("./oauth/resource-server.js")).ResourceServer(source, options, report)
    : undefined;
  const endpoint: HttpEndpoint = new HttpEndpoint(source, options, placement, access, oauth);
  return endpoint;
}

/** MCP over HTTP with all its guards, whoever listens for the requests. */
export class HttpEndpoint {
  readonly #approvals: ApprovalStore;
  readonly service: ToolService;
  readonly work = new RunningWork();
  readonly protocol = createMcpHandler((request) => this.#serverFor(request));
  readonly notifyToolsChanged = () => this.protocol.notify.toolsChanged();
  readonly #generations = new GenerationWatch(this.notifyToolsChanged);
  #isStopping = false;

  constructor(
    private readonly source: ServedRegistry | ViewChooser,
    private readonly options: HandlerOptions,
    private readonly placement: Placement,
    private readonly access: HttpAccess,
    private readonly oauth: ResourceServer | undefined,
  ) {
    this.#approvals = options.redis ? approvalsInRedis(options.redis) : approvalsInMemory();
    this.service = new ToolService(options, this.#approvals);
  }

  #serverFor({ authInfo, era }: McpRequestContext) {
    const peer = authInfo?.extra?.peer as Peer;
    // An older client could hear of a change only in a session.
    const server = this.service.serverFor(peer, era === "modern");
    // It also cancels by a second request. Among replicas, that may meet another client's call of the same id.
    if (era === "legacy" && !this.options.redis)
      server.setNotificationHandler("notifications/cancelled", ({ params }) =>
        this.service.running.cancel(peer.identity(), params.requestId),
      );
    return server;
  }

  async #identify(request: Incoming) {
    const authorization = request.header("authorization");
    const token = /^Bearer +(\S+)$/i.exec(authorization ?? "")?.[1];
    const named = await this.access.callerOf(token);
    const user = named === undefined ? await this.oauth?.authenticate(token) : undefined;
    const caller = named ?? user?.subject;
    if (caller === undefined && this.options.tokens) throw unauthorized(token !== undefined);

    const consulted = new Map([["authorization", authorization]]);
    const header = (name: string) => {
      const key = name.toLowerCase();
      consulted.set(key, request.header(key));
      return consulted.get(key);
    };
    const { source } = this;
    const chosen =
      typeof source === "function" ? await source({ caller, header, ...(user && { claims: user.claims }) }) : source;
    if (!chosen) throw this.oauth?.unwelcome() ?? unauthorized(authorization !== undefined);
    // A user stays the same when their token is renewed.
    if (user) consulted.delete("authorization");
    // Only an approval or a cancellation needs the digest.
    const chosenBy = [...consulted];
    const identity = () => digest(caller, user?.claims.iss, Object.fromEntries(chosenBy));
    return { user, caller, identity, chosen: this.#generations.follow(chosen) };
  }

  checkOpen(): void {
    if (this.#isStopping) throw new Refusal(503, "The server is stopping", { connection: "close" });
  }

  /** Gives what the protocol needs of a request that may go on. Any other answer is thrown, for `answerTo`. */
  async admit(request: Incoming) {
    const { method, path, header } = request;
    this.access.checkHost(header("host"));
    // It is public, and clients in web pages read it too.
    const metadata = this.oauth?.metadataAt(path, method, header("access-control-request-headers"));
    if (metadata) throw metadata;
    this.access.checkOrigin(header("origin"));
    if (!this.placement.isEndpoint(path))
      throw new Refusal(404, this.placement.host ? "The MCP endpoint is /mcp" : "Not found");
    const { user, caller, identity, chosen } = await this.#identify(request);
    if (method !== "POST") throw new Refusal(405, "Method not allowed", { allow: "POST" });
    checkContentType(header("content-type"));
    const body = parseBody(await request.readBytes(this.options.maxBodyBytes ?? DEFAULT_BODY_BYTES));
    const granted = user && this.oauth?.authorize(user, chosen, body);
    const peer: Peer = { registry: () => granted?.registry ?? chosen, context: granted?.context, caller, identity };
    return {
      body,
      // The token goes no further than this.
      auth: { token: "", clientId: caller ?? "", scopes: [], extra: { peer } },
      /** It never finishes, so a stop does not wait for it. */
      isSubscription: isRecord(body) && body.method === "subscriptions/listen",
    };
  }

  answerTo(thrown: unknown): Response {
    if (thrown instanceof Response) return thrown;
    if (thrown instanceof Refusal) return refusalResponse(thrown);
    this.service.report(thrown);
    return refusalResponse(new Refusal(500, "Internal server error", {}, ProtocolErrorCode.InternalError));
  }

  async stop(): Promise<void> {
    this.#isStopping = true;
    this.#generations.stop();
    await this.work.finish(() => this.service.running.cancelAll(), this.options.graceMs);
    await Promise.all([this.protocol.close(), this.#approvals.close()]);
  }
}
