import { MOST_FAULTS } from "../problems.js";
import { type Check, type Evaluated, type Keyword, type Keywords, passes, type Site, sizeLimits } from "./keyword.js";

/** `items` and `unevaluatedItems`, which take every item from some place on. */
function remainingItems(keyword: string, startOf: (site: Site, seen?: Evaluated) => number | undefined) {
  const prepare = (part: unknown, site: Site): Check<unknown[]> => {
    const each = site.subschema(part, keyword);
    return (items, pointer, run, seen) => {
      const start = startOf(site, seen);
      if (seen) seen.items = Infinity;
      if (part === false && start !== undefined) {
        if (items.length > start) site.fail(items, pointer, run, {}, `must NOT have more than ${start} items`);
        return;
      }
      const most = run.errors.length + (run.isTrial ? 0 : MOST_FAULTS);
      for (let at = start ?? 0; at < items.length && run.errors.length <= most; at++) {
        each(items[at], `${pointer}/${at}`, run);
      }
    };
  };
  return ["object boolean", prepare] satisfies Keyword<unknown[]>;
}

function contains(part: unknown, site: Site): Check<unknown[]> | undefined {
  const { minContains: least = 1, maxContains: most } = site.schema as { minContains?: number; maxContains?: number };
  if (least === 0 && most === undefined) return undefined;
  const wanted = site.subschema(part, "contains");
  const message = `must contain at least ${least}${most === undefined ? "" : ` and no more than ${most}`} valid item(s)`;
  const enough = most === undefined ? least : most + 1;
  return (items, pointer, run, seen) => {
    if (seen) seen.items = Infinity;
    let found = 0;
    for (let at = 0; at < items.length && found < enough; at++) {
      if (passes(wanted, items[at], `${pointer}/${at}`)) found++;
    }
    if (found < least || found > (most ?? Infinity)) site.fail(items, pointer, run, {}, message);
  };
}

export const ARRAY_KEYWORDS: Keywords<unknown[]> = {
  ...sizeLimits("Items", (items: unknown[]) => items.length),
  prefixItems: [
    "array",
    (parts: unknown[], site) => {
      const first = parts.map((part, at) => site.subschema(part, `prefixItems/${at}`));
      return (items, pointer, run, seen) => {
        if (seen) seen.items = Math.max(seen.items, first.length);
        for (const [at, one] of first.entries()) if (at < items.length) one(items[at], `${pointer}/${at}`, run);
      };
    },
  ],
  items: remainingItems("items", ({ schema }) => (schema.prefixItems as unknown[] | undefined)?.length),
  contains: ["object boolean", contains],
  maxContains: ["number"],
  minContains: ["number"],
  unevaluatedItems: remainingItems("unevaluatedItems", (_, seen) => seen?.items),
  uniqueItems: [
    "",
    (isWanted, site) => (items, pointer, run) => {
      if (isWanted && !site.hooks.areUnique(items, pointer)) site.fail(items, pointer, run);
    },
  ],
};
