import type { CallContext } from "../../../context/call-context.js";
import { trace } from "../../../context/trace.js";
import { fromBinaryString } from "../../../core/bytes.js";
import { readVariable } from "../../../core/environment.js";
import { decodePair } from "../../../core/escapes.js";
import { ToolFailure } from "../../../core/failure.js";
import { LIMITS } from "../../../core/limits.js";
import { textOf } from "../../../core/text.js";
import { type HttpReply, type HttpRequest, headerOf, isAccepted, isSafeMethod, REDIRECTS } from "../message.js";
import { joinPath, splitPath } from "../query.js";
import type { Layer } from "./layer.js";
import { tracedUrl } from "./tracing.js";

function targetOf(request: HttpRequest, location: string): URL | undefined {
  // Header bytes arrive as Latin-1, but a server that puts raw text in Location means UTF-8.
  const text = textOf(fromBinaryString(location));
  const base = request.origin + request.path;
  return URL.canParse(text, base) ? new URL(text, base) : undefined;
}

/** A secret too short to search for is still known when it is a whole value. */
function holdsSecret(pair: string, { secrets, tool, env, host }: CallContext): boolean {
  const [, value] = decodePair(pair);
  return (
    secrets.occurIn(pair) ||
    [...host.catalog.variablesMetBy(tool).secrets].some((name) => readVariable(env, name) === value)
  );
}

/** On its own origin, a key in the query goes along as one in a header does. */
function pathWithSecrets(target: URL, { path }: HttpRequest, context: CallContext): string {
  const dropped = splitPath(path)[1].filter(
    (pair) => holdsSecret(pair, context) && !target.searchParams.has(decodePair(pair)[0]),
  );
  return dropped.length > 0
    ? joinPath(target.pathname, [...splitPath(target.search)[1], ...dropped])
    : target.pathname + target.search;
}

/** A server may copy the query, API key included, into its Location. */
function pathWithoutSecrets(target: URL, context: CallContext): string {
  if (context.secrets.occurIn(target.host + target.pathname)) {
    throw new ToolFailure("blocked", `A redirect to ${target.origin} was not followed, as its address holds a secret.`);
  }
  const kept = splitPath(target.search)[1].filter((pair) => !holdsSecret(pair, context));
  return joinPath(target.pathname, kept);
}

/**
 * - `resend`: the same request belongs at another address.
 * - `moved`: so it does, but following would make a read of it, or might repeat it.
 * - `result`: it was dealt with, and the outcome can be read there.
 * - `perhaps_result`: that is what servers mostly mean by it, but it may as well lead to a sign-in page.
 */
type Meaning = "resend" | "moved" | "result" | "perhaps_result";

const withoutSlashes = (path: string) => path.split("/").filter(Boolean).join("/");

/** Whether it is another spelling of the same address: with a slash more or less, another scheme or another host. */
function isRespelled({ origin, path }: HttpRequest, target: URL): boolean {
  const own = new URL(origin + path);
  const differs = target.origin !== own.origin || target.pathname !== own.pathname;
  return differs && withoutSlashes(target.pathname) === withoutSlashes(own.pathname);
}

function meaningOf(status: number, request: HttpRequest, target: URL | undefined): Meaning {
  const { method } = request;
  if (status === 303) return "result";
  if (status === 301) return method === "POST" ? "moved" : "resend";
  if (status !== 302) return "resend";
  if (method !== "POST" && !isSafeMethod(request)) return "moved";
  const isRespelling = target !== undefined && isRespelled(request, target);
  if (method === "POST") return isRespelling ? "moved" : "perhaps_result";
  return request.write && !isRespelling ? "perhaps_result" : "resend";
}

/** The query is left out, as a server may have copied a key into it. */
function movedFailure(status: number, { method, write }: HttpRequest, { origin, pathname }: URL): ToolFailure {
  const effect = write?.fate === "refused" ? " Nothing was written." : "";
  const message = `HTTP ${status} redirects the ${method} to ${origin}${pathname}, and was not followed.${effect} If that is the right address, make the call with it.`;
  return new ToolFailure("http_error", message, { status });
}

function redirected(
  request: HttpRequest,
  target: URL,
  status: number,
  readsResult: boolean,
  context: CallContext,
): HttpRequest {
  const becomesGet = readsResult && request.method !== "HEAD";
  const method = becomesGet ? "GET" : request.method;
  const body = becomesGet ? undefined : request.body;
  const write = readsResult ? undefined : request.write;
  const { origin } = target;
  if (origin === request.origin) {
    const headers = Object.entries(request.headers).filter(([name]) => !becomesGet || !name.startsWith("content-"));
    const path = pathWithSecrets(target, request, context);
    return { ...request, method, path, headers: Object.fromEntries(headers), body, write };
  }
  if (body !== undefined) {
    const message = `A redirect (HTTP ${status}) to ${origin} was not followed, as it would send the body to another origin.`;
    throw new ToolFailure("blocked", message);
  }
  const path = pathWithoutSecrets(target, context);
  return { method, origin, path, headers: {}, foreign: true, untrusted: true, write, take: request.take };
}

function noteOnWrite(meaning: Meaning, { write }: HttpRequest): void {
  if (meaning === "result") write?.accepted();
  else if (meaning === "perhaps_result") write?.unclear(`It was answered with a redirect, and then:`);
  else write?.refused();
}

/** The request that follows a redirect. What the redirect says of a write is noted even if it cannot be followed. */
function nextRequest(reply: HttpReply, request: HttpRequest, context: CallContext): HttpRequest {
  const { status } = reply;
  const location = headerOf(reply, "location");
  const target = location ? targetOf(request, location) : undefined;
  const meaning = meaningOf(status, request, target);
  noteOnWrite(meaning, request);

  if (!target) {
    const fault = location ? "redirects to an invalid address" : "is a redirect, but names no Location";
    throw new ToolFailure("http_error", `HTTP ${status} ${fault}.`, { status });
  }
  if (target.protocol !== "http:" && target.protocol !== "https:")
    throw new ToolFailure("blocked", `A redirect to a ${target.protocol} address was not followed.`);
  if (meaning === "moved") throw movedFailure(status, request, target);
  return redirected(request, target, status, meaning !== "resend", context);
}

export const redirects: Layer = (send) => async (first, call) => {
  let request = first;
  for (let followed = 0; ; followed++) {
    const reply = await send(request, call);
    const { status } = reply;
    if (!REDIRECTS.has(status)) return reply;
    if (isAccepted(reply, call.acceptedStatuses)) {
      noteOnWrite(meaningOf(status, request, targetOf(request, headerOf(reply, "location") ?? "")), request);
      return reply;
    }
    const next = nextRequest(reply, request, call.context);
    if (followed === LIMITS.redirects) {
      throw new ToolFailure("http_error", `HTTP ${status}: more redirects than the limit of ${LIMITS.redirects}.`, {
        status,
      });
    }
    if (next.origin !== request.origin && (!request.untrusted || request.mayBePrivate)) {
      next.mayBePrivate = await call.services.transport.isPrivate(new URL(request.origin).hostname);
    }
    if (call.context.host.onTrace)
      trace(call.context, { type: "redirect", status, url: tracedUrl(next, call.context) });
    request = next;
  }
};
