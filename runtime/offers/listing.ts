import { type Offer, visibleParameters } from "../catalog/offer.js";
import type { ToolDefinition, ToolInfo, ToolSchema } from "../core/api.js";
import { cloneJson, compact } from "../core/json/value.js";
import { suggest } from "../core/names.js";
import { resolve } from "./resolver.js";
import type { Scope } from "./scope.js";

/** A misspelt key in `checks` would leave its tool unchecked. It cannot throw: the tool may be registered later. */
function warnOfStrayOptions({ host }: Scope): void {
  for (const option of ["checks", "overrides"] as const) {
    for (const name of Object.keys(host.options[option] ?? {})) {
      const { toolNames } = host.catalog.graph;
      if (toolNames.has(name)) continue;
      const message = `The option ${option} names "${name}", which is not a tool. ${suggest(name, toolNames, "tools")}`;
      host.warn({ code: "unknown_tool", message }, `${option}.${name}`);
    }
  }
}

export async function listOffers(scope: Scope): Promise<Offer[]> {
  scope.warnOfCollateral();
  warnOfStrayOptions(scope);
  const verdicts = await resolve(scope, (resolver) => resolver.everyVerdict());
  return verdicts.filter((verdict): verdict is Offer => !Array.isArray(verdict));
}

/** Waits for no probe that the tool itself does not need. */
export async function findOffer(scope: Scope, name: string): Promise<Offer | undefined> {
  const tool = scope.host.catalog.get(name);
  const verdict = tool && (await resolve(scope, (resolver) => resolver.verdict(tool)));
  return Array.isArray(verdict) ? undefined : verdict;
}

/** A copy: some frameworks write into the schemas they are given. */
function schemaOf(offer: Offer): ToolSchema {
  return { name: offer.tool.name, description: offer.description, parameters: cloneJson(visibleParameters(offer)) };
}

export async function listDefinitions(scope: Scope): Promise<ToolDefinition[]> {
  return (await listOffers(scope)).map((offer) => ({ type: "function", function: schemaOf(offer) }));
}

export async function listTools(scope: Scope): Promise<ToolInfo[]> {
  const offers = await listOffers(scope);
  const { graph } = scope.host.catalog;
  return offers.map((offer) => {
    const { name, readOnly = false, destructive = false, category, version, emoji } = offer.original;
    const toolsets = [...new Set([...graph.holdersOf(offer.tool.name), ...graph.holdersOf(name)])].sort();
    const outputSchema = cloneJson(offer.original.outputSchema);
    return compact({
      ...schemaOf(offer),
      toolsets,
      readOnly,
      destructive,
      confirm: offer.confirm,
      outputSchema,
      category,
      version,
      emoji,
    });
  });
}
