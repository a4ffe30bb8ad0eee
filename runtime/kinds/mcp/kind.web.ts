import { unsupportedKind } from "../../context/unsupported-kind.js";
import type { McpPlan } from "../../plan/mcp.js";

export const MCP = /* @__PURE__ */ unsupportedKind<McpPlan>("servers");
