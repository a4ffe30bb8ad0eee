import type { Environment } from "../../core/api.js";
import { readVariable } from "../../core/environment.js";
import type { Template } from "../../plan/project.js";

const IN_USER_PART = /^\s*\w+:\/\/[^/@]*$/;

/** A variable that is the user or the password holds it as it is, so what would end that part is encoded. */
export function addressOf(template: Template, env: Environment): string {
  let address = "";
  for (const [index, part] of template.entries()) {
    if (typeof part === "string") address += part;
    else if ("env" in part) {
      const value = readVariable(env, part.env) ?? part.fallback ?? "";
      const isCredential =
        IN_USER_PART.test(address) &&
        template.slice(index).some((later) => typeof later === "string" && later.includes("@"));
      address += isCredential ? value.replace(/[/?#@\\\s]|%(?![\da-f]{2})/gi, encodeURIComponent) : value;
    }
  }
  return address.trim();
}
