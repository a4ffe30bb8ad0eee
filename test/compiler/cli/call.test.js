import { expect, test } from "vitest";
import { toolFiles } from "../../support/project.js";
import { echo, sampleProject } from "../../support/sample-project.js";
import { startServer } from "../../support/server.js";

const TOKEN = "token-12345678";
const { hermes } = sampleProject({
  ...toolFiles({ ...echo, name: "careful", confirm: true }),
  "toolsets.yaml": { toolsets: { fixed: { tools: ["echo"], config: { "echo.text": "pinned" } } } },
  "plugin.mjs": `export default (registry) => {
    setInterval(() => {}, 1000);
    const parameters = { type: "object", properties: { n: { type: "integer" } } };
    registry.register({ name: "double", toolset: "maths", schema: { description: "Double.", parameters }, handler: ({ n }) => n * 2 });
  };`,
});

async function callSearch(args, { reply, input } = {}) {
  const api = await startServer(reply);
  const result = await hermes(["call", "search", ...args], { env: { API: api.url, API_TOKEN: TOKEN }, input });
  return { ...result, urls: api.requests.map(({ url }) => url) };
}

test("pairs take their parameters' types, and a repeated key makes a list", async () => {
  expect(await callSearch(["query=a=b", "limit=5", "tags=x", "tags=y"], { reply: { json: { hits: 1 } } })).toEqual({
    status: 0,
    stdout: '{"hits":1}\n',
    stderr: "",
    urls: ["/search?q=a%3Db&limit=5&tag=x&tag=y"],
  });
});

test("--args keeps every digit, and pairs go on top of it", async () => {
  const { urls } = await callSearch(["query=new", "--args", '{"query":"old","limit":9007199254740993}']);
  expect(urls).toEqual(["/search?q=new&limit=9007199254740993"]);
});

test("--args - reads stdin", async () => {
  expect((await callSearch(["--args", "-"], { input: '\ufeff{"query":"a"}\r\n' })).urls).toEqual(["/search?q=a"]);
});

test.each([[["limit=many"]], [["--args", '{"query":']]])("%j is refused on stdout and sends nothing", async (args) => {
  const { status, stdout, urls } = await callSearch(args);
  expect({ status, urls }).toEqual({ status: 1, urls: [] });
  expect(JSON.parse(stdout).code).toBe("invalid_arguments");
});

test("the exit status follows the call, not what the reply looks like", async () => {
  expect((await callSearch(["query=a"], { reply: { status: 404, json: {} } })).status).toBe(1);
  expect((await callSearch(["query=a"], { reply: { json: { error: "x", code: "http_error" } } })).status).toBe(0);
});

test("--dry-run prints the request without its secret, and sends nothing", async () => {
  const { status, stdout, urls } = await callSearch(["query=a", "--dry-run"]);
  expect({ status, urls }).toEqual({ status: 0, urls: [] });
  expect(JSON.parse(stdout)).toMatchObject({
    method: "GET",
    url: expect.stringMatching(/\/search\?q=a$/),
    headers: { authorization: "Bearer [redacted]" },
  });
});

test("a tool that asks for confirmation needs --yes when there is no terminal", async () => {
  expect(JSON.parse((await hermes(["call", "careful"])).stdout).code).toBe("not_approved");
  expect(await hermes(["call", "careful", "--yes"])).toMatchObject({ status: 0, stdout: "{}\n" });
});

test("the selection and its pins apply", async () => {
  expect((await hermes(["call", "echo", "--toolset", "fixed"])).stdout).toBe('{"text":"pinned"}\n');
  expect(JSON.parse((await hermes(["call", "echo", "--disable-tool", "echo"])).stdout).code).toBe("unavailable");
});

test("a plugin's tool can be selected and called, and its timer does not hold the command", async () => {
  const result = await hermes(["call", "double", "n=21", "--plugin", "plugin.mjs", "--toolset", "maths"]);
  expect(result).toEqual({ status: 0, stdout: "42\n", stderr: "" });
});
