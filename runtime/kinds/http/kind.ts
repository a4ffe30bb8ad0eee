import type { Kind } from "../../context/kind.js";
import { signInOf } from "../../plan/http.js";
import type { HttpPlan } from "../../plan/project.js";
import { lackReason } from "../../platform/lacks.js";
import { IS_WEB } from "../../platform/process.js";
import { loadSignIn } from "./auth/sign-in-part.js";
import { loadConnection } from "./connection/load.js";

export const HTTP: Kind<HttpPlan> = {
  load: async () => (await import("./executor.js")).prepareHttp,
  reachesMachine: false,
  recordsWrites: true,
  isTimed: true,
  check: async (plan, context) => (await import("./probe.js")).probeUrl(plan, context),

  obstacle: ({ needs }, { tool, host: { options } }) =>
    needs?.includes("connections") && (IS_WEB || options.fetch || options.dispatcher)
      ? lackReason(tool.name, "connections")
      : undefined,

  async faults(plan, { tool, env, host }, tryOut) {
    const ofAddress = (await import("./url.js")).addressProblem(plan.url, env);
    const connection = (plan.tls || plan.socket) && (await loadConnection(host));
    const { auth } = plan;
    const hint =
      ofAddress ??
      ((connection || auth?.type === "jwt") &&
        (await tryOut(async (context) => {
          if (auth?.type === "jwt") await (await host.part("jwt")(auth, context)).issue(context.control);
          return connection?.examine(plan, context);
        })));
    const message = `${tool.name} ${ofAddress ? "has no valid address" : "cannot connect"}.`;
    if (hint) return [{ severity: "error", code: "invalid_variable", message, hint }];
    return signInOf(plan) ? (await loadSignIn(host)).faultsOf(plan, tryOut) : [];
  },
};
