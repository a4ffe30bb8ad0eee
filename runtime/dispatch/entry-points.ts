// The ways into the pipeline. None of them throws.

import { parseArguments } from "../arguments/parse.js";
import { WriteRecord } from "../call/writes.js";
import type { CallNotes } from "../context/call-context.js";
import { Secrets } from "../context/secrets.js";
import type { CallOptions, CallResult, InvokeResult } from "../core/api.js";
import { asFailure } from "../core/failure.js";
import type { Scope } from "../offers/scope.js";
import { withRefit } from "../result/refit.js";
import { asCallResult, asText, budgetOf, type Outcome, type Presented, present } from "./outcome.js";
import { runInvocation } from "./pipeline.js";
import { contextOfCall } from "./refusals.js";

type Shape<Result> = (presented: Presented, budget: number, notes: CallNotes) => Result;

const asBoth: Shape<InvokeResult> = (presented, budget, notes) =>
  withRefit(
    { ...asCallResult(presented), text: asText(presented, budget, notes) },
    (data, json, asObjects) => asText({ ok: true, data, json }, budget, notes, asObjects),
    notes.present && notes.output,
  );

function entryPoint<Result>(shape: Shape<Result>, dryRun = false) {
  return async (scope: Scope, name: unknown, args: unknown, options?: CallOptions): Promise<Result> => {
    const secrets = new Secrets(scope, scope.host.catalog.get(name as string));
    const notes: CallNotes = {};
    const writes = new WriteRecord();
    let outcome: Outcome;
    try {
      const signal = options?.signal ?? undefined;
      const invocation = {
        name: String(name),
        args: parseArguments(args),
        context: options?.context === undefined ? scope.context : contextOfCall(name, scope.context, options.context),
        signal,
        approve: options?.approve ?? scope.host.options.approve,
        secrets,
        indirect: false,
        isForStep: false,
        writes,
        dryRun,
        notes,
      };
      outcome = await runInvocation(scope, invocation);
    } catch (thrown) {
      outcome = { failure: asFailure(thrown, "invalid_arguments", "The call could not be read") };
    }
    return shape(present(outcome, { secrets, writes }), budgetOf(outcome), notes);
  };
}

export const dispatchTool = entryPoint(asText);
export const callTool = entryPoint<CallResult>(asCallResult);
export const invokeTool = entryPoint(asBoth);
/** As `invokeTool`, but the data is the request that would be sent. */
export const previewCall = entryPoint(asBoth, true);
