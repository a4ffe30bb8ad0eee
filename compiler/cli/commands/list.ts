import type { Reason, ToolSchema } from "../../../runtime/core/api.js";
import { counted } from "../../../runtime/core/quantities.js";
import { cutText } from "../../../runtime/result/budget.js";
import type { OpenRegistry } from "../../../runtime/tooling/index.js";
import { printable } from "../../diagnostics/render.js";
import { withProject } from "../open-project.js";
import type { RunOptions } from "../options.js";
import { painterFor, print, printJson, table } from "../terminal.js";
import { estimateTokens } from "../token-cost.js";
import { toolsetState } from "../toolset-state.js";

interface ToolRow {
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

async function toolRows(opened: OpenRegistry): Promise<ToolRow[]> {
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

const totalTokens = (tools: ToolRow[]) => tools.reduce((sum, tool) => sum + tool.tokens, 0);
const firstLine = (text = "") => printable(cutText(text.split("\n")[0] ?? "", 60));

export function list(flags: RunOptions): Promise<number> {
  return withProject(flags, {}, async ({ opened }) => {
    const { graph } = opened.catalog;
    const tools = await toolRows(opened);
    const toolsets = graph.names().map((name) => {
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
    if (flags.json) {
      printJson({ toolsets, tools });
      return 0;
    }
    const paint = painterFor(process.stdout);
    const style = (cell: string, column: number) =>
      column === 1 ? paint(/^(?:offered|enabled)/.test(cell) ? "good" : "faint", cell) : cell;
    const toolsetLines = toolsets.map((set) => [
      set.name,
      set.state,
      `${set.offered} of ${set.tools.length} offered`,
      `~${set.tokens} tokens`,
      firstLine(set.description),
    ]);
    const toolLines = tools.map((tool) => [
      tool.name,
      tool.offered ? "offered" : "not offered",
      `~${tool.tokens} tokens`,
      tool.offered
        ? [tool.emoji, firstLine(tool.description)].filter(Boolean).join(" ")
        : (tool.reasons[0]?.message ?? ""),
    ]);
    const offered = tools.filter((tool) => tool.offered);
    if (toolsets.length > 0) print(`${paint("strong", "Toolsets")}\n${table(toolsetLines, style)}\n`);
    if (tools.length > 0) print(`${paint("strong", "Tools")}\n${table(toolLines, style)}\n`);
    print(
      `${offered.length} of ${counted(tools.length, "tool")} offered, at about ${counted(totalTokens(offered), "token")} a request.`,
    );
    return 0;
  });
}
