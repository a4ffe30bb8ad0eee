import type { Unreadable } from "../arguments/parse.js";
import type { CallControl } from "../call/call-control.js";
import type { WriteRecord } from "../call/writes.js";
import type { Offer } from "../catalog/offer.js";
import type { Tool } from "../catalog/tool.js";
import type { CallContext, CallNotes } from "../context/call-context.js";
import type { Secrets } from "../context/secrets.js";
import type { Approver, Arguments, CallResult, ContextValues, ToolError } from "../core/api.js";
import { ToolFailure } from "../core/failure.js";
import { LIMITS } from "../core/limits.js";
import { shownOf } from "../jsonata/masked.js";
import { fitError, fitResult } from "../result/budget.js";
import { cleanMessage } from "../result/error-message.js";
import { fitPage } from "../result/paged-budget.js";
import type { Origin } from "../templates/template.js";

export type CallApprover = Approver & {
  /** One that cannot answer while a script waits is asked this, about a script that may need it. */
  beforeScript?: Approver;
  /** Sees any tool just before it runs. It throws, or gives the approver for that tool and those that it calls. */
  beforeRun?: (offer: Offer, call: CallContext) => Promise<CallApprover>;
};

/** One call on its way through the pipeline. */
export interface Invocation {
  name: string;
  args: Arguments | Unreadable;
  /** As it was given, unchecked and without defaults. */
  context: ContextValues;
  /** How the tool that made this call came by the arguments. */
  origins?: readonly Origin[] | undefined;
  signal: AbortSignal | undefined;
  approve: CallApprover | undefined;
  secrets: Secrets;
  /** Made by another tool, so its target need not be enabled. */
  indirect: boolean;
  /** Give what would be sent, and send nothing. */
  dryRun: boolean;
  /** The call of the tool that made this one. */
  caller?: CallControl;
  /** A later step may read the result. */
  isForStep: boolean;
  /** The record of whoever waits for this call, in which its writes are entered too. */
  writes: WriteRecord;
  notes: CallNotes;
}

/** How a call ended, before redaction. `tool` is the one that ran, if any did. `data` may be `Masked`. */
export type Outcome = { data: unknown; failure?: undefined; tool?: Tool } | { failure: ToolError; tool?: Tool };

/** An outcome that is safe to show. `json` is the whole of the data. */
export type Presented = { ok: true; data: unknown; json: string } | { ok: false; error: ToolError };

function presentError({ code, message, retryable, status }: ToolError, secrets: Secrets): Presented {
  const error = { code, message: cleanMessage(message, secrets), retryable };
  return { ok: false, error: status === undefined ? error : { ...error, status } };
}

export function present(outcome: Outcome, { secrets, writes }: Pick<Invocation, "secrets" | "writes">): Presented {
  if (outcome.failure) return presentError(outcome.failure, secrets);
  try {
    const shown = shownOf(outcome.data);
    const json = JSON.stringify(shown);
    if (!secrets.occurIn(json)) return { ok: true, data: shown, json };
    const data = secrets.redactData(shown);
    return { ok: true, data, json: JSON.stringify(data) };
  } catch {
    const failure = new ToolFailure("invalid_response", "The result is too deeply nested or too large to pass on.");
    return presentError(writes.explain(failure), secrets);
  }
}

export function asCallResult(presented: Presented): CallResult {
  return presented.ok ? { ok: true, data: presented.data } : presented;
}

export function budgetOf({ tool }: Outcome): number {
  return tool?.maxResultChars ?? LIMITS.resultChars;
}

/** What a model gets. */
export function asText(presented: Presented, budget: number, notes: CallNotes, asObjects = false): string {
  if (!presented.ok) return fitError(presented.error, budget);
  const { data, json } = presented;
  const { paged, fit, output, amend } = notes;
  if (amend && json.length > budget)
    return amend((room) => asText(presented, room, { ...notes, amend: undefined }, asObjects), budget);
  const stated = output && notes.present?.(output, presented, budget, paged, asObjects);
  if (stated) return stated;
  if (json.length <= budget) return json;
  return (paged && fitPage(data, paged, budget)) || fit?.(data, budget) || fitResult(data, json, budget);
}
