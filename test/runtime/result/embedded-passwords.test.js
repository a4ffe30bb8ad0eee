import { loadProject } from "hermes-compile/codegen/v1";
import { expect, test } from "vitest";
import { cli, diagnosticsOf, toolFiles, writeProject } from "../../support/project.js";
import { codeRegistry, dataOf, expectError, httpTool, schemaIn } from "../../support/runtime.js";

const PASSWORD = "Zq81vLm4Tx7";
const echoing = (text, env, requiresEnv) => codeRegistry({ handler: () => ({ text }), requiresEnv }, { env }).call("t");

test.each([
  ["postgres://app:_@db/shop", PASSWORD],
  ["postgres://app:_@db/shop", "Zq81%40vLm4%2FTx7"],
  ["postgres://app:_@db/shop", "Zq@81/vL#m4?Tx7"],
  ["postgres://app:_@db/shop?application_name=me@home", PASSWORD],
  ["mongodb://app:_@a:27017,b:27017/shop?replicaSet=r", PASSWORD],
  ["redis://:_@[::1]:6379", PASSWORD],
  ["amqp://a:_@one,amqp://b:_@two", PASSWORD],
  ["https://me%40home:_@registry.example/@scope/", PASSWORD],
  ["https://_@git.example/a.git", "ghp_Zq81vLm4Tx7Zq81vLm4Tx7"],
  ["app:_@tcp(db:3306)/shop", PASSWORD],
  ["jdbc:oracle:thin:app/_@db:1521/shop", PASSWORD],
  ["jdbc:postgresql://db/shop?user=app&password=_&ssl=true", PASSWORD],
  ["jdbc:sqlserver://db;user=app;password=_;encrypt=true", PASSWORD],
  ["host=db password=_ dbname=shop", "Zq81&vLm4;Tx7"],
  ["host=db password = '_' dbname=shop", "Zq81 vLm4 Tx7"],
  ["PGPASSWORD=_ psql --host=db", PASSWORD],
  ["Password=_;User Id=app", "Zq81 vLm4Tx7"],
  ["Driver={x}; Pwd={_}; Uid=app", "Zq81;vLm4Tx7"],
  ["cache:6380,password=_,ssl=True", PASSWORD],
  ["AccountName=a;AccountKey=_;EndpointSuffix=b", "Zq81vLm4+Tx7=="],
])("in %s, the password %s is a secret, and nothing else", async (shape, password) => {
  const TARGET = shape.replace(/(?<![a-z])_/g, password);
  const hidden = shape.replace(/(?<![a-z])_/g, "[redacted]");
  const text = `${TARGET} | ${decodeURIComponent(password)} | ${encodeURIComponent(password)}`;
  for (const requiresEnv of [["TARGET"], []])
    expect((await dataOf(echoing(text, { TARGET }, requiresEnv))).text).toBe(`${hidden} | [redacted] | [redacted]`);
  const { registry } = await httpTool({ description: "Reads ${TARGET}." }, { env: { TARGET } });
  expect((await schemaIn(registry)).description).toBe(`Reads ${hidden}.`);
});

test.each([
  "https://registry.example:8443/@scope/package",
  "https://example.com:8443?email=someone@example.com",
  "mongodb://a:27017,b:27017/shop?appName=someone@home",
  "ssh://git@example.com:2222/a.git",
  "git@example.com:a/b.git",
  "PGPASSWORD=${DB_PASSWORD} psql --use-token=false",
  "DB_PASSWORD=",
  "mailto:somebody@example.com",
  "node:20-bookworm@sha256:abcdef",
  "https://example.com/?token_type=anything&passive=whatever1",
])("%s holds no password", async (TARGET) => {
  expect((await dataOf(echoing(TARGET, { TARGET }, ["TARGET"]))).text).toBe(TARGET);
});

test.each(["pw", "postgres"])("the password %s is hidden within its address, and only there", async (password) => {
  const DB = `postgres://postgres:${password}@db/shop`;
  expect((await dataOf(echoing(`import pg from "${password}"; ${DB}`, { DB }, ["DB"]))).text).toBe(
    `import pg from "${password}"; postgres://postgres:[redacted]@db/shop`,
  );
});

test.each([
  ["an optional variable", { execution: { params: { db: "${DB:-}" } } }],
  ["a public one", { public: ["DB"], requires_env: ["DB"] }],
])("the password of %s stays out of errors", async (_, tool) => {
  const replies = { status: 500, json: { message: `${PASSWORD} was refused` } };
  const { call } = await httpTool(tool, { replies, env: { DB: `mysql://app:${PASSWORD}@db` } });
  await expectError(call(), "http_error", "[redacted] was refused");
});

test("no command prints a password, however short", async () => {
  const description = "Reads ${DATABASE_URL} with ${PGPASSWORD}.";
  const [db, pass] = ["${DATABASE_URL}", "${PGPASSWORD}"];
  const cwd = writeProject(
    toolFiles([
      { name: "web", description, execution: { url: "http://127.0.0.1/x", params: { db, pass } } },
      { name: "local", execution: { type: "command", argv: ["echo", db], env: { PGPASSWORD: pass } } },
      { name: "checked", check: { command: db }, execution: { url: "http://127.0.0.1/x" } },
    ]),
  );
  const env = { DATABASE_URL: "postgres://app:Zq81@db/shop", PGPASSWORD: "Zq81b" };
  for (const line of ["call web --dry-run", "call local --dry-run", "list --json", "explain checked", "doctor"]) {
    const { stdout, stderr } = await cli(line.split(" "), { cwd, env });
    expect(stdout, line).toContain("[redacted]");
    expect(stdout + stderr, line).not.toContain("Zq81");
  }
});

test("a module whose plans do not list PGPASSWORD as a secret has it redacted", async () => {
  const parameters = { type: "object", properties: {} };
  const outline = {
    name: "t",
    description: "",
    parameters,
    requires: ["PGPASSWORD"],
    executions: [{ type: "expression" }],
  };
  const details = [{ output: { transform: { jsonata: `"${PASSWORD}"` } } }];
  const project = loadProject("{}", [[JSON.stringify(outline), JSON.stringify(details)]]);
  const registry = project.createRegistry({ env: { PGPASSWORD: PASSWORD } });
  expect(await dataOf(registry.call("t"))).toBe("[redacted]");
  await registry.close();
});

test("a secret that is only guessed from its name fails no build", () => {
  const execution = { type: "command", sandbox: true, argv: ["psql"], env: { PGPASSWORD: "${PGPASSWORD}" } };
  const diagnostics = diagnosticsOf(toolFiles({ description: "Uses ${DB_PASS}.", execution }));
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
});
