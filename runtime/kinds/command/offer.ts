// What the policy and a toolset's settings mean for whether, and how, a command is offered.

import { type Offer, patchParameters, withNotes } from "../../catalog/offer.js";
import type { Host } from "../../context/host.js";
import type { Policy, Reason } from "../../core/api.js";
import { getOwn } from "../../core/json/value.js";
import { LOCAL_SETTINGS, type LocalSettings, listSetting } from "../../local/settings.js";
import type { CommandPlan } from "../../plan/local.js";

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
function unenforceable({ sandbox_type: type, filesystem, code_execution: limits }: Policy): string[] {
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
export function weakSandbox(tool: string, execution: CommandPlan, host: Host): Reason | undefined {
  const type = host.resource(LOCAL_SETTINGS).sandboxType;
  if (!isSandboxed(execution, host) || (type !== "subprocess" && type !== "none")) return undefined;
  return {
    code: "sandbox_weak",
    message: `${tool} can reach the network and all of this user's files, as policy.sandbox_type is ${type}.`,
    hint: "Unless the whole process is isolated already, set it to bubblewrap or docker.",
  };
}

function withAllowedLanguages(offer: Offer, allowed: readonly string[]): Offer | Reason {
  const language = getOwn(offer.parameters.properties, "language");
  if (!language) return offer;
  const left = Array.isArray(language.enum) ? language.enum.filter((name) => allowed.includes(name)) : [...allowed];
  const pinned = getOwn(offer.pins, "language");
  if (left.length === 0 || (pinned !== undefined && !left.includes(pinned))) {
    return {
      code: "language_not_allowed",
      message: `The policy allows no language that ${offer.tool.name} can use.`,
      hint: "Add one to policy.code_execution.allowed_languages.",
    };
  }
  const lostDefault = language.default !== undefined && !left.includes(language.default);
  return {
    ...offer,
    parameters: patchParameters(offer.parameters, {
      language: { schema: { enum: left, ...(lostDefault && { default: left[0] }) } },
    }),
  };
}

function namesAll(text: string, names: readonly string[]): boolean {
  const words = text.split(/\W+/);
  return names.every((name) => words.includes(name));
}

export function commandOffer(offer: Offer, plan: CommandPlan, host: Host, callable: () => Offer[]): Offer | Reason {
  const local = host.resource(LOCAL_SETTINGS);
  // Docker cannot hand a script the descriptor for its calls.
  const scriptOffers = local.sandboxType === "docker" ? [] : callable();
  const scriptTools = scriptOffers.map(({ tool }) => tool.name);
  const described = {
    ...withNotes(offer, [
      ["There is no shell, and only these programs", listSetting(offer.config.allowed_commands)],
      ["Installed packages", listSetting(offer.config.packages)],
      ["A script can call these tools", namesAll(offer.description, scriptTools) ? undefined : scriptTools],
    ]),
    scriptTools: plan.tools && scriptTools,
    confirm: offer.confirm || scriptOffers.some(({ confirm }) => confirm),
  };
  if (!isSandboxed(plan, host)) return described;
  const limited = { ...described, longestMs: local.maxTimeMs };
  return local.languages ? withAllowedLanguages(limited, local.languages) : limited;
}
