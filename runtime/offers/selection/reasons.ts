// The wording of why a selection takes a tool or leaves it out.

import type { ToolsetGraph } from "../../catalog/toolset-graph.js";
import type { Reason } from "../../core/api.js";
import { listNames } from "../../core/names.js";
import { DISABLED_TOOLS_SETTING, ENABLED_SETTING } from "./request.js";
import type { Selection } from "./selection.js";

function viaIncludes(graph: ToolsetGraph, toolset: string, tool: string): string {
  const route = graph.route(toolset, tool);
  return route.length > 1 ? ` through its includes (${route.join(" > ")})` : "";
}

export function disabledToolReason(tool: string, pattern: string): Reason {
  return {
    code: "disabled_tool",
    message: `${tool} is disabled by ${pattern === tool ? "name" : `the pattern "${pattern}"`}.`,
    hint: `Remove "${pattern}" from ${DISABLED_TOOLS_SETTING}.`,
  };
}

export function disabledToolsetReason(selection: Selection, tool: string, toolset: string, setting: string): Reason {
  const route = viaIncludes(selection.catalog.graphWithHistory, toolset, tool);
  return {
    code: "disabled_toolset",
    message:
      toolset === "all" ? "Every toolset is disabled." : `Toolset "${toolset}" is disabled and holds ${tool}${route}.`,
    hint: `Remove "${toolset}" from ${setting}.`,
  };
}

function waysToEnable(selection: Selection, tool: string): string {
  const { graph } = selection.catalog;
  const holders = graph.holdersOf(tool);
  if (holders.length === 0) return `It is in no toolset: give it a "toolset", or list it in toolsets.yaml.`;
  const setting = selection.request.enabled?.setting ?? ENABLED_SETTING;
  const variables = holders.flatMap((toolset) => graph.plan(toolset).enableWhenEnv ?? []);
  const forceable = !selection.parent && selection.namedToolsets().length > 0 && variables.length > 0;
  const choice = holders.length === 1 ? `"${holders[0]}"` : `one of ${listNames(holders)}`;
  return `Add ${choice} to ${setting}${forceable ? `, or set ${variables.join(" or ")}` : ""}.`;
}

export function notEnabledReason(selection: Selection, tool: string): Reason {
  const { graph } = selection.catalog;
  const named = selection.namedToolsets();
  const excluder = graph.withIncludes(named).find((toolset) => {
    if (!graph.excludes(toolset, tool)) return false;
    const included = graph.plan(toolset).includes?.some((name) => graph.members(name).has(tool));
    return included || graph.ownTools(toolset).includes(tool);
  });
  if (excluder !== undefined) {
    return {
      code: "excluded",
      message: `Toolset "${excluder}" excludes ${tool}.`,
      hint: `Remove it from toolsets.${excluder}.exclude in toolsets.yaml.`,
    };
  }
  return {
    code: "not_enabled",
    message: named.length
      ? `${tool} is in none of the enabled toolsets (${listNames(named)}).`
      : "No toolset is enabled.",
    hint: waysToEnable(selection, tool),
  };
}

function enablingReasons(selection: Selection, tool: string): Reason[] {
  const { graph } = selection.catalog;
  const holds = (toolset: string) => graph.members(toolset).has(tool);
  const otherwise = `or add ${tool} to ${DISABLED_TOOLS_SETTING}`;
  const viaAll = selection.request.enabled?.toolsets.includes("all");
  const named = selection
    .namedToolsets()
    .filter(holds)
    .map((toolset) => ({
      code: "enabled_toolset",
      message: `Toolset "${toolset}" is enabled and holds ${tool}${viaIncludes(graph, toolset, tool)}.`,
      hint: `To drop it, remove "${viaAll ? "all" : toolset}" from ${selection.request.enabled?.setting}, ${otherwise}.`,
    }));
  const forced = selection
    .forcedToolsets()
    .filter(holds)
    .map((toolset) => ({
      code: "forced_toolset",
      message: `${graph.plan(toolset).enableWhenEnv} is set, which enables toolset "${toolset}" and with it ${tool}.`,
      hint: `To drop it, unset ${graph.plan(toolset).enableWhenEnv}, ${otherwise}.`,
    }));
  return [...named, ...forced];
}

function sparedReasons(selection: Selection, tool: string): Reason[] {
  return [...selection.request.disabledToolsets.keys()]
    .filter((toolset) => selection.catalog.graph.members(toolset).has(tool))
    .map((bundle) => ({
      code: "core_tool",
      message: `Bundle "${bundle}" is disabled, but ${tool} is a core tool, which a bundle does not take away.`,
      hint: `To drop it, remove it from core_tools in toolsets.yaml, or add it to ${DISABLED_TOOLS_SETTING}.`,
    }));
}

/** Why a tool that is selected is selected. */
export function selectedReasons(selection: Selection, tool: string): Reason[] {
  const levels: Selection[] = [];
  for (let level: Selection | undefined = selection; level; level = level.parent) levels.unshift(level);
  const reasons = levels.flatMap((level) => [...enablingReasons(level, tool), ...sparedReasons(level, tool)]);
  if (levels.some((level) => level.request.enabled)) return reasons;
  const everything = {
    code: "no_selection",
    message: "No toolsets were selected, so every tool is.",
    hint: `To drop it, choose toolsets with ${ENABLED_SETTING}, or add ${tool} to ${DISABLED_TOOLS_SETTING}.`,
  };
  return [everything, ...reasons];
}
