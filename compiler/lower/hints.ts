import type { ExecutionPlan, ToolPlan } from "../../runtime/plan/project.js";
import { toolsUsedBy } from "../../runtime/plan/uses.js";
import { field, flagOf, type Node } from "../source/nodes.js";
import type { Hints } from "./context/kind.js";
import { kindOf } from "./kinds/table.js";
import type { LoweredTool } from "./tool.js";

export function statedHintsOf(tool: Node): Hints {
  return { readOnly: flagOf(field(tool, "read_only")), destructive: flagOf(field(tool, "destructive")) };
}

/** What the author stated, or else what follows from what each execution does. */
export function hintsOf(
  { readOnly, destructive }: Hints,
  executions: readonly ExecutionPlan[],
  hintsOfTool: (name: string) => Hints = () => ({}),
): Hints {
  const parts = executions.flatMap((execution) => kindOf(execution).hints(execution, hintsOfTool));
  return {
    readOnly: (readOnly ?? (!destructive && parts.every((part) => part.readOnly))) || undefined,
    destructive: (destructive ?? (!readOnly && parts.some((part) => part.destructive))) || undefined,
  };
}

/** Longer chains of steps are refused, which also bounds this recursion. */
export const DEEPEST_STEPS = 64;

const needsTools = ({ executions }: ToolPlan) =>
  executions.some((execution) => toolsUsedBy(execution).needs.length > 0);

/** The tools' plans, with the hints that could not be known file by file. */
export function withStepHints(tools: ReadonlyMap<string, LoweredTool>): ToolPlan[] {
  const known = new Map<string, Hints>();
  const resolve = (name: string, depth: number): Hints => {
    const tool = tools.get(name);
    if (!tool || !needsTools(tool.plan) || depth > DEEPEST_STEPS) return tool?.plan ?? {};
    if (!known.has(name))
      known.set(name, {}).set(
        name,
        hintsOf(tool.statedHints, tool.plan.executions, (used) => resolve(used, depth + 1)),
      );
    return known.get(name) ?? {};
  };
  return [...tools].map(([name, { plan }]) => (needsTools(plan) ? { ...plan, ...resolve(name, 0) } : plan));
}
