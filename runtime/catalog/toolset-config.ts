import { type Json, sameJson } from "../core/json/value.js";
import type { ValuePlan } from "../plan/project.js";
import type { ToolsetGraph } from "./toolset-graph.js";

export interface Setting {
  value: Json;
  toolset: string;
  template?: ValuePlan | undefined;
}

export interface SettingConflict {
  tool: string;
  message: string;
}

/** The `config` in force: by tool, then by key. */
export interface ToolsetConfig {
  settings: ReadonlyMap<string, ReadonlyMap<string, Setting>>;
  conflicts: readonly SettingConflict[];
}

export const NO_CONFIG: ToolsetConfig = { settings: new Map(), conflicts: [] };

/** Gathers the `config` of the toolsets and their includes, on top of what a parent view has in force. */
export function collectConfig(graph: ToolsetGraph, toolsets: readonly string[], inherited = NO_CONFIG): ToolsetConfig {
  const { configuring } = graph;
  const starts = toolsets.filter((toolset) => configuring.has(toolset));
  if (starts.length === 0) return inherited;
  const configured = graph.withIncludes(starts, { has: (toolset) => !configuring.has(toolset) });
  const settings = new Map([...inherited.settings].map(([tool, byKey]) => [tool, new Map(byKey)]));
  const conflicts = [...inherited.conflicts];
  for (const toolset of configured) {
    for (const [tool, key, value, template] of graph.plan(toolset).config ?? []) {
      const byKey = settings.get(tool) ?? new Map<string, Setting>();
      settings.set(tool, byKey);
      const earlier = byKey.get(key);
      if (!earlier) byKey.set(key, { value, toolset, template });
      else if (!sameJson(earlier.value, value)) {
        const values = `${JSON.stringify(earlier.value)} and ${JSON.stringify(value)}`;
        const message = `Toolsets "${earlier.toolset}" and "${toolset}" pin ${tool}.${key} differently (${values}).`;
        conflicts.push({ tool, message });
      }
    }
  }
  return { settings, conflicts };
}
