import { type Face, patchParameters } from "../catalog/offer.js";
import { completeParameters, isParametersSchema } from "../catalog/registration.js";
import { isSecretOf, type Tool } from "../catalog/tool.js";
import type { Host } from "../context/host.js";
import { Secrets } from "../context/secrets.js";
import type { Environment, ParametersSchema, Reason } from "../core/api.js";
import { missingVariables, readVariable } from "../core/environment.js";
import { messageOf } from "../core/failure.js";
import { isRecord } from "../core/json/value.js";
import { variablesOf } from "../plan/by-variables.js";
import type { OverridePlan, Template } from "../plan/project.js";
import { cleanMessage } from "../result/error-message.js";
import { REDACTED, withoutPasswords } from "../result/redaction.js";
import { renderText, variablesOnly } from "../templates/template.js";
import { missingVariablesReason } from "./reasons.js";
import type { Scope } from "./scope.js";

export interface Surroundings {
  env: Environment;
  /** Whether a tool is selected and passed its checks. */
  available(tool: string): boolean;
  host?: Host;
}

function applies(override: OverridePlan, { env, available }: Surroundings): boolean {
  const isSet = (name: string) => readVariable(env, name) !== undefined;
  const { env: set = [], notEnv = [], tools = [], notTools = [] } = override;
  return set.every(isSet) && !notEnv.some(isSet) && tools.every(available) && !notTools.some(available);
}

function hiddenReason(tool: Tool, override: OverridePlan, position: number): Reason {
  const clauses: [names: string[] | undefined, state: string, change: string][] = [
    [override.env, "is set", "unset"],
    [override.notEnv, "is not set", "set"],
    [override.tools, "is available", "disable"],
    [override.notTools, "is not available", "enable"],
  ];
  const conditions = clauses.flatMap(([names = [], state]) => names.map((name) => `${name} ${state}`));
  const changes = clauses.flatMap(([names = [], , change]) => names.map((name) => `${change} ${name}`));
  const because = conditions.length > 0 ? `, because ${conditions.join(" and ")}` : "";
  return {
    code: "hidden",
    message: `Entry ${position} of its overrides hides ${tool.name}${because}.`,
    hint: `To show it, ${[...changes, 'remove "hide" from that entry'].join(", or ")}.`,
  };
}

/** The variables of a description as a model may see them. Only their values tell which hold a password. */
function shownVariables(tool: Tool, description: Template, env: Environment): Environment {
  const shown = variablesOf(description).map((name) => {
    const value = readVariable(env, name);
    return [name, value && (isSecretOf(tool, name) ? REDACTED : withoutPasswords(value))];
  });
  return Object.fromEntries(shown);
}

/** The face after the definition's own overrides, or why the tool has none. */
export function applyPlannedOverrides(tool: Tool, surroundings: Surroundings): Face | Reason {
  let { descriptionTemplate } = tool;
  let { parameters } = tool.pinned ?? tool;
  let hidden: Reason | undefined;
  let missing: string[] = [];
  for (const [index, override] of tool.overrides?.entries() ?? []) {
    if (!applies(override, surroundings)) continue;
    if (override.hide !== undefined) hidden = override.hide ? hiddenReason(tool, override, index + 1) : undefined;
    if (override.parameters) parameters = patchParameters(parameters, override.parameters);
    if (override.description) {
      descriptionTemplate = override.description;
      missing = missingVariables(surroundings.env, override.requires);
    }
  }
  if (hidden) return hidden;
  if (missing.length > 0) return missingVariablesReason(tool.name, [missing], surroundings.host);
  if (!descriptionTemplate) return { description: tool.description, parameters };
  const env = shownVariables(tool, descriptionTemplate, surroundings.env);
  const input = { ...variablesOnly(env), available: surroundings.available };
  return { description: renderText(descriptionTemplate, input), parameters };
}

function changeFrom(returned: unknown): Partial<Face> {
  if (returned instanceof Promise) {
    returned.catch(() => {});
    throw new TypeError("it returned a promise, and must be synchronous");
  }
  if (!isRecord(returned)) throw new TypeError("it did not return an object");
  const { description, parameters } = returned;
  if (description !== undefined && typeof description !== "string") throw new TypeError("description is not a string");
  if (parameters !== undefined && !isParametersSchema(parameters))
    throw new TypeError("parameters is not an object schema");
  return { description, parameters: parameters && completeParameters(parameters) };
}

/** Runs an override written in code. A broken one warns and changes nothing. */
export function applyCodeOverride(face: Face, override: () => unknown, scope: Scope, tool: Tool): Face {
  try {
    const { description = face.description, parameters = face.parameters } = changeFrom(override());
    const secrets = new Secrets(scope, tool);
    const leaks = parameters !== face.parameters && secrets.occurIn(JSON.stringify(parameters));
    return {
      description: secrets.redactText(description),
      parameters: leaks ? (secrets.redactData(parameters) as ParametersSchema) : parameters,
    };
  } catch (thrown) {
    const why = cleanMessage(messageOf(thrown), new Secrets(scope, tool));
    const message = `The schema override of ${tool.name} failed, so its static schema is used: ${why}`;
    scope.host.warn({ code: "override_failed", message, tool: tool.name });
    return face;
  }
}
