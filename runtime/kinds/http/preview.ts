import type { CallContext } from "../../context/call-context.js";
import { readVariable } from "../../core/environment.js";
import { describeBytes } from "../../core/quantities.js";
import { isUtf8, textOf } from "../../core/text.js";
import { isTokenPlan } from "../../plan/http.js";
import type { HttpPlan } from "../../plan/project.js";
import { jsonOrText } from "../../readers/decode.js";
import { REDACTED } from "../../result/redaction.js";
import { SHORTEST_SECRET } from "../../result/secret-parts.js";
import type { RenderInput } from "../../templates/template.js";
import { hasRoomForToken, withToken } from "./auth/token-header.js";
import { previewConnection } from "./connection/reach.js";
import { type HttpRequest, isWriteMethod } from "./message.js";
import { SERVICES } from "./services.js";

const STAND_IN = "a0secret0too0short0to0search0for";

function showBody(body: string | Uint8Array, plan: HttpPlan): unknown {
  if (typeof body === "string") return plan.bodyType ? body : jsonOrText(body);
  return isUtf8(body) ? textOf(body) : `(${describeBytes(body.length)} of binary data)`;
}

/** The request as data. Redaction skips short secrets, so here they are swapped for one that it finds. */
export function previewRequest(
  plan: HttpPlan,
  input: RenderInput,
  { tool, secrets, host }: CallContext,
  render: (input: RenderInput) => HttpRequest,
): unknown {
  const isShort = (name: string) => (readVariable(input.env, name)?.length ?? Infinity) < SHORTEST_SECRET;
  const standIns = [...host.catalog.variablesMetBy(tool).secrets].filter(isShort).map((name) => [name, STAND_IN]);
  secrets.add(STAND_IN);
  const { method, origin, path, headers, body, foreign, untrusted } = render({
    ...input,
    env: { ...input.env, ...Object.fromEntries(standIns) },
  });
  const { auth } = plan;
  const hasToken = isTokenPlan(auth) && !foreign && hasRoomForToken(auth, headers);
  const own = hasToken ? withToken(auth, headers, REDACTED) : headers;
  const signed = plan.auth?.type === "aws_sigv4" && !foreign ? { authorization: `AWS4-HMAC-SHA256 ${REDACTED}` } : {};
  const keyHeader = isWriteMethod({ method }) ? plan.retry?.idempotencyHeader : undefined;
  const key = keyHeader ? { [keyHeader]: "(new for each call)" } : {};
  const shown = {
    method,
    url: origin + path,
    ...((plan.tls || plan.socket) && previewConnection({ origin, untrusted }, plan, input)),
    headers: { ...host.resource(SERVICES).policy.defaultHeaders(plan.output?.format), ...signed, ...key, ...own },
  };
  return body === undefined ? shown : { ...shown, body: showBody(body, plan) };
}
