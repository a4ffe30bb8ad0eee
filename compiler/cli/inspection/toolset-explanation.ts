import type { ToolsetGraph } from "../../../runtime/catalog/toolset-graph.js";
import { listNames } from "../../../runtime/core/names.js";
import type { OpenRegistry } from "../../../runtime/tooling/index.js";
import { toolsetState } from "./toolset-state.js";

export interface ToolsetExplanation {
  name: string;
  description?: string;
  state: string;
  /** The setting that disabled it. */
  disabledBy?: string;
  bundle: boolean;
  includes: string[];
  tools: { name: string; offered: boolean; reason?: string }[];
  /** What disabling it would take from each toolset that is not part of it. */
  takes: Record<string, string[]>;
}

export async function explainToolset(opened: OpenRegistry, name: string): Promise<ToolsetExplanation> {
  const { graph } = opened.catalog;
  const members = [...graph.members(name)].sort();
  const tools = await Promise.all(
    members.map(async (tool) => {
      const {
        offered,
        reasons: [reason],
      } = await opened.registry.explain(tool);
      return { name: tool, offered, reason: offered || !reason ? undefined : `${reason.message} ${reason.hint}` };
    }),
  );
  const removed = members.filter((tool) => graph.removes(name, tool));
  const losses = graph
    .names()
    .map((other) => [other, removed.filter((tool) => graph.members(other).has(tool))] as const);
  const { description, includes = [] } = graph.plan(name);
  const takes = Object.fromEntries(losses.filter(([other, lost]) => other !== name && lost.length > 0));
  const disabledBy = opened.selection.request.disabledToolsets.get(name);
  return {
    name,
    description,
    state: toolsetState(opened, name),
    disabledBy,
    bundle: graph.isBundle(name),
    includes,
    tools,
    takes,
  };
}

function treeLines(graph: ToolsetGraph, { name, tools }: ToolsetExplanation): string[] {
  const states = new Map(tools.map((tool) => [tool.name, tool.offered ? "offered" : `not offered: ${tool.reason}`]));
  const lines: string[] = [];
  const shown = new Set<string>();
  const stack: [toolset: string, indent: string][] = [[name, "  "]];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const [toolset, indent] = next;
    lines.push(`${indent}${toolset}/${shown.has(toolset) ? " (see above)" : ""}`);
    if (shown.has(toolset)) continue;
    shown.add(toolset);
    for (const tool of graph.ownTools(toolset).sort())
      lines.push(`${indent}  ${tool}: ${states.get(tool) ?? "excluded"}`);
    for (const included of graph.plan(toolset).includes?.toReversed() ?? []) stack.push([included, `${indent}  `]);
  }
  return lines;
}

export function describeToolset(graph: ToolsetGraph, explanation: ToolsetExplanation): string {
  const { name, description, state, disabledBy, bundle, takes } = explanation;
  const { enableWhenEnv, config = [] } = graph.plan(name);
  const losses = Object.entries(takes).map(([other, tools]) => `    from ${other}: ${listNames(tools)}`);
  return [
    `Toolset ${name} is ${state}${disabledBy ? ` by ${disabledBy}` : ""}.${description ? ` ${description}` : ""}`,
    ...(state === "not enabled" ? [`  Enable it with --toolset ${name} (enabledToolsets).`] : []),
    ...treeLines(graph, explanation),
    ...config.map(
      ([tool, key, value]) => `  When enabled by a selection, it sets ${tool}.${key} to ${JSON.stringify(value)}.`,
    ),
    ...(enableWhenEnv ? [`  It joins any selection while ${enableWhenEnv} is set.`] : []),
    ...(bundle ? ["  It is a bundle, so disabling it spares the core tools."] : []),
    losses.length > 0
      ? `  Disabling it ${state === "disabled" ? "takes" : "would take"}:\n${losses.join("\n")}`
      : "  Disabling it takes nothing from other toolsets.",
  ].join("\n");
}
