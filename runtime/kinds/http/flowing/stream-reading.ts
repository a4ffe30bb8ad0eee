import type { CallContext } from "../../../context/call-context.js";
import { joinBytes } from "../../../core/bytes.js";
import { ToolFailure } from "../../../core/failure.js";
import { decoderFor } from "../../../core/text.js";
import { evaluateEach } from "../../../jsonata/evaluate.js";
import { realOf, shownOf } from "../../../jsonata/masked.js";
import { evaluateMasked } from "../../../jsonata/masking.js";
import { checkForApiError, isTrue } from "../../../jsonata/output.js";
import type { OutputPlan } from "../../../plan/project.js";
import { charsetOf, decodeText, jsonOrText } from "../../../readers/decode.js";
import { ItemReader, type LineFormat } from "../../../readers/lines/line-format.js";
import { tooLarge } from "../../../readers/too-large.js";
import { REDACTED } from "../../../result/redaction.js";
import { type HttpReply, headerOf } from "../message.js";
import { NetworkFailure } from "../send.js";
import { byStart, type Inflow, plainBody, takenReply } from "./inflow.js";

/** After the last item that is wanted, an end that comes this soon still makes the result complete. */
const LINGER_MS = 25;
/** Reading ends a tenth before the call's timeout, or at most this long before, so that the items are not lost to it. */
const LONGEST_MARGIN_MS = 1_000;
/** Thrown where the rest of the stream would have been. */
const BOUND = new ToolFailure("timeout", "The stream was read up to its bound.");

export interface Bounds {
  ms: number;
  items: number;
  bytes: number;
}

/** The items of one reply. Each try has its own, so a retry repeats none. */
export class StreamReading {
  readonly real: unknown[] = [];
  /** The same items, computed from redacted input. */
  readonly shown: unknown[] = [];
  isComplete = false;
  /** What was wrong with the reply's content. */
  failure: ToolFailure | undefined;
  /** An item has passed `error_when`, whether the transform kept it or not. */
  hasBegun = false;
  #first: unknown;
  readonly #received: Uint8Array[] = [];

  constructor(
    readonly head: HttpReply,
    readonly output: OutputPlan,
    readonly bounds: Bounds,
    readonly context: CallContext,
  ) {}

  get #room(): number {
    return this.bounds.items - this.real.length;
  }

  /** Each item's real and shown form. Both are undefined where the transform finds nothing. */
  async #shape(body: unknown[]): Promise<[real: unknown, shown: unknown][]> {
    const { output, context } = this;
    const { transform, errorWhen } = output;
    const { status, headers } = this.head;
    const all = { body, status, headers };
    const failed = errorWhen ? (await evaluateEach(errorWhen, "error_when", body, all, context)).findIndex(isTrue) : -1;
    this.hasBegun ||= failed !== 0;
    if (failed >= 0) await checkForApiError(output, { ...all, body: body[failed] }, context);
    if (!transform) return body.map((item) => [item, item]);
    const shaped = await evaluateMasked([transform], all, context, (subject, seen) =>
      evaluateEach(transform, "transform", subject.body as unknown[], subject, seen),
    );
    const shown = shownOf(shaped);
    return (realOf(shaped) as unknown[]).map((item, index) => {
      const safe = Array.isArray(shown) ? shown[index] : undefined;
      return [item, safe === undefined && item !== undefined ? REDACTED : safe];
    });
  }

  /** Takes out as many as there is room for. One that the transform finds nothing in takes no room. */
  async take(waiting: unknown[]): Promise<void> {
    if (this.#first === undefined) this.#first = waiting[0];
    let taken = 0;
    // A run may be a trip to a worker, so all are shaped at once. Only one before the bound may fail the call, though.
    for (let most = Infinity; taken < waiting.length && this.#room > 0; ) {
      const batch = waiting.slice(taken, taken + most);
      try {
        for (const [real, shown] of await this.#shape(batch)) {
          if (this.#room === 0) break;
          taken++;
          if (real === undefined) continue;
          this.real.push(real);
          this.shown.push(shown);
        }
      } catch (thrown) {
        if (batch.length <= this.#room || this.context.control.failure) throw thrown;
        most = Math.ceil(batch.length / 2);
      }
    }
    const body = waiting.splice(0, taken);
    this.context.host.watcher?.read(this.context, { body, status: this.head.status }, true);
  }

  async *#withinSize(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    let room = this.bounds.bytes;
    for await (const chunk of chunks) {
      const kept = chunk.subarray(0, room);
      this.#received.push(kept);
      yield kept;
      room -= chunk.length;
      if (room < 0) throw this.real.length > 0 ? BOUND : tooLarge(this.bounds.bytes);
    }
  }

  #textOf(inflow: Inflow): AsyncIterable<string> {
    const label = charsetOf(headerOf(this.head, "content-type") ?? "");
    const isPastMark = (start: Uint8Array) => start.length >= 3 || (start[0] as number) < 0xef;
    return byStart(this.#withinSize(plainBody(this.head, inflow)), isPastMark, async function* (start, all) {
      const decoder = decoderFor(start, label);
      for await (const chunk of all) yield decoder.decode(chunk, { stream: true });
      yield decoder.decode();
    });
  }

  /** A malformed line matters only if it comes before the bound. */
  async #parse(reader: ItemReader, step: () => void): Promise<void> {
    let malformed: unknown;
    try {
      step();
    } catch (thrown) {
      malformed = thrown;
    }
    await this.take(reader.items);
    if (reader.items.length > 0) throw BOUND;
    if (malformed) throw this.#room > 0 ? malformed : BOUND;
  }

  /** A server may refuse with a 200 and a body in another format, which `renew_when` and `retry.when` must see. */
  #inPlaceOfItems(body: Uint8Array): unknown {
    return this.failure ? jsonOrText(decodeText(body, headerOf(this.head, "content-type") ?? "")) : null;
  }

  /** Rejects only if the call is stopped, or if the connection breaks and the request may have to go again. */
  async read(inflow: Inflow, format: LineFormat): Promise<HttpReply> {
    const { control } = this.context;
    const { clock, remainingMs } = control;
    const endIn = (ms: number) => clock.setTimer(() => inflow.end(BOUND), ms);
    const timer = endIn(Math.min(this.bounds.ms, remainingMs - Math.min(remainingMs / 10, LONGEST_MARGIN_MS)));
    let lingering: unknown;
    const reader = new ItemReader(format);
    try {
      for await (const text of this.#textOf(inflow)) {
        await this.#parse(reader, () => reader.feed(text));
        if (this.#room === 0) lingering ??= endIn(LINGER_MS);
      }
      await this.#parse(reader, () => reader.end());
      this.isComplete = true;
    } catch (thrown) {
      if (control.failure || !(thrown instanceof ToolFailure)) throw thrown;
      if (thrown instanceof NetworkFailure) {
        if (this.#room > 0 && (this.real.length === 0 || this.head.request.write)) throw thrown;
      } else if (thrown !== BOUND) this.failure = thrown;
    } finally {
      clock.clearTimer(timer);
      clock.clearTimer(lingering);
    }
    const body = joinBytes(this.#received);
    const reply = takenReply(this.head, body, this.#first === undefined ? this.#inPlaceOfItems(body) : this.#first);
    if (this.isComplete) return reply;
    // An unfinished line may end in half of a secret, which a recording could not redact.
    const end = Math.max(reply.body.lastIndexOf(0x0a), reply.body.lastIndexOf(0x0d)) + 1;
    return { ...reply, body: reply.body.subarray(0, end), isOpen: true };
  }
}
