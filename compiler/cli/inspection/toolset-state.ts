import type { OpenRegistry } from "../../../runtime/tooling/index.js";

export function toolsetState(
  { selection, catalog }: OpenRegistry,
  name: string,
): "enabled" | "not enabled" | "disabled" {
  const { enabled, disabledToolsets } = selection.request;
  if (disabledToolsets.has(name) || disabledToolsets.has("all")) return "disabled";
  const reached = catalog.graph.withIncludes([...selection.namedToolsets(), ...selection.forcedToolsets()]);
  return !enabled || reached.includes(name) ? "enabled" : "not enabled";
}
