import { type Offer, visibleParameters } from "../../catalog/offer.js";
import { aliasOf } from "../../catalog/tool.js";
import type { JsonSchema, ToolInfo } from "../../core/api.js";
import { findOffer, listOffers } from "../../offers/listing.js";
import { scopeBehind } from "../../registry/scope-behind.js";
import { hintsBehind, isSearchListing, toolBehind } from "../search/called-tool.js";
import type { ServedRegistry } from "./api.js";

/** Its schemas may be the registry's own, and must not be written to. */
export type ListedTool = Pick<
  ToolInfo,
  "name" | "description" | "parameters" | "readOnly" | "destructive" | "confirm" | "outputSchema"
>;

interface Listing {
  generation: number;
  tools: ListedTool[];
  byName?: Map<string, ListedTool>;
}

function asListed(offer: Offer): ListedTool {
  const { tool, description, confirm, original } = offer;
  const { readOnly = false, destructive = false, outputSchema } = original;
  const parameters = visibleParameters(offer);
  return { name: tool.name, description, parameters, readOnly, destructive, confirm, outputSchema };
}

/**
 * What a server must know of a registry's tools. A call asks about its own tool only, so it neither pays for a listing
 * nor waits for other tools' probes. A wrapper around a registry can only be listed, so its last listing serves.
 */
export class Listings {
  readonly #last = new WeakMap<ServedRegistry, Listing>();

  async list(registry: ServedRegistry): Promise<ListedTool[]> {
    const { generation } = registry;
    const scope = scopeBehind(registry);
    const tools = scope ? (await listOffers(scope)).map(asListed) : await registry.tools();
    this.#last.set(registry, { generation, tools });
    return tools;
  }

  #remembered(registry: ServedRegistry, name: string): ListedTool | undefined {
    const last = this.#last.get(registry);
    if (last?.generation !== registry.generation) return undefined;
    last.byName ??= new Map(last.tools.map((tool) => [tool.name, tool]));
    return last.byName.get(name);
  }

  async #find(registry: ServedRegistry, name: string): Promise<ListedTool | undefined> {
    const known = this.#remembered(registry, name);
    if (known) return known;
    const scope = scopeBehind(registry);
    if (!scope) return (await this.list(registry)).find((tool) => tool.name === name);
    const offer = await findOffer(scope, name);
    return offer && asListed(offer);
  }

  /** Whether the tool is on offer, or was in the last listing. */
  async has(registry: ServedRegistry, name: string): Promise<boolean> {
    return (await this.#find(registry, name)) !== undefined;
  }

  async outputSchemaOf(registry: ServedRegistry, name: string): Promise<JsonSchema | undefined> {
    const tool = scopeBehind(registry)?.host.catalog.get(name);
    // An alias has the schema of the tool that its offer leads to.
    return (tool && !aliasOf(tool) ? tool : await this.#find(registry, name))?.outputSchema;
  }

  /** Asked anew, as the environment decides which steps a tool takes. In doubt, it does. */
  async needsApproval(registry: ServedRegistry, name: string): Promise<boolean> {
    const scope = scopeBehind(registry);
    if (scope) return (await findOffer(scope, name))?.confirm ?? true;
    const tools = await this.list(registry);
    const listed = tools.find((tool) => tool.name === name);
    return (listed ?? (isSearchListing(tools) ? await hintsBehind(registry, name) : undefined))?.confirm ?? true;
  }

  /** The name to tell people, to whom `tool_call` would say nothing. It goes by the last listing. */
  calledName(registry: ServedRegistry, name: string, args: unknown): string {
    return toolBehind(this.#last.get(registry)?.tools ?? [], name, args) ?? name;
  }
}
