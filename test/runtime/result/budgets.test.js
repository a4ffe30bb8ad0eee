import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { codeRegistry } from "../../support/runtime.js";

const invoke = (data, maxResultSizeChars) => codeRegistry({ handler: () => data, maxResultSizeChars }).invoke("t");

test.each([50, 77, 300])("a list keeps as many whole items as fit in %i characters", async (budget) => {
  const rows = Array.from({ length: 100 }, (_, n) => ({ n }));
  const cutAt = (count) => JSON.stringify({ truncated: true, items: rows.slice(0, count), omitted: 100 - count });
  const { text, data } = await invoke(rows, budget);
  const count = JSON.parse(text).items.length;
  expect(text).toBe(cutAt(count));
  expect(text.length).toBeLessThanOrEqual(budget);
  expect(cutAt(count + 1).length).toBeGreaterThan(budget);
  expect(data).toEqual(rows);
});

test.each([
  ["escapes", '"\\\n'.repeat(200)],
  ["surrogate pairs", "😀".repeat(200)],
])("%s become a preview that is valid JSON", async (_, data) => {
  for (const budget of [100, 101]) {
    const { text } = await invoke(data, budget);
    const { truncated, preview } = JSON.parse(text);
    expect(text.length).toBeLessThanOrEqual(budget);
    expect([truncated, preview.isWellFormed(), preview.length > 20]).toEqual([true, true, true]);
    expect(data.startsWith(preview)).toBe(true);
  }
});

test.each(["handler", "middleware"])("an error from a %s keeps to the budget", async (source) => {
  const fail = () => Promise.reject(new Error("x".repeat(1_000)));
  const registry = codeRegistry({ handler: fail, maxResultSizeChars: 200 });
  if (source === "middleware") registry.use(fail);
  const text = await registry.dispatch("t");
  expect(text.length).toBeLessThanOrEqual(200);
  expect(JSON.parse(text).code).toBe("handler_error");
});

describe("an object over the budget", () => {
  const rows = (count) => Array.from({ length: count }, (_, n) => ({ n, text: `row "${n}"` }));
  async function previewOf(data, budget) {
    const { text } = await invoke(data, budget);
    expect(text.length).toBeLessThanOrEqual(budget);
    const { preview, ...notes } = JSON.parse(text);
    return { shown: JSON.parse(preview), notes, length: text.length };
  }

  test.each([200, 1_000, 20_000])("keeps its token and whole items in %i characters", async (budget) => {
    const { shown, notes, length } = await previewOf({ data: rows(1_000), next_page: { offset: "tok2" } }, budget);
    expect(shown).toEqual({ data: rows(1_000 - notes.omitted), next_page: { offset: "tok2" } });
    expect(notes).toEqual({ truncated: true, omitted: 1_000 - shown.data.length, cut: ["data"] });
    expect(length).toBeGreaterThan(budget - 50);
  });

  test("cuts its largest lists wherever they are, and neither a short list nor a long token", async () => {
    const data = { hits: { rows: rows(900), next: "t".repeat(1_200) }, related: rows(500), tags: ["a", "b"] };
    const { shown, notes } = await previewOf(data, 2_000);
    const [hits, related] = [shown.hits.rows.length, shown.related.length];
    expect(shown).toEqual({ ...data, hits: { ...data.hits, rows: rows(hits) }, related: rows(related) });
    expect(Math.min(hits, related)).toBeGreaterThan(3);
    expect([notes.omitted, notes.cut.sort()]).toEqual([1_400 - hits - related, ["hits.rows", "related"]]);
  });

  test.each([1_000, 9_000])("cuts a text of %i characters, and keeps what follows it", async (size) => {
    const { shown, notes } = await previewOf({ body: "x".repeat(size), comments: rows(2), id: 7 }, 500);
    expect(shown).toEqual({ body: `${"x".repeat(size - notes.omitted_chars)}…`, comments: rows(2), id: 7 });
    expect(shown.body.length).toBeGreaterThan(200);
  });

  test("shows part of an item that is larger than the whole budget", async () => {
    const { shown, notes } = await previewOf({ results: [{ rows: rows(500), id: 1 }] }, 500);
    expect(shown).toEqual({ results: [{ rows: rows(500 - notes.omitted), id: 1 }] });
    expect(notes.cut).toEqual(["results[0].rows"]);
  });

  test("cuts a map of very many entries at whole entries", async () => {
    const byId = Object.fromEntries(rows(20_000).map((row) => [`id${row.n}`, { ...row, tags: ["a"] }]));
    const { shown, notes } = await previewOf({ byId, next: "tok2" }, 5_000);
    expect(shown.next).toBe("tok2");
    expect(Object.keys(shown.byId).length).toBeGreaterThan(50);
    expect(shown.byId).toEqual(
      Object.fromEntries(
        Object.keys(byId)
          .slice(0, -notes.omitted)
          .map((id) => [id, byId[id]]),
      ),
    );
  });

  test("is valid JSON within any budget, and says that something is left out", async () => {
    const objects = fc.dictionary(fc.string(), fc.jsonValue({ stringUnit: "binary" }), { noNullPrototype: true });
    await fc.assert(
      fc.asyncProperty(objects, fc.integer({ min: 80, max: 400 }), async (data, budget) => {
        fc.pre(JSON.stringify(data).length > budget);
        const { notes } = await previewOf(data, budget);
        expect((notes.omitted ?? 0) + (notes.omitted_chars ?? 0)).toBeGreaterThan(0);
      }),
      { seed: 1, numRuns: 150 },
    );
  });
});
