import statuses from "statuses";
import type { Clock } from "../../core/clock.js";
import { ToolFailure } from "../../core/failure.js";
import type { HttpPlan } from "../../plan/project.js";
import { decodeText, jsonOrText } from "../../readers/decode.js";
import { decompress } from "../../readers/decompress.js";
import { summarizeBody } from "../../result/error-body.js";
import { type HttpReply, headerOf, retryAfterMs } from "./message.js";
import { MOST_ERROR_BYTES } from "./send.js";

export const PASSING_FAULTS: ReadonlySet<number> = new Set([502, 503, 504]);

/** nginx and others finish the handshake, and refuse a client in HTTP. */
const ABOUT_CLIENT_CERTIFICATE = /No required SSL certificate|The SSL certificate error/;

const challengeIn = (reply: HttpReply) => headerOf(reply, "www-authenticate") ?? "";

/** RFC 6750. */
export const lacksScope = (reply: HttpReply) => /\berror *= *"?insufficient_scope\b/i.test(challengeIn(reply));

function scopeAdvice(reply: HttpReply, { auth }: HttpPlan): string {
  const [, quoted, bare] = /[ ,]scope *= *(?:"([ !#-~]{1,300})"|([!#-+\--~]{1,300}))/i.exec(challengeIn(reply)) ?? [];
  const wanted = quoted ?? bare;
  const fix =
    auth?.type === "oauth2"
      ? `Add it to auth.scopes${auth.signIn ? ", and sign in again" : ""}`
      : "Use a token that has it";
  return `The token lacks a scope${wanted ? `: the server wants "${wanted}"` : ""}. ${fix}.`;
}

async function explanationIn(reply: HttpReply): Promise<string> {
  const contentType = headerOf(reply, "content-type") ?? "";
  if (/^(?:image|audio|video)\//.test(contentType)) return "";
  try {
    const bytes = await decompress(reply.body, headerOf(reply, "content-encoding") ?? "", 4 * MOST_ERROR_BYTES);
    return summarizeBody(jsonOrText(decodeText(bytes, contentType)));
  } catch {
    // The status is the news; a body that cannot be read must not hide it.
    return "";
  }
}

/** The failure for a status that is neither a success nor a redirect. It is `retryable` as it would be for a read. */
export async function statusFailure(reply: HttpReply, clock: Clock, plan?: HttpPlan): Promise<ToolFailure> {
  const status = reply.sentStatus ?? reply.status;
  const waitMs = retryAfterMs(reply, clock);
  const wait = waitMs === undefined ? "" : ` (retry after ${Math.ceil(waitMs / 1000)} s)`;
  const explanation = await explanationIn(reply);
  const advice =
    reply.advice ??
    (plan && lacksScope(reply)
      ? scopeAdvice(reply, plan)
      : ABOUT_CLIENT_CERTIFICATE.test(explanation) && "Check tls.cert and tls.key.");
  const named = `HTTP ${status} ${statuses.message[status] ?? ""}`.trim();
  const message = `${reply.sentStatus && reply.status === 429 ? `Throttled, with ${named}` : named}${wait}${explanation && `: ${explanation}`}${advice ? ` (${advice})` : ""}`;
  if (reply.status === 429) return new ToolFailure("rate_limited", message, { status, retryable: true });
  const isAskedBack = status < 500 && reply.headers["retry-after"] !== undefined;
  return new ToolFailure("http_error", message, {
    status,
    retryable: status === 408 || isAskedBack || PASSING_FAULTS.has(status),
  });
}
