import { parseArguments, Unreadable } from "../arguments/parse.js";
import type { Arguments, CallResult, ContextValues, Middleware, ToolCall } from "../core/api.js";
import { asFailure, ToolFailure } from "../core/failure.js";
import { withExactNumbers, withPlainNumbers } from "../core/json/exact-numbers.js";
import { cloneJson, getOwn, isRecord } from "../core/json/value.js";
import { Masked, realOf, withRealValues } from "../jsonata/masked.js";
import { asJsonData } from "../kinds/handler/executor.js";
import type { Scope } from "../offers/scope.js";
import { asCallResult, type Invocation, type Outcome, present } from "./outcome.js";
import { contextOfCall } from "./refusals.js";

function outcomeOf(result: unknown): Outcome {
  if (isRecord(result) && result.ok === true) return { data: asJsonData(result.data) };
  const error = isRecord(result) && result.ok === false ? result.error : undefined;
  if (!isRecord(error)) {
    const expected = "the result of next(call), { ok: true, data } or { ok: false, error }";
    throw new ToolFailure("handler_error", `Middleware must return ${expected}.`);
  }
  const { code = "handler_error", message = "", retryable, status } = error;
  const details = { retryable: retryable === true, status: typeof status === "number" ? status : undefined };
  return { failure: new ToolFailure(String(code), String(message), details) };
}

/** Runs the chain around `runTool`. Middleware sees plain numbers and redacted results, as any caller does. */
export async function runMiddleware(
  scope: Scope,
  chain: readonly Middleware[],
  invocation: Invocation & { args: Arguments },
  runTool: (scope: Scope, invocation: Invocation) => Promise<Outcome>,
): Promise<Outcome> {
  const { name, secrets, writes } = invocation;
  const control = scope.host.calls.open(invocation.signal);
  let last: { outcome: Outcome; shown: unknown } | undefined;
  const toolThatRan = () => last?.outcome.tool ?? scope.host.catalog.get(name);

  const shown = scope.host.contextGate?.withDefaults(invocation.context) ?? invocation.context;
  /** A default that is only passed on must not count as set. */
  const withAdded = (known: ContextValues, { tool, context }: ToolCall) => {
    if (context === shown || !isRecord(context)) return known;
    const added = Object.entries(context).filter(([key, value]) => value !== getOwn(shown, key));
    return contextOfCall(tool, known, Object.fromEntries(added));
  };

  const runInnermost = async (call: ToolCall, context: ContextValues): Promise<CallResult> => {
    const parsed = parseArguments(call.args);
    const args = parsed instanceof Unreadable ? parsed : (withExactNumbers(parsed, invocation.args) as Arguments);
    // Replacing the signal must not cut the call loose from its caller.
    const signal =
      call.signal && call.signal !== control.signal ? AbortSignal.any([call.signal, control.signal]) : control.signal;
    if (call.tool !== name) secrets.include(scope.host.catalog.get(call.tool));
    const indirect = invocation.indirect && call.tool === name;
    const outcome = await runTool(scope, { ...invocation, name: String(call.tool), args, context, signal, indirect });
    const result = asCallResult(present(outcome, invocation));
    const wasRedacted = result.ok && !outcome.failure && result.data !== outcome.data;
    last = { outcome, shown: wasRedacted ? cloneJson(result.data) : undefined };
    return result;
  };
  const runFrom = async (index: number, passed: ToolCall, known: ContextValues): Promise<CallResult> => {
    const middleware = chain[index];
    const context = withAdded(known, passed);
    if (!middleware) return runInnermost(passed, context);
    const call = {
      ...passed,
      context: context === invocation.context ? shown : Object.freeze({ ...shown, ...context }),
    };
    return middleware(call, (next = call) => runFrom(index + 1, next, context));
  };

  try {
    if (control.failure) throw control.failure;
    const call = { tool: name, args: cloneJson(withPlainNumbers(invocation.args)), signal: control.signal };
    const outcome = outcomeOf(await control.race(runFrom(0, call, invocation.context)));
    if (invocation.isForStep && last?.shown !== undefined && !last.outcome.failure && !outcome.failure) {
      const real = withRealValues(outcome.data, last.shown, realOf(last.outcome.data));
      return { data: new Masked(outcome.data, real), tool: toolThatRan() };
    }
    return { ...outcome, tool: toolThatRan() };
  } catch (thrown) {
    if (control.failure) await scope.host.calls.released();
    const failure = writes.explain(asFailure(thrown, "handler_error", `Middleware failed on ${name}`));
    return { failure, tool: toolThatRan() };
  } finally {
    control.finish();
  }
}
