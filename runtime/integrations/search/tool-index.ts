import type MiniSearch from "minisearch";
import type { ToolInfo } from "../../core/api.js";
import { BoundedCache } from "../../core/bounded-cache.js";
import { termsOf } from "./terms.js";

interface Entry {
  id: string;
  description: string;
  details: string;
}

function entryOf({ name, description, parameters, toolsets, category = "" }: ToolInfo): Entry {
  return { id: name, description, details: [...Object.keys(parameters.properties), ...toolsets, category].join(" ") };
}

function build(Index: typeof MiniSearch, entries: Entry[]): MiniSearch<Entry> {
  const searchOptions = {
    boost: { id: 2, details: 0.4 },
    prefix: (term: string) => term.length > 3,
    fuzzy: (term: string) => (term.length > 4 ? 1 : false),
  };
  const index = new Index<Entry>({
    fields: ["id", "description", "details"],
    tokenize: termsOf,
    processTerm: (term) => term,
    searchOptions,
  });
  index.addAll(entries);
  return index;
}

/** BM25 over whatever is on offer. An index is kept by its content, so a change to the tools is never missed. */
export class ToolIndex {
  readonly #indexes = new BoundedCache<string, MiniSearch<Entry>>(8);

  async search(tools: readonly ToolInfo[], query: string, limit: number): Promise<ToolInfo[]> {
    const entries = tools.map(entryOf);
    const { default: Index } = await import("minisearch");
    const index = this.#indexes.obtain(JSON.stringify(entries), () => build(Index, entries));
    const byName = new Map(tools.map((tool) => [tool.name, tool]));
    const names = new Set([query.trim(), ...index.search(query).map(({ id }) => id as string)]);
    return [...names].flatMap((name) => byName.get(name) ?? []).slice(0, limit);
  }
}
