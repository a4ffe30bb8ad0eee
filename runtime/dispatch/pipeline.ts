import { checkArguments, withoutRestatedPins } from "../arguments/check.js";
import { parseArguments, Unreadable } from "../arguments/parse.js";
import { invalidArguments } from "../arguments/problems.js";
import type { Repaired } from "../arguments/repair.js";
import type { SchemaValidator } from "../arguments/schema-validator.js";
import { Validators } from "../arguments/validators.js";
import { obtainApproval } from "../call/approval.js";
import type { CallControl } from "../call/call-control.js";
import { WriteRecord } from "../call/writes.js";
import { type Offer, visibleParameters } from "../catalog/offer.js";
import type { Tool } from "../catalog/tool.js";
import {
  type CallContext,
  type CallNotes,
  createContext,
  type Oversight,
  plainContext,
  type ScriptAccess,
} from "../context/call-context.js";
import type { Host, Resource } from "../context/host.js";
import type { Executor, Kind, PreparedCall } from "../context/kind.js";
import type { Arguments } from "../core/api.js";
import { asFailure, messageOf, ToolFailure } from "../core/failure.js";
import { LIMITS } from "../core/limits.js";
import { describeDuration } from "../core/quantities.js";
import { resolve } from "../offers/resolver.js";
import type { Scope } from "../offers/scope.js";
import { runMiddleware } from "./middleware.js";
import { asText, budgetOf, type CallApprover, type Invocation, type Outcome, present } from "./outcome.js";
import { unavailable, unknownTool } from "./refusals.js";
import { loadCallSignIns } from "./sign-in-part.js";

export const VALIDATORS: Resource<Validators> = { open: ({ options }) => new Validators(options.allowUnboundedWork) };

/** Code only, like the module cache that it spares a trip to. */
const executors = new Map<Kind, Executor>();

async function loadExecutor(kind: Kind): Promise<Executor> {
  const executor = await kind.load();
  executors.set(kind, executor);
  return executor;
}

function unusableSchema(tool: Tool, thrown: unknown): ToolFailure {
  if (thrown instanceof ToolFailure) return thrown;
  return new ToolFailure(
    "unavailable",
    `The parameters of ${tool.name} are not a valid JSON Schema: ${messageOf(thrown)}`,
  );
}

/** Throws one error for what the schema refuses together with what the templates do. */
function refuseArguments(offer: Offer, given: Arguments, checked: Repaired, context: CallContext): never {
  context.host.contextGate?.refuseProblems(offer, [...checked.problems, ...context.problems], given);
  const refused = new Set(checked.problems.map(({ path }) => path[0]));
  const problems = [...checked.problems, ...context.problems.filter(({ path }) => !refused.has(path[0]))];
  const names = Object.keys(visibleParameters(offer).properties);
  const closing = names.length > 0 ? `Parameters: ${names.join(", ")}.` : "It takes no parameters.";
  throw invalidArguments(offer.tool.name, problems, checked.hasUnknown ? closing : "");
}

/** The first tool to run decides. An alias only stands for the next. */
function notePresentation(notes: CallNotes, execution: Offer["execution"], host: Host): void {
  if (notes.output !== undefined || execution.type === "alias") return;
  notes.output = ("output" in execution && execution.output) || null;
  if (notes.output?.as || notes.output?.keep) notes.present = host.part("presentation");
}

/** Resolves, validates, gets approval and executes. Each wait is skipped when there is nothing to wait for. */
async function carryOut(
  scope: Scope,
  invocation: Invocation,
  control: CallControl,
  writes: WriteRecord,
  ran: { tool?: Tool },
): Promise<unknown> {
  const { host } = scope;
  const { name, args, secrets } = invocation;
  const tool = host.catalog.get(name);
  if (!tool) throw await unknownTool(scope, name);
  // Middleware and checks are the program's own code, which may set a variable for this very call.
  const variables = scope.middleware.length === 0 ? secrets.variablesOf(tool) : undefined;
  const resolving = resolve(scope, (resolver) => resolver.verdict(tool, invocation.indirect), {
    pending: [],
    variables,
  });
  const verdict = resolving instanceof Promise ? await resolving : resolving;
  if (Array.isArray(verdict)) throw unavailable(name, verdict);
  let offer = verdict;
  let values = invocation.context;
  ran.tool = offer.original;
  if (host.contextGate) {
    const building = host.resource(VALIDATORS).get(host.contextGate.schema);
    const checker = building instanceof Promise ? await building : building;
    values = host.contextGate.admit(offer, values, checker, values === scope.context);
    if (offer.templates) offer = host.contextGate.fill(offer, values);
  }
  if (args instanceof Unreadable) throw invalidArguments(name, [args]);

  let validator: SchemaValidator;
  try {
    const building = host.resource(VALIDATORS).get(offer.parameters);
    validator = building instanceof Promise ? await building : building;
  } catch (thrown) {
    throw unusableSchema(tool, thrown);
  }
  const given = invocation.indirect ? withoutRestatedPins(args, offer.pins) : args;
  const checked = checkArguments(given, offer.parameters, validator, offer.pins);
  tool.loadExecutions?.();
  const origins = host.contextGate?.follow(offer, checked.args, values, invocation);
  const kind = host.kindOf(offer.execution);
  const executor = executors.get(kind) ?? (await loadExecutor(kind));

  if (!invocation.dryRun) notePresentation(invocation.notes, offer.execution, host);
  const context = createContext(scope, tool, control, secrets, {
    args: checked.args,
    hasBigints: checked.hasBigints,
    context: values,
    origins,
    config: offer.config,
    notes: invocation.notes,
    script: offer.scriptTools && scriptAccess(scope, invocation, control, writes, offer.scriptTools),
    isRefused: checked.problems.length > 0,
    isForStep: invocation.isForStep,
    writes,
    callTool(target, targetArgs, isForStep, oversight) {
      const passed = offer.execution.type === "alias" ? origins : host.contextGate?.origins.get(targetArgs);
      const call = { ...invocation, name: target, args: targetArgs, isForStep, origins: passed };
      return callFromTool(scope, call, control, writes, oversight);
    },
    canAsk: Boolean(invocation.approve),
    variables: resolving instanceof Promise ? undefined : variables,
  });
  if (control.failure) throw control.failure;
  if (kind.isTimed) startTimer(scope, offer, control);
  const preparing = executor(offer.execution, context);
  const prepared: PreparedCall = preparing instanceof Promise ? await preparing : preparing;
  if (context.isRefused || context.problems.length > 0) refuseArguments(offer, given, checked, context);

  if (invocation.dryRun && prepared.preview) return prepared.preview();
  if ((offer.confirm || offer.execution.type === "steps") && !invocation.dryRun && host.hasPart("signIn"))
    await (await loadCallSignIns(host)).checkSignIns(offer, context);
  const beforeRun = invocation.approve?.beforeRun;
  if (beforeRun && !control.failure) invocation.approve = await control.offTheClock(() => beforeRun(offer, context));
  const beforeScript = offer.scriptTools && offer.confirm ? invocation.approve?.beforeScript : undefined;
  if ((tool.confirm || beforeScript) && !control.failure) {
    await control.offTheClock(() =>
      obtainApproval(beforeScript ?? invocation.approve, name, checked.args, plainContext(context)),
    );
  }
  if (control.failure) throw control.failure;
  return await (tool.readOnly || kind.recordsWrites ? prepared.run() : runAsWrite(prepared, context));
}

/** Work that cannot be seen into is one write, in doubt from its start. Its own failures say how far it got. */
async function runAsWrite(prepared: PreparedCall, { control, writes }: CallContext): Promise<unknown> {
  const write = writes.begin();
  write.sent();
  control.explainStops((failure) => {
    writes.toldBy(writes);
    return failure.with({ message: `${failure.message} Whatever it had changed by then stays changed.` });
  });
  try {
    return await prepared.run();
  } catch (thrown) {
    // These come from reading what the work left, so the work itself was done.
    if (thrown instanceof ToolFailure && /^(?:transform_error|invalid_response)$/.test(thrown.code)) write.accepted();
    else writes.toldBy(writes);
    throw thrown;
  }
}

function startTimer(scope: Scope, { tool, execution, longestMs }: Offer, control: CallControl): void {
  const stated = "timeoutMs" in execution ? execution.timeoutMs : undefined;
  const limit = Math.min(stated ?? scope.host.options.timeoutMs ?? longestMs ?? LIMITS.callMs, longestMs ?? Infinity);
  control.startTimer(limit, () => {
    const setting = limit === longestMs ? " (policy.code_execution.max_time)" : "";
    const message = `${tool.name} did not finish within its timeout of ${describeDuration(limit)}${setting}.`;
    return new ToolFailure("timeout", message);
  });
}

async function runTool(scope: Scope, invocation: Invocation): Promise<Outcome> {
  const control = scope.host.calls.open(invocation.signal);
  control.parent = invocation.caller;
  const writes = new WriteRecord(invocation.writes);
  const ran: { tool?: Tool } = {};
  try {
    if (control.failure) throw control.failure;
    const data = await control.race(carryOut(scope, invocation, control, writes, ran));
    writes.succeeded();
    return { data, tool: ran.tool };
  } catch (thrown) {
    if (control.failure) await scope.host.calls.released();
    return { failure: writes.explain(asFailure(thrown, "handler_error", `${invocation.name} failed`)), tool: ran.tool };
  } finally {
    control.finish();
  }
}

export function runInvocation(scope: Scope, invocation: Invocation): Promise<Outcome> {
  const chain = scope.middleware;
  const { args } = invocation;
  // What a login gives is not yet known to be secret, so middleware would see it unredacted.
  if (chain.length === 0 || args instanceof Unreadable || invocation.notes.onLoginReply)
    return runTool(scope, invocation);
  return runMiddleware(scope, chain, { ...invocation, args }, runTool);
}

function askingThrough({ ask }: Oversight, approve: CallApprover): CallApprover {
  const asking: CallApprover = (request) => ask(() => approve(request));
  return Object.assign(asking, { beforeScript: approve.beforeScript });
}

/** A call that one tool makes to another. It gives unredacted data, or throws the target's failure. */
async function callFromTool(
  scope: Scope,
  call: Invocation,
  caller: CallControl,
  callerWrites: WriteRecord,
  oversight?: Oversight,
) {
  call.secrets.include(scope.host.catalog.get(call.name));
  const { signal, writes } = oversight ?? { signal: caller.signal, writes: new WriteRecord(callerWrites) };
  const approve = call.approve && oversight ? askingThrough(oversight, call.approve) : call.approve;
  const outcome = await runInvocation(scope, { ...call, signal, approve, indirect: true, caller, writes });
  if (!outcome.failure) return outcome.data;
  if (!caller.failure && !oversight) callerWrites.toldBy(writes);
  throw new ToolFailure(outcome.failure.code, outcome.failure.message, outcome.failure);
}

/** Unlike a step, a script runs only what is on offer, and its results are redacted. */
function scriptAccess(
  scope: Scope,
  outer: Invocation,
  caller: CallControl,
  callerWrites: WriteRecord,
  tools: readonly string[],
): ScriptAccess {
  return {
    tools,
    async dispatch(name, text, ended) {
      outer.secrets.include(scope.host.catalog.get(name));
      const invocation = {
        ...outer,
        name,
        args: parseArguments(text),
        origins: undefined,
        signal: AbortSignal.any([ended, caller.signal]),
        indirect: false,
        isForStep: false,
        caller,
        writes: new WriteRecord(callerWrites),
        notes: {},
      };
      const outcome = await runInvocation(scope, invocation);
      return asText(present(outcome, invocation), budgetOf(outcome), invocation.notes);
    },
  };
}
