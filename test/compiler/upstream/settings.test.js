import { expect, test } from "vitest";
import { serverFrom, serversIn } from "../../../dist/compiler/upstream/client-settings.js";
import { serviceOf } from "../../../dist/compiler/upstream/service.js";
import { projectWith, SERVER, tool } from "./support.js";

const folders = { project: "/work", workspace: ".." };
const settingsOf = (entry) => serviceOf(serverFrom(entry, "s", folders).server, "s").settings;
const KEY = "a1b2c3d4e5f6a7b8c9d0e1f2";

test.each([
  [
    ["--api-key", "plain"],
    ["--api-key", "${S_API_KEY}"],
  ],
  [["--token=plain"], ["--token=${S_TOKEN}"]],
  [
    ["-e", "DB_PASSWORD=plain", "-e", "API_TOKEN", "image"],
    ["-e", "DB_PASSWORD=${S_DB_PASSWORD}", "-e", "API_TOKEN", "image"],
  ],
  [
    ["--header", "Authorization: Bearer plain"],
    ["--header", "Authorization: Bearer ${S_AUTHORIZATION}"],
  ],
  [["postgresql://me:p%40ss@db/shop?sslmode=require"], ["postgresql://me:${S_PASSWORD}@db/shop?sslmode=require"]],
  [["Server=db;User Id=me;Password=plain;"], ["Server=db;User Id=me;Password=${S_PASSWORD};"]],
  [
    ["--config", '{"apiKey":"plain"}'],
    ["--config", '{"apiKey":"${S_API_KEY}"}'],
  ],
  [
    ["-c", "server --token plain --port 80"],
    ["-c", "server --token ${S_TOKEN} --port 80"],
  ],
  [[KEY], ["${S_TOKEN}"]],
  [
    ["${env:A}", "${B:-b}", "${input:api-key}", "${workspaceFolder}/x", 8],
    ["${A}", "${B:-b}", "${S_API_KEY}", "../x", "8"],
  ],
  [
    [
      "-y",
      "@upstash/context7-mcp@1.2.3",
      "--auth",
      "none",
      "--token-file",
      "/run/t",
      "--no-auth",
      "dir",
      "C:\\Users\\me",
    ],
  ],
])("the arguments %j", (args, expected = args) => {
  expect(settingsOf({ command: "x", args }).mcp.argv).toEqual(["x", ...expected]);
});

test("variables, headers and addresses", () => {
  const env = {
    BRAVE_KEY: "plain",
    ODD: KEY,
    HEADERS: '{"Authorization": "Bearer plain2"}',
    DIR: "/data",
    PORT: 80,
    SET: "${env:MINE}",
  };
  const { mcp, secrets } = settingsOf({ command: "x", env });
  expect(JSON.stringify(mcp.env)).not.toMatch(/plain|a1b2/);
  expect(mcp.env).toMatchObject({
    BRAVE_KEY: "${S_BRAVE_KEY}",
    ODD: "${S_ODD}",
    DIR: "/data",
    PORT: "80",
    SET: "${MINE}",
  });
  expect(secrets).toEqual(expect.arrayContaining(["S_BRAVE_KEY", "S_ODD"]));
  expect(
    settingsOf({
      url: `https://me:pw@example.com/s/${KEY}/mcp?key=abcdef&v=2`,
      headers: { "X-Api-Key": "plain", "X-Team": "a" },
    }),
  ).toMatchObject({
    mcp: { url: "https://example.com/s/${S_TOKEN}/mcp?key=${S_KEY}&v=2" },
    auth: { type: "basic", username: "${S_USERNAME}", password: "${S_PASSWORD}" },
    headers: { "X-Api-Key": "${S_API_KEY}", "X-Team": "a" },
  });
});

test.each([
  [
    "VS Code's, with comments",
    Buffer.from('{ // mine\n "servers": { /* a */ "a": { "url": "http://x" }, }, "inputs": [] }'),
  ],
  ["VS Code's user settings", Buffer.from('{ "mcp": { "servers": { "a": { "url": "http://x" } } } }')],
  [
    "Claude Code's for this folder",
    Buffer.from(
      '{ "projects": { "/work": { "mcpServers": { "a": { "url": "http://x" } } }, "/b": { "mcpServers": { "b": {} } } } }',
    ),
  ],
  ["UTF-16", Buffer.from('\ufeff{\r\n"mcpServers": { "a": { "url": "http://x" } } }', "utf16le")],
])("reads %s", (_, bytes) => {
  expect(Object.fromEntries(serversIn(bytes, "mcp.json", folders))).toEqual({ a: { url: "http://x" } });
});

test("a mistake is placed, and not quoted", () => {
  expect(() => serversIn(Buffer.from('{\n "token": "plain" "b": 1 }'), "mcp.json", folders)).toThrow(
    /^mcp.json is not JSON. At line 2, column 19: comma expected.$/,
  );
});

test("one bad server does not lose the others", async () => {
  const good = { command: SERVER[0], args: [SERVER[1]] };
  const mcpServers = {
    missing: { command: "no-such-program", env: { TOKEN: "first-secret" } },
    "../My Server": { ...good, env: { TOKEN: "second-secret" }, autoApprove: ["a"] },
    my_server: good,
    old: { type: "sse", url: "http://127.0.0.1:1/sse" },
    off: { ...good, disabled: true },
    asks: { ...good, env: { KEY: "${input:key}" } },
    editor: { ...good, cwd: "${command:pick}" },
  };
  const project = projectWith([tool("a")], { "mcp.json": JSON.stringify({ mcpServers }) });
  const { status, all } = await project.run("import", "--mcp-config", "mcp.json");
  expect(status).toBe(1);
  for (const part of [
    "not carried over: autoApprove",
    "Left out off",
    "needs ASKS_KEY",
    "only the client knows",
    "Not imported: missing, old, asks, editor.",
  ])
    expect(all).toContain(part);
  expect(project.files().filter((path) => path.endsWith("_a.yaml"))).toEqual([
    "my_server/my_server_a.yaml",
    expect.stringMatching(/^my_server_\w{6}\//),
  ]);
  expect(all + project.written()).not.toContain("-secret");
  expect((await project.run("check", "--strict")).status).toBe(0);
});
