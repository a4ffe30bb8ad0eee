// The three tools that stand in for all the others.
import type { CodeTool, Registry, ToolInfo } from "../../core/api.js";
import { ToolFailure } from "../../core/failure.js";
import { nearMisses } from "../../core/names.js";
import { cutText } from "../../result/budget.js";
import type { ToolIndex } from "./tool-index.js";

const SUMMARY_CHARS = 200;
const MOST_TOOLSETS_NAMED = 40;
const NAME = { type: "string", description: "A tool's name, from tool_search" };

const schemaOf = (description: string, properties: Record<string, unknown>, required: string) => ({
  description,
  parameters: { type: "object", properties, required: [required], additionalProperties: false },
});

function describe(tools: ToolInfo[], name: string): unknown {
  const tool = tools.find((candidate) => candidate.name === name);
  if (tool)
    return {
      name,
      description: tool.description,
      parameters: tool.parameters,
      read_only: tool.readOnly,
      needs_approval: tool.confirm || undefined,
    };
  const [nearest] = nearMisses(
    name,
    tools.map((candidate) => candidate.name),
  );
  throw new ToolFailure(
    "unknown_tool",
    `Unknown tool: ${cutText(name, 100)}. ${nearest ? `Did you mean ${nearest}?` : "Find one with tool_search."}`,
  );
}

/** A model that is not told what there is would not think of searching for it. */
export function summarizeTools(tools: readonly ToolInfo[]): string {
  const sizes = new Map<string, number>();
  for (const toolset of tools.flatMap(({ toolsets }) => toolsets)) sizes.set(toolset, (sizes.get(toolset) ?? 0) + 1);
  const largest = [...sizes]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MOST_TOOLSETS_NAMED)
    .map(([name]) => name);
  return ` There are ${tools.length}${largest.length > 0 ? `, in toolsets such as: ${largest.sort().join(", ")}` : ""}.`;
}

export function searchTools(
  registry: Pick<Registry, "tools">,
  index: ToolIndex,
): CodeTool<{ query: string; limit: number; name: string }>[] {
  const limit = { type: "integer", minimum: 1, maximum: 50, default: 5, description: "The most tools to return" };
  const query = { type: "string", minLength: 1, maxLength: 1_000, description: "A few words on what you want to do" };
  return [
    {
      name: "tool_search",
      readOnly: true,
      schema: schemaOf(
        "Find tools for a task by keywords, best match first. Then use tool_describe and tool_call.",
        { query, limit },
        "query",
      ),
      async handler(args) {
        const found = await index.search(await registry.tools(), args.query, args.limit);
        return found.map(({ name, description }) => ({ name, description: cutText(description, SUMMARY_CHARS) }));
      },
    },
    {
      name: "tool_describe",
      readOnly: true,
      schema: schemaOf("Get a tool's full description and parameters, before calling it.", { name: NAME }, "name"),
      handler: async ({ name }) => describe(await registry.tools(), name),
    },
    {
      name: "tool_call",
      schema: schemaOf(
        "Call a tool that tool_search found.",
        {
          name: NAME,
          arguments: { type: "object", additionalProperties: true, description: "As tool_describe lists them" },
        },
        "name",
      ),
      // It only checks the envelope. The view then makes the call, whose result keeps its own budget and code.
      handler: ({ name }) => ({ name }),
    },
  ];
}
