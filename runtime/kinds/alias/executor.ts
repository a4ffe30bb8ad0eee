import type { AliasExecution } from "../../catalog/tool.js";
import type { Executor } from "../../context/kind.js";

/** Calls the original as any caller would, so that its middleware, pins and approval all apply. */
export const prepareAlias: Executor<AliasExecution> = (
  { target, pinnedByTarget = [] },
  { args, callTool, isForStep },
) => ({
  run() {
    const given = Object.entries(args).filter(([key]) => !pinnedByTarget.includes(key));
    return callTool(target, Object.fromEntries(given), isForStep);
  },
});
