// The public types of the MCP server. Like the registry's, they need no other package's types.
import type { Registry } from "../../core/api.js";

/** What the server uses of a registry or a view. A generated, typed one fits. */
export interface ServedRegistry extends Pick<Registry, "tools" | "invoke" | "use" | "generation"> {
  select(): ServedRegistry;
}

export interface McpRequest {
  /** Whose bearer token it carries, by its name in `tokens` or as the `sub` of a token from `issuer`. */
  caller: string | undefined;
  /** The verified claims, if the token is from `issuer`. */
  claims?: Readonly<Record<string, unknown>>;
  /** A header of the request. Those that you read count as part of who is calling, to which approvals are bound. */
  header(name: string): string | undefined;
}

/** Gives the registry or view for one request. `undefined` refuses the request with 401. */
export type ViewChooser = (request: McpRequest) => ServedRegistry | undefined | Promise<ServedRegistry | undefined>;

/** One `tools/call`. It holds neither arguments nor results. */
export interface CallRecord {
  tool: string;
  /** `ok`, `approval_requested`, or the error's code. */
  outcome: string;
  durationMs: number;
  caller: string | undefined;
}

export interface ServeOptions {
  /** What the server calls itself. Default `hermes-compile`. */
  name?: string | undefined;
  version?: string | undefined;
  /** Who decides a `confirm` tool: the client's user, by elicitation (default), or the registry's own `approve`. */
  approver?: "client" | "registry" | undefined;
  /** How long `close()` waits for running calls before it cancels them. Default 10,000. */
  graceMs?: number | undefined;
  onCall?: ((record: CallRecord) => void) | undefined;
  /** Gets what a client is told only as an internal error, such as a throw in the function that chooses a view. */
  onError?: ((error: unknown) => void) | undefined;
}

export interface HandlerOptions extends ServeOptions {
  /** The URL of the OAuth authorization server whose JWT access tokens are accepted. It needs `audience`. */
  issuer?: string | undefined;
  /** The URL by which clients reach this server, and which a token's `aud` must hold. */
  audience?: string | undefined;
  /** The scopes that clients are told to ask for. By default those of the toolsets, unless a function chooses the view. */
  scopes?: readonly string[] | undefined;
  /** Bearer tokens by caller's name, or a function that gives the caller of a token, or undefined for a wrong one. */
  tokens?:
    | Readonly<Record<string, string | undefined>>
    | ((token: string) => string | undefined | Promise<string | undefined>)
    | undefined;
  /** More names that `Host` and `Origin` may hold, such as a load balancer's. */
  allowedHosts?: readonly string[] | undefined;
  /** Default 4 MiB. */
  maxBodyBytes?: number | undefined;
  /** A `redis://` URL. Replicas that share it can take the answers to each other's approvals. */
  redis?: string | undefined;
}

export interface HttpOptions extends HandlerOptions {
  /** 0 takes a free one. */
  port: number;
  /** Default 127.0.0.1. An address that is not loopback needs `tokens` or `issuer`. */
  host?: string | undefined;
}

export interface McpHandler extends Pick<RunningServer, "notifyToolsChanged" | "close"> {
  (request: Request): Promise<Response>;
}

export interface RunningServer {
  /** Tells clients to list again. A change of `generation` is announced without it. */
  notifyToolsChanged(): void;
  /** Takes no more requests, lets running calls finish, and ends. The registry stays open. */
  close(): Promise<void>;
  /** Settles when the server has ended: after `close()`, or on stdio when the client has left. */
  readonly closed: Promise<void>;
}

export interface RunningHttpServer extends RunningServer {
  /** The MCP endpoint, with the port that was bound. */
  readonly url: string;
}
