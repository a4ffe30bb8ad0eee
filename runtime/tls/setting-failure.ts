import { ToolFailure } from "../core/failure.js";
import { variablesOf } from "../plan/by-variables.js";
import type { Template } from "../plan/project.js";

export function settingFailure(name: string, template: Template | undefined, fault: string): ToolFailure {
  const variables = variablesOf(template).join(" and ");
  return new ToolFailure("unavailable", `${name}${variables && ` (from ${variables})`} ${fault}.`);
}
