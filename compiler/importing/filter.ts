import { suggest } from "../../runtime/core/names.js";
import { ImportError } from "./errors.js";
import { snakeCase } from "./names.js";
import type { Route } from "./route.js";

/** An operation must match one value of each filter that is given. */
export interface Filters {
  tag?: string[] | undefined;
  method?: string[] | undefined;
  path?: string[] | undefined;
  operation?: string[] | undefined;
}

/** `*` stands for any text. A path also covers those below it. */
function matcherOf(kind: keyof Filters, wanted: string): (text: string) => boolean {
  const isPath = kind === "path";
  const parts = (isPath ? wanted.replace(/\/$/, "").replace(/^(?![/*])(?=.)/, "/") : wanted).split(/\*+/);
  const source = parts.map((part) => part.replace(/[^\w\s/-]/g, "\\$&")).join(".*");
  const pattern = new RegExp(`^${source}${isPath ? "(?:/.*)?" : ""}$`, isPath ? "" : "i");
  const loosely = kind === "tag" && parts.length === 1 && snakeCase(wanted);
  return (text) => pattern.test(text) || (loosely !== "" && loosely === snakeCase(text));
}

/** A value that matches nothing is a slip, so it is an error. */
export function applyFilters<Operation extends Route>(
  operations: readonly Operation[],
  filters: Filters,
  names: ReadonlyMap<string, string>,
): Operation[] {
  const readers: [keyof Filters, (operation: Operation) => string[]][] = [
    ["tag", ({ tags }) => tags],
    ["method", ({ method }) => [method]],
    ["path", ({ path }) => [path]],
    ["operation", ({ id, key }) => [id, names.get(key) ?? ""].filter(Boolean)],
  ];
  let kept = [...operations];
  for (const [kind, read] of readers) {
    const known = new Set(operations.flatMap(read));
    const matchers = (filters[kind] ?? []).map((wanted) => {
      const matches = matcherOf(kind, wanted);
      if ([...known].some(matches)) return matches;
      throw new ImportError(`--${kind} ${wanted} matches no operation. ${suggest(wanted, known, `${kind}s`)}`);
    });
    if (matchers.length > 0)
      kept = kept.filter((operation) => matchers.some((matches) => read(operation).some(matches)));
  }
  if (kept.length === 0) throw new ImportError("No operation matches all of the filters. Leave one out.");
  return kept;
}
