import { expect, test } from "vitest";
import { cli, writeProject } from "../../support/project.js";
import { documentOf, imported, requestOf, STRING } from "./support.js";

const header = (name, schema = STRING) => ({ name, in: "header", required: true, schema });
const SECURED = { components: { securitySchemes: { key: { type: "http", scheme: "bearer" } } } };
const pathsWith = (parametersOf) =>
  Object.fromEntries(
    ["a", "b", "c", "d"].map((name) => [`/${name}`, { get: { summary: "Get.", parameters: parametersOf(name) } }]),
  );
const importOf = (document) =>
  cli(["import", "api.json"], { cwd: writeProject({ "api.json": JSON.stringify(document) }) });

test("a header that nearly every operation needs is a variable, unless it differs by request", async () => {
  const paths = pathsWith((name) => [
    ...(name === "d" ? [] : [header("X-Tenant-Id")]),
    ...(name === "a" ? [header("X-Reason")] : []),
    header("Shop-Version", { ...STRING, default: "2024-01" }),
    header("Idempotency-Key"),
    header("X-Target", { enum: [name] }),
  ]);
  const { tool } = await imported(paths);
  expect(Object.keys(tool.parameters)).toEqual(["x_reason", "idempotency_key", "x_target"]);
  const { headers } = await requestOf(paths, { x_reason: "r", idempotency_key: "k" }, {}, { SHOP_TENANT_ID: "acme" });
  expect(headers).toMatchObject({ "x-tenant-id": "acme", "shop-version": "2024-01", "x-target": "a" });
  const { stdout, stderr } = await importOf(documentOf(paths));
  expect(stdout).toMatch(/SHOP_TENANT_ID +required by 3 tools/);
  expect(stderr).toMatch(/Set SHOP_TENANT_ID.*names no credentials/s);
});

test("such a header that holds a key is a secret", async () => {
  const { tools } = await imported(pathsWith(() => [header("Subscription-Key")]));
  expect(tools[0].plan.secrets).toEqual(["SHOP_SUBSCRIPTION_KEY_SECRET"]);
});

test.each([
  [{ url: "https://demo.shop.example/api" }, SECURED, true],
  [{ url: "https://try.shop.example" }, SECURED, true],
  [{ url: "https://eu.shop.example", description: "Public demo instance" }, SECURED, true],
  [{ url: "https://demo.shop.example" }, {}, false],
  [{ url: "https://api.democracy.example" }, SECURED, false],
])("the server %j is a default only if it is no demo, or gets no credentials", async (server, extra, isRequired) => {
  const { service } = await imported(
    pathsWith(() => []),
    { servers: [server], ...extra },
  );
  expect(service.base_url).toBe(isRequired ? "${SHOP_BASE_URL}" : `\${SHOP_BASE_URL:-${server.url}}`);
});

test("the import warns of a demo server, and once of all the tools that have no description", async () => {
  const paths = { ...pathsWith(() => []), "/e": { get: {}, put: { deprecated: true } } };
  const { stderr } = await importOf(documentOf(paths, { servers: [{ url: "https://demo.shop.example" }], ...SECURED }));
  expect(stderr).toMatch(/^warning: shop_get_e, shop_put_e: the document gives no description/);
  expect(stderr).toMatch(/demo.shop.example, is a demo.*Set SHOP_BASE_URL.*SHOP_TOKEN/);
});
