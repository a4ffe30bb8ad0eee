import type { Arguments, AvailabilityCheck, HandlerContext, SchemaOverride } from "../core/api.js";
import { hasSecretName } from "../core/environment.js";
import { variablesOf } from "../plan/by-variables.js";
import type { ExecutionPlan, ToolPlan } from "../plan/project.js";

export interface HandlerExecution {
  type: "handler";
  run(args: Arguments, context: HandlerContext): unknown;
}

export interface AliasExecution {
  type: "alias";
  target: string;
  args: Arguments;
  description?: string;
  /** In an offer: the arguments that the original has pinned already. */
  pinnedByTarget?: string[];
}

export type Execution = ExecutionPlan | HandlerExecution | AliasExecution;

/** A compiled tool, or one made in code. Compiled ones are shared between registries, so none is ever altered. */
export interface Tool extends Omit<ToolPlan, "executions"> {
  executions: readonly Execution[];
  /** `identity` is what tools that share one check have in common. */
  codeCheck?: { run: AvailabilityCheck; identity: object };
  schemaOverride?: SchemaOverride;
  /** A generated module's executions start as outlines, which is all that a listing needs. This fills them in. */
  loadExecutions?: (() => void) | undefined;
}

export function aliasOf(tool: Tool | undefined): AliasExecution | undefined {
  const execution = tool?.executions[0];
  return execution?.type === "alias" ? execution : undefined;
}

/** Its name, and those of the tools that it extends, nearest first. */
export function lineageOf({ name, bases = [] }: Tool): string[] {
  return [name, ...bases];
}

export function isCodeTool(tool: Tool | undefined): boolean {
  return tool?.executions[0]?.type === "handler";
}

/** The variables that a tool needs, which are known without loading its executions. */
export function requiredVariablesOf({ requires = [], executions }: Tool): string[] {
  return requires.concat(...executions.map((execution) => ("requires" in execution && execution.requires) || []));
}

/** Those, and the optional ones. */
export function allVariablesOf(tool: Tool): string[] {
  tool.loadExecutions?.();
  const planned = tool.executions.filter(({ type }) => type !== "alias");
  return [...requiredVariablesOf(tool), ...variablesOf([planned, tool.checks])];
}

/** The name is judged here too, as the compiler that built a module may have known fewer names. */
export function isSecretOf(tool: Tool, name: string): boolean {
  return tool.secrets?.includes(name) || (hasSecretName(name) && !tool.public?.includes(name));
}
