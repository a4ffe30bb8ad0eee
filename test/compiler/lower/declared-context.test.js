import { compile } from "hermes-compile/compiler";
import { expect, test } from "vitest";
import { analyze } from "../../../dist/compiler/project/analyze.js";
import { cli, diagnosticsOf, sourcesOf, toolFiles, writeProject } from "../../support/project.js";
import { typeCheck } from "../../support/typescript.js";

const context = { user_id: { type: "integer" }, tenant: { type: "string" } };
const url = "https://api.example.com/x";
const TENANT = "{{@context.tenant}}";
const projectOf = (tools, layout) => ({ ...toolFiles(tools), "toolsets.yaml": { context, ...layout } });
const ORDERS = { execution: { method: "POST", url: `${url}/${TENANT}`, body: { user: "{{@context.user_id}}" } } };
const BASE = { name: "base", parameters: { of: { type: "string" } }, execution: { url, params: { of: "{{of}}" } } };
const LOGIN = { name: "login", internal: true, ...ORDERS };

test.each([
  ["unknown_context", "a template", { execution: { url: `${url}/{{@context.nobody}}` } }],
  ["unknown_context", "the whole of it", { execution: { url: `${url}/{{@context}}` } }],
  ["unknown_context", "a field of text", { execution: { url: `${url}/{{@context.tenant.id}}` } }],
  ["unknown_context", "an expression", { execution: { url }, output: { transform: '$context.nobody ?? "x"' } }],
  ["unknown_context", "a limit", { execution: { url, rate_limit: { per_second: 1, key: "{{@context.nobody}}" } } }],
  ["unknown_context", "a face", [BASE, { extends: "base", args: { of: "{{@context.nobody}}" } }]],
  ["invalid_pin", "a pin with a variable", [BASE, { extends: "base", args: { of: `\${HOME}${TENANT}` } }]],
  ["misplaced_context", "a description", { description: `Of ${TENANT}.`, execution: { url } }],
  [
    "misplaced_context",
    "an override",
    { overrides: [{ when: { env: "A" }, description: TENANT }], execution: { url } },
  ],
  ["misplaced_context", "a default", { ...BASE, parameters: { of: { type: "string", default: TENANT } } }],
  [
    "misplaced_context",
    "a database",
    { execution: { type: "sql", database: `sqlite:${TENANT}.db`, query: "select 1" } },
  ],
  ["misplaced_context", "a socket", { execution: { url, socket: `/run/${TENANT}` } }],
  [
    "misplaced_context",
    "the login of a check",
    [LOGIN, { check: { url }, execution: { url, auth: { type: "session", tool: "login", token: "id" } } }],
  ],
])("%s in %s", (code, _, tools) => {
  expect(diagnosticsOf(projectOf(tools)).map((diagnostic) => diagnostic.code)).toEqual([code]);
});

test("a rebuild notices a changed declaration in files that did not change", () => {
  const cache = new Map();
  expect(analyze(sourcesOf(projectOf(ORDERS)), cache).diagnostics).toEqual([]);
  const without = projectOf(ORDERS, { context: { tenant: context.tenant } });
  expect(analyze(sourcesOf(without), cache).diagnostics).toMatchObject([{ code: "unknown_context" }]);
});

test("--context and a test's context give typed values", async () => {
  const tests = [
    {
      context: { user_id: 7, tenant: "acme" },
      request: { url: `${url}/acme`, body: { user: 7 } },
      response: { body: {} },
    },
    { error: "unavailable" },
  ];
  const cwd = writeProject(projectOf({ ...ORDERS, tests }));
  const call = (...pairs) => cli(["call", "t", "--dry-run", ...pairs.flatMap((pair) => ["--context", pair])], { cwd });
  const [good, wrong, unknown, tested] = await Promise.all([
    call("user_id=7", "tenant=007"),
    call("user_id=seven", "tenant=a"),
    call("tenat=a"),
    cli(["test"], { cwd }),
  ]);
  expect(JSON.parse(good.stdout)).toMatchObject({ url: `${url}/007`, body: { user: 7 } });
  expect(wrong).toMatchObject({ status: 1, stdout: expect.stringContaining("unavailable") });
  expect(unknown).toMatchObject({ status: 2, stderr: expect.stringContaining('Did you mean "tenant"?') });
  expect(tested).toMatchObject({ status: 0, stdout: expect.stringContaining("2 passed") });
});

test("the generated module types it, and its registry still passes for any registry", async () => {
  const { files } = compile(sourcesOf(projectOf(ORDERS)), { output: "registry.mts" });
  const program = `
import { type RegistryOptions, type Registry, telemetry, withToolSearch } from "hermes-compile";
import { aiSdkTools } from "hermes-compile/ai-sdk";
import { runChatCalls } from "hermes-compile/openai";
import type { ServedRegistry } from "hermes-compile/mcp";
import { createRegistry } from "./registry.mjs";
const anyApprover: RegistryOptions["approve"] = ({ tool }) => tool === "t";
const registry = createRegistry({ context: { tenant: "a" }, approve: ({ context }) => (context.user_id ?? 0) > 1 });
registry.use(telemetry());
registry.use(({ tool, args, signal, context }, next) => next({ tool: context.tenant ?? tool, args, signal }));
registry.register({ name: "x", schema: { description: "" }, handler: (_, { context }) => context.tenant?.length });
export const plain: Pick<Registry, "invoke" | "use" | "register"> = registry;
export const served: ServedRegistry = registry;
await registry.call("t", {}, { context: { user_id: 1 }, approve: anyApprover });
await runChatCalls(registry, { role: "assistant", tool_calls: [] }, { context: { user_id: 1 } });
await aiSdkTools(registry, { jsonSchema: () => 1, context: { user_id: 1 } });
// @ts-expect-error
createRegistry({ context: { tenat: "a" } });
// @ts-expect-error
registry.select({ context: { user_id: "1" } });
// @ts-expect-error
await withToolSearch(registry).dispatch("t", {}, { context: { user_id: "1" } });
// @ts-expect-error
await runChatCalls(registry, { role: "assistant", tool_calls: [] }, { context: { tenat: "a" } });
// @ts-expect-error
await aiSdkTools(registry, { jsonSchema: () => 1, context: { user_id: "1" } });
`;
  const directory = writeProject({ ...files, "main.mts": program });
  expect(await typeCheck(directory, ["main.mts"])).toEqual({ status: 0, output: "" });
});
