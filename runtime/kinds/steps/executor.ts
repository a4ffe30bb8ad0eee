import { NOBODY_TO_ASK, notRun } from "../../call/approval.js";
import type { CallContext } from "../../context/call-context.js";
import type { Executor } from "../../context/kind.js";
import { ToolFailure } from "../../core/failure.js";
import { shapeOutput } from "../../jsonata/output.js";
import type { StepsPlan } from "../../plan/project.js";
import { renderValue } from "../../templates/value-tree.js";
import { onlyReads } from "./called-tools.js";
import { withCutsOfSteps } from "./cut-steps.js";
import { reportPassedOver } from "./passed-over.js";
import { previewSteps } from "./preview.js";
import { hasResult } from "./progress.js";
import { StepRun } from "./run.js";

/** For when nobody can be asked: throws if the steps would write and then be sure to stop half done. */
function refuseStepsInAdvance({ steps }: StepsPlan, { tool: { name }, host: { catalog } }: CallContext): void {
  let hasWritten = false;
  for (const { id, tool, when } of steps) {
    const target = catalog.get(tool);
    if (hasWritten && target?.confirm && !when) throw notRun(name, `its step "${id}" (${tool}) ${NOBODY_TO_ASK}`);
    hasWritten ||= target?.readOnly !== true;
  }
}

/** The compiler refuses this too, but cannot know the tools that are registered in code. */
function refuseRepeatedWrites({ steps }: StepsPlan, { tool: { name }, host: { catalog } }: CallContext): void {
  const step = steps.find(({ until, tool }) => until && !onlyReads(tool, catalog));
  if (step)
    throw new ToolFailure(
      "blocked",
      `${name} was not run: the "until" of its step "${step.id}" would repeat ${step.tool}, which is not read-only.`,
    );
}

export const prepareSteps: Executor<StepsPlan> = (plan, context) => {
  refuseRepeatedWrites(plan, context);
  // What a later step's text would refuse is refused now, before an earlier step has changed anything.
  for (const { args, when, readsSteps, forEach } of plan.steps)
    if (args && !when && !readsSteps && !forEach) renderValue(args, context);
  return {
    preview: () => previewSteps(plan.steps, context),
    async run() {
      if (!context.canAsk) refuseStepsInAdvance(plan, context);
      const run = new StepRun(plan.steps, context);
      await run.takeAll();
      reportPassedOver(run.progress);
      const last = run.progress.states.findLast(hasResult)?.result ?? null;
      if (!plan.output) {
        context.host.watcher?.read(context, { body: run.progress.results });
        return last;
      }
      const { transform, list } = plan.output;
      const keyed = await shapeOutput(
        transform ? plan.output : { ...plan.output, list: false },
        { body: run.progress.results },
        context,
      );
      return transform
        ? withCutsOfSteps(keyed, plan, run.progress.states, context)
        : shapeOutput({ list }, { body: last }, context);
    },
  };
};
