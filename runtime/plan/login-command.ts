import type { ContextValues } from "../core/api.js";
import { stringifyExact } from "../core/json/exact-numbers.js";
import { contextUseOf } from "./context-use.js";
import { signInOf } from "./http.js";
import type { HttpPlan } from "./project.js";

export const shellWord = (text: string) => (/^[\w@.,:+/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** The flags that give what `auth` reads of this context. Its `credentials` are left for the reader to fill in. */
export function contextFlags({ auth }: HttpPlan, context: ContextValues, credentials: readonly string[] = []): string {
  const flags = [...contextUseOf(auth).names].flatMap((name) => {
    const value = context[name];
    if (value === undefined) return [];
    const text = typeof value === "string" ? value : stringifyExact(value);
    return ` --context ${name}=${credentials.some((secret) => text.includes(secret)) ? "..." : shellWord(text)}`;
  });
  return flags.join("");
}

export const loginCommand = (plan: HttpPlan, context: ContextValues, credentials?: readonly string[]) =>
  `hermes-compile login ${signInOf(plan)?.service}${contextFlags(plan, context, credentials)}`;
