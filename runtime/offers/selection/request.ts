import { meansEveryToolset, type ToolsetGraph } from "../../catalog/toolset-graph.js";
import type { ViewOptions } from "../../core/api.js";
import { getOwn } from "../../core/json/value.js";
import { suggest } from "../../core/names.js";
import type { LayoutPlan } from "../../plan/project.js";

export const ENABLED_SETTING = "enabledToolsets (--toolset)";
export const DISABLED_TOOLS_SETTING = "disabledTools (--disable-tool)";
const DISABLED_SETTING = "disabledToolsets (--disable-toolset)";
const FILE_SETTING = "disabled_toolsets in toolsets.yaml";

/** A selection that names something unknown or contradicts itself. */
export class SelectionError extends Error {
  override readonly name = "SelectionError";
}

/** Selection options with their names checked and their aliases resolved. */
export interface SelectionRequest {
  /** Absent when nothing was asked for, which selects every tool. */
  enabled?: { toolsets: string[]; setting: string };
  /** Each disabled toolset, with the setting that disabled it. */
  disabledToolsets: Map<string, string>;
  disabledTools: string[];
}

function nameList(value: unknown, option: string): string[] {
  if (value === undefined || value === null) return [];
  const names: unknown[] = value instanceof Set || Array.isArray(value) ? [...value] : [value];
  if (names.every((name) => typeof name === "string")) return names;
  throw new SelectionError(`${option} must be a list of names.`);
}

function toolsetList(graph: ToolsetGraph, value: unknown, setting: string): string[] {
  return nameList(value, setting).map((name) => {
    const toolset = meansEveryToolset(name) ? "all" : graph.canonical(name);
    if (toolset !== undefined) return toolset;
    const advice = graph.toolNames.has(name)
      ? `"${name}" is a tool, not a toolset.`
      : suggest(name, graph.namesAndAliases(), "toolsets");
    throw new SelectionError(`Unknown toolset "${name}" in ${setting}. ${advice}`);
  });
}

function toolList(graph: ToolsetGraph, value: unknown): string[] {
  return nameList(value, DISABLED_TOOLS_SETTING).map((name) => {
    if (graph.hasTool(name)) return name;
    const advice = graph.canonical(name)
      ? `"${name}" is a toolset: use ${DISABLED_SETTING}.`
      : suggest(name, graph.toolNames, "tools");
    throw new SelectionError(`Unknown tool "${name}" in ${DISABLED_TOOLS_SETTING}. ${advice}`);
  });
}

function enabledBy(options: ViewOptions, graph: ToolsetGraph, layout: LayoutPlan): SelectionRequest["enabled"] {
  const { enabledToolsets, platform } = options;
  const platformToolsets = platform ? getOwn(layout.platforms, platform) : undefined;
  if (platform && !platformToolsets) {
    const advice = suggest(platform, Object.keys(layout.platforms ?? {}), "platforms");
    throw new SelectionError(`Unknown platform "${platform}": it is not under platform_toolsets. ${advice}`);
  }
  if (enabledToolsets !== undefined && enabledToolsets !== null) {
    return { toolsets: toolsetList(graph, enabledToolsets, ENABLED_SETTING), setting: ENABLED_SETTING };
  }
  return platformToolsets && { toolsets: platformToolsets, setting: `platform_toolsets.${platform} in toolsets.yaml` };
}

export function readSelection(
  options: ViewOptions,
  graph: ToolsetGraph,
  layout: LayoutPlan,
  isView: boolean,
): SelectionRequest {
  const disabledToolsets = new Map<string, string>();
  for (const name of toolsetList(graph, options.disabledToolsets, DISABLED_SETTING)) {
    disabledToolsets.set(name, DISABLED_SETTING);
  }
  if (!isView) for (const name of layout.disabledToolsets ?? []) disabledToolsets.set(name, FILE_SETTING);
  return {
    enabled: enabledBy(options, graph, layout),
    disabledToolsets,
    disabledTools: toolList(graph, options.disabledTools),
  };
}
