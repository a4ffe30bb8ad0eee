// Completes keys and listed values from schemas/. Text that is being typed seldom parses, so indentation is the guide.
import { getOwn } from "../../../runtime/core/json/value.js";
import { TOOLSET_FILES } from "../../project/analyze.js";
import { isServicePath } from "../../project/definition-tree.js";
import { followReference, keysOfExecution, type MetaSchema, metaSchema } from "../../validate/meta-schemas.js";
import type { Completions } from "./protocol.js";

type Described = MetaSchema & { description?: string; anyOf?: MetaSchema[] };

const KEY_LINE = /^([ -]*)["']?([\w$-]+)["']?:(?:\s|$)/;

/** The keys of the blocks that hold the end of this text, outermost first. */
function blockKeys(lines: string[]): string[] {
  const keys: string[] = [];
  let column = /^[ -]*/.exec(lines.at(-1) ?? "")?.[0].length ?? 0;
  for (let index = lines.length - 2; index >= 0 && column > 0; index--) {
    const [, indent = "", key] = KEY_LINE.exec(lines[index] ?? "") ?? [];
    if (key === undefined || indent.length >= column) continue;
    keys.unshift(key);
    column = indent.length;
  }
  return keys;
}

/** Where the end of this text stands: under which keys and, if it is in a value, in that of which key. */
export function placeOf(before: string): { keys: string[]; valueKey?: string } {
  const lines = before.split("\n");
  const keys = blockKeys(lines);
  const line = (lines.at(-1) ?? "").replace(/\{\{.*?(?:\}\}|$)|\$\{.*?(?:\}|$)/g, "x");
  let valueKey: string | undefined;
  let depth = 0;
  for (const [token, key] of line.matchAll(/([\w$-]+):(?:\s+|$)|"[^"]*"?|'[^']*'?|(?<=^|[\s[,])\{|[},]|[^\s,{}]+/g)) {
    if (key !== undefined) valueKey ??= key;
    else if (token === "{" && valueKey !== undefined) keys.push(valueKey);
    if (token === "{") depth++;
    if (token === "}" && depth > 0 && depth--) valueKey = keys.pop();
    if (token === "{" || (token === "," && depth > 0)) valueKey = undefined;
  }
  return { keys, valueKey };
}

/** The schema, and each other that may apply to the same value or to its items. */
function formsOf(stated: MetaSchema | boolean | undefined, seen = new Set<MetaSchema>()): Described[] {
  if (typeof stated !== "object") return [];
  const schema: Described = followReference(stated);
  if (seen.has(schema)) return [];
  seen.add(schema);
  const others = [schema.then, schema.else, schema.items, ...(schema.anyOf ?? []), ...(schema.allOf ?? [])];
  return [schema, ...others.flatMap((other) => formsOf(other, seen))];
}

function formsAt(path: string, keys: string[]): Described[] {
  const kind = TOOLSET_FILES.includes(path) ? "toolsets" : isServicePath(path) ? "service" : "tool";
  return keys.reduce(
    (forms, key) => forms.flatMap((form) => formsOf(getOwn(form.properties, key) ?? form.additionalProperties)),
    formsOf(metaSchema(kind)),
  );
}

export function completeKeys(path: string, before: string): Completions["options"] {
  const { keys, valueKey } = placeOf(before);
  if (valueKey !== undefined) {
    const values = formsAt(path, [...keys, valueKey])
      .flatMap((form) => form.enum ?? [])
      .map(String);
    const oneSpelling = new Map(values.toReversed().map((value) => [value.toLowerCase(), value]));
    return [...oneSpelling.values()].map((label) => ({ label, type: "enum" }));
  }
  const execution = before.slice(before.lastIndexOf("execution:"));
  const allowed =
    keys.join() === "execution" ? keysOfExecution(/\btype: *(\w+)/.exec(execution)?.[1] ?? "") : undefined;
  const properties = new Map(
    formsAt(path, keys)
      .flatMap((form) => Object.entries(form.properties ?? {}))
      .reverse(),
  );
  return [...properties]
    .filter(([label]) => allowed?.includes(label) ?? true)
    .map(([label, schema]: [string, Described]) => ({
      label,
      apply: `${label}: `,
      type: "property",
      info: schema.description ?? formsOf(schema)[0]?.description,
    }));
}
