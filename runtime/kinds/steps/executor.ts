import { invalidArguments, type Problem } from "../../arguments/problems.js";
import { NOBODY_TO_ASK, notRun } from "../../call/approval.js";
import type { CallContext } from "../../context/call-context.js";
import type { Executor } from "../../context/kind.js";
import type { Arguments } from "../../core/api.js";
import { asFailure, ToolFailure } from "../../core/failure.js";
import { withPlainNumbers } from "../../core/json/exact-numbers.js";
import { type Fields, isRecord } from "../../core/json/value.js";
import { computeValues, evaluateExpression } from "../../jsonata/evaluate.js";
import { Masked, realOf, shownOf } from "../../jsonata/masked.js";
import { evaluateMasked } from "../../jsonata/masking.js";
import { isTrue, shapeOutput } from "../../jsonata/output.js";
import type { ExpressionPlan, StepPlan, StepsPlan } from "../../plan/project.js";
import { renderValue } from "../../templates/value-tree.js";

/** The real values. They are worked out on redacted input too, so that redaction learns the pieces that they cut. */
async function computeFor(expressions: ExpressionPlan[], data: Fields, context: CallContext): Promise<unknown[]> {
  const subject = { body: withPlainNumbers(data) };
  const values = await evaluateMasked(expressions, subject, { ...context, isForStep: true }, ({ body }, seen) =>
    computeValues(expressions, seen, body as Fields),
  );
  return realOf(values) as unknown[];
}

async function argumentsOf(step: StepPlan, results: Fields, context: CallContext): Promise<Arguments> {
  const data = { ...context.args, steps: results };
  const problems: Problem[] = [];
  const computed = step.expressions && (await computeFor(step.expressions, data, context));
  const args = (step.args && renderValue(step.args, { args: data, env: context.env, problems, computed })) ?? {};
  if (problems.length > 0) throw invalidArguments(step.tool, problems);
  if (isRecord(args)) return args;
  throw new ToolFailure("transform_error", "Its args are not an object.");
}

async function isWanted({ when }: StepPlan, results: Fields, context: CallContext): Promise<boolean> {
  return (
    !when ||
    isTrue(
      await evaluateExpression(
        when,
        '"when"',
        { body: { args: withPlainNumbers(context.args), steps: results } },
        context,
      ),
    )
  );
}

class StepRun {
  /** By step. A result is `Masked` if an expression has worked on a secret. */
  readonly #results: Fields = {};
  last: unknown = null;

  constructor(readonly context: CallContext) {}

  #resultsAs(choose: (result: unknown) => unknown): Fields {
    return Object.fromEntries(Object.entries(this.#results).map(([id, result]) => [id, choose(result)]));
  }

  get results(): unknown {
    const isMasked = Object.values(this.#results).some((result) => result instanceof Masked);
    return isMasked ? new Masked(this.#resultsAs(shownOf), this.#resultsAs(realOf)) : this.#results;
  }

  /** A failure names its step and those already done, so that the caller knows what state things are in. */
  #locate(failure: ToolFailure, step: StepPlan): ToolFailure {
    const done = Object.keys(this.#results);
    const progress = done.length > 0 ? `after ${done.join(", ")} had been done` : "before any other was done";
    return failure.with({ message: `Step "${step.id}" (${step.tool}) failed, ${progress}: ${failure.message}` });
  }

  async take(step: StepPlan): Promise<void> {
    const { control, callTool } = this.context;
    const earlier = realOf(this.results) as Fields;
    const endExplaining = control.explainStops((failure) => this.#locate(failure, step));
    try {
      if (!(await isWanted(step, earlier, this.context))) return;
      this.last = await callTool(step.tool, await argumentsOf(step, earlier, this.context), true);
      this.#results[step.id] = this.last;
    } catch (thrown) {
      throw control.failure ?? this.#locate(asFailure(thrown, "handler_error", "It broke"), step);
    } finally {
      endExplaining();
    }
  }
}

/** Only the first request can be known without sending one. */
async function preview({ steps }: StepsPlan, context: CallContext): Promise<unknown> {
  const [first] = steps;
  const request =
    first && !first.when ? await context.callTool(first.tool, await argumentsOf(first, {}, context), false) : undefined;
  return {
    type: "steps",
    steps: steps.map(({ id, tool, when }, index) => ({
      id,
      tool,
      when: when?.jsonata,
      request: index === 0 ? request : undefined,
    })),
  };
}

/** For when nobody can be asked: throws if the steps would write and then be sure to stop half done. */
function refuseStepsInAdvance({ steps }: StepsPlan, { tool: { name }, host: { catalog } }: CallContext): void {
  let hasWritten = false;
  for (const { id, tool, when } of steps) {
    const target = catalog.get(tool);
    if (hasWritten && target?.confirm && !when) throw notRun(name, `its step "${id}" (${tool}) ${NOBODY_TO_ASK}`);
    hasWritten ||= target?.readOnly !== true;
  }
}

export const prepareSteps: Executor<StepsPlan> = (plan, context) => {
  // What a later step's text would refuse is refused now, before an earlier step has changed anything.
  for (const { args, when, readsSteps } of plan.steps) if (args && !when && !readsSteps) renderValue(args, context);
  return {
    preview: () => preview(plan, context),
    async run() {
      if (!context.canAsk) refuseStepsInAdvance(plan, context);
      const run = new StepRun(context);
      for (const step of plan.steps) await run.take(step);
      if (!plan.output) return run.last;
      const { transform, list } = plan.output;
      const keyed = await shapeOutput(
        transform ? plan.output : { ...plan.output, list: false },
        { body: run.results },
        context,
      );
      return transform ? keyed : shapeOutput({ list }, { body: run.last }, context);
    },
  };
};
