import type { CallContext } from "../../context/call-context.js";
import { describeDuration } from "../../core/quantities.js";
import type { StepPlan } from "../../plan/project.js";
import { onlyReads } from "./called-tools.js";
import { argumentsOf, itemsOf } from "./inputs.js";
import { Allowance, concurrencyOf, DEFAULT_EVERY_MS, DEFAULT_MAX_ITEMS } from "./limits.js";

/** Only the first request can be known without sending one. */
async function previewFirst(step: StepPlan, context: CallContext): Promise<{ items?: number; request?: unknown }> {
  const items = step.forEach && (await itemsOf(step.forEach, {}, context)).real;
  if (items) new Allowance().admit(step, items.length);
  if (items?.length === 0) return { items: 0 };
  const request = await context.callTool(step.tool, await argumentsOf(step, {}, context, items?.[0]), false);
  return { items: items?.length, request };
}

export async function previewSteps(steps: readonly StepPlan[], context: CallContext): Promise<unknown> {
  const { catalog } = context.host;
  const first = steps[0] && !steps[0].when ? await previewFirst(steps[0], context) : undefined;
  const isWrite = ({ tool }: StepPlan) => !onlyReads(tool, catalog);
  const waitsFor = (step: StepPlan, earlier: StepPlan) =>
    isWrite(step) || isWrite(earlier) || step.after?.includes(earlier.id);
  return {
    type: "steps",
    steps: steps.map((step, index) => ({
      id: step.id,
      tool: step.tool,
      after: step.after && steps.slice(0, index).flatMap((earlier) => (waitsFor(step, earlier) ? earlier.id : [])),
      when: step.when?.jsonata,
      ...(step.forEach && {
        for_each: step.forEach.jsonata,
        max_items: step.maxItems ?? DEFAULT_MAX_ITEMS,
        concurrency: concurrencyOf(step, catalog),
      }),
      ...(step.until && { until: step.until.jsonata, every: describeDuration(step.everyMs ?? DEFAULT_EVERY_MS) }),
      ...(step.continuesOnError && { on_error: "continue" }),
      ...(index === 0 && first),
    })),
  };
}
