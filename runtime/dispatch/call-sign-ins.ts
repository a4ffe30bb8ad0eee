// The sign-ins that a call rests on, as far as the store can tell. Nothing here is sent.
import type { Offer } from "../catalog/offer.js";
import type { Tool } from "../catalog/tool.js";
import type { CallContext } from "../context/call-context.js";
import { NO_SIGN_IN } from "../kinds/http/auth/sign-in-part.js";
import { Exchange } from "../kinds/http/exchange.js";
import { Account } from "../kinds/http/sign-in/account.js";
import { TOKEN_STAND_IN } from "../kinds/http/stand-ins.js";
import { onlyReads } from "../kinds/steps/called-tools.js";
import { isWanted } from "../kinds/steps/inputs.js";
import { signInOf } from "../plan/http.js";
import type { HttpPlan, StepPlan } from "../plan/project.js";
import { requestOf } from "../plan/uses.js";

/** Undefined in an offline test, and for a request with a header of its own in place of the token. */
function accountFor(plan: HttpPlan, call: CallContext, tool = call.tool): Account | undefined {
  const hasOwnHeader = plan.headers?.some(([name]) => name === "authorization");
  if (!signInOf(plan) || hasOwnHeader || call.host.resource(TOKEN_STAND_IN)) return undefined;
  const context = { ...call, tool, args: {}, problems: [] };
  return new Account(new Exchange(plan, context, context));
}

export const signInIdOf = async (plan: HttpPlan, call: CallContext) => accountFor(plan, call)?.signInId();

/** Only the called tool's own arguments are known yet, so `call` is absent for the steps of a step. */
async function isNeeded(step: StepPlan, call?: CallContext): Promise<boolean> {
  if (step.continuesOnError) return false;
  if (!step.when) return true;
  // A `when` that fails does so again in its turn, where the failure names its step.
  return call !== undefined && step.isKnownAhead === true && isWanted(step, {}, call).catch(() => false);
}

async function offersNeededBy({ execution, used = [] }: Offer, call?: CallContext): Promise<readonly Offer[]> {
  if (execution.type !== "steps") return used;
  const needed = await Promise.all(execution.steps.map((step) => isNeeded(step, call)));
  return used.filter((_, index) => needed[index]);
}

/** Finds a sign-in that the call would lack, before a person is asked about it or one of its steps has written. */
export async function checkSignIns(offer: Offer, call: CallContext): Promise<void> {
  if (!offer.confirm && onlyReads(offer.tool.name, call.host.catalog)) return;
  const offers = new Set([offer]);
  for (const each of offers) {
    each.tool.loadExecutions?.();
    const request = requestOf(each.execution);
    // A request to another origin goes without the token.
    if (request?.confinement?.auth) continue;
    if (request) await accountFor(request, call, each.tool)?.require();
    for (const inner of await offersNeededBy(each, each === offer ? call : undefined)) offers.add(inner);
  }
}

export interface SignInMark {
  /** The tool, and which of its executions. */
  place: string;
  service: string;
  /** Null if it cannot be read, as that of an alternative whose variables are not set. */
  id: string | null;
}

/** The sign-ins that these tools have now. One that is missing is left out. */
export async function signInsOf(tools: readonly Tool[], call: CallContext): Promise<SignInMark[]> {
  const marks: SignInMark[] = [];
  for (const tool of tools) {
    tool.loadExecutions?.();
    for (const [index, plan] of tool.executions.map(requestOf).entries()) {
      const service = plan && signInOf(plan)?.service;
      if (!plan || !service) continue;
      const id = await signInIdOf(plan, { ...call, tool }).catch(() => null);
      if (id !== undefined && id !== NO_SIGN_IN) marks.push({ place: `${tool.name} ${index}`, service, id });
    }
  }
  return marks;
}
