// All that generated modules import. Modules in the field depend on it: add to it, never change it.

import type { Tool } from "../catalog/tool.js";
import type { ContextValues, Registry, RegistryOptions, SignInRegistry, ToolSchema } from "../core/api.js";
import { cloneJson } from "../core/json/value.js";
import type { LayoutPlan, ToolPlan } from "../plan/project.js";
import { openRegistry } from "../registry/registry.js";
import { ALL_PARTS } from "./all-parts.js";
import type { Part } from "./parts.js";

export { PLAN_REVISION } from "../plan/revision.js";
export * from "./parts.js";
export type { Registry, RegistryOptions, SignInRegistry, ToolSchema };

export interface Project<Args, Results, Name extends string, Context = ContextValues> {
  schemas: Record<Name, ToolSchema>;
  createRegistry(options?: RegistryOptions<Context>): SignInRegistry<Args, Results, Context>;
}

/**
 * Plans travel as JSON text, which loads faster than object literals and keeps keys such as `__proto__`. First comes
 * the tool with outlines for executions, then the rest of each execution, which is parsed by the tool's first call.
 */
type ToolTexts = readonly [outline: string, executions: string];

function readTool(texts: ToolTexts): ToolPlan {
  const tool = JSON.parse(texts[0]) as ToolPlan & Tool;
  tool.loadExecutions = () => {
    for (const [index, details] of (JSON.parse(texts[1]) as object[]).entries())
      Object.assign(tool.executions[index] ?? {}, details);
    tool.loadExecutions = undefined;
  };
  return tool;
}

export function loadPlans<Args, Results, Name extends string, Context = ContextValues>(
  used: readonly Part[],
  layout: string,
  tools: readonly ToolTexts[],
): Project<Args, Results, Name, Context> {
  const project = { layout: JSON.parse(layout) as LayoutPlan, tools: tools.map(readTool) };
  const parts = Object.assign({}, ...used);
  const schemas: Record<string, ToolSchema> = {};
  for (const tool of project.tools) {
    if (!tool.internal)
      schemas[tool.name] = { name: tool.name, description: tool.description, parameters: cloneJson(tool.parameters) };
  }
  return {
    schemas,
    createRegistry: (options) =>
      openRegistry(options as RegistryOptions, project, parts) as SignInRegistry<Args, Results, Context>,
  };
}

/** For modules of plan revision 1, which name no parts. */
export function loadProject<Args, Results, Name extends string>(
  layout: string,
  tools: readonly ToolTexts[],
): Project<Args, Results, Name> {
  return loadPlans([ALL_PARTS], layout, tools);
}
