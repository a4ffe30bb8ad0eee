import {
  type CallToolRequest,
  CLIENT_CAPABILITIES_META_KEY,
  isInputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from "@modelcontextprotocol/server";
import type { ContextValues } from "../../core/api.js";
import type { Fields } from "../../core/json/value.js";
import { scopeBehind } from "../../registry/scope-behind.js";
import { cutText } from "../../result/budget.js";
import type { ServedRegistry, ServeOptions } from "./api.js";
import type { ApprovalStore } from "./approval-store.js";
import { inClientTrace, reportProgress } from "./call-meta.js";
import { showsForms } from "./elicitation.js";
import { Listings } from "./listings.js";
import { RunningCalls } from "./running-calls.js";
import { runCall } from "./tool-call.js";
import { describeTool } from "./tool-list.js";

/** The other end of a stdio connection, or of one HTTP request. */
export interface Peer {
  registry(): ServedRegistry;
  caller: string | undefined;
  /** What the claims of its token give. */
  context?: ContextValues | undefined;
  /** Equal for two requests only if they are the same caller's. */
  identity(): string;
}

/** Lists and calls tools. Over HTTP the SDK wants a new `Server` for each request; this is what they share. */
export class ToolService {
  readonly #options: ServeOptions;
  readonly #approvals: ApprovalStore;
  readonly #listings = new Listings();
  readonly running = new RunningCalls();

  constructor(options: ServeOptions, approvals: ApprovalStore) {
    this.#options = options;
    this.#approvals = approvals;
  }

  serverFor(peer: Peer, listChanged: boolean): Server {
    const { name = "hermes-compile", version = "0.0.0" } = this.#options;
    const server = new Server({ name, version }, { capabilities: { tools: { listChanged } } });
    server.setRequestHandler("tools/list", (_request, { mcpReq }) =>
      this.#guarded(async () => ({
        tools: (await this.#listings.list(peer.registry())).map((tool) =>
          describeTool(tool, mcpReq.envelope !== undefined),
        ),
      })),
    );
    server.setRequestHandler("tools/call", (request, context) =>
      this.#guarded(() => inClientTrace(request.params._meta, () => this.#call(server, peer, request, context))),
    );
    return server;
  }

  /** The SDK would send the client any exception's message, which may hold a secret. */
  async #guarded<Value>(work: () => Promise<Value>): Promise<Value> {
    try {
      return await work();
    } catch (thrown) {
      if (thrown instanceof ProtocolError) throw thrown;
      this.report(thrown);
      throw new ProtocolError(ProtocolErrorCode.InternalError, "Internal server error");
    }
  }

  async #call(server: Server, peer: Peer, { params }: CallToolRequest, context: ServerContext) {
    const started = performance.now();
    const { id, signal, envelope } = context.mcpReq;
    const { identity, caller } = peer;
    const capabilities =
      (envelope as Fields | undefined)?.[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities();
    const { approver = "client" } = this.#options;
    const registry = peer.registry();
    let outcome = "internal_error";
    const running = this.running.begin(identity, id, signal);
    const endProgress = reportProgress(params._meta, context);
    try {
      const end = await runCall(
        {
          registry,
          name: params.name,
          args: params.arguments,
          signal: running.aborter.signal,
          context,
          values: peer.context,
          identity,
          approver: approver === "client" && !showsForms(capabilities) ? "nobody" : approver,
        },
        this.#listings,
        this.#approvals,
      );
      outcome = end.outcome;
      if (end.reply instanceof ProtocolError) throw end.reply;
      return isInputRequiredResult(end.reply) ? end.reply : server.projectCallToolResult(end.reply, end.outputSchema);
    } finally {
      endProgress?.();
      this.running.end(running, !scopeBehind(registry));
      const tool = cutText(this.#listings.calledName(registry, params.name, params.arguments), 128);
      const record = { tool, outcome, durationMs: performance.now() - started, caller };
      try {
        this.#options.onCall?.(record);
      } catch (thrown) {
        this.report(thrown);
      }
    }
  }

  report(error: unknown): void {
    try {
      this.#options.onError?.(error);
    } catch {
      // A broken logger must not fail the request that it was told about.
    }
  }
}
