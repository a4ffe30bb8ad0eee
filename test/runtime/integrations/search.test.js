import { withToolSearch } from "hermes-compile";
import { expect, test } from "vitest";
import { registryOf } from "../../support/project.js";
import { startServer } from "../../support/server.js";

const stub = (name, description, more) => ({
  name,
  description,
  execution: { type: "expression" },
  output: { transform: `"${name}"` },
  ...more,
});
const TOOLS = [
  stub("github_create_issue", "Open an issue in a GitHub repository.", { toolset: "github" }),
  stub("github_list_issues", "List the issues of a GitHub repository.", { toolset: "github" }),
  stub("sendMessage", "Post text to a channel.", { toolset: "chat" }),
  stub("ticket_lookup", "搜索 Jira 工单", { toolset: "jira" }),
  stub("forecast", "查询城市的天气预报", { toolset: "weather" }),
];
const namesFound = async (view, query, limit) =>
  (await view.call("tool_search", { query, limit })).data.map(({ name }) => name);

test("three tools are offered in place of all, and say what is behind them", async () => {
  const registry = await registryOf(TOOLS);
  const definitions = await withToolSearch(registry).definitions();
  expect(definitions.map((tool) => tool.function.name)).toEqual(["tool_call", "tool_describe", "tool_search"]);
  expect(definitions[2].function.description).toContain(
    "There are 5, in toolsets such as: chat, github, jira, weather.",
  );
  expect(await withToolSearch(registry.select({ enabledToolsets: [] })).definitions()).toEqual([]);
});

test.each([
  ["creating issues", "github_create_issue"],
  ["list my GitHub issues", "github_list_issues"],
  ["send a message", "sendMessage"],
  ["mesage", "sendMessage"],
  ["帮我找一下工单", "ticket_lookup"],
  ["明天天气怎么样", "forecast"],
  ["ｊｉｒａ", "ticket_lookup"],
  ["github_list_issues", "github_list_issues"],
])("%s finds %s first", async (query, name) => {
  expect(await namesFound(withToolSearch(await registryOf(TOOLS)), query, 1)).toEqual([name]);
});

test("what is not selected is not found, described or run", async () => {
  const view = withToolSearch(await registryOf(TOOLS)).select({ disabledToolsets: ["github"] });
  expect(await namesFound(view, "github issue")).toEqual([]);
  expect((await view.call("tool_describe", { name: "github_list_issues" })).error.code).toBe("unknown_tool");
  expect((await view.call("tool_call", { name: "github_list_issues" })).error.code).toBe("unavailable");
});

test("a tool registered later is found", async () => {
  const view = withToolSearch(await registryOf(TOOLS));
  expect(await namesFound(view, "translate")).toEqual([]);
  view.register({ name: "translate", schema: { description: "Translate text." }, handler: () => 1 });
  expect(await namesFound(view, "translate")).toEqual(["translate"]);
});

test("a call keeps its validation, pins, digits, approval and budget", async () => {
  const api = await startServer({ json: Array.from({ length: 100 }, (_, index) => index) });
  const tool = {
    confirm: true,
    max_result_size_chars: 100,
    parameters: { id: { type: "integer", required: true }, project: { type: "string" } },
    execution: { method: "POST", url: `${api.url}/x`, body: { id: "{{id}}", project: "{{project}}" } },
  };
  const toolsets = { "toolsets.yaml": { toolsets: { ops: { tools: ["t"], config: { "t.project": "OPS" } } } } };
  const view = withToolSearch(await registryOf(tool, { enabledToolsets: ["ops"] }, toolsets));
  const text = '{"name": "t", "arguments": {"id": 9007199254740993}}';

  expect((await view.tools())[0]).toMatchObject({ name: "tool_call", confirm: true, readOnly: false });
  expect(Object.keys((await view.call("tool_describe", { name: "t" })).data.parameters.properties)).toEqual(["id"]);
  expect((await view.invoke("tool_call", { name: "t", arguments: { id: "x" } })).error.message).toContain(
    "id must be an integer",
  );
  expect((await view.invoke("tool_call", { name: "t", id: 1 })).error.message).toContain("id is not a parameter");
  expect((await view.invoke("tool_call", text)).error.code).toBe("not_approved");
  expect((await view.invoke("t", { id: 1 }, { approve: () => true })).error.message).toContain("through tool_call");
  expect(api.requests).toEqual([]);

  const result = await view.dispatch("tool_call", text, { approve: ({ tool: name }) => name === "t" });
  expect(api.requests[0].body).toBe('{"id":9007199254740993,"project":"OPS"}');
  expect(JSON.parse(result).truncated).toBe(true);
  expect(result.length).toBeLessThanOrEqual(100);
});
