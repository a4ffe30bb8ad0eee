import type { Scope } from "../../runtime/offers/scope.js";

export function toolsetState({ selection, host }: Scope, name: string): "enabled" | "not enabled" | "disabled" {
  const { enabled, disabledToolsets } = selection.request;
  if (disabledToolsets.has(name) || disabledToolsets.has("all")) return "disabled";
  const reached = host.catalog.graph.withIncludes([...selection.namedToolsets(), ...selection.forcedToolsets()]);
  return !enabled || reached.includes(name) ? "enabled" : "not enabled";
}
