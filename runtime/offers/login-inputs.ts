import { allVariablesOf, isCodeTool, lineageOf, type Tool } from "../catalog/tool.js";
import { NO_CONTEXT } from "../context/values.js";
import { readVariable } from "../core/environment.js";
import { contextUseOf } from "../plan/context-use.js";
import { toolsUsedBy } from "../plan/uses.js";
import { PROBE_CACHE } from "./probe-cache.js";
import type { Scope } from "./scope.js";

/** A login's tool and those that it uses, with all that may make it log in as someone else in another view or call. */
export function loginInputs(
  { host, env, selection }: Scope,
  login: string,
  context = NO_CONTEXT,
): { tools: Tool[]; values: unknown[] } {
  const [names, tools, values] = [new Set([login]), [] as Tool[], [] as unknown[]];
  const plans: unknown[] = [];
  for (const name of names) {
    const tool = host.catalog.get(name);
    if (!tool) continue;
    tools.push(tool);
    for (const variable of allVariablesOf(tool)) values.push(readVariable(env, variable));
    for (const pinned of lineageOf(tool))
      for (const [key, { value, template }] of selection.config().settings.get(pinned) ?? []) {
        values.push([key, value]);
        plans.push(template);
      }
    plans.push(tool.executions, Object.values(tool.pinned?.templates ?? {}));
    for (const execution of tool.executions) {
      // Code may read any variable.
      if (execution.type === "handler") values.push(host.resource(PROBE_CACHE).identify(env));
      const { needs, may } = toolsUsedBy(execution);
      for (const used of [...needs, ...may]) names.add(used);
    }
  }
  if (context !== NO_CONTEXT) {
    const use = contextUseOf(plans);
    const readsAll = use.readsMore || tools.some(isCodeTool);
    const read = Object.keys(context).filter((name) => readsAll || use.names.has(name));
    for (const name of read.sort()) values.push({ [name]: context[name] });
  }
  return { tools, values };
}
