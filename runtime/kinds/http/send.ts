import type { CallControl } from "../../call/call-control.js";
import { joinBytes } from "../../core/bytes.js";
import { messageOf, ToolFailure } from "../../core/failure.js";
import { describeBytes } from "../../core/quantities.js";
import {
  type Dispatcher,
  type Flow,
  MOST_HEADER_BYTES,
  type ReplyHandler,
  type ReplyHeaders,
} from "../../platform/network.js";
import { handshakeFault } from "../../platform/tls-faults.js";
import { tooLarge } from "../../readers/too-large.js";
import { type HttpReply, type HttpRequest, type Intake, REDIRECTS } from "./message.js";

/** Enough of a failed reply to explain it. Its size is not the caller's problem. */
export const MOST_ERROR_BYTES = 256 * 1024;

const NOT_MODIFIED = 304;
const NOT_IMPLEMENTED = 501;

const NETWORK_CAUSES: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ENOTFOUND: "the host name was not found",
  EAI_AGAIN: "the host name could not be looked up",
  ECONNRESET: "the connection was reset",
  EPIPE: "the connection was closed",
  UND_ERR_SOCKET: "the connection was closed before the reply was complete",
  UND_ERR_RES_CONTENT_LENGTH_MISMATCH: "the reply was cut short",
  UND_ERR_CONNECT_TIMEOUT: "connecting took too long",
  ETIMEDOUT: "the connection timed out",
  EHOSTUNREACH: "the host is unreachable",
  ENETUNREACH: "the network is unreachable",
  EMFILE: "too many files are open",
  ENFILE: "too many files are open",
  UND_ERR_HEADERS_TIMEOUT: "the proxy did not open a tunnel in time",
  UND_ERR_HEADERS_OVERFLOW: `the reply's headers are larger than the limit of ${describeBytes(MOST_HEADER_BYTES)}`,
};
const CONNECTING_CAUSES = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];
const LASTING_CAUSES = ["ENOTFOUND", "UND_ERR_HEADERS_OVERFLOW"];

/** A request that got no whole reply. It is `retryable` if the fault may pass; whether that is safe is for `layers/retries.ts`. */
export class NetworkFailure extends ToolFailure {
  readonly causeCode: string | undefined;

  constructor(
    error: Error & { code?: string; mayPass?: boolean },
    { origin }: HttpRequest,
    readonly wasSent: boolean,
    readonly isMidReply = false,
  ) {
    const cause = NETWORK_CAUSES[error.code ?? ""];
    const words = cause ?? handshakeFault(error.code);
    const message = `The request to ${origin} failed: ${words ? `${words} (${error.code})` : messageOf(error).replace(/\.$/, "")}.`;
    const retryable = error.mayPass || (cause !== undefined && !LASTING_CAUSES.includes(error.code ?? ""));
    super("network_error", message, { retryable });
    this.causeCode = error.code;
  }

  /** The same fault in other words. Unlike `with`, it leaves it one that may be retried. */
  saying(message: string): NetworkFailure {
    return Object.assign(Object.create(NetworkFailure.prototype), this, { message });
  }
}

export interface Sending {
  control: CallControl;
  maxBytes: number;
  /** Sent with every request, unless the tool sets the same header. */
  defaultHeaders: Record<string, string>;
  /** Statuses whose body is data, and so is needed whole. */
  acceptedStatuses?: readonly number[] | undefined;
}

class ReplyCollector implements ReplyHandler {
  #controller: Flow | undefined;
  #status = 0;
  #headers: ReplyHeaders = {};
  readonly #chunks: Uint8Array[] = [];
  #size = 0;
  #settled = false;
  #inflow: Intake["inflow"] | undefined;
  /** Its body only explains an error or a redirect. */
  #isError = false;

  constructor(
    readonly request: HttpRequest,
    readonly sending: Sending,
    readonly resolve: (reply: HttpReply) => void,
    readonly reject: (failure: ToolFailure) => void,
  ) {}

  readonly fail = (failure: ToolFailure): void => {
    if (this.#settle()) this.reject(failure);
    this.#hangUp();
  };

  #settle(): boolean {
    if (this.#settled) return false;
    this.#settled = true;
    this.sending.control.offStop(this.fail);
    return true;
  }

  #hangUp(): void {
    this.#controller?.abort(new Error("The reply is no longer wanted."));
  }

  onRequestStart(controller: Flow): void {
    this.#controller = controller;
    // The call may have ended while the connection was being made; the request must then never leave.
    if (this.#settled) this.#hangUp();
    else this.request.write?.sent();
  }

  onResponseStart(flow: Flow, status: number, headers: ReplyHeaders): void {
    this.#status = status;
    this.#headers = headers;
    const { maxBytes, acceptedStatuses } = this.sending;
    this.#isError = status >= 300 && !acceptedStatuses?.includes(status);
    const announcesTooMuch = Number(headers["content-length"]) > maxBytes && this.request.method !== "HEAD";
    if (status >= 300) this.#judgeWrite();
    if (status < 300 && this.request.take) this.#handOver(flow);
    else if (announcesTooMuch && !this.#isError && status !== NOT_MODIFIED) this.#refuseSize();
  }

  #handOver(flow: Flow): void {
    const { request } = this;
    if (this.#status < 200 || this.#settled || !request.take) return;
    const head = { request, status: this.#status, headers: this.#headers, body: new Uint8Array() };
    const { inflow, taken } = request.take(head, flow);
    this.#inflow = inflow;
    taken.then(
      (reply) => {
        if (!this.#settle()) return;
        this.#judgeWrite();
        this.#hangUp();
        this.resolve(reply);
      },
      (failure) => {
        if (this.#settled) return;
        if (failure instanceof NetworkFailure) this.#doubtWrite();
        else this.#judgeWrite();
        this.fail(failure);
      },
    );
  }

  #doubtWrite(): void {
    this.request.write?.unclear(`Its reply began with HTTP ${this.#status}, and then:`);
  }

  #refuseSize(): void {
    if (this.#status < 300) this.#judgeWrite();
    this.fail(tooLarge(this.sending.maxBytes));
  }

  /** What a redirect means for a write depends on where it leads, which `redirects.ts` works out. */
  #judgeWrite(): void {
    const { write } = this.request;
    if (!write || REDIRECTS.has(this.#status)) return;
    if (this.#status < 300) write.accepted();
    else if (this.#status < 500 || this.#status === NOT_IMPLEMENTED) write.refused();
    else write.faulted();
  }

  onResponseData(_: unknown, chunk: Uint8Array): void {
    if (this.#inflow) {
      this.#inflow.push(chunk);
      return;
    }
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (!this.#isError) {
      if (this.#size > this.sending.maxBytes) this.#refuseSize();
    } else if (this.#size > MOST_ERROR_BYTES) {
      this.onResponseEnd();
      this.#hangUp();
    }
  }

  onResponseEnd(): void {
    if (this.#inflow) {
      this.#inflow.end();
      return;
    }
    if (!this.#settle()) return;
    if (this.#status < 300) this.#judgeWrite();
    const body = this.#chunks.length === 1 ? (this.#chunks[0] as Uint8Array) : joinBytes(this.#chunks);
    this.resolve({ request: this.request, status: this.#status, headers: this.#headers, body });
  }

  onResponseError(_: unknown, error: Error & { code?: string }): void {
    if (this.#inflow) {
      this.#inflow.end(new NetworkFailure(error, this.request, true, true));
      return;
    }
    // The status is the news, and the start of the body will do to explain it.
    if (this.#isError) this.onResponseEnd();
    if (!this.#settle()) return;
    if (this.#status >= 200 && this.#status < 300) this.#doubtWrite();
    // The guard refuses an address from inside the connector.
    const refusal = error.cause instanceof ToolFailure ? error.cause : undefined;
    const hadStarted = this.#controller !== undefined;
    // In TLS 1.3, a client learns only after it has written that its certificate was refused.
    const isRefusedHandshake = this.#status === 0 && handshakeFault(error.code) !== undefined;
    const wasSent = hadStarted && !CONNECTING_CAUSES.includes(error.code ?? "") && !isRefusedHandshake;
    if (hadStarted && !wasSent) this.request.write?.notSent();
    this.reject(refusal ?? new NetworkFailure(error, this.request, wasSent, this.#status > 0));
  }
}

/** One request and its reply, with no redirects and no decoding. */
export function sendOnce(dispatcher: Dispatcher, request: HttpRequest, sending: Sending): Promise<HttpReply> {
  return new Promise((resolve, reject) => {
    if (sending.control.failure) return reject(sending.control.failure);
    const collector = new ReplyCollector(request, sending, resolve, reject);
    sending.control.onStop(collector.fail);
    const { origin, path, method, body } = request;
    try {
      dispatcher.dispatch(
        // Much quicker than spreading two objects into one.
        { origin, path, method, body, headers: Object.assign({}, sending.defaultHeaders, request.headers) },
        collector,
      );
    } catch (error) {
      collector.onResponseError(undefined, error as Error);
    }
  });
}
