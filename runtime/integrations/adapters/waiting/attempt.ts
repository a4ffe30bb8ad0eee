// Takes one call as far as it may go. A resumed call runs from its start, so nothing may be done before its question:
// a tool with steps, or a script, is held before it begins and is approved as a whole.
import { notRun } from "../../../call/approval.js";
import type { Arguments, CallOptions, InvokeResult } from "../../../core/api.js";
import { withPlainNumbers } from "../../../core/json/exact-numbers.js";
import type { SignInMark } from "../../../dispatch/call-sign-ins.js";
import type { CallApprover } from "../../../dispatch/outcome.js";
import type { Scope } from "../../../offers/scope.js";
import type { ToolSource } from "../tool-source.js";
import { signInsBehind, subjectOf } from "./subject.js";

export interface Asked {
  id: string;
  tool: string;
  args: Arguments;
  subject: string;
  /** Those under which it was asked. A state may lack them. */
  signIns?: SignInMark[];
}

export interface Caller {
  registry: ToolSource;
  scope: Scope;
  options: CallOptions;
}

const YES = () => true;
const NO = () => false;
const CHANGED = "its arguments, its context or its definition changed after it was shown for approval";

/** A token does not say whose it is, so the same person's new sign-in cannot be told from another's. */
function refuseNewSignIn({ tool, signIns = [] }: Asked, present: SignInMark[]): void {
  const changed = present.find((now) => signIns.some(({ place, id }) => place === now.place && id !== now.id));
  if (changed)
    throw notRun(
      tool,
      `it was shown for approval under an earlier sign-in to ${changed.service}, which may have been another account. Call it again, to have it approved under this one`,
    );
}

/** `approved` is the question that got a yes. With `onlyAsk` no tool runs, whatever it needs. */
export async function attempt(
  { registry, scope, options }: Caller,
  { name, args }: { name: string; args: unknown },
  { approved, onlyAsk }: { approved?: Asked | undefined; onlyAsk?: boolean },
): Promise<{ result: InvokeResult; asked?: Asked }> {
  let asked: Asked | undefined;
  // Middleware may make several calls of one.
  let hasWritten = false;

  const approve: CallApprover = () => false;
  approve.beforeRun = async (offer, call) => {
    const { tool, execution, confirm } = offer;
    // An alias, or a tool of the search view, only leads to the tool that counts.
    if (execution.type === "alias" || call.host !== scope.host) return approve;
    if (approved && (confirm || !tool.readOnly || tool.name === approved.tool)) {
      if ((await subjectOf(offer, call, scope)) !== approved.subject) throw notRun(tool.name, CHANGED);
      refuseNewSignIn(approved, await signInsBehind(offer, call, scope));
      return YES;
    }
    if (confirm) {
      const subject = await subjectOf(offer, call, scope);
      const signIns = await signInsBehind(offer, call, scope);
      if (hasWritten) throw notRun(tool.name, "it needs approval, and a call that has already written cannot wait");
      const shown = call.secrets.redactData(withPlainNumbers(call.args)) as Arguments;
      asked ??= { id: crypto.randomUUID(), tool: tool.name, args: shown, subject, signIns };
    }
    if (asked || onlyAsk) throw notRun(tool.name, "it awaits approval");
    hasWritten ||= !tool.readOnly;
    return NO;
  };

  const result = await registry.invoke(name, args, { ...options, approve });
  return { result, asked };
}
