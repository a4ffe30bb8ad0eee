import { expect, test, vi } from "vitest";
import { listen, modernCall, send } from "../../../support/mcp.js";
import { registryOf } from "../../../support/project.js";
import { codeRegistry, codeTool, echoTool, never } from "../../../support/runtime.js";

const list = async (url) => (await send(url, { body: { jsonrpc: "2.0", id: 1, method: "tools/list" } })).result.tools;

test("a call through a view for each request runs no other tool's probe", async () => {
  const stuck = vi.fn(never);
  const steps = {
    name: "flow",
    description: "Steps.",
    execution: { type: "steps", steps: [{ id: "first", tool: "t" }] },
  };
  const tools = [echoTool("t"), echoTool("off"), echoTool("stuck"), steps];
  const registry = await registryOf(tools, { checks: { stuck, off: () => false } });
  registry.alias("t", { name: "again" });
  const { url } = await listen(() => registry.select({ env: {} }));
  for (const name of ["t", "again", "flow"]) {
    const { result } = await modernCall(url, name, {});
    expect([result.content.length, result.isError]).toEqual([1, undefined]);
  }
  expect((await modernCall(url, "off", {})).error.code).toBe(-32602);
  expect(stuck).not.toHaveBeenCalled();
});

test("each list follows variables, overrides and registrations", async () => {
  const env = { MOST: "1" };
  const dynamicSchemaOverrides = () => ({ parameters: { properties: { n: { maximum: Number(env.MOST) } } } });
  const registry = codeRegistry([{ dynamicSchemaOverrides }, { name: "u", requiresEnv: ["KEY"] }], { env });
  const { url } = await listen(registry);
  expect(await list(url)).toMatchObject([{ name: "t", inputSchema: { properties: { n: { maximum: 1 } } } }]);
  Object.assign(env, { MOST: "2", KEY: "set" });
  expect(await list(url)).toMatchObject([{ inputSchema: { properties: { n: { maximum: 2 } } } }, { name: "u" }]);
  registry.deregister("t");
  registry.register(codeTool({ name: "u", readOnly: true }));
  expect(await list(url)).toMatchObject([{ name: "u", annotations: { readOnlyHint: true } }]);
});

test("a program's own tools method decides what is listed", async () => {
  const registry = codeRegistry([{}, { name: "u" }]);
  const { url } = await listen({ ...registry, tools: async () => (await registry.tools()).slice(1) });
  expect(await list(url)).toMatchObject([{ name: "u" }]);
});
