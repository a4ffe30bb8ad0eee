// What a step works out from the arguments and from earlier results: whether it runs, its items, and its own arguments.
import { invalidArguments, type Problem } from "../../arguments/problems.js";
import type { CallContext } from "../../context/call-context.js";
import type { Arguments } from "../../core/api.js";
import { ToolFailure } from "../../core/failure.js";
import { withPlainNumbers } from "../../core/json/exact-numbers.js";
import { type Fields, isRecord, leavesOf } from "../../core/json/value.js";
import { computeValues, evaluateExpression } from "../../jsonata/evaluate.js";
import { Masked, mapParts, realOf, shownOf } from "../../jsonata/masked.js";
import { evaluateMasked } from "../../jsonata/masking.js";
import { isTrue } from "../../jsonata/output.js";
import type { ExpressionPlan, StepPlan } from "../../plan/project.js";
import { renderValue } from "../../templates/value-tree.js";

/** A list or an object whose parts may be `Masked`, as one value that is so if any is. */
export function joinMasked(parts: Fields | unknown[]): unknown {
  const isMasked = Object.values(parts).some((part) => part instanceof Masked);
  return isMasked ? new Masked(mapParts(parts, shownOf), mapParts(parts, realOf)) : parts;
}

export function onlyNamed(fields: Fields, names: readonly string[]): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => names.includes(name)));
}

/** The real values. They are worked out on redacted input too, so that redaction learns the pieces that they cut. */
async function computeFor(expressions: ExpressionPlan[], data: Fields, context: CallContext): Promise<unknown[]> {
  const subject = { body: withPlainNumbers(data) };
  const values = await evaluateMasked(expressions, subject, { ...context, isForStep: true }, ({ body }, seen) =>
    computeValues(expressions, seen, body as Fields),
  );
  return realOf(values) as unknown[];
}

/** `item` is given in a loop. Its expressions get only what they name, or each item would cost as much as the whole list. */
export async function argumentsOf(
  step: StepPlan,
  results: unknown,
  context: CallContext,
  item?: unknown,
): Promise<Arguments> {
  const { names, forEach, expressions } = step;
  const named = (fields: Fields) => (names ? onlyNamed(fields, names) : fields);
  const given = named(context.args);
  const data = { ...given, steps: named(realOf(results) as Fields), ...(forEach && { item }) };
  const problems: Problem[] = [];
  const computed = expressions && (await computeFor(expressions, data, { ...context, args: given }));
  const input = {
    args: data,
    env: context.env,
    context: context.context,
    origins: context.origins,
    problems,
    computed,
  };
  const args = (step.args && renderValue(step.args, input)) ?? {};
  context.host.contextGate?.refuseProblems({ tool: context.tool }, problems);
  if (problems.length > 0) throw invalidArguments(step.tool, problems);
  if (!isRecord(args)) throw new ToolFailure("transform_error", "Its args are not an object.");
  if (step.args) context.host.contextGate?.origins.set(args, [{ plan: step.args, input }]);
  return args;
}

export async function isWanted({ when }: StepPlan, results: unknown, context: CallContext): Promise<boolean> {
  if (!when) return true;
  const body = { args: withPlainNumbers(context.args), steps: realOf(results) };
  return isTrue(await evaluateExpression(when, '"when"', { body }, context));
}

/** JSONata sees a big integer as text. One that came from the arguments is a number again in an item. */
function withBigintsOf(args: Arguments, items: unknown[]): unknown[] {
  const leaves = new Set(leavesOf(args));
  const digits = new Set([...leaves].flatMap((leaf) => (typeof leaf === "bigint" ? String(leaf) : [])));
  const restore = (value: unknown): unknown =>
    typeof value === "string" && digits.has(value) && !leaves.has(value) ? BigInt(value) : mapParts(value, restore);
  return items.map(restore);
}

export interface Items {
  real: unknown[];
  /** As a message may name them. Absent if a secret decided which they are. */
  shown: unknown[] | undefined;
}

export async function itemsOf(forEach: ExpressionPlan, results: unknown, context: CallContext): Promise<Items> {
  const body = joinMasked({ args: withPlainNumbers(context.args), steps: results });
  const value = await evaluateMasked([forEach], { body }, { ...context, isForStep: true }, (subject, seen) =>
    evaluateExpression(forEach, '"for_each"', subject, seen, true),
  );
  const asList = (found: unknown) =>
    Array.isArray(found) ? found : found === undefined || found === null ? [] : [found];
  const [real, shown] = [asList(realOf(value)), asList(shownOf(value))];
  return {
    real: context.hasBigints ? withBigintsOf(context.args, real) : real,
    shown: shown.length === real.length ? shown : undefined,
  };
}
