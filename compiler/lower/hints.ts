import type { ExecutionPlan, ToolPlan } from "../../runtime/plan/project.js";
import { field, flagOf, type Node } from "../source/nodes.js";
import type { LoweredTool } from "./tool.js";

export type Hints = Pick<ToolPlan, "readOnly" | "destructive">;

export function statedHintsOf(tool: Node): Hints {
  return { readOnly: flagOf(field(tool, "read_only")), destructive: flagOf(field(tool, "destructive")) };
}

/** What the author stated, or else what follows from the methods, and from the tools that steps call. */
export function hintsOf(
  { readOnly, destructive }: Hints,
  executions: readonly ExecutionPlan[],
  hintsOfTool: (name: string) => Hints = () => ({}),
): Hints {
  const parts = executions.flatMap((execution): Hints[] => {
    if (execution.type === "steps") return execution.steps.map(({ tool }) => hintsOfTool(tool));
    if (execution.type === "command") return [{ destructive: execution.sandbox }];
    if (execution.type === "file")
      return [
        {
          readOnly: ["read", "search", "list"].includes(execution.op),
          destructive: execution.op === "delete" || execution.op === "write",
        },
      ];
    const method = execution.type === "http" ? execution.method : "GET";
    return [{ readOnly: ["GET", "HEAD", "OPTIONS"].includes(method), destructive: method === "DELETE" }];
  });
  return {
    readOnly: (readOnly ?? (!destructive && parts.every((part) => part.readOnly))) || undefined,
    destructive: (destructive ?? (!readOnly && parts.some((part) => part.destructive))) || undefined,
  };
}

/** Longer chains of steps are refused, which also bounds this recursion. */
export const DEEPEST_STEPS = 64;

/** The tools' plans, with the hints that could not be known file by file. */
export function withStepHints(tools: ReadonlyMap<string, LoweredTool>): ToolPlan[] {
  const known = new Map<string, Hints>();
  const resolve = (name: string, depth: number): Hints => {
    const tool = tools.get(name);
    if (!tool || tool.stepUses.length === 0 || depth > DEEPEST_STEPS) return tool?.plan ?? {};
    if (!known.has(name))
      known.set(name, {}).set(
        name,
        hintsOf(tool.statedHints, tool.plan.executions, (used) => resolve(used, depth + 1)),
      );
    return known.get(name) ?? {};
  };
  return [...tools].map(([name, { plan, stepUses }]) =>
    stepUses.length > 0 ? { ...plan, ...resolve(name, 0) } : plan,
  );
}
