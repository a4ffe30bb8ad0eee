import type { CallContext } from "../../../context/call-context.js";
import type { HttpPlan } from "../../../plan/project.js";
import { lackFailure } from "../../../platform/lacks.js";
import { renderText, variablesOnly } from "../../../templates/template.js";
import type { HttpReply, HttpRequest } from "../message.js";
import type { Caller } from "./reach.js";

/** Only settings that are optional and unset can be honoured here. */
export function identityOf({ tls, socket }: HttpPlan, { env }: CallContext): string {
  const templates = [tls?.ca, tls?.cert, tls?.key, socket];
  if (templates.some((template) => template && renderText(template, variablesOnly(env)).trim()))
    throw lackFailure("connections");
  return "";
}

export const examine = (plan: HttpPlan, context: CallContext): string | undefined => void identityOf(plan, context);

export async function sendWithSettings(
  request: HttpRequest,
  call: Caller,
  next: (request: HttpRequest) => Promise<HttpReply>,
): Promise<HttpReply> {
  identityOf(call.plan, call.context);
  return next(request);
}
