// Sends through `fetch`: on the web platform, and wherever a program brings its own.
import type { RegistryOptions } from "../core/api.js";
import { binaryStringOf, fromBinaryString, utf8Of } from "../core/bytes.js";
import { messageOf, ToolFailure } from "../core/failure.js";
import { isUtf8 } from "../core/text.js";
import type { Dispatcher, Flow, Outgoing, ReplyHandler, ReplyHeaders } from "./network.js";

type Fetch = NonNullable<RegistryOptions["fetch"]>;

const REDIRECTS_HIDDEN =
  "The reply is a redirect, and this platform's fetch does not show where to. Give the tool the final address.";
const REDIRECT_GARBLED =
  "The reply is a redirect to an address that is not UTF-8, which this platform's fetch cannot show. Give the tool the final address.";
const REDIRECT_FOLLOWED =
  'The fetch that this registry was given followed a redirect itself, so the reply is not used. It must pass on redirect: "manual".';

const IS_WORKERS = (globalThis as { navigator?: { userAgent?: string } }).navigator?.userAgent === "Cloudflare-Workers";

/** The values of Content-Encoding that `fetch` undoes. It leaves the header in place whether it has or not. */
const UNDONE = IS_WORKERS ? /^(?:gzip|br)$/ : /^(?:(?:(?:x-)?gzip|deflate|br|zstd)(?:\s*,\s*|$))+$/i;

const refusal = (failure: ToolFailure) => new Error(failure.message, { cause: failure });
const unsendable = (why: string) =>
  refusal(new ToolFailure("unavailable", `This request cannot be sent with fetch: ${why.replace(/\.$/, "")}.`));

/** Throws for what `fetch` would refuse or silently change, while it is still certain that nothing was sent. */
function checkedInit({ origin, path, method, headers: all, body }: Outgoing): RequestInit {
  // `fetch` asks for the encodings that it can undo.
  const { "accept-encoding": _, ...headers } = all;
  // With text for a body, `fetch` would add a content type of its own.
  const bytes = typeof body === "string" && !headers["content-type"] ? utf8Of(body) : body;
  const init = { method, headers, body: bytes?.length ? bytes : undefined, redirect: "manual" } as RequestInit;
  if (init.body && (method === "GET" || method === "HEAD")) throw unsendable(`a ${method} cannot have a body`);
  const recoded = IS_WORKERS && Object.entries(headers).find(([, value]) => /[^\t -~]/.test(value));
  if (recoded) throw unsendable(`the header ${recoded[0]} is not ASCII, and Workers would send other bytes for it`);
  let request: Request;
  try {
    request = new Request(origin + path, { method, headers });
  } catch (thrown) {
    throw unsendable(messageOf(thrown));
  }
  // Browsers keep the user agent to themselves, which changes no answer.
  const dropped = Object.keys(headers).find(
    (name) => name === "host" || (name !== "user-agent" && !request.headers.has(name)),
  );
  if (dropped) throw unsendable(`it does not let a program set the header ${dropped}`);
  return init;
}

/** The standard gives a character for each byte, but Workers decodes UTF-8. */
function asBytes(value: string): string {
  if (/^[\t -~]*$/.test(value)) return value;
  return /[^\t -\xff]/.test(value) || !isUtf8(fromBinaryString(value)) ? binaryStringOf(utf8Of(value)) : value;
}

function headersOf({ headers }: Response): ReplyHeaders {
  const fields: ReplyHeaders = Object.fromEntries(headers);
  const cookies = headers.getSetCookie?.() ?? [];
  if (cookies.length > 1) fields["set-cookie"] = cookies;
  if (typeof fields.location === "string") fields.location = asBytes(fields.location);
  if (UNDONE.test(headers.get("content-encoding") ?? "")) {
    delete fields["content-encoding"];
    delete fields["content-length"];
  }
  return fields;
}

class FetchFlow implements Flow {
  readonly stop = new AbortController();
  paused: Promise<void> | undefined;
  #wake: (() => void) | undefined;

  abort(reason: Error): void {
    this.stop.abort(reason);
    this.resume();
  }

  pause(): void {
    this.paused ??= new Promise((wake) => {
      this.#wake = wake;
    });
  }

  resume(): void {
    this.paused = undefined;
    this.#wake?.();
  }
}

async function relay(response: Response, flow: FetchFlow, handler: ReplyHandler): Promise<void> {
  const reader = response.body?.getReader();
  try {
    if (response.type === "opaqueredirect") throw refusal(new ToolFailure("http_error", REDIRECTS_HIDDEN));
    if (response.redirected) throw refusal(new ToolFailure("blocked", REDIRECT_FOLLOWED));
    if (response.status >= 300 && response.status < 400 && response.headers.get("location")?.includes("\ufffd"))
      throw refusal(new ToolFailure("http_error", REDIRECT_GARBLED));
    handler.onResponseStart(flow, response.status, headersOf(response));
    while (reader && !flow.stop.signal.aborted) {
      const { done, value } = await reader.read();
      if (done) break;
      handler.onResponseData(flow, value);
      await flow.paused;
    }
    flow.stop.signal.throwIfAborted();
    handler.onResponseEnd();
  } catch (thrown) {
    // A program's own `fetch` may ignore the signal.
    reader?.cancel().catch(() => {});
    throw thrown;
  }
}

/** Node's `fetch` names the fault in `cause`. Other platforms give only words, and such a fault may pass. */
function withCode(thrown: unknown): Error {
  const error: Error & { code?: unknown } = thrown instanceof Error ? thrown : new Error(messageOf(thrown));
  if (error.cause instanceof ToolFailure) return error;
  const { message, code } = error.cause instanceof Error ? (error.cause as typeof error) : error;
  return Object.assign(new Error(message), {
    code: typeof code === "string" ? code : undefined,
    mayPass: typeof code !== "string",
  });
}

export function fetchDispatcher(send: Fetch): Dispatcher {
  return {
    async dispatch(request, handler) {
      const flow = new FetchFlow();
      try {
        const init = checkedInit(request);
        handler.onRequestStart(flow);
        await relay(await send(request.origin + request.path, { ...init, signal: flow.stop.signal }), flow, handler);
      } catch (thrown) {
        handler.onResponseError(flow, withCode(thrown));
      }
    },
  };
}
