// The `style` and `explode` of a Parameter or Encoding object, as templates.
import type { Fields } from "../../runtime/core/json/value.js";
import { asFlag, asList, asRecord, asText } from "../importing/values.js";
import type { Draft } from "./draft.js";

const SEPARATORS = new Map([
  ["spaceDelimited", " "],
  ["pipeDelimited", "|"],
  ["tabDelimited", "\t"],
]);
const ARRAY_STYLES = new Map([
  [",", "comma"],
  [" ", "space"],
  ["|", "pipe"],
]);

/** How a converted parameter is to be written. Of a choice, the most structured branch decides. */
export function shapeOf(entry: unknown): "object" | "objects" | "array" | "scalar" {
  const { type, items, anyOf } = asRecord(entry);
  const shapes = asList(anyOf).map(shapeOf);
  if ([type].flat().includes("object") || shapes.includes("object")) return "object";
  if ((items && shapeOf(items) !== "scalar") || shapes.includes("objects")) return "objects";
  return items || shapes.includes("array") ? "array" : "scalar";
}

/** Whether each item or field is a pair of its own. `deepObject` states `explode` too, but keeps the parameter's name. */
export const isExploded = ({ style, explode }: Fields) =>
  style !== "deepObject" && (asFlag(explode) ?? /^(?:|form|cookie)$/.test(asText(style)));

/** Literal text for a URL, in which nothing can be read as a placeholder or a variable. */
export function urlText(text: string): string {
  return text.replace(/[{}\\#\s"<>]/g, encodeURIComponent);
}

export const each = (name: string, item: string, separator: string) =>
  `{{#each ${name}}}{{#unless @first}}${separator}{{/unless}}${item}{{/each}}`;

/** For a path segment, a header or a cookie. */
export function inlineValue(name: string, { name: wire, style, explode }: Fields, draft: Draft): string {
  const shape = shapeOf(draft.parameters[name]);
  const exploded = asFlag(explode) ?? false;
  const lead = style === "label" ? "." : style === "matrix" ? `;${urlText(asText(wire))}=` : "";
  const separator = SEPARATORS.get(asText(style));
  if (shape === "object" && exploded) {
    const mark = lead.slice(0, 1);
    return mark + each(name, "{{@key}}={{this}}", mark || ",");
  }
  if (shape === "object") return lead + each(name, "{{@key}},{{this}}", ",");
  if (shape !== "scalar" && separator) return `{{join ${name} "${separator}"}}`;
  return shape !== "scalar" && exploded && lead ? `{{#each ${name}}}${lead}{{this}}{{/each}}` : `${lead}{{${name}}}`;
}

/** For a query or a form. Notes the key's entry of `params_style`, if it needs one. */
export function pairValue(name: string, key: string, encoding: Fields, draft: Draft): unknown {
  const shape = shapeOf(draft.parameters[name]);
  const separator = SEPARATORS.get(asText(encoding.style)) ?? ",";
  if (encoding.style === "deepObject") {
    if (shape === "array" && !key.endsWith("[]")) draft.styles.set(key, "brackets");
  } else if (shape === "object" && !isExploded(encoding)) {
    return {
      $expr: `$join($each(${name}, function($value, $key) { $key & "${separator}" & $value }), "${separator}")`,
    };
  } else if (shape === "array" && !isExploded(encoding)) {
    const style = ARRAY_STYLES.get(separator);
    if (!style) return `{{join ${name} "${separator}"}}`;
    draft.styles.set(key, style);
  }
  return `{{${name}}}`;
}
