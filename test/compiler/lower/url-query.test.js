import { expect, test } from "vitest";
import { diagnosticsOf, registryOf, toolFiles } from "../../support/project.js";
import { dataOf } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";

const toolWith = (query, more) => ({
  parameters: { q: { anyOf: [{ type: "string" }, { type: "array", items: { type: "string" } }] } },
  execution: { url: `/x?${query}`, base_url: "${API}", ...more },
});

async function sent(tool, args, files) {
  expect(diagnosticsOf({ ...toolFiles(tool), ...files })).toEqual([]);
  const api = await startServer();
  await dataOf((await registryOf(tool, { env: { API: api.url } }, files)).call("t", args));
  return api.requests[0].url;
}

test.each([
  ["a={{q}}", undefined, "/x"],
  ["a={{q}}&b=1", undefined, "/x?b=1"],
  ["a={{q}}&b=1", ["x", "y&z"], "/x?a=x&a=y%26z&b=1"],
  ["b=1&a={q}&c=2", "", "/x?b=1&a=&c=2"],
  ["b=x+y&a%20b={{q}}", "1", "/x?b=x+y&a%20b=1"],
  ["b=1&a={{q}}{{#if q}}&c=1{{/if}}", undefined, "/x?b=1"],
])("?%s with %j asks for %s", async (query, q, url) => {
  expect(await sent(toolWith(query), { q })).toBe(url);
});

test("a pair takes a style, and the place of a service's", async () => {
  const service = { "definitions/_service.yaml": { params: { a: 0, v: 1 } } };
  expect(await sent(toolWith("a={{q}}", { params_style: { a: "comma" } }), { q: ["x", "y"] }, service)).toBe(
    "/x?a=x,y&v=1",
  );
});

test.each(["a=x{{q}}", "a={{q}}x", "a=x?b:{{q}}", "a={{q}}{{#if q}}x{{/if}}"])("?%s is longer text", (query) => {
  expect(diagnosticsOf(toolFiles(toolWith(query)))).toMatchObject([{ code: "optional_in_text" }]);
});
