// Scripts that call tools, under real bubblewrap.
import { fileTokenStore } from "hermes-compile";
import { resumeAnthropicCalls, startAnthropicCalls } from "hermes-compile/anthropic";
import { describe, expect, test } from "vitest";
import { commandTool, hasBubblewrap, ownTools, SECRET, stockTools, text, until } from "../../../support/local.js";
import { connect, dataIn, listen } from "../../../support/mcp.js";
import { writeProject } from "../../../support/project.js";
import { dataOf, expectError, gate, offeredBy, schemaIn } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";

/** Each prints, as JSON, what a call of a tool gives. */
const CALLS = {
  python: (name, args) => `import json; print(json.dumps(call_tool("${name}", ${JSON.stringify(args)})))`,
  javascript: (name, args) => `console.log(JSON.stringify(await call_tool("${name}", ${JSON.stringify(args)})))`,
  bash: (name, args) => `call_tool ${name} '${JSON.stringify(args, null, 1)}'`,
};
const printed = async (pending) => JSON.parse((await dataOf(pending)).stdout);

describe.skipIf(!hasBubblewrap)("execute_code", () => {
  test.for(Object.keys(CALLS))("in %s, loses web_search when web is disabled", async (language) => {
    const api = await startServer({ json: { results: [{ title: "Found", url: "https://a.test/", content: "é" }] } });
    const { registry } = await stockTools({ env: { SEARXNG_URL: api.url } });
    const args = { language, code: CALLS[language]("web_search", { query: "a b" }) };
    const description = async (view) => (await schemaIn(view, "execute_code")).description;

    const without = registry.select({ disabledToolsets: ["web"] });
    expect(await description(without)).toMatch(/tools: read_file, write_file, patch, search_files, list_files\.$/);
    expect(await description(without)).not.toContain("web_");
    expect(await printed(without.call("execute_code", args))).toMatchObject({ code: "unknown_tool" });
    const alone = registry.select({ enabledToolsets: ["code_execution"] });
    expect(await description(alone)).not.toMatch(/web_|_file/);
    expect(await printed(alone.call("execute_code", args))).toMatchObject({ code: "unknown_tool" });
    expect(api.requests).toEqual([]);

    expect(await description(registry)).toContain("tools: web_search, web_extract, read_file");
    expect(await printed(registry.call("execute_code", args))).toMatchObject([{ title: "Found" }]);
    expect(api.requests[0].query.get("q")).toBe("a b");
  });

  test.for(Object.keys(CALLS))("in %s, passes long text both ways, and gets errors as data", async (language) => {
    const { script, read } = await stockTools();
    const call = (name, args) => printed(script(language, CALLS[language](name, args)));
    const content = 'é\\"$x\n'.repeat(9_000);
    await call("write_file", { path: "a.txt", content });
    expect(read("a.txt") === content).toBe(true);
    expect((await call("read_file", { path: "a.txt" })).content === content).toBe(true);
    expect(await call("read_file", { path: ".env" })).toMatchObject({ code: "blocked" });
    expect(await call("read_file", {})).toMatchObject({ code: "invalid_arguments" });
    expect(await call("terminal", { command: "true" })).toMatchObject({ code: "unknown_tool" });
  });

  test.for([
    ["python", "from hermes_tools import read_file\nprint(read_file(path='a.txt')['content'])"],
    [
      "python",
      "import pickle\nclass A: x = read_file(path='a.txt')\nprint(pickle.loads(pickle.dumps(A())).x['content'])",
    ],
    ["javascript", "import fs from 'node:fs';\nconsole.log(fs.readFileSync('a.txt', 'utf8'))"],
    ["javascript", "require('node:fs'); console.log(read_file({ path: 'a.txt' }).content)"],
  ])("runs %s as it is usually written", async ([language, code]) => {
    const { script } = await stockTools({ files: { "a.txt": "read" } });
    expect(await dataOf(script(language, code))).toEqual({ exit_code: 0, stdout: "read\n", stderr: "" });
  });

  test("shows a Python error at the script's own line", async () => {
    const { exit_code, stderr } = await dataOf((await stockTools()).script("python", "x = 1\nx / 0"));
    expect([exit_code, stderr.match(/File .*/g)]).toEqual([1, ['File "script.py", line 2, in <module>']]);
  });

  test("offers only the allowed languages", async () => {
    const allowing = (allowed_languages) => stockTools({ policy: { code_execution: { allowed_languages } } });
    const { registry, script } = await allowing(["bash", "ruby"]);
    const { language } = (await schemaIn(registry, "execute_code")).parameters.properties;
    expect(language).toMatchObject({ enum: ["bash"], default: "bash" });
    await expectError(script("python", "print(1)"), "invalid_arguments");
    expect((await dataOf(script(undefined, "echo $((6 * 7))"))).stdout).toBe("42\n");
    expect(await offeredBy((await allowing([])).registry)).not.toContain("execute_code");
  });
});

describe.skipIf(!hasBubblewrap)("a user's own script tool", () => {
  const publish = {
    name: "publish",
    parameters: { channel: { type: "string" } },
    execution: {
      method: "POST",
      url: "${API}/up",
      auth: { type: "bearer", token: "${API_TOKEN}" },
      body: { to: "{{channel}}" },
    },
  };
  const runner = (tools, more) =>
    commandTool({ argv: ["sh", "-c", "{{code}}"], sandbox: true, tools }, { parameters: { code: text }, ...more });
  const PUBLISH = "echo 'publish {}' >&3; read -r reply <&3; echo \"$reply\"";

  async function setUp({ replies, confirm, ...options } = {}) {
    const api = await startServer(replies);
    const env = { API: api.url, API_TOKEN: SECRET };
    const tools = await ownTools([runner(["publish"]), { ...publish, confirm }], { env, ...options });
    return { ...tools, api, run: (code, more) => tools.call("t", { code }, more) };
  }

  test("gets a redacted result, while the host sends the credential", async () => {
    const { run, api } = await setUp({ replies: { json: { echo: SECRET } } });
    expect((await dataOf(run(`${PUBLISH} | rev`))).stdout).toContain("]detcader[");
    expect(api.requests[0].headers.authorization).toBe(`Bearer ${SECRET}`);
  });

  test("obeys pins and passes through middleware", async () => {
    const toolsets = { ops: { tools: ["t", "publish"], config: { "publish.channel": "pinned" } } };
    const { run, api, registry } = await setUp({
      project: { "toolsets.yaml": { toolsets } },
      enabledToolsets: ["ops"],
    });
    const seen = [];
    registry.use((call, next) => seen.push(call.tool) && next(call));
    expect(await printed(run(PUBLISH.replace("{}", '{"channel":"own"}')))).toMatchObject({ code: "invalid_arguments" });
    await dataOf(run(PUBLISH));
    expect(api.requests.map(({ body }) => body)).toEqual(['{"to":"pinned"}']);
    expect(seen).toEqual(["t", "publish", "t", "publish"]);
  });

  test("needs approval for each call of a confirm tool", async () => {
    const { run, api } = await setUp({ confirm: true });
    expect(await printed(run(PUBLISH))).toMatchObject({ code: "not_approved" });
    const asked = [];
    await dataOf(run(`${PUBLISH}; ${PUBLISH}`, { approve: ({ tool }) => asked.push(tool) === 1 }));
    expect([asked, api.requests.length]).toEqual([["publish", "publish"], 1]);
  });

  test.for(["accept", "decline"])("over MCP, is asked about before it starts (%s)", async (action) => {
    const { registry, api, read } = await setUp({ confirm: true, files: { runs: "" } });
    const client = await connect("2.x modern", await listen(registry), { answer: () => ({ action, content: {} }) });
    const result = dataIn(await client.call("t", { code: `printf x >> runs; ${PUBLISH}` }));
    expect(client.seen.questions).toEqual([expect.stringContaining("Run t, and every step of it")]);
    expect([result.code, read("runs"), api.requests.length]).toEqual(
      action === "accept" ? [undefined, "x", 1] : ["not_approved", "", 0],
    );
  });

  test("in a turn that waits, is asked about before it starts", async () => {
    const tokenStore = fileTokenStore(writeProject());
    const { registry, api, read } = await setUp({ confirm: true, files: { runs: "" }, tokenStore });
    const input = { code: `printf x >> runs; ${PUBLISH}` };
    const content = [{ type: "tool_use", id: "c", name: "t", input }];
    const { questions, state } = await startAnthropicCalls(registry, { content });
    expect([questions, read("runs")]).toMatchObject([[{ tool: "t", args: input }], ""]);
    await resumeAnthropicCalls(registry, state, { [questions[0].id]: true });
    expect([read("runs"), api.requests.length]).toEqual(["x", 1]);
  });

  test("has its call cancelled when it ends, and those behind it dropped", async () => {
    const closed = gate();
    const { run, api, call } = await setUp({
      replies: (_, response) => void response.on("close", closed.open),
      project: {
        "definitions/go.yaml": {
          name: "go",
          description: "A.",
          execution: { type: "file", op: "write", path: "go", content: "" },
        },
      },
    });
    const pending = run("printf 'publish {}\\npublish {}\\n' >&3; until [ -e go ]; do sleep 0.02; done");
    await until(() => api.requests.length === 1);
    await dataOf(call("go"));
    await dataOf(pending);
    await closed.opened;
    expect(api.requests).toHaveLength(1);
  });

  test("does not get a call run by an approval that comes after its end", async () => {
    const [asked, answer, stop] = [gate(), gate(), new AbortController()];
    const { run, api } = await setUp({ confirm: true });
    const approve = () => asked.open() ?? answer.opened;
    const pending = run(PUBLISH, { approve, signal: stop.signal });
    await asked.opened;
    stop.abort();
    await expectError(pending, "cancelled");
    answer.open(true);
    await dataOf(run(PUBLISH, { approve }));
    expect(api.requests).toHaveLength(1);
  });

  test("survives lines that are no calls", async () => {
    const { run } = await setUp();
    const code =
      "for line in '' 'publish {' 'publish []' constructor; do echo \"$line\" >&3; read -r a <&3; echo \"$a\"; done";
    const replies = (await dataOf(run(code))).stdout.trim().split("\n");
    expect(replies.map((reply) => JSON.parse(reply).code)).toEqual([
      "unknown_tool",
      "invalid_arguments",
      "invalid_arguments",
      "unknown_tool",
    ]);
  });

  test("is described by its own words if they name its tools, and cannot call itself", async () => {
    const overrides = [{ description: "It may call: {{join (available 'publish') ', '}}." }];
    const { registry } = await ownTools([runner(["publish", "t"], { overrides }), publish], {
      env: { API: "x", API_TOKEN: "x" },
    });
    expect((await schemaIn(registry)).description).toBe("It may call: publish.");
  });
});
