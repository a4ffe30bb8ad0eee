import type { CallContext } from "../context/call-context.js";
import type { Template } from "../plan/project.js";
import { renderText, variablesOnly } from "../templates/template.js";
import { looksLikePath } from "./path-or-key.js";
import { isPem } from "./pem.js";
import { settingFailure } from "./setting-failure.js";

export const namesFile = (value: string, _: unknown) => looksLikePath(value);

/** With no files, a setting is all in its variables. */
export const sourceIfAny = (..._: unknown[]) => "";

export function readSource(name: string, template: Template | undefined, { env }: Pick<CallContext, "env">): string {
  const value = template ? renderText(template, variablesOnly(env)).trim() : "";
  if (!value || isPem(value)) return value;
  throw settingFailure(name, template, "must be PEM text, as the web platform has no files");
}
