import { expect, test } from "vitest";
import { analyze } from "../../../dist/compiler/project/analyze.js";
import { diagnosticsOf, loadModule, registryOf, sourcesOf, toolFiles } from "../../support/project.js";
import { startServer } from "../../support/server.js";

const base = {
  name: "base",
  description: "The base.",
  parameters: { repo: { type: "string", required: true }, q: { type: "string" }, n: { type: "integer", default: 9 } },
  execution: { url: "/{{repo}}", params: { q: "{{q}}", n: "{{n}}" } },
};
const service = { base_url: "${API}", toolset: "api", auth: { type: "bearer", token: "${API_KEY}" } };

function project(face = {}, { tool, settings, ...files } = {}) {
  return {
    "definitions/api/_service.yaml": { ...service, ...settings },
    "definitions/api/base.yaml": { ...base, ...tool },
    "definitions/mine/face.yaml": { name: "face", extends: "base", toolset: "mine", args: { repo: "app" }, ...face },
    ...files,
  };
}

async function open(files, options) {
  const api = await startServer({ json: { n: 4 } });
  return { api, registry: await registryOf([], { env: { API: api.url, API_KEY: "key-000001" }, ...options }, files) };
}

const planOf = (files, name = "face") => analyze(sourcesOf(files)).project.tools.find((tool) => tool.name === name);
const problemsOf = (files) => diagnosticsOf(files).map(({ code, file }) => `${code} ${file.split("/").at(-1)}`);
const offered = async (registry) => (await registry.tools()).map(({ name }) => name);

test("a face pins, narrows, drops and reshapes", async () => {
  const files = project({ parameters: { q: null, n: { default: 2, maximum: 3 } }, output: { transform: "n" } });
  expect(problemsOf(files)).toEqual([]);
  expect(Object.keys((await loadModule(files)).schemas.face.parameters.properties)).toEqual(["n"]);
  const { api, registry } = await open(files);
  expect(await registry.call("face", {})).toEqual({ ok: true, data: 4 });
  for (const args of [{ repo: "other" }, { q: "x" }, { n: 4 }])
    expect((await registry.invoke("face", args)).error.code).toBe("invalid_arguments");
  expect(api.requests.map(({ url }) => url)).toEqual(["/app?n=2"]);
});

test("the service of the face's folder gives a toolset, and nothing of the request", async () => {
  const own = { base_url: "${OTHER}", toolset: "own", auth: { type: "bearer", token: "${B}" }, headers: { X: "1" } };
  const files = project({ toolset: undefined }, { "definitions/mine/_service.yaml": own });
  expect(planOf(files).toolset).toBe("own");
  expect(planOf(files).executions).toEqual(planOf(files, "base").executions);
  expect(planOf(project({ toolset: undefined })).toolset).toBeUndefined();
});

test("at an address of the face's own, the base's credentials stay home", async () => {
  const other = await startServer();
  const tool = { execution: { ...base.execution, auth: service.auth } };
  const { registry } = await open(project({ execution: { url: `${other.url}/{{repo}}` } }, { tool }));
  await registry.call("face", {});
  expect(other.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test("a chain merges pins, and is disabled with its root", async () => {
  const last = { name: "last", extends: "face", toolset: "mine", args: { q: "x" } };
  const { api, registry } = await open(project({}, { "definitions/a.yaml": last }));
  await registry.call("last", {});
  expect(api.requests[0].url).toBe("/app?q=x&n=9");
  expect(await offered(registry.select({ enabledToolsets: ["mine"] }))).toEqual(["face", "last"]);
  expect(await offered(registry.select({ disabledToolsets: ["api"] }))).toEqual([]);
  const { reasons } = await registry.select({ disabledTools: ["base"] }).explain("last");
  expect(reasons.map(({ message }) => message)).toEqual(["last extends base. base is disabled by name."]);
});

test.each([
  [{ internal: true }, ["face"]],
  [{ overrides: [{ when: { env: "API" }, hide: true }] }, []],
  [{ overrides: [{ when: { tools: "face" }, hide: true }] }, ["face"]],
])("with a base that has %j, the offer is %j", async (tool, names) => {
  expect(await offered((await open(project({}, { tool }))).registry)).toEqual(names);
});

test("the base's overrides judge a pin, and leave the face's description", async () => {
  const tool = { overrides: [{ description: "Other.", parameters: { repo: { enum: ["lib"] } } }] };
  const { registry } = await open(project({ description: "Mine." }, { tool }));
  const face = (await registry.tools()).find(({ name }) => name === "face");
  expect([face.description, Object.keys(face.parameters.properties)]).toEqual(["Mine.", ["q", "n"]]);
  expect((await registry.invoke("face", {})).error.code).toBe("invalid_arguments");
});

test("a toolset's config for the base holds for the face", async () => {
  const toolsets = {
    a: { tools: ["face"], config: { "base.q": "x" } },
    b: { tools: ["face"], config: { "base.repo": "lib" } },
  };
  const { api, registry } = await open(project({ parameters: { q: null } }, { "toolsets.yaml": { toolsets } }));
  await registry.select({ enabledToolsets: ["a"] }).call("face", {});
  expect(api.requests[0].url).toBe("/app?q=x&n=9");
  expect((await registry.select({ enabledToolsets: ["b"] }).explain("face")).reasons[0].code).toBe("pin_conflict");
});

test.each([
  [{ confirm: false }, { tool: { confirm: true } }],
  [{ confirm: null }, { settings: { confirm: true } }],
  [{}, { tool: { confirm: true }, "definitions/mine/_service.yaml": { confirm: false } }],
  [{}, { "definitions/mine/_service.yaml": { confirm: true } }],
])("confirm stays with %j and %j", (face, rest) => {
  expect(planOf(project(face, rest)).confirm).toBe(true);
});

test("secrets stay, and the rate limit is the base's", () => {
  const rate_limit = { per_second: 1 };
  const keyOf = (files, name) => planOf(files, name).executions[0].rateLimit.key;
  for (const rest of [{ settings: { rate_limit } }, { tool: { execution: { ...base.execution, rate_limit } } }]) {
    const files = project({ execution: { timeout: 3 } }, rest);
    expect(keyOf(files)).toBe(keyOf(files, "base"));
  }
  expect(planOf(project({ secrets: null }, { tool: { secrets: ["API"] } })).secrets).toContain("API");
});

test("output.schema is inherited only with the result that it describes", () => {
  const tool = { output: { schema: { type: "object" } } };
  expect(planOf(project({}, { tool })).outputSchema).toEqual({ type: "object" });
  expect(planOf(project({ output: { transform: "n" } }, { tool })).outputSchema).toBeUndefined();
});

test("a face's execution goes into each alternative, and can turn on the service's paging", () => {
  const execution = ["A", "B"].map((name) => ({ ...base.execution, headers: { X: `\${${name}}` } }));
  const settings = { pagination: { type: "link" } };
  const plan = planOf(project({ execution: { timeout: 3, pagination: true } }, { tool: { execution }, settings }));
  expect(plan.executions.map(({ timeoutMs, pagination }) => [timeoutMs, pagination.type])).toEqual([
    [3000, "link"],
    [3000, "link"],
  ]);
  expect(plan.parameters.properties).toHaveProperty("cursor");
});

test("expressions, steps, commands and file operations have faces", async () => {
  const parameters = { a: { type: "string", required: true } };
  const bases = [
    { name: "e", execution: { type: "expression" }, output: { transform: "a" } },
    { name: "s", execution: { type: "steps", steps: [{ id: "x", tool: "e", args: { a: "{{a}}" } }] } },
    { name: "c", execution: { type: "command", argv: ["echo", "{{a}}"] } },
    { name: "f", execution: { type: "file", op: "read", path: "{{a}}" } },
  ].map((tool) => ({ ...tool, parameters }));
  const faces = bases.map(({ name }) => ({ name: `${name}2`, extends: name, args: { a: "package.json" } }));
  const registry = await registryOf([...bases, ...faces]);
  for (const { name } of bases)
    expect(await registry.call(`${name}2`, {})).toEqual({
      ok: true,
      data: (await registry.call(name, { a: "package.json" })).data,
    });
  const stray = { name: "bad", extends: "c", execution: { url: "/x" } };
  expect(problemsOf(toolFiles([...bases, stray]))).toEqual(["conflicting_keys bad.yaml"]);
});

test.each([
  [{ extends: "bsae" }, {}, ["unknown_tool face.yaml"]],
  [{ extends: "face" }, {}, ["extends_cycle face.yaml"]],
  [{ extends: undefined, extend: "base", args: undefined }, {}, ["unknown_key face.yaml"]],
  [{ args: { n: "many" } }, {}, ["invalid_pin face.yaml"]],
  [{ args: { rpo: "a" } }, {}, ["invalid_pin face.yaml"]],
  [{ args: { repo: "${REPO}" } }, {}, ["variable_not_read face.yaml"]],
  [{ args: {}, parameters: { repo: null } }, {}, ["invalid_value face.yaml"]],
  [{ parameters: { qq: { type: "string" } } }, {}, ["unknown_parameter face.yaml"]],
  [{ parameters: { key: { type: "string" } }, output: { transform: "$lookup($, $args.key)" } }, {}, []],
  [{ parameters: { n: { maximum: 3 } } }, {}, ["invalid_default face.yaml"]],
  [{}, { execution: { url: "/{{repo}}/{{nope}}" } }, ["unknown_parameter base.yaml"]],
  [{}, { execution: { url: "/{{repo}}", params: { n: "{{n}}" } } }, ["unused_parameter base.yaml"]],
  [{}, { args: { repo: "a" } }, ["unknown_key base.yaml"]],
])("a face with %j of a base with %j gives %j", (face, tool, problems) => {
  expect(problemsOf(project(face, { tool }))).toEqual(problems);
});

test("a rebuild lowers a face again only when its base has changed", () => {
  const cache = new Map();
  const build = (tool) => analyze(sourcesOf(project({}, { tool })), cache).tools.get("face").plan;
  const first = build();
  expect(build()).toBe(first);
  expect(build({ description: "New." }).description).toBe("New.");
});

test("an anchor of another document is named as that", () => {
  const text = "name: a\ndescription: A.\nexecution: &e { url: https://a.test }\n---\nname: b\nexecution: *e\n";
  expect(diagnosticsOf({ "definitions/a.yaml": text })[0].message).toContain('anchors do not cross "---"');
});
