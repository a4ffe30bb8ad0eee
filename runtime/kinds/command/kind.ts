import type { Fault, Kind, KindProbe } from "../../context/kind.js";
import { LOCAL_SETTINGS, listSetting } from "../../local/settings.js";
import type { CommandPlan } from "../../plan/local.js";
import { isSandboxed, SANDBOX_HINTS, sandboxConflict, weakSandbox } from "../../processes/sandbox-policy.js";
import { commandOffer } from "./offer.js";

const loadProbes = () => import("../../processes/probes.js");
const installHint = (sandboxed: boolean) =>
  `Install what is missing${sandboxed ? " for the whole system, or under an allowed path" : ""}`;

export const COMMAND: Kind<CommandPlan> = {
  load: async () => (await import("./executor.js")).prepareCommand,
  reachesMachine: true,
  recordsWrites: false,
  isTimed: true,
  obstacle: (plan, { tool, host }) => (isSandboxed(plan, host) ? sandboxConflict(tool.name, host) : undefined),
  adjustOffer: commandOffer,

  probes(plan, { tool, host }, setting) {
    const { sandboxType } = host.resource(LOCAL_SETTINGS);
    const sandboxed = isSandboxed(plan, host);
    const packages = listSetting(setting("packages"));
    const probes: KindProbe[] = [];
    if (sandboxed && sandboxType !== "none")
      probes.push({
        key: "sandbox",
        attempt: async (context) => (await loadProbes()).probeSandbox(context),
        code: "sandbox_unavailable",
        lead: "needs a sandbox",
        hint: SANDBOX_HINTS[sandboxType],
      });
    if (packages?.length)
      probes.push({
        key: JSON.stringify(["packages", tool.name, packages]),
        isPerEnvironment: true,
        attempt: async (context) => (await loadProbes()).probePackages(packages, plan, context),
        code: "missing_package",
        lead: "needs its packages",
        hint: `${installHint(sandboxed)}, or change ${tool.name}.packages in toolsets.yaml.`,
      });
    return probes;
  },

  async faults(plan, { tool, host }, tryOut) {
    const faults: Fault[] = [];
    const missing = await tryOut(async (context) => (await loadProbes()).probeProgram(plan, context));
    if (missing !== undefined)
      faults.push({
        severity: "error",
        code: "missing_program",
        message: `${tool.name} cannot run: ${missing.replace(/\.$/, "")}.`,
        hint: `${missing.includes(" is not installed") ? `${installHint(isSandboxed(plan, host))}. ` : ""}With "check: { command: NAME }" the tool is offered only where it is on PATH.`,
      });
    const weak = weakSandbox(tool.name, plan, host);
    return weak ? [...faults, { severity: "warning", ...weak }] : faults;
  },
};
