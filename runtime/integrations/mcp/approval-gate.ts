import { createHash } from "node:crypto";
import type { Approver, Arguments, ContextValues, InvokeResult, Middleware } from "../../core/api.js";
import { canonicalJson } from "../../core/json/value.js";
import type { CallApprover } from "../../dispatch/outcome.js";
import { toolsUsedBy } from "../../plan/uses.js";
import { scopeBehind } from "../../registry/scope-behind.js";
import type { ServedRegistry } from "./api.js";

export interface Question {
  tool: string;
  args: Arguments;
  context: ContextValues;
  /** It is about a tool that calls others, and covers them all. */
  coversSteps: boolean;
}

export const digest = (...parts: unknown[]) => createHash("sha256").update(canonicalJson(parts)).digest("base64url");

/** What a yes is bound to. */
export const subjectOf = ({ tool, args, context }: Question) => digest(tool, args, context);

export interface GatedCall {
  registry: ServedRegistry;
  name: string;
  args: unknown;
  signal: AbortSignal;
  context: ContextValues | undefined;
  /** The subject of the question that the user has just said yes to. */
  approved: string | undefined;
  needsApproval(tool: string): Promise<boolean>;
}

/** Middleware may turn a call into one of any tool. */
function mayCallOthers({ registry, name }: GatedCall): boolean {
  const scope = scopeBehind(registry);
  if (!scope || scope.middleware.length > 0) return true;
  const uses = scope.host.catalog.get(name)?.executions.map(toolsUsedBy) ?? [];
  return uses.some(({ needs, may }) => needs.length + may.length > 0);
}

/**
 * Runs a call as far as its first need of approval. The answer comes as a new request, perhaps to another replica,
 * and runs the call from its start. So nothing may be done before the question: a tool with steps is held before the
 * first of them, and a script before it starts, and either is approved as a whole.
 */
export async function invokeUntilQuestion(call: GatedCall): Promise<{ result: InvokeResult; question?: Question }> {
  // Kept as text, which costs far less than a copy when the arguments are huge.
  let outermost: { tool: string; json: string; context: ContextValues } | undefined;
  let question: Question | undefined;
  let isGranted = false;
  let isNeeded: Promise<boolean> | undefined;
  let hasRunSteps = false;

  const decide = (asked: Question) => {
    isGranted ||= subjectOf(asked) === call.approved;
    if (!isGranted) question ??= asked;
    return isGranted;
  };
  const approver =
    (coversSteps: boolean): Approver =>
    ({ tool, args, context }) =>
      isGranted || (!hasRunSteps && decide({ tool, args, context, coversSteps }));
  const approve: CallApprover = Object.assign(approver(false), { beforeScript: approver(true) });
  const holdSteps: Middleware = async (inner, next) => {
    if (!outermost) outermost = { tool: inner.tool, json: JSON.stringify(inner.args), context: inner.context };
    else if (!isGranted) {
      isNeeded ??= call.needsApproval(outermost.tool);
      if (
        (await isNeeded) &&
        !decide({
          tool: outermost.tool,
          args: JSON.parse(outermost.json),
          context: outermost.context,
          coversSteps: true,
        })
      )
        return { ok: false, error: { code: "not_approved", message: "It awaits approval.", retryable: false } };
      hasRunSteps = true;
    }
    return next(inner);
  };

  let view = call.registry;
  if (mayCallOthers(call)) {
    view = view.select();
    view.use(holdSteps);
  }
  const result = await view.invoke(call.name, call.args, { signal: call.signal, context: call.context, approve });
  return { result, question };
}
