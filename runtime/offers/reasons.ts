// The wording of why a selected tool is still not offered.

import type { Host } from "../context/host.js";
import type { Reason } from "../core/api.js";
import { ENV_FILES } from "../local/settings.js";
import { IS_WEB } from "../platform/process.js";

/** `alternatives` holds what each way of running the tool lacks. */
export function missingVariablesReason(tool: string, alternatives: string[][], host?: Host): Reason {
  const common = (alternatives[0] ?? []).filter((name) => alternatives.every((names) => names.includes(name)));
  const choices = alternatives.map((names) => names.filter((name) => !common.includes(name)).join(" with "));
  // An alternative that lacks only the common ones makes the others unnecessary.
  const choice = choices.includes("") ? [] : [`either ${choices.join(" or ")}`];
  const wanted = [...common, ...choice].join(" and ");
  const state = choice.length > 0 ? "" : `, which ${common.length > 1 ? "are" : "is"} not set`;
  const file = host?.resource(ENV_FILES).length ? "a file of --env-file" : ".env";
  return {
    code: "missing_variable",
    message: `${tool} needs ${wanted}${state}.`,
    hint: IS_WEB
      ? `Set ${wanted}, and pass the variables to the registry, as in createRegistry({ env }).`
      : `Set ${wanted} in the environment (for the command line, also in ${file}).`,
  };
}

export function notRegisteredReason(tool: string): Reason {
  return {
    code: "not_registered",
    message: `${tool} is expected from code, but nothing has registered it.`,
    hint: "Register it with registry.register(), or load its module with --plugin.",
  };
}

export function dependencyReason(tool: string, needed: string, cause: Reason, verb = "uses"): Reason {
  return { code: "dependency_unavailable", message: `${tool} ${verb} ${needed}. ${cause.message}`, hint: cause.hint };
}

export function pinConflictReason(message: string): Reason {
  return { code: "pin_conflict", message, hint: "Enable only one of them, or make the values equal." };
}

export function internalReason(tool: string): Reason {
  return {
    code: "internal",
    message: `${tool} is internal: only other tools may call it.`,
    hint: 'To offer it, remove "internal" from its definition.',
  };
}

export function cycleReason(tool: string): Reason {
  return { code: "cycle", message: `${tool} uses itself.`, hint: "Point the alias in that circle at another tool." };
}
