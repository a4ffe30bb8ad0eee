// Finds a sign-in that a later step would lack, before an earlier one has changed anything.
import type { Offer } from "../../catalog/offer.js";
import type { CallContext } from "../../context/call-context.js";
import { signInOf } from "../../plan/http.js";
import type { HttpPlan, StepPlan } from "../../plan/project.js";
import { requestOf } from "../../plan/uses.js";
import { isWanted } from "./inputs.js";

/** What steps use of the part for signing in. */
interface SignInPart {
  requireSignIn(plan: HttpPlan, context: CallContext): Promise<void>;
}

/** Only the called tool's own arguments are known yet, so `call` is absent for the steps of a step. */
async function isNeeded(step: StepPlan, call?: CallContext): Promise<boolean> {
  if (step.continuesOnError) return false;
  if (!step.when) return true;
  // A `when` that fails does so again in its turn, where the failure names its step.
  return call !== undefined && step.isKnownAhead === true && isWanted(step, {}, call).catch(() => false);
}

async function offersNeededBy({ execution, used = [] }: Offer, call?: CallContext): Promise<readonly Offer[]> {
  if (execution.type !== "steps") return execution.type === "alias" ? used : [];
  const needed = await Promise.all(execution.steps.map((step) => isNeeded(step, call)));
  return used.filter((_, index) => needed[index]);
}

export async function requireSignIns(offer: Offer, call: CallContext): Promise<void> {
  const { requireSignIn } = (await call.host.part("signIn")()) as SignInPart;
  const offers = new Set(await offersNeededBy(offer, call));
  for (const each of offers) {
    const { tool, execution } = each;
    tool.loadExecutions?.();
    const request = requestOf(execution);
    if (request && signInOf(request)) await requireSignIn(request, { ...call, tool, args: {}, problems: [] });
    for (const inner of await offersNeededBy(each)) offers.add(inner);
  }
}
