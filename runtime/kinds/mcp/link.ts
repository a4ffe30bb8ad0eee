// What carries the official client's messages. Its own transports round big integers, and know nothing of the sandbox,
// a process tree, a service's credentials or the record of writes.
import type { JSONRPCMessage, Transport, TransportSendOptions } from "@modelcontextprotocol/client";
import type { Write } from "../../call/writes.js";
import type { CallContext } from "../../context/call-context.js";
import type { HttpChannel } from "../../context/http-channel.js";
import type { ToolFailure } from "../../core/failure.js";
import { parseKeepingDigits } from "../../core/json/exact-numbers.js";
import { type Fields, isRecord } from "../../core/json/value.js";
import { faultOfAnswer, malformed, tidyAnswer } from "./malformed.js";

/** A call's business with a server: the handshake, a listing or a tool's call. */
export interface Errand {
  context: CallContext;
  channel: HttpChannel | undefined;
  maxBytes: number;
  write?: Write | undefined;
  /** Why its request failed. The client may pass on something vaguer. */
  failure?: ToolFailure | undefined;
  /** The latest that it was given, for saying what is wrong with it. */
  result?: Fields | undefined;
  /** The server was gone, or had forgotten the session, and so did nothing. */
  wasNotTaken?: boolean;
  /** The sending of its latest notification over HTTP. */
  notice?: Promise<unknown>;
}

export const isRequest = (message: JSONRPCMessage) => "method" in message && "id" in message;
export const isAnswer = (message: Fields) => "result" in message || "error" in message || !("method" in message);
/** The client may also list the tools on a call's behalf. */
export const writeIn = (message: JSONRPCMessage, errand: Errand | undefined) =>
  "method" in message && message.method === "tools/call" ? errand?.write : undefined;

const INTERNAL_ERROR = -32603;
/** The errors that the standards give to a request that was not begun. Any other may have come at any point. */
export const REFUSALS: ReadonlySet<unknown> = new Set([-32700, -32600, -32601, -32602, -32020, -32021, -32022, -32042]);

export function leaveInDoubt(write: Write | undefined): void {
  // What the answer says outweighs an HTTP status that was taken for a refusal.
  if (write?.fate === "refused") write.sent();
  write?.unclear("It reached the server, and then:");
}

function noteFate(write: Write | undefined, { result, error }: Fields): void {
  if (isRecord(error) && !REFUSALS.has(error.code)) leaveInDoubt(write);
  else if (isRecord(result) && result.isError !== true && result.resultType !== "input_required") write?.accepted();
  else write?.turnedAway();
}

export abstract class Link implements Transport {
  onclose?: () => void;
  onmessage?: Transport["onmessage"];
  /** It takes no more requests. */
  isOver = false;
  /** Why it ended, unless it was closed from here. */
  failure: ToolFailure | undefined;
  /** By the number that the client hands back as `relatedRequestId`. */
  readonly errands = new Map<unknown, Errand>();

  /** `latest` lends its credentials to a message that belongs to no errand. A listing's schemas need their numbers. */
  constructor(
    public latest: Errand,
    readonly keepsDigits: boolean,
  ) {}

  abstract start(): Promise<void>;
  abstract send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void>;
  /** Kept when nothing of it is left. `isUrgent` gives a server no time to finish. */
  abstract close(isUrgent?: boolean): Promise<void>;

  protected errandOf(options: TransportSendOptions | undefined): Errand {
    return this.errands.get(options?.relatedRequestId) ?? this.latest;
  }

  /** The messages in a text. Whatever else a server prints is passed over. */
  protected parse(text: string, bytes?: Uint8Array): Fields[] {
    if (!/^\s*[[{]/.test(text)) return [];
    try {
      const value: unknown = this.keepsDigits ? parseKeepingDigits(text, bytes) : JSON.parse(text);
      return (Array.isArray(value) ? value : [value]).filter((item) => isRecord(item) && item.jsonrpc === "2.0");
    } catch {
      return [];
    }
  }

  /** What it has to add to the message of a timeout. */
  explainSilence(_: Errand): string {
    return "";
  }

  /** Ends a request, however malformed its answer is. `write` is the one that the request carried. */
  protected settle(given: Fields, errand: Errand | undefined, write: Write | undefined): void {
    const answer = tidyAnswer(given);
    const fault = faultOfAnswer(answer);
    if (fault) {
      leaveInDoubt(write);
      if (errand) errand.failure ??= malformed(fault);
    } else {
      noteFate(write, answer);
      if (errand) errand.result = answer.result as Fields | undefined;
    }
    this.deliver(fault ? { jsonrpc: "2.0", id: answer.id, error: { code: INTERNAL_ERROR, message: fault } } : answer);
  }

  protected deliver(message: Fields): void {
    this.onmessage?.(message as JSONRPCMessage);
  }
}
