import {
  type CallToolResult,
  type InputRequiredResult,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { notRun } from "../../call/approval.js";
import type { ContextValues, InvokeResult } from "../../core/api.js";
import { ToolFailure } from "../../core/failure.js";
import { LIMITS } from "../../core/limits.js";
import { fitError } from "../../result/budget.js";
import type { ServedRegistry } from "./api.js";
import { invokeUntilQuestion } from "./approval-gate.js";
import type { ApprovalStore } from "./approval-store.js";
import { ask, takeAnswer } from "./elicitation.js";
import type { Listings } from "./listings.js";
import { toolResult } from "./tool-result.js";

export interface IncomingCall {
  registry: ServedRegistry;
  name: string;
  args: unknown;
  signal: AbortSignal;
  context: ServerContext;
  /** Added to the context of the registry. */
  values: ContextValues | undefined;
  /** Equal for two requests only if they are the same caller's. */
  identity(): string;
  /** `nobody`: the client was to be asked, and cannot be. */
  approver: "client" | "registry" | "nobody";
}

export interface CallEnd {
  outcome: string;
  reply: CallToolResult | InputRequiredResult | ProtocolError;
  outputSchema?: Record<string, unknown>;
}

const NOBODY_TO_ASK =
  "it needs approval, and this client cannot be asked. That takes elicitation, and over HTTP also MCP 2026-07-28";

function failed(failure: ToolFailure): CallEnd {
  const text = fitError(failure, LIMITS.resultChars);
  return { outcome: failure.code, reply: { content: [{ type: "text", text }], isError: true } };
}

/** Gives the call's result, or how it ends for want of approval. */
async function invokeWithApproval(
  call: IncomingCall,
  listings: Listings,
  approvals: ApprovalStore,
): Promise<InvokeResult | CallEnd> {
  const { registry, name, args, signal, values, identity } = call;
  if (call.approver === "registry") return registry.invoke(name, args, { signal, context: values });
  const answer = await takeAnswer(call.context, identity, approvals);
  if (answer && !answer.isYes)
    return failed(notRun(listings.calledName(registry, name, args), "the user did not approve the call"));
  const { result, question } = await invokeUntilQuestion({
    registry,
    name,
    args,
    signal,
    context: values,
    approved: answer?.subject,
    needsApproval: (tool) => listings.needsApproval(registry, tool),
  });
  if (!question) return result;
  if (call.approver === "nobody") return failed(notRun(question.tool, NOBODY_TO_ASK));
  return { outcome: "approval_requested", reply: await ask(question, identity(), approvals) };
}

export async function runCall(call: IncomingCall, listings: Listings, approvals: ApprovalStore): Promise<CallEnd> {
  try {
    const outputSchema = await listings.outputSchemaOf(call.registry, call.name);
    const result = await invokeWithApproval(call, listings, approvals);
    if ("reply" in result) return result;
    const outcome = result.ok ? "ok" : result.error.code;
    // To a client, a tool that is not on offer does not exist. The registry's message says why.
    const isRefused = !result.ok && ["unknown_tool", "unavailable"].includes(outcome);
    if (isRefused && !(await listings.has(call.registry, call.name)))
      return { outcome, reply: new ProtocolError(ProtocolErrorCode.InvalidParams, result.error.message) };
    return { outcome, reply: await toolResult(result, outputSchema), outputSchema };
  } catch (thrown) {
    if (thrown instanceof ToolFailure) return failed(thrown);
    if (thrown instanceof ProtocolError) return { outcome: "not_approved", reply: thrown };
    throw thrown;
  }
}
