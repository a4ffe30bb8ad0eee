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
    // Only a 2xx reply is ever too large, and its status is all that a check asks about.
    if (!(thrown instanceof ToolFailure && thrown.code === "response_too_large")) throw thrown;
  }
}
