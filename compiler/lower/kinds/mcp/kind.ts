import type { McpPlan } from "../../../../runtime/plan/mcp.js";
import type { ValuePlan } from "../../../../runtime/plan/project.js";
import { field, textOf } from "../../../source/nodes.js";
import { type Draft, isCommonSetting, type Kind } from "../../context/kind.js";
import type { Settings, ToolContext } from "../../context/tool-context.js";
import { bytesOf } from "../../literals/quantities.js";
import { lowerOutput } from "../../values/output.js";
import { lowerRateLimit } from "../../values/rate-limit.js";
import { lowerValue } from "../../values/value-tree.js";
import { http } from "../http/kind.js";
import { HTTP_SETTINGS, lowerServer } from "./server.js";

function lowerArguments(settings: Settings, context: ToolContext): ValuePlan | undefined {
  const stated = field(settings, "args");
  if (!stated) {
    for (const name of context.parameters.entries.keys()) context.used.add(name);
    return undefined;
  }
  const args = lowerValue(stated, { position: "body", asText: false }, context);
  if ("const" in args || "text" in args)
    context.report("invalid_value", stated, '"args" is a map of arguments.', 'Write it as in args: { id: "{{id}}" }.');
  return args;
}

function lower(settings: Settings, context: ToolContext): Draft<McpPlan> {
  const { plan: server, finish } = lowerServer(settings, context);
  const format = field(field(settings, "output"), "format");
  if (format && textOf(format) === "binary")
    context.report("conflicting_keys", format, "An MCP server says itself what is binary.", 'Remove "format".');
  return {
    plan: {
      type: "mcp",
      tool: textOf(field(settings, "tool")) ?? "",
      args: lowerArguments(settings, context),
      ...server,
      rateLimit: lowerRateLimit(settings, textOf(field(context.tool, "name")) ?? "", context),
      maxResponseBytes: bytesOf(field(settings, "max_response_size")),
      output: lowerOutput(field(settings, "output"), "reply", context),
    },
    finish,
  };
}

export const mcp: Kind<McpPlan> = {
  keys: ["mcp", "tool", "args"],
  inherits: (setting) => isCommonSetting(setting) || ["mcp", "rate_limit", ...HTTP_SETTINGS].includes(setting),
  lower,
  credentials: ({ request }) => (request ? http.credentials(request) : {}),
  hints: () => [{}],
  toolsetSettings: () => [],
  isPaged: () => false,
  runsModelCode: () => false,
  outline: ({ sandbox, login }) => ({ sandbox, login }),
  parts: ({ request }) => (request ? ["mcpKind", "httpKind", "httpChannel"] : ["mcpKind"]),
  expressions: ({ request }) => (request ? http.expressions(request) : []),
};
