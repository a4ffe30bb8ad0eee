import type { CallContext } from "../../../context/call-context.js";
import type { ConnectionSetting } from "../../../plan/http.js";
import type { HttpPlan } from "../../../plan/project.js";
import { type RenderInput, renderText } from "../../../templates/template.js";
import type { HttpRequest } from "../message.js";
import { renderUrl } from "../url.js";

export interface Caller {
  plan: HttpPlan;
  input: RenderInput;
  context: CallContext;
}

type Destination = Pick<HttpRequest, "origin" | "untrusted">;

/**
 * Which of a tool's settings were made for this request's origin. A request for another origin that is not `untrusted`
 * goes where the author sent it: for a token, or for a check. That gets the tool's client certificate, but not its socket.
 */
export function reachOf(
  { origin, untrusted }: Destination,
  { url, toolOrigin = url, confinement }: HttpPlan,
  input: RenderInput,
): Record<ConnectionSetting, boolean> {
  if (untrusted) return { ca: false, cert: false, socket: false };
  const own = renderUrl(toolOrigin, input)?.origin;
  const homeOf = (setting: ConnectionSetting) =>
    confinement?.connection?.includes(setting) ? confinement.home && renderUrl(confinement.home, input)?.origin : own;
  return {
    ca: origin === homeOf("ca"),
    cert: [origin, own].includes(homeOf("cert")),
    socket: origin === homeOf("socket"),
  };
}

/** For a dry run, which reads no file and shows no PEM. */
export function previewConnection(request: Destination, plan: HttpPlan, input: RenderInput): object {
  const reach = reachOf(request, plan, input);
  const tls = Object.entries(plan.tls ?? {})
    .filter(([name, template]) => template && (name === "ca" || reach.cert) && renderText(template, input).trim())
    .map(([name]) => [name, "(set)"]);
  const socket = reach.socket && plan.socket && renderText(plan.socket, input).trim();
  return { ...(socket && { socket }), ...(tls.length > 0 && { tls: Object.fromEntries(tls) }) };
}
