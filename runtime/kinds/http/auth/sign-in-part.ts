import type { Host } from "../../../context/host.js";
import type { Attempt, Fault } from "../../../context/kind.js";
import type { HttpPlan } from "../../../plan/project.js";

/** What HTTP tools use of the part for signing in. */
interface SignInPart<Call> {
  accountOf(call: Call): { token(rejected?: string): Promise<string> };
  faultsOf(plan: HttpPlan, tryOut: (attempt: Attempt) => Promise<unknown>): Promise<Fault[]>;
}

export const loadSignIn = <Call>(host: Host) => host.part("signIn")() as Promise<SignInPart<Call>>;
