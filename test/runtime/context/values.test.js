import { ToolMessage } from "@langchain/core/messages";
import { DynamicStructuredTool } from "@langchain/core/tools";
import { withToolSearch } from "hermes-compile";
import { aiSdkTools } from "hermes-compile/ai-sdk";
import { langChainTools } from "hermes-compile/langchain";
import { runChatCalls } from "hermes-compile/openai";
import { openAIAgentsTools } from "hermes-compile/openai-agents";
import { expect, test } from "vitest";
import { analyze } from "../../../dist/compiler/project/analyze.js";
import { invokeUntilQuestion, subjectOf } from "../../../dist/runtime/integrations/mcp/approval-gate.js";
import { KeyedLimiters } from "../../../dist/runtime/limits/keyed-limiters.js";
import { RateLimiter } from "../../../dist/runtime/limits/rate-limiter.js";
import { registryOf, sourcesOf, toolFiles, writeProject } from "../../support/project.js";
import { codeTool, dataOf, expectError } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";
import { openedWith, pagedExecution, pagesOf } from "../../support/services.js";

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
  const { reasons } = await registry.select({ context: { user_id: 7 } }).explain("both");
  expect(reasons.at(-1).message).toBe("A call of both must bring the context's tenant.");
  await expectError(registry.call("both", {}, { context: { user_id: 7 } }), "unavailable", 'lacks "tenant"');
  expect(api.requests).toEqual([]);
  await dataOf(registry.call("both", {}, { context: ADA }));
  expect(api.requests.map(({ url }) => url)).toEqual(["/notes/7", "/acme/orders"]);
});

test.each([
  ["lowered", "$context.user_id + 1", true],
  ["interpreted", '$number($formatInteger($context.user_id, "0")) + 1', false],
])("an expression that is %s reads $context, and needs what it names", async (_, sum, isLowered) => {
  const transform = `{ "next": ${sum}, "tenant": $context.tenant ?? "none", "locale": $context.locale }`;
  const tool = { name: "t", execution: { url: "${API}/x" }, output: { transform } };
  const plan = analyze(sourcesOf({ ...toolFiles(tool), "toolsets.yaml": { context: DECLARED } })).project.tools[0];
  expect("lowered" in plan.executions[0].output.transform).toBe(isLowered);
  const { api, registry } = await project(tool);
  await expectError(registry.call("t"), "unavailable", 'lacks "user_id".');
  expect(api.requests).toEqual([]);
  const data = await dataOf(registry.call("t", {}, { context: { user_id: 7 } }));
  expect(data).toEqual({ next: 8, tenant: "none", locale: "en" });
});

test("a value that an #if tests for may be absent, and an integer keeps all its digits", async () => {
  const body = { user: "{{@context.user_id}}", note: "{{#if @context.tenant}}of {{@context.tenant}}{{/if}}" };
  const execution = { method: "POST", url: "${API}/x", body };
  const { api, registry } = await project({ execution, output: { transform: "$context.user_id" } });
  const digits = "9007199254740993";
  for (const user_id of [digits, BigInt(digits)])
    expect(await dataOf(registry.call("t", {}, { context: { user_id } }))).toBe(digits);
  expect(api.requests.map((request) => request.body)).toEqual([`{"user":${digits}}`, `{"user":${digits}}`]);
});

test("pins read it, also behind an alias and a step, and the model can neither see nor set them", async () => {
  const parameters = { owner: { type: "integer", required: true }, of: { type: "string", pattern: "^org-[a-z]+$" } };
  const tools = [
    { name: "t", parameters, execution: { url: "${API}/{{owner}}", params: { of: "{{of}}" } } },
    { name: "mine", extends: "t", args: { owner: "{{@context.user_id}}" } },
    { name: "flow", execution: { type: "steps", steps: [{ id: "only", tool: "mine" }] } },
  ];
  const layout = { toolsets: { app: { tools: ["*"], config: { "t.of": "org-{{@context.tenant}}" } } } };
  const { api, registry } = await project(tools, { layout, enabledToolsets: ["app"] });
  registry.alias("mine", { name: "other" });
  expect(JSON.stringify(await registry.tools())).not.toMatch(/context|tenant|user_id/);
  for (const name of ["mine", "other", "flow"]) {
    await expectError(registry.call(name, {}, { context: { user_id: 7 } }), "unavailable", 'lacks "tenant"');
    for (const [args, tenant] of [
      [{ owner: 8, of: "org-x" }, "acme"],
      [{}, "ACME9"],
    ]) {
      const text = await registry.dispatch(name, args, { context: { ...ADA, tenant } });
      expect(text).toMatch(args.owner ? /invalid_arguments/ : /unavailable/);
      expect(text).not.toContain(tenant);
    }
    await dataOf(registry.call(name, {}, { context: ADA }));
  }
  expect(api.requests.map(({ url }) => url)).toEqual(Array(3).fill("/7?of=org-acme"));
});

test("a cursor works only with the context that it was made with", async () => {
  const rows = Array.from({ length: 6 }, (_, id) => ({ id }));
  const execution = { ...pagedExecution("cursor", { max_pages: 1 }), headers: { "x-tenant": "{{@context.tenant}}" } };
  const { registry } = await project({ execution }, { replies: pagesOf("cursor", rows, 3) });
  const { next_cursor: cursor } = await dataOf(registry.call("t", {}, { context: ADA }));
  await expectError(registry.call("t", { cursor }, { context: { ...ADA, user_id: 8 } }), "invalid_arguments");
  const view = registry.select({ context: { tenant: "acme" } });
  expect((await dataOf(view.call("t", { cursor }, { context: { user_id: 7 } }))).items).toEqual(rows.slice(3));
});

test.each([
  ["a session", { type: "session", tool: "login", token: "access_token" }],
  [
    "OAuth",
    { type: "oauth2", token_url: "${API}/token/{{@context.tenant}}", client_id: "app", client_secret: "${API}" },
  ],
  ["a JWT", { type: "jwt", key: "${JWT_KEY}", algorithm: "HS256", claims: { sub: "{{@context.tenant}}" } }],
])("the token of %s is shared only by calls with the same values", async (_, auth) => {
  let issued = 0;
  const api = await startServer(({ path }) => ({
    json: path.startsWith("/token") ? { access_token: `token-${++issued}-of-${path}`, expires_in: 3600 } : {},
  }));
  const login = { name: "login", internal: true, execution: { url: "${API}/token/{{@context.tenant}}" } };
  const env = { API: api.url, JWT_KEY: "k".repeat(32) };
  const { registry } = await project([login, { execution: { url: "${API}/x", auth } }], { env });
  await expectError(registry.call("t"), "unavailable", 'lacks "tenant"');
  for (const [user_id, tenant] of ["a", "b", "a"].entries())
    await dataOf(registry.call("t", {}, { context: { user_id, tenant } }));
  const [first, second, third] = api.requests.flatMap(({ headers, path }) =>
    path === "/x" ? headers.authorization : [],
  );
  expect([first === second, first === third]).toEqual([false, true]);
});

test("a value that is sent as a credential is redacted, and kept from a host that the model names", async () => {
  const replies = ({ headers }) => ({ json: { got: headers.authorization ?? null } });
  const headers = { authorization: "Bearer {{@context.tenant}}" };
  const fetching = {
    name: "get",
    parameters: { url: { type: "string", required: true } },
    execution: { url: "{{url}}", headers },
  };
  const { api, registry } = await project([{ execution: { url: "${API}/x", headers } }, fetching], {
    replies,
    context: { tenant: "tok-0123456789abcdef" },
    policy: { web: { allow_private_hosts: true } },
  });
  expect(await registry.dispatch("t")).not.toContain("0123456789");
  await dataOf(registry.call("get", { url: api.url }));
  expect(api.requests.map((request) => request.headers.authorization)).toEqual([
    "Bearer tok-0123456789abcdef",
    undefined,
  ]);
});

test("an argument cannot lead out of the folder that the context names", async () => {
  const cwd = writeProject({ "data/acme/a.txt": "ours", "data/zeta/a.txt": "theirs" });
  const execution = { type: "file", op: "read", path: "data/{{@context.tenant}}/{{name}}" };
  const { registry } = await project({ parameters: { name: { type: "string", required: true } }, execution }, { cwd });
  const read = (tenant, name) => registry.call("t", { name }, { context: { tenant } });
  expect(JSON.stringify(await dataOf(read("acme", "a.txt")))).toContain("ours");
  await expectError(read("acme", "../zeta/a.txt"), "blocked");
  for (const tenant of ["", ".", "acme/../zeta"])
    await expectError(read(tenant, "zeta/a.txt"), "unavailable", "one name");
});

test("a command gets it as one element, and SQL as a bound parameter", async () => {
  const tools = [
    { name: "say", execution: { type: "command", argv: ["echo", "{{@context.tenant}}"] } },
    {
      name: "ask",
      execution: {
        type: "sql",
        database: "postgres://db.invalid/app",
        query: "select {{@context.user_id}}, {{@context.tenant}}",
      },
    },
  ];
  const opened = openedWith(
    tools,
    { context: { user_id: 7, tenant: "a'; b" } },
    { "toolsets.yaml": { context: DECLARED } },
  );
  expect((await opened.dryRun("say")).data.argv).toEqual(["echo", "a'; b"]);
  expect((await opened.dryRun("ask")).text).toMatch(/select \$1, \$2.*\[7,"a'; b"\]/);
});

test("each value of rate_limit.key has its own limit", async () => {
  const execution = { url: "${API}/x", timeout: "5s", rate_limit: { per_minute: 1, key: "{{@context.tenant}}" } };
  const { registry } = await project({ execution });
  const as = (tenant) => registry.call("t", {}, { context: { tenant } });
  await expectError(as(undefined), "unavailable", 'lacks "tenant"');
  await dataOf(as("a"));
  await dataOf(as("b"));
  await expectError(as("a"), "rate_limited");
});

test("the limits of 20,000 users are dropped once they have run out, and not before", async () => {
  let now = 0;
  const control = { clock: { now: () => now }, remainingMs: 1 };
  const limiters = new KeyedLimiters(1000, () => new RateLimiter({ requests: 1, windowMs: 1000 }));
  const request = async (user) => {
    const limiter = limiters.limiterFor(String(user));
    await limiter.acquire(control);
    limiter.release(control);
  };
  let most = 0;
  for (; now < 20_000; now++) {
    await request(now);
    if (now % 50 === 0 && now >= 990) await expect(request(now - 990)).rejects.toMatchObject({ code: "rate_limited" });
    most = Math.max(most, limiters.size);
  }
  expect(most).toBeLessThan(2_500);
});

test("tool search and the adapters pass it on", async () => {
  const { api, registry } = await project(ORDERS);
  await dataOf(
    withToolSearch(registry).call("tool_call", { name: "t", arguments: {} }, { context: { tenant: "search" } }),
  );
  const call = { id: "1", type: "function", function: { name: "t", arguments: "{}" } };
  await runChatCalls(registry, { tool_calls: [call] }, { context: { tenant: "chat" } });
  const sdk = await aiSdkTools(registry, { jsonSchema: (schema) => schema, context: { tenant: "sdk" } });
  await sdk.t.execute({}, { toolCallId: "1", messages: [] });
  const [agents] = await openAIAgentsTools(registry, { tool: (made) => made, context: { tenant: "agents" } });
  await agents.execute({}, { context: { tenant: "the framework's own" } });
  const [chain] = await langChainTools(registry, { DynamicStructuredTool, ToolMessage, context: { tenant: "chain" } });
  await chain.invoke({});
  expect(api.requests.map(({ path }) => path.split("/")[1])).toEqual(["search", "chat", "sdk", "agents", "chain"]);
});

test("an approval over MCP holds only for the context that it was asked with", async () => {
  const { api, registry } = await project({ ...ORDERS, confirm: true });
  const attempt = (context, approved) =>
    invokeUntilQuestion({ registry: registry.select({ context }), name: "t", args: {}, approved });
  const approved = subjectOf((await attempt(ADA)).question);
  expect((await attempt({ ...ADA, user_id: 8 }, approved)).question).toBeDefined();
  expect(api.requests).toEqual([]);
  expect((await attempt(ADA, approved)).result.ok).toBe(true);
});
