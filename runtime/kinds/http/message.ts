import type { Write } from "../../call/writes.js";
import type { Clock } from "../../core/clock.js";
import type { ToolFailure } from "../../core/failure.js";
import type { Subject } from "../../jsonata/evaluate.js";
import type { ConnectionSettings, Flow, ReplyHeaders } from "../../platform/network.js";

export interface Intake {
  inflow: { push(chunk: Uint8Array): void; end(failure?: ToolFailure): void };
  /** Settles when no more is wanted, which closes the connection if the reply has not ended. */
  taken: Promise<HttpReply>;
}

/** Is given a 2xx reply as soon as it has begun, with no body yet. */
export type BodyTaker = (head: HttpReply, flow: Flow) => Intake;

export interface HttpRequest {
  method: string;
  origin: string;
  /** With the query, fully encoded. */
  path: string;
  /** The tool's own headers, with names in lower case. They stay behind when a redirect leaves the origin. */
  headers: Record<string, string>;
  body?: string | Uint8Array;
  /** No credential may be added: the host is not the one that they are for. */
  foreign?: boolean;
  /** The author did not fix the host, so the policy's guard applies. */
  untrusted?: boolean;
  /** The host was reached from one that the author fixed on a private network, so it may be private too. */
  mayBePrivate?: boolean;
  /** The change that it carries, if it is no mere read. */
  write?: Write | undefined;
  /** Takes the body of a successful reply while it arrives, once for each try. */
  take?: BodyTaker | undefined;
  /** Sending it again does no harm, even if the try before was applied. */
  isRepeatable?: boolean;
  /** It carries a message of another kind, which tells a recording what came of it. */
  isForChannel?: boolean;
  /** It may go only with a token of this sign-in. */
  signInId?: string | undefined;
  /** The address that is dialled for it must be public. */
  isGuarded?: boolean;
  connection?: ConnectionSettings;
  /** Gives its headers anew, if they may have gone stale while it waited. */
  headersAfterWait?: () => Promise<Record<string, string>>;
}

export interface HttpReply {
  /** The request that it answers, which after a redirect is not the first. */
  request: HttpRequest;
  status: number;
  headers: ReplyHeaders;
  /** As it was sent: perhaps compressed, and for an error or a redirect perhaps only its start. */
  body: Uint8Array;
  /** The size of a body that was taken while it arrived, of which `body` may hold nothing. */
  takenBytes?: number;
  /** A stream that had not ended when it was left. */
  isOpen?: boolean;
  /** A likely cause of its refusal, which the server may not have named. */
  advice?: string;
  /** Its value in the tool's format, if a layer has had to read it already. */
  read?: ReadReply;
  /** The status that the server sent, if `retry.when` has made a 429 of it, or `auth.renew_when` a 401. */
  sentStatus?: number;
  /** The wait that `retry.after` found in it. */
  waitMs?: number | undefined;
}

export interface ReadReply extends Subject {
  /** In bytes, decompressed. */
  size: number;
}

/** Whether `accept_status` makes data of it. */
export function isAccepted({ status, sentStatus }: HttpReply, accepted: readonly number[] | undefined): boolean {
  return accepted !== undefined && sentStatus === undefined && accepted.includes(status);
}

export const REDIRECTS: ReadonlySet<number> = new Set([301, 302, 303, 307, 308]);

export function headerOf({ headers }: HttpReply, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value.join(", ") : value;
}

export function retryAfterMs(reply: HttpReply, clock: Clock): number | undefined {
  return reply.waitMs ?? waitIn(headerOf(reply, "retry-after") ?? "", clock);
}

/** `Retry-After` holds seconds or a date. Some servers send a Unix time, in seconds or milliseconds. */
export function waitIn(text: string, clock: Clock): number | undefined {
  const value = text.trim();
  const count = /^\d+(?:\.\d+)?$/.test(value) ? Number(value) : Number.NaN;
  if (count < 1e9) return count * 1000;
  const moment = /[a-z]/i.test(value) ? Date.parse(value) : count < 1e12 ? count * 1000 : count;
  return Number.isNaN(moment) ? undefined : Math.max(0, moment - clock.date());
}

/** Whether HTTP defines the method as a read. */
export function isSafeMethod({ method }: { method: string }): boolean {
  return method === "GET" || method === "HEAD" || method === "OPTIONS";
}

/** Whether sending it twice may make its change twice. */
export function isWriteMethod({ method }: { method: string }): boolean {
  return method === "POST" || method === "PATCH";
}
