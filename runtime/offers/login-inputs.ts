import { allVariablesOf, lineageOf, type Tool } from "../catalog/tool.js";
import { readVariable } from "../core/environment.js";
import { toolsUsedBy } from "../plan/uses.js";
import { PROBE_CACHE } from "./probe-cache.js";
import type { Scope } from "./scope.js";

/** A login's tool and those that it uses, with all that may make it log in as someone else in another view. */
export function loginInputs({ host, env, selection }: Scope, login: string): { tools: Tool[]; values: unknown[] } {
  const [names, tools, values] = [new Set([login]), [] as Tool[], [] as unknown[]];
  for (const name of names) {
    const tool = host.catalog.get(name);
    if (!tool) continue;
    tools.push(tool);
    for (const variable of allVariablesOf(tool)) values.push(readVariable(env, variable));
    for (const pinned of lineageOf(tool))
      for (const [key, { value }] of selection.config().settings.get(pinned) ?? []) values.push([key, value]);
    for (const execution of tool.executions) {
      // Code may read any variable.
      if (execution.type === "handler") values.push(host.resource(PROBE_CACHE).identify(env));
      const { needs, may } = toolsUsedBy(execution);
      for (const used of [...needs, ...may]) names.add(used);
    }
  }
  return { tools, values };
}
