import type { ToolsetGraph } from "../../../runtime/catalog/toolset-graph.js";
import type { Report } from "../../diagnostics/reporter.js";
import type { LoweredTool } from "../../lower/tool.js";
import { entryOf, field, type Mapping } from "../../source/nodes.js";
import type { Target } from "./names.js";

const MOST_TOOLS: Partial<Record<Target, [api: string, limit: number]>> = {
  openai: ["OpenAI's Chat Completions API", 128],
  gemini: ["Gemini", 512],
};

/** Only a warning: how many tools a request carries depends on the selection. */
export function checkToolCounts(
  target: Target,
  tools: readonly LoweredTool[],
  { root, graph }: { root: Mapping | undefined; graph: ToolsetGraph },
  report: Report,
): void {
  const [api, limit = Infinity] = MOST_TOOLS[target] ?? [];
  const firstTooMany = tools[limit];
  if (!firstTooMany) return;
  const rule = `${api} takes at most ${limit} tools in a request`;
  const hint = "Enable fewer tools for each request, with enabledToolsets or select().";
  report("too_many_tools", firstTooMany.place, `${rule}, and the project has ${tools.length}.`, hint);
  for (const toolset of graph.names()) {
    const members = tools.filter(({ plan }) => graph.holdersOf(plan.name).includes(toolset));
    const extra = members[limit];
    if (!extra) continue;
    const place = entryOf(field(root, "toolsets"), toolset)?.key ?? extra.place;
    report("too_many_tools", place, `${rule}, and the toolset "${toolset}" has ${members.length}.`, "Split it.");
  }
}
