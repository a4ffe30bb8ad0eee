import { collectConfig, type Setting } from "../../runtime/catalog/toolset-config.js";
import type { ToolsetGraph } from "../../runtime/catalog/toolset-graph.js";
import { sameJson } from "../../runtime/core/json/value.js";
import type { Report } from "../diagnostics/reporter.js";
import type { LoweredTool } from "../lower/tool.js";
import { entryOf, field, type Mapping, scalarsOf } from "../source/nodes.js";
import { describeCycle, findCycles } from "./cycles.js";

export function checkIncludeCycles(root: Mapping | undefined, graph: ToolsetGraph, report: Report): void {
  for (const cycle of findCycles(graph.names(), (name) => graph.plan(name).includes ?? [])) {
    const includes = scalarsOf(field(field(field(root, "toolsets"), cycle.at(-2) ?? ""), "includes"));
    const place = includes.find(({ spelling }) => graph.canonical(spelling) === cycle[0]);
    if (place)
      report(
        "include_cycle",
        place,
        `These toolsets include each other: ${describeCycle(cycle)}.`,
        "Remove one of the includes, or move the shared tools to a toolset of their own.",
      );
  }
}

type Pin = [key: string, setting: Setting];

function mergePins(all: readonly Pin[]): { pins: Pin[]; clashes: Set<string> } {
  const first = new Map<string, Setting>();
  const clashes = new Set<string>();
  for (const [key, setting] of all) {
    const earlier = first.get(key);
    if (!earlier) first.set(key, setting);
    else if (!sameJson(earlier.value, setting.value)) clashes.add(key);
  }
  return { pins: [...first], clashes };
}

/** Reports a conflict at the toolset where it arises, and not again at each one that includes that. */
export function checkPinConflicts(root: Mapping | undefined, graph: ToolsetGraph, report: Report): void {
  const pinsOf = (toolset: string) =>
    (graph.plan(toolset).config ?? []).map(([tool, key, value]): Pin => [`${tool}.${key}`, { value, toolset }]);
  // Only what is pinned differently somewhere is followed up the includes, which keeps long chains linear.
  const contested = mergePins(graph.names().flatMap(pinsOf)).clashes;
  const inForce = new Map<string, Pin[]>();
  for (const name of contested.size > 0 ? graph.withIncludes(graph.names()) : []) {
    const included = (graph.plan(name).includes ?? []).map((other) => inForce.get(other));
    if (!included.every((pins) => pins !== undefined)) continue;
    const { pins, clashes } = mergePins([...included.flat(), ...pinsOf(name).filter(([key]) => contested.has(key))]);
    const place = entryOf(field(root, "toolsets"), name)?.key;
    if (clashes.size === 0) inForce.set(name, pins);
    else if (place)
      report(
        "conflicting_pins",
        place,
        `"${name}" can never be enabled. ${collectConfig(graph, [name]).conflicts[0]?.message}`,
        "Make the values equal, or do not include both.",
      );
  }
}

export function toolsInNoToolset(graph: ToolsetGraph, names: readonly string[]): string[] {
  const toolsets = graph.names();
  const held = new Set(
    toolsets.flatMap((toolset) => graph.ownTools(toolset).filter((tool) => !graph.excludes(toolset, tool))),
  );
  return toolsets.length === 0 ? [] : names.filter((name) => !held.has(name));
}

export function checkOrphans(tools: ReadonlyMap<string, LoweredTool>, graph: ToolsetGraph, report: Report): void {
  for (const name of toolsInNoToolset(graph, [...tools.keys()])) {
    const tool = tools.get(name) as LoweredTool;
    report(
      "tool_in_no_toolset",
      tool.place,
      `${name} is in no toolset, so no selection of toolsets offers it.`,
      'Give it a "toolset", or list it in toolsets.yaml.',
    );
  }
}
