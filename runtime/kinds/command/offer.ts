// What the policy and a toolset's settings mean for whether, and how, a command is offered.

import { type Offer, patchParameters, withNotes } from "../../catalog/offer.js";
import type { Host } from "../../context/host.js";
import type { Reason } from "../../core/api.js";
import { getOwn } from "../../core/json/value.js";
import { LOCAL_SETTINGS, listSetting } from "../../local/settings.js";
import type { CommandPlan } from "../../plan/local.js";
import { isSandboxed } from "../../processes/sandbox-policy.js";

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
