import { type CallContext, plainContext } from "../context/call-context.js";
import { asFailure, messageOf, ToolFailure } from "../core/failure.js";
import { withPlainNumbers } from "../core/json/exact-numbers.js";
import type { Fields } from "../core/json/value.js";
import type { ExpressionPlan } from "../plan/project.js";
import type { Job } from "../platform/worker-protocol.js";
import { type Bindings, compilePlan, DEFERRED, type LoweredRun } from "./lowered/run.js";

const LONGEST_ON_THREAD_MS = 50;

/** What an expression sees: `$`, `$status` and `$headers`. */
export interface Subject {
  body: unknown;
  status?: number;
  headers?: Fields;
}

/** Only a function can take text apart, and a function is called by brackets after a name, or by `~>`. */
export const canCutText = (source: string) => /\$[^\s$(),.]*\s*\(|[)}\]/]\s*\(|\/[im]+\s*\(|~>/.test(source);

async function interpret(
  plan: ExpressionPlan,
  role: string,
  { body, status, headers }: Subject,
  context: CallContext,
  mode: Pick<Job, "asList" | "each">,
): Promise<unknown> {
  let json = "";
  try {
    const values = plan.contextUse && plainContext(context);
    json = JSON.stringify([body, { args: withPlainNumbers(context.args), status, headers, context: values }]);
    const result = await context.host
      .resource(context.host.part("jsonata"))
      .run(
        { source: plan.jsonata, lowered: plan.lowered, json, fixedDate: context.control.clock.fixedDate, ...mode },
        context.control,
      );
    return result === undefined ? undefined : JSON.parse(result);
  } catch (thrown) {
    const lead = `The ${role} of ${context.tool.name} failed`;
    // Only the interpreter's own errors have a place, and they quote values, which may be pieces of a secret.
    const place = / \(at character \d+\)$/.exec(messageOf(thrown))?.[0];
    if (place && canCutText(plan.jsonata) && context.secrets.occurIn(json))
      throw new ToolFailure("transform_error", `${lead}${place}. The cause is not shown, as its input holds a secret.`);
    throw asFailure(thrown, "transform_error", lead);
  }
}

/** Closures are built on an expression's first use. They hold no state, so registries may share them. */
const closures = new WeakMap<ExpressionPlan, LoweredRun>();

function loweredRun(plan: ExpressionPlan): LoweredRun {
  let run = closures.get(plan);
  if (!run) {
    run = plan.lowered === undefined ? () => DEFERRED : compilePlan(plan.lowered);
    closures.set(plan, run);
  }
  return run;
}

function bindingsOf({ contextUse }: ExpressionPlan, { status, headers }: Subject, call: CallContext): Bindings {
  const { args, hasBigints } = call;
  return {
    args: hasBigints ? withPlainNumbers(args) : args,
    status,
    headers,
    context: contextUse && plainContext(call),
  };
}

/**
 * The expression's value, or undefined for no match. `role` names it in an error.
 * It is a promise only if the interpreter is needed: JSON data never is one.
 */
export function evaluateExpression(
  plan: ExpressionPlan,
  role: string,
  subject: Subject,
  context: CallContext,
  asList = false,
): unknown {
  const value = loweredRun(plan)(subject.body, bindingsOf(plan, subject, context), asList);
  return value === DEFERRED ? interpret(plan, role, subject, context, { asList }) : value;
}

/** The expression's value for each item, with undefined for no match. */
export async function evaluateEach(
  plan: ExpressionPlan,
  role: string,
  items: unknown[],
  subject: Subject,
  context: CallContext,
): Promise<unknown[]> {
  const [run, bindings] = [loweredRun(plan), bindingsOf(plan, subject, context)];
  const values: unknown[] = [];
  // Each run has a budget of its own, so the runs together need one too.
  const deadline = performance.now() + LONGEST_ON_THREAD_MS;
  for (const item of items) {
    const value = performance.now() < deadline ? run(item, bindings, false) : DEFERRED;
    if (value === DEFERRED) break;
    values.push(value);
  }
  if (values.length < items.length) {
    const rest = await interpret(plan, role, { ...subject, body: items.slice(values.length) }, context, {
      asList: false,
      each: true,
    });
    for (const [value] of rest as unknown[][]) values.push(value);
  }
  if (role === "transform") context.host.watcher?.transformed(context, plan, items, values);
  return values;
}

/** The values of `$expr`s over `data`. */
export function computeValues(
  expressions: readonly ExpressionPlan[],
  context: CallContext,
  data = context.args,
): Promise<unknown[]> {
  const subject = { body: withPlainNumbers(data) };
  return Promise.all(expressions.map((plan) => evaluateExpression(plan, "$expr", subject, context)));
}
