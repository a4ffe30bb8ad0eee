// A reply's body, to be read while it arrives.
import type { CallControl } from "../../../call/call-control.js";
import { joinBytes } from "../../../core/bytes.js";
import type { ToolFailure } from "../../../core/failure.js";
import type { Flow } from "../../../platform/network.js";
import { encodingsOf, formatOf, inflationFailure } from "../../../readers/decompress.js";
import { inflateStream } from "../../../readers/inflate-stream.js";
import { type HttpReply, headerOf } from "../message.js";

/** The server is held back while this much waits to be read. */
const MOST_WAITING_BYTES = 1024 * 1024;

type Chunks = AsyncIterable<Uint8Array>;

export class Inflow implements Chunks {
  receivedBytes = 0;
  #waiting: Uint8Array[] = [];
  #waitingBytes = 0;
  #ending: { failure: ToolFailure | undefined } | undefined;
  #wake: (() => void) | undefined;

  constructor(
    readonly flow: Flow,
    readonly control: CallControl,
  ) {
    control.onStop((failure) => this.end(failure));
  }

  push(chunk: Uint8Array): void {
    if (this.#ending || chunk.length === 0) return;
    this.#waiting.push(chunk);
    this.receivedBytes += chunk.length;
    this.#waitingBytes += chunk.length;
    if (this.#waitingBytes > MOST_WAITING_BYTES) this.flow.pause();
    this.#wake?.();
  }

  /** Only the first ending counts. A failure is thrown after what has arrived before it. */
  end(failure?: ToolFailure): void {
    this.#ending ??= { failure };
    this.#wake?.();
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Uint8Array> {
    for (;;) {
      if (this.control.failure) throw this.control.failure;
      if (this.#waiting.length > 0) {
        const chunks = this.#waiting;
        const wasPaused = this.#waitingBytes > MOST_WAITING_BYTES;
        [this.#waiting, this.#waitingBytes] = [[], 0];
        if (wasPaused && !this.#ending) this.flow.resume();
        yield* chunks;
      } else if (this.#ending?.failure) throw this.#ending.failure;
      else if (this.#ending) return;
      else
        await new Promise<void>((wake) => {
          this.#wake = wake;
        });
    }
  }
}

/** Reads on by `read`, once the first bytes are enough to tell how. */
export async function* byStart<Part>(
  chunks: Chunks,
  isEnough: (start: Uint8Array) => boolean,
  read: (start: Uint8Array, all: Chunks) => AsyncIterable<Part>,
): AsyncGenerator<Part> {
  const rest = chunks[Symbol.asyncIterator]();
  try {
    let start: Uint8Array = new Uint8Array();
    while (start.length === 0 || !isEnough(start)) {
      const { done, value } = await rest.next();
      if (done) break;
      start = joinBytes([start, value]);
    }
    async function* all() {
      yield start;
      yield* { [Symbol.asyncIterator]: () => rest };
    }
    if (start.length > 0) yield* read(start, all());
  } finally {
    // Not awaited: a decompressor may still be waiting for its next chunk.
    rest.return?.().catch(() => {});
  }
}

async function* inflated(chunks: Chunks, encoding: string): Chunks {
  try {
    yield* byStart(
      chunks,
      (start) => start.length >= 2,
      (start, all) => inflateStream(formatOf(encoding, start), all),
    );
  } catch (thrown) {
    throw inflationFailure(thrown, encoding);
  }
}

/** The body without its Content-Encoding. */
export function plainBody(head: HttpReply, chunks: Chunks): Chunks {
  return encodingsOf(headerOf(head, "content-encoding") ?? "").reduce(inflated, chunks);
}

/** The reply with as much of its plain body as was kept, for a recording. `value` is what the layers' expressions see. */
export function takenReply(head: HttpReply, body: Uint8Array, value: unknown): HttpReply {
  const { "content-encoding": _, ...headers } = head.headers;
  return { ...head, headers, body, read: { body: value, status: head.status, headers, size: body.length } };
}
