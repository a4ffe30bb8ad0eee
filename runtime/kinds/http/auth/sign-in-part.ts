import type { CallContext } from "../../../context/call-context.js";
import type { Host } from "../../../context/host.js";
import type { Attempt, Fault } from "../../../context/kind.js";
import type { HttpPlan } from "../../../plan/project.js";

/** Stands for the id of a sign-in while there is none. */
export const NO_SIGN_IN = "none";

/** What HTTP tools use of the part for signing in. */
interface SignInPart<Call> {
  accountOf(call: Call, signInId?: string): { token(rejected?: string): Promise<string> };
  signInIdOf(plan: HttpPlan, context: CallContext): Promise<string | undefined>;
  faultsOf(plan: HttpPlan, tryOut: (attempt: Attempt) => Promise<unknown>): Promise<Fault[]>;
}

export const loadSignIn = <Call>(host: Host) => host.part("signIn")() as Promise<SignInPart<Call>>;
