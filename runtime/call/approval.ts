import type { Arguments, RegistryOptions } from "../core/api.js";
import { messageOf, ToolFailure } from "../core/failure.js";
import { withPlainNumbers } from "../core/json/exact-numbers.js";
import { cloneJson } from "../core/json/value.js";

export const NOBODY_TO_ASK = "needs approval, and nobody can be asked (pass the approve option, or --yes)";

export const notRun = (tool: string, why: string) => new ToolFailure("not_approved", `${tool} was not run: ${why}.`);

/** Throws unless the call is approved. The approver gets a copy, so what it saw is what runs. */
export async function obtainApproval(
  approve: RegistryOptions["approve"],
  tool: string,
  args: Arguments,
): Promise<void> {
  if (!approve) throw notRun(tool, `it ${NOBODY_TO_ASK}`);
  let approved: unknown;
  try {
    approved = await approve({ tool, args: cloneJson(withPlainNumbers(args)) });
  } catch (thrown) {
    throw notRun(tool, `asking for approval failed (${messageOf(thrown)})`);
  }
  if (approved !== true) throw notRun(tool, "the call was not approved");
}
