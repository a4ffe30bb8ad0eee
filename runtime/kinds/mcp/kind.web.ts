import type { Kind } from "../../context/kind.js";
import type { McpPlan } from "../../plan/mcp.js";
import { lackReason } from "../../platform/lacks.js";

export const MCP: Kind<McpPlan> = {
  load: async () => (await import("./executor.js")).prepareMcp,
  reachesMachine: true,
  isBrief: true,
  recordsWrites: true,
  isTimed: true,

  obstacle(plan, { tool }) {
    // Of a plan that is not loaded yet, only this tells a program from an address.
    if (plan.sandbox !== undefined) return lackReason(tool.name, "programs");
    return plan.needs?.includes("connections") ? lackReason(tool.name, "connections") : undefined;
  },
};
