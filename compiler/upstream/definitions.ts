// From what a server lists to the text of its tools, each of which is known to compile.
import { type DefinitionOptions, type Definitions, importEach, planOf, type Terms } from "../importing/definitions.js";
import { ImportError, Unsupported } from "../importing/errors.js";
import { applyFilters } from "../importing/filter.js";
import { prefixOf, snakeCase, toolNames } from "../importing/names.js";
import type { Listed } from "../importing/record.js";
import type { FileCache } from "../project/definition-tree.js";
import { type ListedTool, recordOf } from "./listed-tool.js";
import { toolOf } from "./tool.js";

const TERMS: Terms = { source: "server", part: "tool" };

const routesOf = (listing: ReadonlyMap<string, ListedTool>) =>
  [...listing].map(([key, tool]) => ({ key, id: key, method: "", path: snakeCase(key) || "tool", tags: [], tool }));

/** What an import into the folder `name` calls each tool, by the server's name for it. */
export function importedNames(
  listing: ReadonlyMap<string, ListedTool>,
  name: string,
  earlier: ReadonlyMap<string, string>,
): ReadonlyMap<string, string> {
  // With no id, namesakes are told apart by a digest, as there is no route to do it.
  return toolNames(
    routesOf(listing).map((route) => ({ ...route, id: "" })),
    prefixOf(name),
    earlier,
  );
}

/** `service` is the text of a service under which the tools are compiled. */
export function serverDefinitions(
  listing: ReadonlyMap<string, ListedTool>,
  service: string,
  options: DefinitionOptions,
): Omit<Definitions, "serviceText" | "variables"> {
  if (listing.size === 0) throw new ImportError("The server lists no tools, so there is nothing to import.");
  const all = routesOf(listing);
  const names = importedNames(listing, options.name, options.earlier);
  // A whole name means one tool, even if another differs only in case, or is so called by the server.
  const chosenBy = (wanted: string) =>
    all.find(({ key }) => names.get(key) === wanted) ??
    all.find(({ key }) => key === wanted) ??
    applyFilters(all, { operation: [wanted] }, names);
  const matching = new Set(options.operation?.length ? options.operation.flatMap(chosenBy) : all);
  const selected = all.filter((route) => matching.has(route));
  const untouched = new Set(all.filter((route) => !matching.has(route)).map(({ key }) => key));
  // Only a first import rejects what it leaves out. Later, a new tool stays news until it is taken.
  const listed = new Map<string, Listed>((options.earlier.size > 0 ? selected : all).map(({ key }) => [key, {}]));
  const cache: FileCache = new Map();

  function importOne({ key, tool }: (typeof all)[number]) {
    try {
      const { text, notes, argumentNames } = toolOf(tool, names.get(key) as string);
      const { plan, warnings } = planOf(service, text, cache);
      listed.set(key, recordOf(tool, argumentNames));
      return { key, text, plan, toolsets: [], notes: [...notes, ...warnings], isPagingHeld: false, isPaged: false };
    } catch (thrown) {
      // A dangling reference would stop the whole import, and the user cannot correct a server's.
      throw thrown instanceof Unsupported ? new Unsupported(thrown.message) : thrown;
    }
  }

  return {
    ...importEach(selected, options, importOne, TERMS),
    terms: TERMS,
    listed,
    untouched,
    keys: new Set(listing.keys()),
    title: `The MCP server ${options.name}`,
    demo: undefined,
    toolsetNames: new Map(),
    tagDescriptions: new Map(),
  };
}
