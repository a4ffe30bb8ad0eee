// Streamable HTTP. No stream is held open between calls, since nothing that a server says unasked is wanted.
import {
  type JSONRPCMessage,
  SdkErrorCode,
  SdkHttpError,
  type TransportSendOptions,
} from "@modelcontextprotocol/client";
import { createParser } from "eventsource-parser";
import { CallControl } from "../../call/call-control.js";
import type { Write } from "../../call/writes.js";
import type { ChannelRefusal, ChannelRequest, HttpChannel } from "../../context/http-channel.js";
import { base64Of, joinBytes, utf8Of } from "../../core/bytes.js";
import { ToolFailure } from "../../core/failure.js";
import { stringifyExact } from "../../core/json/exact-numbers.js";
import { type Fields, isRecord } from "../../core/json/value.js";
import { textOf } from "../../core/text.js";
import { tooLarge } from "../../readers/too-large.js";
import { summarizeBody } from "../../result/error-body.js";
import { type Errand, isAnswer, isRequest, Link, writeIn } from "./link.js";

/** For a cancellation or the end of a session, which no call waits for. */
const NOTICE_MS = 2_000;
/** A stream's end mostly follows its answer at once, and waiting for it saves the connection. */
const STREAM_END_MS = 20;
const RESUME_MS = 1_000;
const NO_SUCH_METHOD = -32601;
const REVISION_KEY = "io.modelcontextprotocol/protocolVersion";

/** What has come of one request. */
interface Reading {
  id: unknown;
  errand: Errand;
  write: Write | undefined;
  answer?: Fields;
  lastEventId?: string | undefined;
  retryMs?: number;
}

const shutsOut = (status: number) => status >= 400 && status <= 404;

const headerText = (text: string) =>
  /^(?!=\?base64\?)[!-~](?:[ -~]*[!-~])?$/.test(text) ? text : `=?base64?${base64Of(utf8Of(text))}?=`;

/** From 2026 on, headers repeat what a gateway routes by. */
function routingHeaders(message: JSONRPCMessage): Record<string, string> {
  if (!("method" in message)) return {};
  const { _meta: meta, name } = (message.params ?? {}) as { _meta?: Fields; name?: unknown };
  const revision = meta?.[REVISION_KEY];
  if (typeof revision !== "string") return {};
  const named = typeof name === "string" && { "mcp-name": headerText(name) };
  return { "mcp-protocol-version": revision, "mcp-method": message.method, ...named };
}

async function orSoon<Value>(work: Promise<Value>): Promise<Value | undefined> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<undefined>((done) => {
    timer = setTimeout(done, STREAM_END_MS, undefined);
  });
  return Promise.race([work.catch(() => undefined), late]).finally(() => clearTimeout(timer));
}

const discard: ChannelRequest["read"] = async (_, body) => {
  await orSoon(body[Symbol.asyncIterator]().next());
};

export class HttpLink extends Link {
  readonly hasPerRequestStream = true;
  #session: string | undefined;
  #revision: string | undefined;
  #closing: Promise<void> | undefined;
  readonly #notices = new Set<Promise<unknown>>();

  async start(): Promise<void> {}

  setProtocolVersion(revision: string): void {
    this.#revision = revision;
  }

  #headers(): Record<string, string> {
    return {
      accept: "application/json, text/event-stream",
      ...(this.#session && { "mcp-session-id": this.#session }),
      ...(this.#revision && { "mcp-protocol-version": this.#revision }),
    };
  }

  #post(message: JSONRPCMessage, more: Readonly<Record<string, string>> = {}) {
    const mirrored = Object.fromEntries(Object.entries(more).map(([name, value]) => [name.toLowerCase(), value]));
    const headers = { ...mirrored, ...this.#headers(), ...routingHeaders(message), "content-type": "application/json" };
    return { method: "POST", headers, body: stringifyExact(message) };
  }

  /** Sends what has no answer, even if its call has been stopped. */
  async #notify(request: Omit<ChannelRequest, "read">, errand: Errand, ms = NOTICE_MS): Promise<void> {
    const { channel, context } = errand;
    const control = new CallControl(context.control.clock);
    control.startTimer(ms, () => new ToolFailure("timeout", "The MCP server did not take a notification in time."));
    const sending = control.race((channel as HttpChannel).send({ ...request, read: discard }, control));
    this.#notices.add(sending);
    errand.notice = sending;
    try {
      const refusal = await sending;
      if (refusal) throw refusal.failure;
    } finally {
      this.#notices.delete(sending);
      control.finish();
    }
  }

  #receive(messages: Fields[], reading: Reading): void {
    for (const message of messages) {
      if (!isAnswer(message)) this.deliver(message);
      // An error about a request that could not be read has no id.
      else if (String(message.id ?? reading.id) === String(reading.id))
        reading.answer ??= { ...message, id: reading.id };
    }
  }

  async #readEvents(body: AsyncIterable<Uint8Array>, reading: Reading): Promise<void> {
    const parser = createParser({
      onEvent: ({ event = "message", data, id }) => {
        reading.lastEventId = id ?? reading.lastEventId;
        if (event === "message") this.#receive(this.parse(data), reading);
      },
      onRetry: (ms) => {
        reading.retryMs = ms;
      },
    });
    const [chunks, decoder] = [body[Symbol.asyncIterator](), new TextDecoder()];
    for (let size = 0; !reading.answer; ) {
      const { done, value } = await chunks.next();
      if (done) return parser.feed("\n\n");
      size += value.length;
      if (size > reading.errand.maxBytes) throw tooLarge(reading.errand.maxBytes);
      parser.feed(decoder.decode(value, { stream: true }));
    }
    await orSoon(chunks.next());
  }

  async #readWhole(body: AsyncIterable<Uint8Array>, reading: Reading): Promise<void> {
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of body) {
      size += chunk.length;
      if (size > reading.errand.maxBytes) throw tooLarge(reading.errand.maxBytes);
      chunks.push(chunk);
    }
    const bytes = joinBytes(chunks);
    const text = textOf(bytes);
    this.#receive(this.parse(text, bytes), reading);
    if (reading.answer) return;
    const message = `The reply is no answer of an MCP server: ${summarizeBody(text) || "it is empty"}. Check mcp.url.`;
    throw new ToolFailure("invalid_response", message);
  }

  /** The status with which a `ping` in this session is refused, or 0. It tells a fault of the session from one of a request. */
  async #refusalOfPing({ id, errand: { channel, context } }: Reading): Promise<number> {
    const ping = this.#post({ jsonrpc: "2.0", id: `after-${id}`, method: "ping" });
    const asking = (channel as HttpChannel).send({ ...ping, read: discard }, context.control);
    const refusal = await asking.catch(() => undefined);
    if (!refusal || refusal.lacksScope) return 0;
    // A server that merely lacks `ping` has read it, and so knows the session.
    const lacksPing = this.parse(refusal.text).some(({ error }) => isRecord(error) && error.code === NO_SUCH_METHOD);
    return lacksPing ? 0 : refusal.status;
  }

  /** The standard says 404 for a session that is not known. Many servers say 400, but then say so to any request. */
  async #isSessionLost(status: number, reading: Reading): Promise<boolean> {
    return status === 400 ? [400, 404].includes(await this.#refusalOfPing(reading)) : status === 404;
  }

  async #refused(refusal: ChannelRefusal, reading: Reading, hadSession: boolean): Promise<void> {
    const { failure, status, text, lacksScope } = refusal;
    if (hadSession && (await this.#isSessionLost(status, reading))) {
      this.isOver = true;
      reading.errand.wasNotTaken = true;
    } else if (status === 400) this.#receive(this.parse(text), reading);
    // A server may bind a session to the token that opened it.
    else if (hadSession && !lacksScope && shutsOut(status) && shutsOut(await this.#refusalOfPing(reading)))
      this.isOver = true;
    if (reading.answer) return;
    reading.errand.failure = failure;
    throw new SdkHttpError(SdkErrorCode.ClientHttpNotImplemented, failure.message, { status, text });
  }

  async #ask(request: Omit<ChannelRequest, "read">, reading: Reading): Promise<void> {
    const { errand, write } = reading;
    const { context } = errand;
    const [channel, hadSession] = [errand.channel as HttpChannel, this.#session !== undefined];
    const read: ChannelRequest["read"] = (headers, body) => {
      if (!this.#revision) this.#session = [headers["mcp-session-id"]].flat()[0];
      const isStream = /^text\/event-stream/i.test(String(headers["content-type"]));
      return isStream ? this.#readEvents(body, reading) : this.#readWhole(body, reading);
    };
    // A 2xx says only that the server has begun.
    const doubt = () => write?.fate === "applied" && write.unclear("Its reply had begun, and then:");
    const refusal = await channel.send({ ...request, write, read }, context.control).finally(doubt);
    if (refusal) return this.#refused(refusal, reading, hadSession);
    // A server may end a stream that it has numbered, and have the client come back for the rest.
    while (!reading.answer && reading.lastEventId) {
      await context.control.sleep(reading.retryMs ?? RESUME_MS);
      const headers = { ...this.#headers(), "last-event-id": reading.lastEventId };
      const lost = await channel.send({ method: "GET", headers, read }, context.control);
      if (lost) break;
    }
    if (!reading.answer)
      throw new ToolFailure("network_error", "The MCP server ended its reply before it answered.", { retryable: true });
  }

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    const errand = this.errandOf(options);
    const request = this.#post(message, options?.headers);
    if (!isRequest(message) || !("id" in message)) {
      const isHandshake = "method" in message && message.method === "notifications/initialized";
      return this.#notify(request, errand, isHandshake ? 5 * NOTICE_MS : NOTICE_MS);
    }
    const reading: Reading = { id: message.id, errand, write: writeIn(message, errand) };
    errand.failure = undefined;
    try {
      await this.#ask(request, reading);
    } catch (thrown) {
      if (thrown instanceof ToolFailure) errand.failure = thrown;
      throw thrown;
    }
    this.settle(reading.answer as Fields, errand, reading.write);
  }

  async #end(): Promise<void> {
    const endsSession = this.#session && !this.isOver;
    this.isOver = true;
    await Promise.allSettled(this.#notices);
    if (endsSession) await this.#notify({ method: "DELETE", headers: this.#headers() }, this.latest).catch(() => {});
    this.onclose?.();
  }

  close(): Promise<void> {
    this.#closing ??= this.#end();
    return this.#closing;
  }
}
