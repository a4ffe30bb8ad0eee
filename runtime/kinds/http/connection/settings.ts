// Gives a request the connection that its tool's `tls` and `socket` ask for, and explains what goes wrong with it.
import { readFileSync } from "node:fs";
import { rootCertificates } from "node:tls";
import type { CallContext } from "../../../context/call-context.js";
import type { Resource } from "../../../context/host.js";
import { BoundedCache } from "../../../core/bounded-cache.js";
import type { HttpPlan } from "../../../plan/project.js";
import type { ConnectionSettings } from "../../../platform/network.js";
import { lapseOf, resolveTls, type TlsSettings } from "../../../tls/settings.js";
import type { HttpReply, HttpRequest } from "../message.js";
import { NetworkFailure } from "../send.js";
import { type Caller, reachOf } from "./reach.js";
import { examineSocket, resolveSocket, socketFault } from "./socket.js";

/** Equal settings become one object, and so share connections. Those of a forgotten one idle until the pool drops them. */
const IN_USE: Resource<BoundedCache<string, ConnectionSettings>> = { open: () => new BoundedCache(256) };

const HUNG_UP = ["ECONNRESET", "EPIPE", "UND_ERR_SOCKET"];

function usualAuthorities(): string[] {
  try {
    return [...rootCertificates, readFileSync(process.env.NODE_EXTRA_CA_CERTS ?? "", "latin1")];
  } catch {
    // Mostly there is no such variable. Of a file that it cannot read, Node has warned already.
    return [...rootCertificates];
  }
}

function settingsFor(request: HttpRequest, { plan, input, context }: Caller): ConnectionSettings | undefined {
  const reach = reachOf(request, plan, input);
  const tls = plan.tls ? resolveTls(plan.tls, context) : {};
  const { ca } = tls;
  const { cert, key } = reach.cert ? tls : { cert: undefined, key: undefined };
  const socket = reach.socket && plan.socket ? resolveSocket(plan.socket, context) : undefined;
  if (!ca && !cert && !socket) return undefined;
  return context.host.resource(IN_USE).obtain([reach.ca, socket, ca, cert, key].join("\0"), () => ({
    socket,
    // Another origin, such as the CDN that a download redirects to, may well have a public certificate.
    tls: ca || cert ? { ca: ca && !reach.ca ? [ca, ...usualAuthorities()] : ca, cert, key } : undefined,
  }));
}

function explained(failure: NetworkFailure, request: HttpRequest, { socket, tls }: ConnectionSettings): NetworkFailure {
  const { causeCode = "", message, wasSent } = failure;
  // A server that has begun to answer has taken the connection.
  if (failure.isMidReply) return failure;
  const ofSocket = socket && !wasSent && socketFault(socket, causeCode);
  if (ofSocket) return failure.saying(`The request to ${request.origin} failed: ${ofSocket}.`);
  const hasHungUp = HUNG_UP.includes(causeCode);
  if (!tls || !request.origin.startsWith("https:") || !(hasHungUp || causeCode.includes("ALERT"))) return failure;
  const guess = hasHungUp && "A server may do that when it wants a client certificate, or refuses the one in tls.cert.";
  const hint = (tls.cert && lapseOf(tls.cert)) || guess;
  return hint ? failure.saying(`${message} ${hint}`) : failure;
}

/** Who connects, and to which socket. It is secret. Throws for a setting that is wrong whatever the server says. */
export function identityOf({ tls, socket }: HttpPlan, context: CallContext): string {
  const { cert, key }: TlsSettings = tls ? resolveTls(tls, context) : {};
  return [cert, key, socket && resolveSocket(socket, context)].join("");
}

/** For `doctor`. It gives, or throws, what would keep any request from being sent. */
export function examine(plan: HttpPlan, context: CallContext): string | undefined {
  identityOf(plan, context);
  const socket = plan.socket && resolveSocket(plan.socket, context);
  return socket ? examineSocket(socket) : undefined;
}

export async function sendWithSettings(
  request: HttpRequest,
  call: Caller,
  next: (request: HttpRequest) => Promise<HttpReply>,
): Promise<HttpReply> {
  const connection = settingsFor(request, call);
  if (!connection) return next(request);
  const reply = await next({ ...request, connection }).catch((thrown) => {
    throw thrown instanceof NetworkFailure ? explained(thrown, request, connection) : thrown;
  });
  const cert = reply.status >= 400 && reply.status < 500 && connection.tls?.cert;
  // The reply is passed on with the request as it came, which holds no key.
  return { ...reply, request, advice: cert ? lapseOf(cert) : undefined };
}
