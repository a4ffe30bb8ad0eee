import { describe, expect, test } from "vitest";
import { CLIENTS, connect, dataIn, spawnHttp, until } from "../../../support/mcp.js";
import { toolFiles, writeProject } from "../../../support/project.js";
import { echoTool } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";

const PICTURE = Buffer.alloc(200_000, 7);
const ROWS = Array.from({ length: 100 }, (_, id) => ({ id }));
const row = { type: "object", properties: { id: { type: "integer" } }, required: ["id"] };
const get = (name, more) => ({ name, execution: { url: `\${API}/${name}` }, ...more });

const TOOLS = [
  echoTool("echo", { parameters: { text: { type: "string", required: true } } }),
  get("row", { output: { schema: row } }),
  get("wrong", { output: { schema: row } }),
  get("missing", { output: { schema: row } }),
  get("rows", { max_result_size_chars: 200, output: { schema: { type: "array", items: row } } }),
  get("tuple", {
    output: { schema: { type: "array", prefixItems: [{ type: "integer" }], items: { type: "string" } } },
  }),
  get("picture"),
  get("hang"),
  {
    name: "remove",
    confirm: true,
    parameters: { id: { type: "integer", default: 7 } },
    execution: { method: "DELETE", url: "${API}/remove/{{id}}" },
  },
];
const REPLIES = {
  "/row": { json: { id: 1 } },
  "/wrong": { json: { id: "one" } },
  "/missing": { status: 404, json: { message: "No such row" } },
  "/rows": { json: ROWS },
  "/tuple": { json: [1, "a"] },
  "/picture": { headers: { "content-type": "image/png" }, body: PICTURE },
  "/remove/7": { json: { removed: true } },
};

describe.each(["stdio", "HTTP"])("over %s", (transport) => {
  test.each(CLIENTS)("the %s client lists, calls, cancels and approves", async (kind) => {
    let hangUps = 0;
    const api = await startServer(({ path }, response) => {
      if (path === "/hang") response.on("close", () => hangUps++);
      return REPLIES[path];
    });
    const args = ["-C", writeProject(toolFiles(TOOLS))];
    const env = { API: api.url };
    const answers = ["decline", "accept"];
    const target = transport === "stdio" ? { args, env } : { url: (await spawnHttp(args, env)).url };
    const client = await connect(kind, target, { answer: () => ({ action: answers.shift() }) });

    const tools = Object.fromEntries((await client.listTools()).tools.map((tool) => [tool.name, tool]));
    expect(Object.keys(tools)).toEqual(TOOLS.map(({ name }) => name).sort());
    expect(tools.row).toMatchObject({ outputSchema: row, annotations: { readOnlyHint: true, destructiveHint: false } });
    expect(tools.remove.annotations).toEqual({ readOnlyHint: false, destructiveHint: true });

    expect(dataIn(await client.call("echo", { text: "你好" }))).toEqual({ text: "你好" });
    expect(dataIn(await client.call("echo", {})).code).toBe("invalid_arguments");
    await expect(client.call("ecko", {})).rejects.toMatchObject({ code: -32602 });
    expect((await client.call("row")).structuredContent).toEqual({ id: 1 });

    const missing = await client.call("missing");
    expect([missing.isError, missing.structuredContent, dataIn(missing).status]).toEqual([true, undefined, 404]);
    const wrong = await client.call("wrong");
    expect([wrong.isError, dataIn(wrong)]).toEqual([true, { id: "one" }]);
    expect(wrong.content[1].text).toContain("do not repeat");
    const cut = await client.call("rows");
    expect([cut.isError, dataIn(cut).truncated]).toEqual([undefined, true]);
    expect(cut.structuredContent).toEqual(kind === "2.x modern" ? dataIn(cut) : { result: dataIn(cut) });
    expect((await client.call("tuple")).isError).toBeUndefined();
    expect(tools.tuple.outputSchema.items).toEqual(kind === "2.x modern" ? { type: "string" } : undefined);
    expect((await client.call("picture")).content).toEqual([
      { type: "image", mimeType: "image/png", data: PICTURE.toString("base64") },
    ]);

    const aborter = new AbortController();
    const hanging = client.call("hang", {}, { signal: aborter.signal });
    await until(() => api.requests.at(-1).path === "/hang");
    aborter.abort();
    await expect(hanging).rejects.toThrow();
    await until(() => hangUps === 1);
    if (transport === "stdio") await until(() => client.seen.stderr.includes('"outcome":"cancelled"'));

    const canBeAsked = transport === "stdio" || kind === "2.x modern";
    expect(dataIn(await client.call("remove")).code).toBe("not_approved");
    expect(dataIn(await client.call("remove"))).toMatchObject(
      canBeAsked ? { removed: true } : { code: "not_approved" },
    );
    expect(api.requests.filter(({ method }) => method === "DELETE")).toHaveLength(canBeAsked ? 1 : 0);
    expect(client.seen.questions).toEqual(canBeAsked ? Array(2).fill(expect.stringContaining('"id": 7')) : []);
  });
});
