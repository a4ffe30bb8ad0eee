// What the policy says of running a program in a sandbox.
import type { Host } from "../context/host.js";
import type { Policy, Reason } from "../core/api.js";
import { LOCAL_SETTINGS, type LocalSettings } from "../local/settings.js";
import type { CommandPlan } from "../plan/local.js";

export const SANDBOX_HINTS: Record<LocalSettings["sandboxType"], string> = {
  bubblewrap:
    "On Linux, install bubblewrap (apt install bubblewrap) and util-linux, and allow user namespaces. Or choose another policy.sandbox_type.",
  docker: "Start Docker and pull policy.sandbox_image, or choose another policy.sandbox_type.",
  subprocess: "Install util-linux, which has prlimit, or choose another policy.sandbox_type.",
  none: "",
};

export function isSandboxed(execution: Pick<CommandPlan, "sandbox">, host: Host): boolean {
  return execution.sandbox === true || host.resource(LOCAL_SETTINGS).sandboxesAll;
}

/** What the policy states and this kind of sandbox cannot enforce. Choosing a weak kind gives up the defaults only. */
export function unenforceable({ sandbox_type: type, filesystem, code_execution: limits }: Policy): string[] {
  if (type !== "subprocess" && type !== "none") return [];
  const stated: [setting: string, isStated: unknown][] = [
    ["code_execution.network_access", limits?.network_access === false],
    ["filesystem.allowed_paths", filesystem?.allowed_paths],
    ["filesystem.denied_paths", filesystem?.denied_paths?.length],
    ["code_execution.max_memory", type === "none" && limits?.max_memory],
  ];
  return stated.filter(([, isStated]) => isStated).map(([setting]) => `policy.${setting}`);
}

/** Why a sandboxed tool cannot run under this policy, on any machine. */
export function sandboxConflict(tool: string, host: Host): Reason | undefined {
  const local = host.resource(LOCAL_SETTINGS);
  const reason = (message: string, hint: string) => ({
    code: "sandbox_unavailable",
    message: `${tool} runs in a sandbox, and ${message}.`,
    hint,
  });
  if (local.sandboxType === "docker" && !local.image)
    return reason("Docker has no image to run", "Set policy.sandbox_image.");
  const settings = unenforceable(host.policy).join(" and ");
  return settings
    ? reason(
        `sandbox_type ${local.sandboxType} cannot enforce ${settings}`,
        `Set policy.sandbox_type to bubblewrap or docker, or remove ${settings}.`,
      )
    : undefined;
}

/** The policy may choose to run a model's code with no isolation, but that should not go unnoticed. */
export function weakSandbox(tool: string, execution: Pick<CommandPlan, "sandbox">, host: Host): Reason | undefined {
  const type = host.resource(LOCAL_SETTINGS).sandboxType;
  if (!isSandboxed(execution, host) || (type !== "subprocess" && type !== "none")) return undefined;
  return {
    code: "sandbox_weak",
    message: `${tool} can reach the network and all of this user's files, as policy.sandbox_type is ${type}.`,
    hint: "Unless the whole process is isolated already, set it to bubblewrap or docker.",
  };
}
