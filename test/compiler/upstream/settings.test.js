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
  [["postgresql://me:p%40ss@db/shop?sslmode=require"], ["${S_URL}"]],
  [
    ["--dsn", "root:pw@tcp(127.0.0.1)/db"],
    ["--dsn", "${S_DSN}"],
  ],
  [["postgres://u:p@ss#x@host/db"], ["${S_URL}"]],
  [["--db=jdbc:mysql://h/x?user=a&password=b"], ["--db=${S_DB}"]],
  [["postgres://u:plain@${HOST}/db"], ["${S_URL}${HOST}/db"]],
  [["postgres://u:${PW:-plain}@host/db"], ["postgres://u:${PW}@host/db"]],
  [
    ["--user", "admin:plain", "--pat", "other"],
    ["--user", "admin:${S_PASSWORD}", "--pat", "${S_PAT}"],
  ],
  [
    ["-u", "root", "-p", "plain"],
    ["-u", "root", "-p", "${S_PASSWORD}"],
  ],
  [
    ["-k", "Xk9mQ2vL7pRw"],
    ["-k", "${S_TOKEN}"],
  ],
  [["run", "-u", "1000:1000", "-p", "80:80", "postgres://db/shop", "image@sha256:12"]],
  [
    ["bash", "-lc", "API_TOKEN=plain node a.mjs"],
    ["bash", "-lc", "${S_SCRIPT}"],
  ],
  [
    ["sh", "-c", "export API_TOKEN=plain; exec node a.mjs"],
    ["sh", "-c", "${S_SCRIPT}"],
  ],
  [["sh", "-c", 'API_TOKEN="$MINE" exec node a.mjs --token $OTHER']],
  [
    ["--config", '{"Authorization":"Bearer plain"}'],
    ["--config", '{"Authorization":"Bearer ${S_AUTHORIZATION}"}'],
  ],
  [["Server=db;User Id=me;Password=plain;"], ["${S_ARGUMENT}"]],
  [
    ["--config", '{"apiKey":"plain"}'],
    ["--config", '{"apiKey":"${S_API_KEY}"}'],
  ],
  [
    ["-c", "server --token plain --port 80"],
    ["-c", "${S_ARGUMENT}"],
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

test("a variable is not spliced into a script", () => {
  expect(() => settingsOf({ command: "/bin/bash", args: ["-o", "pipefail", "-c", "run ${env:DIR}"] })).toThrow(
    /argument 4 is a script.*Pass DIR under "env".*"\$DIR"/,
  );
  expect(settingsOf({ command: "bash", args: ["run.sh", "-c", "${DIR}/a"] }).mcp.argv).toContain("${DIR}/a");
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

test("a space around the command is named", () => {
  expect(() => settingsOf({ command: "node " })).toThrow("ends with a space");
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
  const { status, all, stderr } = await project.run("import", "--mcp-config", "mcp.json");
  expect(status).toBe(1);
  expect(stderr).toMatch(/^Starting these programs.*\n +missing +no-such-program\n(?:.*node\n){3}\n/);
  for (const part of [
    "not carried over: autoApprove",
    "Left out off",
    "Set them in .env",
    'ASKS_KEY  the input "key", read by env KEY',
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
