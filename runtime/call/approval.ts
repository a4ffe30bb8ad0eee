import type { Arguments, ContextValues, RegistryOptions } from "../core/api.js";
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
  context: ContextValues,
): Promise<void> {
  if (!approve) throw notRun(tool, `it ${NOBODY_TO_ASK}`);
  let approved: unknown;
  try {
    const call = { tool, args: cloneJson(withPlainNumbers(args)), context };
    // A program without context may store or compare the whole request.
    approved = await approve(Object.defineProperty(call, "context", { enumerable: Object.keys(context).length > 0 }));
  } catch (thrown) {
    throw notRun(tool, `asking for approval failed (${messageOf(thrown)})`);
  }
  if (approved !== true) throw notRun(tool, "the call was not approved");
}
