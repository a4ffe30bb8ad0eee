import fc from "fast-check";
import { expect, test } from "vitest";
import { startServer } from "../../../support/server.js";
import { dispatchAll, openedWith, PAGINGS, pagedExecution, pagesOf } from "../../../support/services.js";

const KINDS = Object.keys(PAGINGS);
/** Room for the longest item below, with a total and a cursor. */
const LEAST_BUDGET = 160;

test("paging plus budgets returns each item exactly once", async () => {
  const api = await startServer();
  const cases = fc.record({
    kind: fc.constantFrom(...KINDS),
    texts: fc.array(fc.string({ unit: fc.constantFrom("a", '"', "\n", "😀"), maxLength: 20 }), {
      maxLength: 30,
      size: "max",
    }),
    size: fc.integer({ min: 1, max: 12 }),
    budget: fc.integer({ min: LEAST_BUDGET, max: 700 }),
    max_items: fc.integer({ min: 1, max: 35 }),
    max_pages: fc.integer({ min: 1, max: 6 }),
    dropEvery: fc.constantFrom(undefined, 2, 5),
  });
  // One registry serves many cases, as each would otherwise start its own interpreter.
  const samples = fc.sample(cases, { seed: 20_240_611, numRuns: 150 });
  const tools = samples.map(({ kind, budget, max_items, max_pages, dropEvery }, index) => ({
    name: `t${index}`,
    max_result_size_chars: budget,
    execution: pagedExecution(kind, { max_items, max_pages }),
    output: dropEvery && { transform: `$[id % ${dropEvery} != 0]` },
  }));
  const { registry } = openedWith(tools, { env: { API: api.url } });
  let cutShort = 0;
  for (const [index, sample] of samples.entries()) {
    const { kind, texts, size, budget, max_items, dropEvery } = sample;
    const rows = texts.map((text, id) => ({ id, text }));
    api.replies = pagesOf(kind, rows, size);
    const results = await dispatchAll(registry, `t${index}`);
    const wanted = rows.filter(({ id }) => !dropEvery || id % dropEvery !== 0);
    expect(
      results.flatMap(({ items }) => items),
      JSON.stringify(sample),
    ).toEqual(wanted);
    for (const { length, items } of results) {
      expect(length).toBeLessThanOrEqual(budget);
      expect(items.length).toBeLessThanOrEqual(max_items);
    }
    if ((await registry.call(`t${index}`)).data.items.length > results[0].items.length) cutShort++;
  }
  expect(new Set(samples.map(({ kind }) => kind)).size).toBe(KINDS.length);
  expect(cutShort).toBeGreaterThan(10);
});
