// What `doctor` says of a server, without starting it or connecting to it.
import type { Attempt, Fault, Surroundings } from "../../context/kind.js";
import { LOCAL_SETTINGS } from "../../local/settings.js";
import type { McpPlan } from "../../plan/mcp.js";
import { probeFolder, probeProgram, probeSandbox } from "../../processes/probes.js";
import { isSandboxed, SANDBOX_HINTS, weakSandbox } from "../../processes/sandbox-policy.js";
import { commandOf } from "./program.js";

export async function faultsOf(
  plan: McpPlan,
  surroundings: Surroundings,
  tryOut: (attempt: Attempt) => Promise<string | undefined>,
): Promise<Fault[]> {
  const { tool, host } = surroundings;
  tool.loadExecutions?.();
  if (plan.request) return host.kindOf(plan.request).faults?.(plan.request, surroundings, tryOut) ?? [];
  const error = (code: string, why: string, hint: string): Fault[] => [
    { severity: "error", code, message: `${tool.name} cannot start its server: ${why.replace(/\.$/, "")}.`, hint },
  ];
  const { sandboxType } = host.resource(LOCAL_SETTINGS);
  const sandboxed = isSandboxed(plan, host);
  const broken = sandboxed && sandboxType !== "none" && (await tryOut(probeSandbox));
  if (broken) return error("sandbox_unavailable", broken, SANDBOX_HINTS[sandboxType]);
  const homeless = await tryOut((context) => probeFolder(commandOf(plan), context));
  if (homeless)
    return error(
      "missing_program",
      homeless,
      `${sandboxed ? "Make it under an allowed path" : "Make the folder"}, or correct mcp.cwd.`,
    );
  const missing = await tryOut((context) => probeProgram(commandOf(plan), context));
  const where = sandboxed ? " for the whole system or under an allowed path" : "";
  const remedy = missing?.includes(" is not installed") ? `Install it${where}` : "Do that";
  if (missing) return error("missing_program", missing, `${remedy}, or correct mcp.argv.`);
  const weak = weakSandbox(tool.name, plan, host);
  return weak ? [{ severity: "warning", ...weak }] : [];
}
