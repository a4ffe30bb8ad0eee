// Names that every provider accepts, and that do not depend on the order of a document.
import { createHash } from "node:crypto";
import type { Route } from "./route.js";

const LONGEST = 64;
const COMPARISONS: Record<string, string> = { "<": "lt", ">": "gt", "<=": "lte", ">=": "gte", "!=": "ne", "!": "not" };
/** In a template or an expression these words mean something else. */
const RESERVED = new Set(
  "true false null undefined this else if unless each as and or in function quote json join eq base64 segments verbatim available".split(
    " ",
  ),
);

const FILLER =
  /^(?:|the|for|apis?|rest|restful|http|web|swagger|spec|specification|reference|docs|documentation|official|public)$/;

export const isReserved = (name: string) => RESERVED.has(name);

export const digest = (text: string, length: number) =>
  createHash("sha256").update(text).digest("hex").slice(0, length);

export function snakeCase(text: string): string {
  return text
    .slice(0, 1_000)
    .normalize("NFKD")
    .replace(/\p{M}|['’]/gu, "")
    .replace(/([A-Z]{2,})s(?![a-z])/g, "$1S")
    .replace(/([a-z\d])([A-Z])/g, "$1_$2")
    .replace(/([A-Z])([A-Z][a-z])/g, "$1_$2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "_")
    .replace(/^_|_$/g, "");
}

/** A long name keeps its start and its end, where operations differ most, and a digest of the whole. */
export function fitted(name: string, limit = LONGEST): string {
  if (name.length <= limit) return name;
  const half = Math.floor((limit - 8) / 2);
  const [start, end] = [name.slice(0, half + 1).replace(/_[^_]*$/, ""), name.slice(-half).replace(/^[^_]*_/, "")];
  return `${start.slice(0, half)}_${end}_${digest(name, 6)}`;
}

/** Takes the first candidate that is free, or else numbers the last. */
export function claim(taken: Set<string>, ...candidates: string[]): string {
  let name = candidates.map((candidate) => fitted(candidate)).find((candidate) => !taken.has(candidate));
  for (let number = 2; name === undefined || taken.has(name); number++) name = fitted(`${candidates.at(-1)}_${number}`);
  taken.add(name);
  return name;
}

/** `StartTime<` gives `start_time_lt`, and `filter[state]` gives `filter_state`. */
export function parameterName(wire: string): string {
  const name = snakeCase(wire.replace(/[<>!]=?/g, (sign) => `_${COMPARISONS[sign]}_`)) || "value";
  return /^\d/.test(name) ? `value_${name}` : RESERVED.has(name) ? `${name}_value` : name;
}

/** What a service's tools, toolsets and variables start with. */
export function prefixOf(service: string): string {
  return snakeCase(service).replace(/^(?=\d)/, "api_");
}

/** "Swagger Petstore - OpenAPI 3.0" gives `petstore`. A title that says nothing in Latin letters leaves it to the host. */
export function serviceNameFrom(title: string, server: string): string {
  const [own = ""] = title.split(/ [+|] /);
  const words = snakeCase(own.replace(/\(.*?\)|['’]s\b|\bopen ?api\b|\bv?\d+(?:\.\d+)+|\bv\d+\b/gi, " ").toLowerCase())
    .split("_")
    .filter((word) => !FILLER.test(word));
  const [, host = ""] = /\/\/(?:(?:www|api)\.)*([a-z][\w-]*)\./i.exec(server) ?? [];
  return prefixOf(words.slice(0, 2).join("_").slice(0, 24)) || prefixOf(host.slice(0, 24)) || "api";
}

function nameFromRoute({ method, path }: Route): string {
  return snakeCase(`${method.toLowerCase()} ${path.replace(/\{([^{}]*)\}/g, " by $1 ")}`);
}

/** Tool names by operation key. An operation keeps the name that it got in an earlier import. */
export function toolNames(
  operations: readonly Route[],
  prefix: string,
  earlier: ReadonlyMap<string, string>,
): Map<string, string> {
  const prefixed = (name: string) => (name.startsWith(`${prefix}_`) ? name : `${prefix}_${name}`);
  const keys = new Set(operations.map(({ key }) => key));
  const names = new Map([...earlier].filter(([key]) => keys.has(key)));
  const taken = new Set(names.values());
  const namesakes = new Map<string, Route[]>();
  for (const operation of operations.toSorted((a, b) => (a.key < b.key ? -1 : 1))) {
    const stem = prefixed(snakeCase(operation.id) || nameFromRoute(operation));
    namesakes.set(stem, [...(namesakes.get(stem) ?? []), operation]);
  }
  // Those that are alone in wanting a name choose first.
  for (const [stem, group] of [...namesakes].sort(([, a], [, b]) => a.length - b.length)) {
    for (const operation of group.filter(({ key }) => !names.has(key))) {
      const byRoute = operation.id ? [`${stem}_${nameFromRoute(operation)}`] : [];
      const distinct = [...byRoute, `${stem}_${digest(operation.key, 6)}`];
      names.set(operation.key, claim(taken, ...(group.length === 1 ? [stem] : []), ...distinct));
    }
  }
  return names;
}
