import type { ToolPlan } from "../../runtime/plan/project.js";

/** The keys of a toolset's `config` that mean something for this tool, besides its parameters. */
export function settingsFor({ executions }: ToolPlan): string[] {
  const settings = executions.flatMap((execution) => {
    if (execution.type === "file") return ["allowed_extensions"];
    if (execution.type !== "command") return [];
    const [program] = execution.argv;
    return program && "const" in program ? ["packages"] : ["allowed_commands", "packages"];
  });
  return [...new Set(settings)];
}
