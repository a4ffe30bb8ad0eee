import type { Approver, ToolInfo } from "../../core/api.js";
import { hintsOfCall } from "../search/called-tool.js";
import type { CallOptionsOf, ToolSource } from "./tool-source.js";

export interface ApprovalOption<Source extends ToolSource> {
  /** Decides calls of `confirm` tools on the spot, so that the framework does not pause for them. */
  approve?: CallOptionsOf<Source>["approve"];
  /** Added to the context of each call. */
  context?: CallOptionsOf<Source>["context"];
}

/**
 * Passes on what a person told the framework. It covers the call's steps too, as they are what was asked about.
 * With no decision the registry's own `approve` is asked, and without that the call is refused.
 */
export function approverFor(decision: boolean | undefined): Approver | undefined {
  return decision === undefined ? undefined : () => decision;
}

/** Whether a framework should pause for a call. `tools` is the registry's listing. */
export async function mustAsk(
  registry: ToolSource,
  tools: readonly ToolInfo[],
  call: { name: string; args: unknown },
): Promise<boolean> {
  return (await hintsOfCall(registry, tools, call))?.confirm === true;
}
