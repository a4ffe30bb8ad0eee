import type { Dispatcher } from "undici";
import { stringifyExact } from "../../runtime/core/json/exact-numbers.js";
import { isRecord } from "../../runtime/core/json/value.js";
import { STREAM_MS } from "./stand-in-table.js";
import { expandVariables } from "./stand-ins.js";
import type { ScriptedReply } from "./test-case.js";

export interface SeenRequest {
  method: string;
  url: URL;
  headers: Record<string, string>;
  body: string | undefined;
  /** For a command. */
  argv?: string[];
  stdin?: string;
  /** For a SQL statement. */
  query?: string;
  values?: unknown[];
  /** For an MCP server. */
  tool?: string;
  args?: unknown;
}

const NEVER_ENDS = 'the response is "open", and only a tool with "stream" can read one that does not end';

const TOKEN_REPLY: ScriptedReply = {
  status: 200,
  headers: {},
  body: { access_token: "test-access-token", token_type: "Bearer" },
};

/** Whether this is the runtime's own request for an OAuth token. */
export function isTokenRequest({ body, headers }: Pick<Dispatcher.DispatchOptions, "body" | "headers">): boolean {
  if (typeof body !== "string" || !body.startsWith("grant_type=")) return false;
  // `auth.params` can name any grant. A tool's own form is told from that by the encodings that it accepts.
  const isPlain = isRecord(headers) && headers["accept-encoding"] === "identity";
  return isPlain || /^grant_type=(?:client_credentials|refresh_token)\b/.test(body);
}

/** A dispatcher that answers from a script and opens no connection. */
export class Playback {
  readonly requests: SeenRequest[] = [];

  constructor(
    readonly replies: readonly ScriptedReply[],
    readonly env: Readonly<Record<string, string>>,
    readonly usesOAuth: boolean,
  ) {}

  #upcoming(): ScriptedReply {
    return this.replies[Math.min(this.requests.length, this.replies.length - 1)] ?? { status: 200, headers: {} };
  }

  /** Notes a request or a command, and gives its reply. */
  next(request: SeenRequest): ScriptedReply {
    const reply = this.#upcoming();
    this.requests.push(request);
    return reply;
  }

  #replyTo(options: Dispatcher.DispatchOptions): ScriptedReply {
    const reply = this.#upcoming();
    const scriptsToken = isRecord(reply.body) && "access_token" in reply.body;
    if (this.usesOAuth && isTokenRequest(options) && !scriptsToken) return TOKEN_REPLY;
    const body = options.body === undefined ? undefined : Buffer.from(options.body as string).toString();
    return this.next({
      method: options.method,
      url: new URL(options.origin + options.path),
      headers: options.headers as Record<string, string>,
      body,
    });
  }

  dispatch(options: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler): boolean {
    const { status, headers: stated, body, open } = this.#replyTo(options);
    const isRaw = typeof body === "string" || body === undefined || Buffer.isBuffer(body);
    const bytes = Buffer.isBuffer(body)
      ? body
      : Buffer.from(expandVariables(isRaw ? String(body ?? "") : stringifyExact(body), this.env));
    const headers: Record<string, string> = isRaw ? {} : { "content-type": "application/json" };
    for (const [name, value] of Object.entries(stated)) headers[name] = expandVariables(value, this.env);
    // The script holds the body decoded, as UTF-8.
    delete headers["content-encoding"];
    if (!Buffer.isBuffer(body) && headers["content-type"])
      headers["content-type"] = headers["content-type"].replace(/charset=[^;]*/i, "charset=utf-8");
    const controller = { abort() {}, pause() {}, resume() {} } as unknown as Dispatcher.DispatchController;
    handler.onRequestStart?.(controller, undefined);
    handler.onResponseStart?.(controller, status, headers);
    handler.onResponseData?.(controller, bytes);
    // Timers of one length fire in order, so a stream has been left by then. Another tool would wait for its timeout.
    if (open) setTimeout(() => handler.onResponseError?.(controller, new Error(NEVER_ENDS)), STREAM_MS);
    else handler.onResponseEnd?.(controller, {});
    return true;
  }
}
