import { expect, test } from "vitest";
import { webRegistryOf } from "../../support/bundle.js";
import { connect, dataIn, listen } from "../../support/mcp.js";
import { registryOf } from "../../support/project.js";
import { dataOf, httpTool } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";

const rows = (count) => Array.from({ length: count }, (_, id) => ({ id, name: `name ${id}` }));
const objectsOf = ({ columns, rows }) =>
  rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]])));

async function shown(output, json, budget = 200) {
  const { registry } = await httpTool({ output, max_result_size_chars: budget }, { replies: { json } });
  const { text, data } = await registry.invoke("t");
  expect(data).toEqual(json);
  expect(text.length).toBeLessThanOrEqual(budget);
  return JSON.parse(text);
}

test.each([
  [
    [{ a: 1 }, { b: [{ c: 2 }], a: null }],
    {
      columns: ["a", "b"],
      rows: [
        [1, null],
        [null, [{ c: 2 }]],
      ],
    },
  ],
  [[{ constructor: 1 }, {}], { columns: ["constructor"], rows: [[1], [null]] }],
  [
    { items: [{ a: 1 }], complete: true },
    { items: { columns: ["a"], rows: [[1]] }, complete: true },
  ],
  [
    [{ a: 1 }, 2],
    [{ a: 1 }, 2],
  ],
  [[], []],
  ["text", "text"],
])("%j as a table", async (json, table) => {
  expect(await shown({ as: "table" }, json)).toEqual(table);
});

test("objects with hardly a key in common stay objects", async () => {
  const json = Array.from({ length: 100 }, (_, at) => ({ [`k${at}`]: at }));
  expect(await shown({ as: "table" }, json, 100_000)).toEqual(json);
});

test.each(["head", "tail"])("a table is cut at a whole row, and keeps its %s", async (keep) => {
  const table = await shown({ as: "table", keep }, rows(50));
  const count = table.rows.length;
  expect(count).toBeGreaterThan(7);
  expect(objectsOf(table)).toEqual(keep === "tail" ? rows(50).slice(-count) : rows(count));
  expect(table).toMatchObject({ truncated: true, omitted: 50 - count });
});

test("the tail of a text, a list, an envelope and an object", async () => {
  const keep = { keep: "tail" };
  const log = `${"😀\n".repeat(2_000)}the end`;
  const { preview } = await shown(keep, log);
  expect(log.endsWith(preview) && preview.isWellFormed() && preview.length > 100).toBe(true);
  const list = await shown(keep, rows(50));
  expect(list.items).toEqual(rows(50).slice(list.omitted));
  const stream = await shown(keep, { items: rows(50), complete: true });
  expect(stream).toMatchObject({ items: rows(50).slice(stream.omitted), complete: false });
  const object = await shown(keep, { exit_code: 1, stdout: log });
  expect(JSON.parse(object.preview)).toEqual({ exit_code: 1, stdout: expect.stringMatching(/^….*the end$/s) });
});

test("a paged table that is cut goes on from the next row, whatever it keeps", async () => {
  const tool = {
    execution: { pagination: { type: "link" } },
    output: { as: "table", keep: "tail" },
    max_result_size_chars: 200,
  };
  const { registry } = await httpTool(tool, { replies: { json: rows(40) } });
  const seen = [];
  for (let args = {}; args; ) {
    const { items, next_cursor } = JSON.parse(await registry.dispatch("t", args));
    seen.push(...objectsOf(items));
    args = next_cursor && { cursor: next_cursor };
  }
  expect(seen).toEqual(rows(40));
});

test("a step gets objects, and only the tool that was called decides the text", async () => {
  const { url } = await startServer({ json: rows(2) });
  const steps = { type: "steps", steps: [{ id: "a", tool: "list" }] };
  const registry = await registryOf([
    { execution: steps },
    { name: "list", execution: { url }, output: { as: "table" } },
  ]);
  expect(JSON.parse(await registry.dispatch("t"))).toEqual(rows(2));
});

test("over MCP the text is a table, and the structure holds objects", async () => {
  const schema = { type: "object", properties: { found: { type: "array" } } };
  const replies = [{ json: { found: rows(2) } }, { json: { found: rows(2) } }, { json: { found: rows(500) } }];
  const { url } = await startServer(replies);
  const tool = { execution: { url }, max_result_size_chars: 500 };
  const registry = await registryOf([
    { ...tool, output: { as: "table" } },
    { ...tool, name: "typed", output: { as: "table", keep: "tail", schema } },
  ]);
  const server = await listen(registry);
  const client = await connect("1.x", { url: server.url });
  for (const name of ["t", "typed"]) {
    const result = await client.callTool({ name, arguments: {} });
    expect(objectsOf(dataIn(result).found)).toEqual(rows(2));
    expect(result.structuredContent).toEqual({ found: rows(2) });
  }
  const cut = await client.callTool({ name: "typed", arguments: {} });
  expect([dataIn(cut).found.rows.at(-1)[0], cut.structuredContent.found.at(-1).id]).toEqual([499, 499]);
});

test("it works on the web", async () => {
  const { url } = await startServer({ json: rows(2) });
  const registry = await webRegistryOf({ execution: { url }, output: { as: "table" } });
  expect(objectsOf(JSON.parse(await registry.dispatch("t")))).toEqual(rows(2));
  expect(await dataOf(registry.call("t"))).toEqual(rows(2));
});
