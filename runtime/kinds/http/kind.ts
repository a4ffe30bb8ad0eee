import type { Kind } from "../../context/kind.js";
import type { HttpPlan } from "../../plan/project.js";

export const HTTP: Kind<HttpPlan> = {
  load: async () => (await import("./executor.js")).prepareHttp,
  reachesMachine: false,
  recordsWrites: true,
  isTimed: true,
  check: async (plan, context) => (await import("./probe.js")).probeUrl(plan, context),

  async faults({ url }, { tool, env }) {
    const hint = (await import("./url.js")).addressProblem(url, env);
    const message = `${tool.name} has no valid address.`;
    return hint ? [{ severity: "error", code: "invalid_variable", message, hint }] : [];
  },
};
