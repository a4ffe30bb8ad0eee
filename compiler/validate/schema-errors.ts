// Ajv's errors, in the author's terms.
import type { ErrorObject } from "ajv";
import { getOwn } from "../../runtime/core/json/value.js";
import { nearMisses, suggest } from "../../runtime/core/names.js";
import { cutText } from "../../runtime/result/budget.js";
import type { Report } from "../diagnostics/reporter.js";
import { entriesOf, entryOf, field, isNull, type Node, type Scalar, textOf } from "../source/nodes.js";
import { followReference, type MetaSchema } from "./meta-schemas.js";
import { transformHint } from "./transform-map.js";

/** Where an error is: the value, the key that it stands under, and the keys that lead there. */
export interface Site {
  node: Node;
  key?: Scalar;
  trail: string[];
}

const KINDS: Record<string, string> = {
  object: "a map",
  array: "a list",
  string: "text",
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
};
const SYNONYMS: Record<string, string[]> = {
  query: ["params"],
  args: ["parameters"],
  arguments: ["parameters", "args"],
  inputs: ["parameters", "args"],
  parameters: ["args", "params"],
  params: ["parameters", "args"],
  with: ["args"],
  if: ["when"],
  condition: ["when"],
  header: ["headers", "name"],
  user: ["username"],
  data: ["body"],
  json: ["body"],
  payload: ["body"],
  endpoint: ["url"],
  path: ["url"],
  env: ["requires_env"],
  choices: ["enum"],
  options: ["enum"],
  values: ["enum"],
  optional: ["required"],
  oneOf: ["anyOf"],
  response: ["output"],
};

/** For keys that take a map of settings as well as true or false. */
const SWITCH_HINTS: Record<string, (written: string) => string> = {
  retry: (written) =>
    `Write retry: { attempts: ${/^[1-9]\d?$/.test(written) ? written : 3} }, or false for no retries.`,
  pagination: (written) =>
    `Write pagination: { type: ${/^(?:cursor|page|offset)$/.test(written) ? written : "link"} }, or true to use the service's.`,
};

function describeNode(node: Node): string {
  if (node.kind !== "scalar") return node.kind === "map" ? "a map" : "a list";
  return node.value === null ? "empty" : JSON.stringify(cutText(node.spelling, 40));
}

const nameOf = ({ trail }: Site) =>
  trail.length === 0
    ? "The document"
    : /^\d+$/.test(trail.at(-1) ?? "")
      ? `An entry of "${trail.at(-2)}"`
      : `"${trail.at(-1)}"`;

/** The section that does take a key, when it was only put at the wrong depth. */
function homeOf(key: string, root: MetaSchema, site: Site): string | undefined {
  if (site.trail.length > 0 && Object.hasOwn(root.properties ?? {}, key))
    return "at the top level, without indentation";
  // Too many sections have these for the first to be a good guess.
  if (key === "name" || (key === "type" && !root.properties?.execution)) return undefined;
  const [section] = Object.entries(root.properties ?? {})
    .filter(([name, schema]) => name !== "check" && Object.hasOwn(followReference(schema).properties ?? {}, key))
    .map(([name]) => name);
  return section && `under "${section}"`;
}

/** As in `- query: {...}`, which mixes the list and the map form of parameters. */
function isUnnamedListEntry({ node, trail }: Site, valid: string[]): boolean {
  return trail.length === 2 && /^\d+$/.test(trail[1] ?? "") && valid.includes("name") && !field(node, "name");
}

/** The advice for a bad name, with the nearest good one if that only takes underscores. */
function renameHint(name: string, schema: MetaSchema & { pattern?: string }): string | undefined {
  const { pattern, patternErrorMessage: rule } = schema;
  const renamed = name.replace(/[-. ]+/g, "_");
  const helps = pattern !== undefined && renamed !== name && new RegExp(pattern).test(renamed);
  return helps && rule?.includes("underscores") ? `Write ${renamed}. ${rule}` : rule;
}

function synonymOf(name: string, valid: readonly string[]): string | undefined {
  return getOwn(SYNONYMS, name)?.find((key) => valid.includes(key));
}

function unknownKeyHint(name: string, valid: string[], root: MetaSchema, site: Site): string {
  const entry = entryOf(site.node, name);
  if (entry && isNull(entry.value) && entry.value.start === entry.key.start) {
    return 'Inside { }, a comma ends a value and "key:value" needs a space. Put text that holds a comma in quotes.';
  }
  if (site.trail.length === 0 && name === "required") return 'Mark each required parameter with "required: true".';
  if (site.trail.length === 0 && valid.includes("toolsets") && field(entry?.value, "tools"))
    return 'A toolset belongs under "toolsets".';
  if (isUnnamedListEntry(site, valid) && entry?.value.kind === "map")
    return `Remove the "-" before it, or write "- name: ${name}" with its other keys below.`;
  const synonym = synonymOf(name, valid);
  const home = homeOf(name, root, site);
  if (home && site.trail.length <= 1) return `It belongs ${home}.${synonym ? ` Or did you mean "${synonym}"?` : ""}`;
  if (!synonym && valid.includes("status") && nearMisses(name, valid).length === 0)
    return 'What the server sends goes under "body".';
  return synonym ? `Did you mean "${synonym}"?` : suggest(name, valid, "keys");
}

function reportType(site: Site, schema: MetaSchema, report: Report): void {
  const { node } = site;
  const wanted = [schema.type ?? []].flat().flatMap((type) => KINDS[type] ?? []);
  const example =
    schema.examples?.[0] &&
    JSON.stringify(schema.examples[0]).replaceAll('"', "").replace(/[{:,]/g, "$& ").replace(/}$/, " }");
  let hint = schema.patternErrorMessage ?? `Write ${wanted.join(" or ")}${example ? `, such as ${example}` : ""}.`;
  if (site.trail.length === 0) hint = 'Write "key: value" lines, and put a line with "---" between tools.';
  else if (wanted.includes("a map") && /^[\w-]+:\S/.test(textOf(node) ?? "")) hint = 'Put a space after the ":".';
  else if (wanted[0] === "a map" && !example && !schema.patternErrorMessage)
    hint = `Write "key: value" lines under it${node.kind === "list" ? ', without "-"' : ", indented"}.`;
  else if (wanted[0] === "a list" && node.kind === "scalar" && !isNull(node) && !schema.patternErrorMessage)
    hint = `Put it in brackets: [${cutText(node.spelling, 60)}].`;
  else if (site.trail.at(-1) === "transform" && node.kind !== "scalar") hint = transformHint(node);
  else if (wanted[0] === "text" && node.kind !== "scalar" && "[{".includes(node.file.text[node.start] ?? ""))
    hint = "Put it in quotes: YAML reads a leading { or [ as a map or a list.";
  report(
    "invalid_value",
    isNull(node) ? (site.key ?? node) : node,
    `${nameOf(site)} must be ${wanted.join(" or ")}, but is ${describeNode(node)}.`,
    hint,
  );
}

function reportEnum(site: Site, allowed: unknown[], report: Report): void {
  const spellings = allowed.filter((option) => typeof option === "string");
  const options = spellings.filter(
    (option, index) => spellings.findIndex((other) => other.toLowerCase() === option.toLowerCase()) === index,
  );
  const [nearest] = nearMisses(textOf(site.node) ?? "", options);
  const itemType = /^(\w+)\[\]$/.exec(textOf(site.node) ?? "")?.[1];
  const hint =
    itemType && options.includes("array")
      ? `Write "type: array" and "items: { type: ${itemType} }".`
      : allowed.includes(true)
        ? (getOwn(SWITCH_HINTS, site.trail.at(-1) ?? "")?.(textOf(site.node) ?? "") ?? "Write true or false.")
        : `${nearest ? `Did you mean "${nearest}"? ` : ""}Valid values: ${options.join(", ")}.`;
  report("invalid_value", site.node, `${nameOf(site)} cannot be ${describeNode(site.node)}.`, hint);
}

function reportKeyName(error: ErrorObject, name: string, site: Site, report: Report): void {
  const place = entryOf(site.node, name)?.key ?? site.node;
  if (error.keyword !== "enum") {
    report(
      "invalid_value",
      place,
      `"${cutText(name, 80)}" is not a valid name here.`,
      renameHint(name, error.parentSchema as MetaSchema) ?? "Rename it.",
    );
    return;
  }
  const message = `"${name}" does not apply to type ${textOf(field(site.node, "type"))}.`;
  const synonym = synonymOf(name, error.params.allowedValues);
  report(
    "conflicting_keys",
    place,
    message,
    synonym && !field(site.node, synonym)
      ? `Did you mean "${synonym}"?`
      : `Remove it, or change the type. This type takes: ${error.params.allowedValues.join(", ")}.`,
  );
}

function reportMissing(name: string, site: Site, valid: string[], root: MetaSchema, report: Report): void {
  const strays = entriesOf(site.node)
    .map(({ key }) => key.spelling)
    .filter((key) => !valid.includes(key));
  // A misspelling of it has its own report, and so has a key that belongs under it.
  if (strays.some((stray) => (synonymOf(stray, valid) ?? nearMisses(stray, valid)[0]) === name)) return;
  if (site.trail.length === 0 && name !== "name" && strays.some((stray) => nearMisses(stray, valid)[0] === "extends"))
    return;
  if (site.trail.length === 0 && strays.some((stray) => homeOf(stray, root, site) === `under "${name}"`)) return;
  if (
    name === "name" &&
    site.trail.length > 0 &&
    entriesOf(site.node).every(({ value }) => value.kind === "map") &&
    strays.length === 1
  )
    return;
  const place = site.key ?? entriesOf(site.node)[0]?.key ?? site.node;
  report(
    "missing_key",
    place,
    `${site.trail.length === 0 ? "This definition" : nameOf(site)} has no "${name}".`,
    `Add "${name}:" with a value.`,
  );
}

/** The keys of a schema, or those that one `type` is limited to. */
function keysBeside({ properties, propertyNames }: MetaSchema): string[] {
  return propertyNames?.enum ?? Object.keys(properties ?? {});
}

export function reportSchemaError(error: ErrorObject, site: Site, root: MetaSchema, report: Report): void {
  const { keyword, params } = error;
  const schema = error.parentSchema as MetaSchema;
  const valid = Object.keys(schema.properties ?? {});
  if (error.propertyName !== undefined) reportKeyName(error, error.propertyName, site, report);
  else if (keyword === "additionalProperties") {
    const name: string = params.additionalProperty;
    const where = site.trail.length > 0 ? ` in ${site.trail.join(".").replace(/\.(\d+)(?=\.|$)/g, "[$1]")}` : "";
    report(
      "unknown_key",
      entryOf(site.node, name)?.key ?? site.node,
      `Unknown key "${cutText(name, 80)}"${where}.`,
      unknownKeyHint(name, valid, root, site),
    );
  } else if (keyword === "required")
    reportMissing(params.missingProperty, site, keysBeside(site.trail.length === 0 ? root : schema), root, report);
  else if (keyword === "type") reportType(site, schema, report);
  else if (keyword === "enum") reportEnum(site, params.allowedValues, report);
  else if (keyword.endsWith("Properties")) {
    report(
      "invalid_value",
      site.key ?? site.node,
      `${nameOf(site)} takes exactly one of ${valid.join(" and ")}.`,
      "State one of them.",
    );
  } else {
    const bound = params.comparison
      ? `It must be ${params.comparison} ${params.limit}.`
      : "Give at least one entry, or remove it.";
    const shown = keyword === "minItems" ? "empty" : describeNode(site.node);
    report(
      "invalid_value",
      site.node,
      `${nameOf(site)} cannot be ${shown}.`,
      (keyword === "pattern" && renameHint(textOf(site.node) ?? "", schema)) || bound,
    );
  }
}
