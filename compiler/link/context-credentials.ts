// Finds the values of the context that some tool sends as a credential, by itself or through a pin or a step.
import { credentialsOf, type ValuesRead, valuesSentIn } from "../../runtime/plan/credential-use.js";
import type { ExpressionPlan, LayoutPlan, ToolPlan, ValuePlan } from "../../runtime/plan/project.js";

/** What goes into the part of a value that lies at this path. */
function sourcesAt(plan: ValuePlan | undefined, path: string[], expressions?: ExpressionPlan[]): ValuesRead {
  if (plan && "map" in plan && path.length > 0)
    return sourcesAt(plan.map.find(([key]) => key === path[0])?.[1], path.slice(1), expressions);
  const read = valuesSentIn(plan, expressions);
  if (!plan || !("value" in plan) || "helper" in plan.value) return read;
  const deeper = (start: string[]) => [...start, ...path];
  return { args: read.args.map(deeper), context: read.context.map(deeper) };
}

const distinct = (paths: string[][]) => [...new Map(paths.map((path) => [JSON.stringify(path), path])).values()];

/** The layout, with `credentials` in the declarations that hold any. */
export function withContextCredentials(layout: LayoutPlan, tools: readonly ToolPlan[]): LayoutPlan {
  if (!layout.context) return layout;
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const settings = Object.values(layout.toolsets ?? {}).flatMap(({ config = [] }) => config);
  const known = new Map<string, string[][]>();
  const found: string[][] = [];

  function credentialArguments(name: string): string[][] {
    const tool = byName.get(name);
    if (!tool || known.has(name)) return known.get(name) ?? [];
    // A cycle of steps has been reported.
    known.set(name, []);
    const reads = tool.executions.flatMap((execution) => {
      if (execution.type !== "steps") return credentialsOf(execution);
      return execution.steps.flatMap(({ tool, args, expressions }) =>
        credentialArguments(tool).map((path) => sourcesAt(args, path, expressions)),
      );
    });
    const args = distinct(reads.flatMap((read) => read.args));
    const lineage = [name, ...(tool.bases ?? [])];
    const pins = [
      ...Object.entries(tool.pinned?.templates ?? {}),
      ...settings.flatMap(([pinned, key, , plan]) => (lineage.includes(pinned) ? [[key, plan] as const] : [])),
    ];
    for (const [key, plan] of pins)
      for (const [first, ...fields] of args) if (first === key) reads.push(sourcesAt(plan, fields));
    found.push(...reads.flatMap((read) => read.context));
    known.set(name, args);
    return args;
  }

  for (const { name } of tools) credentialArguments(name);
  const declarations = Object.entries(layout.context).map(([name, declaration]) => {
    const credentials = distinct(found.flatMap(([first, ...fields]) => (first === name ? [fields] : [])));
    return [name, credentials.length > 0 ? { ...declaration, credentials } : declaration];
  });
  return { ...layout, context: Object.fromEntries(declarations) };
}
