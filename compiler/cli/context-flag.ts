import type { ContextValues } from "../../runtime/core/api.js";
import { getOwn } from "../../runtime/core/json/value.js";
import { suggest } from "../../runtime/core/names.js";
import type { LayoutPlan } from "../../runtime/plan/project.js";
import { contextValueOf } from "../../runtime/tooling/index.js";
import { UserError } from "./terminal.js";

/** The values of `--context name=value`, with their declared types. */
export function readContextFlags(pairs: readonly string[] = [], { context: declared = {} }: LayoutPlan): ContextValues {
  const values = new Map<string, unknown>();
  for (const pair of pairs) {
    const [, name, text = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (name === undefined) throw new UserError("--context takes name=value, such as --context tenant=acme.", 2);
    const declaration = getOwn(declared, name);
    if (!declaration) {
      const names = Object.keys(declared);
      const advice = names.length > 0 ? suggest(name, names, "names") : 'Declare it there, under "context".';
      throw new UserError(`--context names "${name}", which toolsets.yaml does not declare. ${advice}`, 2);
    }
    if (values.has(name)) throw new UserError(`--context gives "${name}" twice. Write a list as JSON.`, 2);
    values.set(name, contextValueOf(text, declaration));
  }
  return Object.fromEntries(values);
}
