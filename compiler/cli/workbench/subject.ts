import { isRecord } from "../../../runtime/core/json/value.js";
import type { ExecutionPlan, ProjectPlan } from "../../../runtime/plan/project.js";
import type { Opener } from "../../testing/run-test.js";
import { replay, type Trial } from "../../testing/trial.js";

/** What a transform is run on. With `isItem`, `value` is a list, and it is run on each item. */
export interface Subject {
  value: unknown;
  isItem: boolean;
}

const givesItems = (plan: ExecutionPlan) => plan.type === "http" && Boolean(plan.pagination ?? plan.stream);

export const valuesIn = ({ value, isItem }: Subject) => (isItem ? (value as unknown[]) : [value]);

/** Undefined if the call ended before its tool had data. */
export async function subjectOf(
  { raw, kept }: Pick<Trial, "raw" | "kept">,
  project: ProjectPlan,
  open: Opener,
): Promise<Subject | undefined> {
  const reply = raw.findLast(({ tool }) => tool === kept.tool);
  const tool = project.tools.find(({ name }) => name === kept.tool);
  if (!reply || !tool) return undefined;
  const whole = { value: reply.body ?? null, isItem: false };
  if (!tool.executions.some(givesItems)) return whole;
  // Only the runtime knows where a page's items are, and with no transform it gives them as they came.
  const executions = tool.executions.map((plan) => ({ ...plan, output: { ...plan.output, transform: undefined } }));
  const tools = project.tools.map((other) => (other === tool ? { ...tool, executions } : other));
  const { result } = await replay(kept, { ...project, tools } as ProjectPlan, open);
  const items = result.ok && isRecord(result.data) ? result.data.items : undefined;
  return Array.isArray(items) ? { value: items, isItem: true } : whole;
}
