import { expect, test } from "vitest";
import { dataOf, expectError } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { oauth, openedWith, pagedExecution, pagesOf, text } from "../../../support/services.js";

async function previewing(tools, env) {
  const api = await startServer(pagesOf("page", [1, 2, 3], 1));
  const opened = openedWith(tools, {
    env: { API: api.url, AUTH: api.url, APP_SECRET: "app-secret-value", ...env },
  });
  return { api, registry: opened.registry, preview: (args) => opened.dryRun("t", args) };
}

test.each([
  { type: "bearer", token: "${PASS}" },
  { type: "basic", username: "me", password: "${PASS}" },
  { type: "api_key", name: "key", value: "${PASS}", in: "query" },
  { type: "api_key", name: "key", value: "${PASS}", in: "cookie" },
  { ...oauth, client_secret: "${PASS}" },
])("hides the credential of %j, long or short, and sends nothing", async (auth) => {
  for (const PASS of ["zq9", "zq9-and-much-longer"]) {
    const { api, preview } = await previewing({ execution: { url: "${API}/x", auth } }, { PASS });
    const shown = JSON.stringify(await dataOf(preview()));
    expect(shown).toContain("[redacted]");
    expect(shown).not.toMatch(new RegExp(`zq9|${btoa("me:zq9")}`));
    expect(api.connections).toBe(0);
  }
});

test("shows a write with its body and idempotency key, needs no approval, and still validates", async () => {
  const execution = { method: "POST", url: "${API}/x", body: { a: "{{a}}" }, retry: { idempotency_key: "X-Once" } };
  const { api, preview } = await previewing({ confirm: true, parameters: { a: text }, execution });
  expect(await dataOf(preview({ a: "1" }))).toMatchObject({
    method: "POST",
    url: `${api.url}/x`,
    headers: { "x-once": expect.any(String) },
    body: { a: "1" },
  });
  await expectError(preview({}), "invalid_arguments");
  expect(api.connections).toBe(0);
});

test("shows the page that a cursor asks for", async () => {
  const { api, registry, preview } = await previewing({ execution: pagedExecution("page", { max_items: 2 }) });
  const { next_cursor: cursor } = await dataOf(registry.call("t"));
  expect((await dataOf(preview({ cursor }))).url).toBe(`${api.url}/x?page=3`);
  expect(api.requests).toHaveLength(2);
});

test("shows the first request of steps, and names the rest", async () => {
  const steps = ["one", "two"].map((id) => ({ id, tool: "save" }));
  const { api, preview } = await previewing([
    { name: "save", execution: { method: "POST", url: "${API}/x" } },
    { execution: { type: "steps", steps } },
  ]);
  expect((await dataOf(preview())).steps).toMatchObject([{ id: "one", request: { method: "POST" } }, { id: "two" }]);
  expect(api.connections).toBe(0);
});
