import { expect, test } from "vitest";
import { registryOf } from "../../support/project.js";
import { codeTool, dataOf, expectError } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";

const DECLARED = {
  user_id: { type: "integer", claim: "sub" },
  tenant: { type: "string" },
  locale: { type: "string", default: "en" },
  team: { type: "string", required: false },
};
const ADA = { user_id: 7, tenant: "acme" };
const ORDERS = { name: "t", execution: { url: "${API}/{{@context.tenant}}/orders" } };

async function project(tools, { context, layout, replies, ...options } = {}) {
  const api = await startServer(replies);
  const files = { "toolsets.yaml": { context: DECLARED, ...layout } };
  const registry = await registryOf([tools].flat(), { env: { API: api.url }, context, ...options }, files);
  return { api, registry };
}

test("a template reads the context with its type, encoded for its position", async () => {
  const { api, registry } = await project({
    name: "t",
    execution: {
      method: "POST",
      url: "${API}/{{@context.tenant}}/orders",
      params: { of: "{{@context.tenant}}", team: "{{@context.team}}" },
      headers: { "x-user": "{{@context.user_id}}", "x-locale": "{{@context.locale}}" },
      auth: { type: "bearer", token: "for-{{@context.user_id}}" },
      body: { user: "{{@context.user_id}}" },
    },
  });
  await dataOf(registry.call("t", {}, { context: { user_id: 7, tenant: "a/b&c" } }));
  await dataOf(registry.select({ context: { user_id: 8 } }).call("t", {}, { context: { tenant: "z", team: "x" } }));
  expect(api.requests).toMatchObject([
    {
      url: "/a%2Fb%26c/orders?of=a%2Fb%26c",
      headers: { "x-user": "7", "x-locale": "en", authorization: "Bearer for-7" },
    },
    { url: "/z/orders?of=z&team=x", headers: { "x-user": "8", authorization: "Bearer for-8" } },
  ]);
  expect(JSON.parse(api.requests[0].body)).toEqual({ user: 7 });
});

test.each([
  ["a missing value", {}, 'lacks "tenant"'],
  ["a number for text", { tenant: 5 }, '"tenant" does not fit'],
  ["text for a number that the tool does not read", { ...ADA, user_id: "7" }, '"user_id" does not fit'],
  ["null", { tenant: null }, '"tenant" does not fit'],
  ["a misspelt name", { ...ADA, locael: "de" }, '"locale"'],
  ["a value that would leave its segment", { tenant: ".." }, '"tenant"'],
  ["an empty segment", { tenant: "" }, '"tenant"'],
  ["what is not JSON", { tenant: new Date() }, "not a JSON value"],
  ["what is no object", "acme", "must be an object"],
])("%s makes the call unavailable, and nothing is sent", async (_, context, phrase) => {
  const { api, registry } = await project(ORDERS);
  await expectError(registry.call("t", {}, { context }), "unavailable", phrase);
  expect(api.requests).toEqual([]);
  expect((await registry.definitions()).map((tool) => tool.function.parameters.properties)).toEqual([{}]);
});

test("a view or a call may repeat a value, but cannot change it", async () => {
  const context = { ...ADA };
  const { api, registry } = await project(ORDERS, { context });
  context.tenant = "changed";
  expect(() => registry.select({ context: { tenant: "other" } })).toThrow(/"tenant" is set already/);
  await expectError(registry.call("t", {}, { context: { tenant: "other" } }), "unavailable", "set already");
  await expectError(registry.call("t", { tenant: "other" }), "invalid_arguments");
  await dataOf(registry.select({ context: ADA }).call("t", {}, { context: { tenant: undefined, locale: "de" } }));
  expect(api.requests.map(({ url }) => url)).toEqual(["/acme/orders"]);
});

test("middleware, approve and handlers get it, and middleware can only add to it", async () => {
  const seen = [];
  const approve = ({ context }) => seen.push(context) > 0;
  const { registry } = await project(ORDERS, { context: { user_id: 7 }, approve });
  registry.register(codeTool({ name: "mine", confirm: true, handler: (_, { context }) => context }));
  registry.alias("mine", { name: "other" });
  let added = { tenant: "acme" };
  registry.use((call, next) => next({ ...call, context: { ...call.context, ...added } }));
  registry.use(({ context, ...call }, next) => seen.push(context) && next(call));
  const whole = { ...ADA, locale: "en" };
  expect(await dataOf(registry.call("other"))).toEqual(whole);
  expect(seen).toEqual([whole, whole, whole]);
  expect(seen.every(Object.isFrozen)).toBe(true);
  added = { user_id: 8 };
  await expectError(registry.call("mine"), "unavailable", "set already");
});

test("steps inherit it, and none runs if a later one would lack a value", async () => {
  const steps = [
    { id: "first", tool: "note", args: { by: "{{@context.user_id}}" } },
    { id: "second", tool: "t" },
  ];
  const note = {
    name: "note",
    parameters: { by: { type: "integer", required: true } },
    execution: { method: "POST", url: "${API}/notes/{{by}}" },
  };
  const { api, registry } = await project([ORDERS, note, { name: "both", execution: { type: "steps", steps } }]);
  await expectError(registry.call("both", {}, { context: { user_id: 7 } }), "unavailable", 'lacks "tenant"');
  expect(api.requests).toEqual([]);
  await dataOf(registry.call("both", {}, { context: ADA }));
  expect(api.requests.map(({ url }) => url)).toEqual(["/notes/7", "/acme/orders"]);
});
