// A value of the context that gets to its place through a pin, a face, a step or an alias.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cli, registryOf, toolFiles, writeProject } from "../../support/project.js";
import { dataOf, expectError } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";
import { openedWith } from "../../support/services.js";

const TEXT = { type: "string", required: true };
const GRANT = "g-0123456789abcdef";
const echo = ({ headers }) => ({ json: { got: headers.authorization ?? null } });
const steps = (name, list, more) => ({ name, execution: { type: "steps", steps: list }, ...more });
const pinning = (config) => ({ app: { tools: ["*"], config } });

/** Ways in which the tool `t` gives `value` to the parameter `v` of `base`. */
const routesOf = (value) => [
  ["a face", [{ name: "t", extends: "base", args: { v: value } }]],
  ["a toolset's pin", [{ name: "t", extends: "base" }], { "base.v": value }],
  ["a step", [steps("t", [{ id: "a", tool: "base", args: { v: value } }])]],
  [
    "a face of steps",
    [
      steps("flow", [{ id: "a", tool: "base", args: { v: "{{w}}" } }], { parameters: { w: TEXT } }),
      { name: "t", extends: "flow", args: { w: value } },
    ],
  ],
];

function open(base, tools, config, context, options) {
  const layout = { context, toolsets: pinning(config) };
  const all = [{ name: "base", parameters: { v: TEXT }, ...base }, ...tools];
  return openedWith(all, { enabledToolsets: ["app"], ...options }, { "toolsets.yaml": layout });
}

test.each([
  ...routesOf("{{@context.grant}}"),
  ["a field", [{ name: "t", extends: "base", args: { v: "{{@context.account.grant}}" } }]],
  ["an expression", [steps("t", [{ id: "a", tool: "base", args: { v: { $expr: "$context.grant" } } }])]],
])("a credential that comes by %s is redacted, by every tool", async (route, tools, config) => {
  const api = await startServer(echo);
  const declared = { grant: { type: "string" }, account: { type: "object" }, team: { type: "string" } };
  const context = {
    team: "the-platform-team",
    ...(route === "a field" ? { account: { grant: GRANT, name: "the-first-account" } } : { grant: GRANT }),
  };
  const shows = { name: "shows", execution: { type: "expression" }, output: { transform: "$context" } };
  for (const sent of [{ auth: { type: "bearer", token: "{{v}}" } }, { headers: { Authorization: "Bearer {{v}}" } }]) {
    const base = { execution: { url: "${API}/x", ...sent } };
    const opened = open(base, [...tools, shows], config, declared, { env: { API: api.url }, context });
    expect(await dataOf(opened.registry.call("t"))).toEqual({ got: "Bearer [redacted]" });
    expect(api.requests.at(-1).headers.authorization).toBe(`Bearer ${GRANT}`);
    expect((await opened.dryRun("t")).text).toContain("Bearer [redacted]");
    expect(await opened.registry.dispatch("shows")).toBe(JSON.stringify(context).replace(GRANT, "[redacted]"));
  }
});

test("so is one that only the call shows to be one", async () => {
  const api = await startServer(echo);
  const tools = [
    { name: "base", parameters: { v: TEXT }, execution: { url: api.url, headers: { Authorization: "{{v}}" } } },
    { name: "find", execution: { type: "expression" }, output: { transform: '{ "found": $context.grant }' } },
    steps("t", [
      { id: "a", tool: "find" },
      { id: "b", tool: "base", args: { v: "{{steps.a.found}}" } },
    ]),
  ];
  const files = { "toolsets.yaml": { context: { grant: { type: "string" } } } };
  const registry = await registryOf(tools, { context: { grant: GRANT } }, files);
  expect(await dataOf(registry.call("t"))).toEqual({ got: "[redacted]" });
});

const TENANT = { tenant: { type: "string" } };
const NO_NAMES = ["..", ".", "", "acme/../zeta", "zeta/sub"];

test.each([
  ...routesOf("{{@context.tenant}}").map((route) => ["data/{{v}}/a.txt", ...route]),
  ...routesOf("data/{{@context.tenant}}/a.txt").map((route) => ["{{v}}", ...route]),
])("in the path %s, a value that comes by %s must be one name", async (path, _, tools, config) => {
  const cwd = writeProject({ "data/acme/a.txt": "ours", "data/zeta/a.txt": "theirs", "data/zeta/sub/a.txt": "theirs" });
  const { registry } = open({ execution: { type: "file", op: "read", path } }, tools, config, TENANT, { cwd });
  const read = (tenant) => registry.call("t", {}, { context: { tenant } });
  expect(JSON.stringify(await dataOf(read("acme")))).toContain("ours");
  for (const tenant of NO_NAMES) await expectError(read(tenant), "unavailable", '"tenant" must be one name');
});

test("nor can an argument lead out of the folder that such a value names", async () => {
  const cwd = writeProject({ "data/acme/a.txt": "ours", "data/zeta/a.txt": "theirs" });
  const file = (name, path, parameters) => ({ name, parameters, execution: { type: "file", op: "read", path } });
  const tools = [
    file("within", "data/{{folder}}/{{name}}", { folder: TEXT, name: TEXT }),
    file("anywhere", "{{path}}", { path: TEXT }),
    { name: "face", extends: "within", args: { folder: "{{@context.tenant}}" } },
    steps("flow", [{ id: "a", tool: "anywhere", args: { path: "data/{{@context.tenant}}/{{name}}" } }], {
      parameters: { name: TEXT },
    }),
  ];
  const registry = await registryOf(
    tools,
    { cwd, context: { tenant: "acme" } },
    { "toolsets.yaml": { context: TENANT } },
  );
  registry.alias("face", { name: "other" });
  for (const tool of ["face", "other", "flow"]) {
    expect(JSON.stringify(await dataOf(registry.call(tool, { name: "a.txt" })))).toContain("ours");
    await expectError(registry.call(tool, { name: "../zeta/a.txt" }), "blocked");
  }
});

test.each(
  ["${API}/{{segments v}}", "{{v}}"].flatMap((url) => routesOf("").map(([route], index) => [url, route, index])),
)("in the address %s, a value that comes by %s keeps to its segment", async (url, _, index) => {
  const api = await startServer();
  const [, tools, config] = routesOf(`${url === "{{v}}" ? `${api.url}/` : ""}of/{{@context.tenant}}/x`)[index];
  const options = { env: { API: api.url }, policy: { web: { allow_private_hosts: true } } };
  const { registry } = open({ execution: { url } }, tools, config, TENANT, options);
  const call = (tenant) => registry.call("t", {}, { context: { tenant } });
  for (const tenant of NO_NAMES) await expectError(call(tenant), "unavailable", '"tenant"');
  await dataOf(call("acme"));
  expect(api.requests.map(({ url }) => url)).toEqual(["/of/acme/x"]);
});

test.each([
  [{ type: "string", pattern: "^[a-z]+$" }, "A-1", 'breaks the rule "pattern"'],
  [{ type: "string", enum: ["acme", "zeta"] }, "A-1", 'breaks the rule "enum"'],
  [{ type: "integer", minimum: 5 }, 4, 'breaks the rule "minimum"'],
  [{ type: "string", pattern: "^[a-z]+$" }, 4, "(type string)"],
])("%j says which rule %j breaks, and quotes no value", async (tenant, value, phrase) => {
  const { registry } = open({ execution: { url: "${API}/{{v}}" } }, [], undefined, { tenant }, { env: { API: "x" } });
  const { error } = await registry.call("base", { v: "x" }, { context: { tenant: value } });
  expect(error.message).toContain(phrase);
  expect(error.message).not.toMatch(/A-1|zeta/);
});

test.each([
  ["a reply", GRANT, echo, 0],
  ["a failure", GRANT, (request) => ({ status: 404, ...echo(request) }), 1],
  ["a reply, with a short credential", "g-12ab", () => ({ json: { done: true } }), 0],
])("call --record keeps %s, with the pins and without the credential", async (_, grant, replies, status) => {
  const api = await startServer(replies);
  const secret = { type: "string", pattern: "^g-[0-9a-f]+$" };
  const parameters = { owner: { type: "integer", required: true }, v: { ...secret, required: true }, kind: TEXT };
  const execution = { url: "${API}/{{owner}}/{{kind}}", auth: { type: "bearer", token: "{{v}}" } };
  const cwd = writeProject({
    ...toolFiles({ parameters, execution }),
    "toolsets.yaml": {
      context: { user: { type: "integer" }, grant: secret },
      toolsets: pinning({ "t.owner": "{{@context.user}}", "t.v": "{{@context.grant}}", "t.kind": "notes" }),
    },
  });
  const flags = ["--toolset", "app", "--context", "user=7", "--context", `grant=${grant}`, "--record"];
  const called = await cli(["call", "t", ...flags], { cwd, env: { API: api.url } });
  expect(called).toMatchObject({ status, stderr: expect.stringContaining("Wrote the test") });
  expect(api.requests).toMatchObject([{ url: "/7/notes", headers: { authorization: `Bearer ${grant}` } }]);
  expect(readFileSync(join(cwd, "definitions/t.yaml"), "utf8") + called.stdout + called.stderr).not.toContain(grant);
  if (status === 0) expect((await cli(["test"], { cwd })).stdout).toContain("1 passed");
});
