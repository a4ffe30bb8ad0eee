// The SDK's transport answers nothing to a malformed line, hangs up on a long one, and drops the answers that it
// still owes when stdin ends.
import {
  type JSONRPCMessage,
  ProtocolErrorCode,
  parseJSONRPCMessage,
  type RequestId,
  type Transport,
} from "@modelcontextprotocol/server";
import { isRecord } from "../../core/json/value.js";
import { LIMITS } from "../../core/limits.js";
import { describeBytes } from "../../core/quantities.js";
import { claimStdout } from "./claim-stdout.js";
import { parseMessages } from "./exact-arguments.js";
import type { RunningWork } from "./running-work.js";

/** Above the limit on arguments, so that those get the tool's own error. */
const MOST_LINE_BYTES = 2 * LIMITS.argumentBytes;
const NEWLINE = 10;

const isId = (value: unknown): value is RequestId => typeof value === "string" || typeof value === "number";

/** JSON-RPC on stdin and stdout, a message a line. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Set while the server stops: answers and cancellations still come in, and new requests are refused. */
  isStopping = false;
  readonly #stdout = claimStdout();
  readonly #work: RunningWork;
  readonly #onClientLeft: () => void;
  readonly #unanswered = new Map<unknown, () => void>();
  /** Our own requests to the client. */
  readonly #questions = new Set<RequestId>();
  #hasInputEnded = false;
  #pieces: Buffer[] = [];
  #lineBytes = 0;
  #isClosed = false;

  constructor(work: RunningWork, onClientLeft: () => void) {
    this.#work = work;
    this.#onClientLeft = onClientLeft;
  }

  async start(): Promise<void> {
    process.stdin.on("data", this.#read).on("end", this.#end).on("error", this.#end);
    process.stdout.on("error", this.#onClientLeft);
    if (process.stdin.readableEnded) setImmediate(this.#end);
  }

  readonly #read = (chunk: Buffer): void => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      this.#collect(chunk.subarray(start, end));
      this.#finishLine();
      start = end + 1;
    }
    this.#collect(chunk.subarray(start));
  };

  readonly #end = (): void => {
    this.#finishLine();
    this.#hasInputEnded = true;
    this.#abandonQuestions();
    this.#onClientLeft();
  };

  /** No answer can come any more, and a call that waits for one would hold up the stop. */
  #abandonQuestions(): void {
    const error = { code: ProtocolErrorCode.InternalError, message: "The client has left" };
    for (const id of this.#questions) this.onmessage?.({ jsonrpc: "2.0", id, error });
    this.#questions.clear();
  }

  #collect(piece: Buffer): void {
    this.#lineBytes += piece.length;
    if (this.#lineBytes <= MOST_LINE_BYTES) this.#pieces.push(piece);
    else this.#pieces = [];
  }

  #finishLine(): void {
    const isTooLong = this.#lineBytes > MOST_LINE_BYTES;
    const line = Buffer.concat(this.#pieces).toString().trim();
    this.#pieces = [];
    this.#lineBytes = 0;
    if (isTooLong)
      this.#refuse(
        null,
        ProtocolErrorCode.InvalidRequest,
        `A message may be at most ${describeBytes(MOST_LINE_BYTES)}`,
      );
    else if (line) this.#receive(line);
  }

  #receive(line: string): void {
    let value: unknown;
    let message: JSONRPCMessage;
    try {
      value = parseMessages(line);
      message = parseJSONRPCMessage(value);
    } catch {
      const id = isRecord(value) && isId(value.id) ? value.id : null;
      if (value === undefined) this.#refuse(null, ProtocolErrorCode.ParseError, "Parse error: the line is not JSON");
      else this.#refuse(id, ProtocolErrorCode.InvalidRequest, "Invalid request: not a JSON-RPC 2.0 message");
      return;
    }
    if ("method" in message && "id" in message) {
      if (this.isStopping) {
        this.#refuse(message.id, ProtocolErrorCode.InternalError, "The server is stopping");
        return;
      }
      // A subscription is answered only when the server ends.
      if (message.method !== "subscriptions/listen" && !this.#unanswered.has(message.id))
        this.#unanswered.set(message.id, this.#work.begin());
    } else if ("method" in message && message.method === "notifications/cancelled") {
      this.#settle(message.params?.requestId);
    } else if (!("method" in message) && message.id !== undefined) {
      this.#questions.delete(message.id);
    }
    this.onmessage?.(message);
  }

  #refuse(id: RequestId | null, code: number, message: string): void {
    this.#stdout.write(`${JSON.stringify({ jsonrpc: "2.0", id, error: { code, message } })}\n`).catch(() => {});
  }

  #settle(id: unknown): void {
    this.#unanswered.get(id)?.();
    this.#unanswered.delete(id);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if ("method" in message && "id" in message) this.#questions.add(message.id);
    try {
      await this.#stdout.write(`${JSON.stringify(message)}\n`);
    } finally {
      if (!("method" in message)) this.#settle(message.id);
      if (this.#hasInputEnded) this.#abandonQuestions();
    }
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    process.stdin.off("data", this.#read).off("end", this.#end).off("error", this.#end).pause();
    this.#stdout.release();
    this.onclose?.();
  }
}
