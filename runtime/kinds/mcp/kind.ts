import type { Kind } from "../../context/kind.js";
import type { McpPlan } from "../../plan/mcp.js";
import { lackReason } from "../../platform/lacks.js";
import { isSandboxed, sandboxConflict } from "../../processes/sandbox-policy.js";

export const MCP: Kind<McpPlan> = {
  load: async () => (await import("./executor.js")).prepareMcp,
  reachesMachine: true,
  isBrief: true,
  recordsWrites: true,
  isTimed: true,

  obstacle(plan, { tool, host }) {
    if (plan.sandbox !== undefined) return isSandboxed(plan, host) ? sandboxConflict(tool.name, host) : undefined;
    const lacksConnections = plan.needs?.includes("connections") && (host.options.fetch || host.options.dispatcher);
    return lacksConnections ? lackReason(tool.name, "connections") : undefined;
  },

  faults: async (plan, surroundings, tryOut) => (await import("./faults.js")).faultsOf(plan, surroundings, tryOut),
};
