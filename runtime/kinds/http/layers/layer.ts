import type { CallContext } from "../../../context/call-context.js";
import type { HttpPlan } from "../../../plan/project.js";
import type { RenderInput } from "../../../templates/template.js";
import type { HttpReply, HttpRequest } from "../message.js";
import type { Sending } from "../send.js";
import type { Services } from "../services.js";

/** What the layers know of the call that a request belongs to. */
export interface HttpCall extends Sending {
  plan: HttpPlan;
  input: RenderInput;
  context: CallContext;
  services: Services;
}

export type Send = (request: HttpRequest, call: HttpCall) => Promise<HttpReply>;

/** One concern of sending. It may change the request, send it several times, or refuse it. */
export type Layer = (next: Send) => Send;

/** The first layer is the outermost. */
export const compose = (layers: readonly Layer[], last: Send): Send =>
  layers.reduceRight((next, layer) => layer(next), last);
