// The tools and toolsets of a registry, with their state and cost.
import type { Reason, ToolSchema } from "../../../runtime/core/api.js";
import type { OpenRegistry } from "../../../runtime/tooling/index.js";
import { estimateTokens } from "../../emit/token-cost.js";
import { toolsetState } from "./toolset-state.js";

export interface ToolRow {
  name: string;
  description: string;
  offered: boolean;
  tokens: number;
  toolsets: string[];
  reasons: Reason[];
  category?: string;
  version?: string;
  emoji?: string;
}

export async function toolRows(opened: OpenRegistry): Promise<ToolRow[]> {
  const live = new Map<string, ToolSchema>(
    (await opened.registry.definitions()).map(({ function: schema }) => [schema.name, schema]),
  );
  const { catalog } = opened;
  return Promise.all(
    catalog.sorted.map(async (tool) => {
      const { name, category, version, emoji } = tool;
      const { description, parameters } = live.get(name) ?? tool;
      const offered = live.has(name);
      const reasons = offered ? [] : (await opened.registry.explain(name)).reasons;
      return {
        name,
        description,
        offered,
        tokens: estimateTokens({ name, description, parameters }),
        toolsets: catalog.graph.holdersOf(name),
        reasons,
        category,
        version,
        emoji,
      };
    }),
  );
}

export const totalTokens = (tools: ToolRow[]) => tools.reduce((sum, tool) => sum + tool.tokens, 0);

export function toolsetRows(opened: OpenRegistry, tools: ToolRow[]) {
  const { graph } = opened.catalog;
  return graph.names().map((name) => {
    const members = tools.filter((tool) => graph.members(name).has(tool.name));
    const offered = members.filter((tool) => tool.offered);
    return {
      name,
      description: graph.plan(name).description,
      state: toolsetState(opened, name),
      tools: members.map((tool) => tool.name),
      offered: offered.length,
      // An internal tool is never sent to a model.
      tokens: totalTokens(members.filter(({ name }) => !opened.catalog.get(name)?.internal)),
    };
  });
}
