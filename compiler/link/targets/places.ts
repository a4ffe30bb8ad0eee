// From a path in a lowered schema back to the YAML that it came from.
import type { SchemaPath } from "../../../runtime/integrations/adapters/subschemas.js";
import type { Place } from "../../diagnostics/source-file.js";
import { entryOf, field, itemsOf, type Node, textOf } from "../../source/nodes.js";

const SHAPING = ["type", "nullable", "required", "additionalProperties", "anyOf", "enum"];

/** The key at `path`, or else the nearest one above it that was written. */
export function placeAt(node: Node | undefined, path: SchemaPath, fallback: Place): Place {
  const [step, ...rest] = path;
  if (step === undefined) return fallback;
  const item = typeof step === "number" ? itemsOf(node)[step] : undefined;
  const entry = item ? { key: item, value: item } : entryOf(node, String(step));
  return entry ? placeAt(entry.value, rest, entry.key) : fallback;
}

/** `overrides` are the entries that were applied. The last one that wrote a keyword answers for it. */
export function placeInParameters(tool: Node, overrides: readonly Node[], path: SchemaPath): Place {
  const [, name = "", ...rest] = path;
  const patches = overrides.flatMap((override) => entryOf(field(override, "parameters"), String(name)) ?? []);
  const keywords = rest.length > 0 ? [String(rest[0])] : SHAPING;
  const patch = patches.findLast(({ value }) => keywords.some((keyword) => field(value, keyword)));
  if (patch) return placeAt(patch.value, rest, patch.key);
  const parameters = field(tool, "parameters");
  const listed = parameters?.kind === "list" && parameters.items.find((item) => textOf(field(item, "name")) === name);
  if (listed) return placeAt(listed, rest, field(listed, "name") ?? listed);
  return placeAt(tool, ["parameters", name, ...rest], field(tool, "name") ?? tool);
}
