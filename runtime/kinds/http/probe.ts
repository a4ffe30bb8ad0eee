import type { CallContext } from "../../context/call-context.js";
import { ToolFailure } from "../../core/failure.js";
import type { HttpPlan } from "../../plan/project.js";
import { Exchange } from "./exchange.js";
import { renderRequest } from "./request.js";

/** Runs a `check: {url}`. Throws the reason if it fails. */
export async function probeUrl(plan: HttpPlan, context: CallContext): Promise<undefined> {
  try {
    await new Exchange(plan, context, context).fetch(renderRequest(plan, context, context.secrets));
  } catch (thrown) {
    // Only a 2xx reply is ever too large, and its status is all that a check asks about. A tool that awaits a sign-in
    // stays on offer, so that its call can say so.
    if (!(thrown instanceof ToolFailure && /^(?:response_too_large|sign_in_required)$/.test(thrown.code))) throw thrown;
  }
}
