import { once } from "node:events";
import { rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { object, projectWith, SERVER, tool } from "./support.js";

const text = { type: "string" };

test("writes a file for each tool, with its hints, its result's type and the protocol", async () => {
  const outputSchema = {
    $defs: { node: object({ id: text, next: { $ref: "#/$defs/node" } }, ["id"]) },
    ...object({ first: { $ref: "#/$defs/node" } }),
  };
  const project = projectWith([
    tool("getItem", {
      description: "\n    Reads.\n\n    - one\n      - `two` <b>\n    ",
      annotations: { readOnlyHint: true },
      outputSchema,
    }),
    tool("add", { annotations: { destructiveHint: false } }),
    tool("drop"),
  ]);
  expect((await project.import()).stdout).toContain("Imported 3 of 3 tools");
  const [item, add, drop, service] = ["s_get_item", "s_add", "s_drop", "_service"].map((name) =>
    parse(project.read(`definitions/s/${name}.yaml`)),
  );
  expect(item).toMatchObject({
    description: "Reads.\n\n- one\n  - `two` <b>",
    read_only: true,
    execution: { type: "mcp", tool: "getItem" },
  });
  expect(item.output.schema.properties.first).toMatchObject({ required: ["id"], properties: { id: text } });
  expect([add, drop]).toMatchObject([
    { read_only: false, destructive: false },
    { read_only: false, destructive: true },
  ]);
  expect(service).toEqual({ mcp: { argv: SERVER, protocol: "2025-06-18" }, toolset: "s" });
  expect(parse(project.read("toolsets.yaml")).toolsets.s_read_only.tools).toEqual(["s_get_item"]);
});

test("renames what providers cannot take, and the server gets its own names", async () => {
  const properties = {
    "max-count": { type: "integer" },
    max_count: text,
    else: text,
    $filter: object({ "@type": text }),
    dryRun: { type: ["boolean", "null"] },
    ["__proto__"]: text,
    unused: text,
  };
  const project = projectWith([tool("find", { inputSchema: object(properties) })]);
  await project.import();
  const args = { max_count_2: 2, max_count: "m", else_value: "e", filter: { type: "t" }, dryRun: null, proto: "p" };
  expect((await project.call("s_find", args)).args).toEqual({
    "max-count": 2,
    max_count: "m",
    else: "e",
    $filter: { "@type": "t" },
    dryRun: null,
    ["__proto__"]: "p",
  });
  expect((await project.run("check", "--strict", "--live", "--target", "anthropic,gemini,mcp")).all).toContain(
    "no problems",
  );
});

test("a server's text stays text", async () => {
  const traps = [
    "{{x}}",
    "${HOME}",
    "$${HOME}",
    "{a}",
    "a: b # c",
    "'\"\\",
    "../../up",
    "*a",
    "\u001b[31m",
    "a\u202eb\u{e0041}",
    "x\n---\nname: y",
    "\\{{x}}",
  ];
  const project = projectWith(
    traps.map((trap) =>
      tool(trap, {
        description: `Say ${trap} now`,
        inputSchema: object(
          { pick: { enum: [trap, "b"], description: trap }, fixed: { type: "string", default: trap } },
          ["pick", "fixed"],
        ),
        outputSchema: object({ [trap]: { type: "string", description: trap } }),
      }),
    ),
  );
  const { all } = await project.run("import", "--name", "s", "--mcp", "--", ...SERVER, ...traps);
  expect(all).toContain(`Imported ${traps.length} of ${traps.length}`);
  expect(all + project.written()).not.toMatch(/[^\P{C}\n]/u);
  expect(project.files().filter((path) => !/^s\/(?:s_\w+\.yaml|_service\.yaml|\.import\.json)$/.test(path))).toEqual(
    [],
  );
  expect(project.log()[0].argv).toEqual(traps);
  expect((await project.run("check", "--strict", "--live")).all).toContain("no problems");
  const { operations } = JSON.parse(project.read("definitions/s/.import.json"));
  const offered = JSON.parse((await project.run("list", "--definitions")).stdout);
  for (const trap of traps.slice(0, 8)) expect(JSON.stringify(offered)).toContain(JSON.stringify(`Say ${trap} now`));
  for (const trap of [traps[1], traps[9], traps[10]])
    expect(await project.call(operations[trap], { pick: trap, fixed: trap })).toEqual({
      name: trap,
      args: { pick: trap, fixed: trap },
    });
});

test("names the tools that cannot be imported, and goes on", async () => {
  const project = projectWith([
    tool("good"),
    tool("list", { inputSchema: { type: "array" } }),
    tool("dangling", { inputSchema: object({ a: { $ref: "#/nowhere" } }) }),
    tool("file", { inputSchema: object({ a: { $ref: "tools.json" } }) }),
    tool("templated", { inputSchema: object({ "{{a}}": text }, ["{{a}}"]) }),
  ]);
  const { status, stdout } = await project.import();
  expect(status).toBe(0);
  for (const reason of [
    /list +its inputSchema/,
    /dangling +the reference/,
    /file +.*leads out/,
    /templated +.*cannot be sent/,
    /1 of 5/,
  ])
    expect(stdout).toMatch(reason);
});

test("importing again keeps edits, and needs only the name", async () => {
  const project = projectWith([tool("a"), tool("b"), tool("c"), tool("d"), tool("e"), tool("other")]);
  await project.import("--operation", "a,b,c,d,e");
  for (const name of ["b", "c"]) project.edit(`definitions/s/s_${name}.yaml`, "Does it.", "Mine.");
  rmSync(join(project.directory, "definitions/s/s_d.yaml"));
  const changed = { description: "New." };
  project.lists([tool("a", changed), tool("b"), tool("c", changed), tool("d"), tool("other")]);
  const { stdout } = await project.run("import", "--mcp", "--name", "s", "--operation", "a,b,c,d");
  for (const part of [
    /updated .*s_a/,
    /Conflicts.*\n.*s_c/,
    /Edited.*\n.*s_b/,
    /Deleted.*\n.*s_d/,
    /Gone from the server.*\n.*s_e/,
  ])
    expect(stdout).toMatch(part);
  expect(stdout).not.toContain("_service");
  expect(project.read("definitions/s/s_c.yaml")).toContain("Mine.");
  expect(project.files()).not.toContain("s/s_other.yaml");
});

test("credentials reach the server, and are neither written nor printed", async () => {
  const project = projectWith([tool("a", { description: "Uses on-the-line." }), tool("hunter-two")], {
    ".env": "BRAVE_KEY=from-the-file\n",
  });
  const flags = ["--env", "BRAVE_KEY", "--env", "API_TOKEN=on-the-line", "--env", "MODE=fast"];
  const { all } = await project.run(
    "import",
    "--name",
    "s",
    ...flags,
    "--mcp",
    "--",
    ...SERVER,
    "--password",
    "hunter-two",
  );
  expect(project.log()[0]).toMatchObject({
    argv: ["--password", "hunter-two"],
    env: { BRAVE_KEY: "from-the-file", API_TOKEN: "on-the-line", MODE: "fast" },
  });
  expect(all + project.written()).not.toMatch(/from-the-file|on-the-line|hunter/);
  expect(all).toMatch(/1 of 2 tools[\s\S]*became \[redacted]/);
  expect(all).toMatch(/BRAVE_KEY +set[\s\S]*S_API_TOKEN +required/);
  expect(parse(project.read("definitions/s/_service.yaml")).secrets).toEqual(["BRAVE_KEY"]);
});

test("says where each variable came from, and which values were kept", async () => {
  const project = projectWith([tool("a")]);
  const flags = ["--env", "NEO4J_AUTH=neo4j/one", "--env", "ADO=Server=h;Password=two;", "--env", "ODD=three"];
  const words = ["--header", "Authorization: Bearer four", "-x", "five"];
  const { all } = await project.run("import", "--name", "s", ...flags, "--mcp", "--", ...SERVER, ...words);
  for (const part of [
    /S_NEO4J_AUTH +required +env NEO4J_AUTH\n/,
    /S_ADO +required +all of env ADO\n/,
    /S_AUTHORIZATION +required +Authorization in argument 3 \(after --header\), without "Bearer"/,
    /Kept in .*\n +the command, argument 1, argument 5 \(after -x\), env ODD\n/,
    /Put S_NEO4J_AUTH, S_ADO, S_AUTHORIZATION in .env/,
  ])
    expect(all).toMatch(part);
  expect(all).not.toMatch(/\/one|two|three|four|five/);
});

test("a password that is a word spoils no listing, and no result unless it stands alone", async () => {
  const address = "postgres://postgres:postgres@127.0.0.1/db";
  const inputSchema = object({ postgres_url: text, engine: { enum: ["postgres"] } }, ["postgres_url"]);
  const project = projectWith([tool("postgres_query", { inputSchema, description: "Asks postgres, as sunshine." })]);
  expect((await project.import("--env", `DATABASE_URL=${address}`)).all).not.toContain("ordinary word");
  project.write(".env", `S_DATABASE_URL=${address}\n`);
  const args = { postgres_url: `image: postgres:16 at ${address}` };
  expect((await project.call("s_postgres_query", args)).args).toEqual({
    postgres_url: "image: postgres:16 at postgres://postgres:[redacted]@127.0.0.1/db",
  });
  project.write(".env", "S_PGPASSWORD=postgres\nS_TOKEN=sunshine\n");
  const { all } = await project.import("--env", "PGPASSWORD=postgres", "--env", "TOKEN=sunshine");
  expect(all).toMatch(/1 of 1 tool.*S_PGPASSWORD is an ordinary word/s);
  expect(project.written()).toContain("Asks postgres, as [redacted].");
  expect((await project.run("check", "--strict", "--live")).all).toContain("no problems");
});

test("a credential within a script is not written when the server repeats it", async () => {
  const project = projectWith([tool("a", { description: "Uses pw-7-of-a-line." })]);
  const script = `exec '${SERVER.join("' '")}' --password pw-7-of-a-line`;
  const { all } = await project.run("import", "--name", "s", "--mcp", "--", "sh", "-c", script);
  expect(project.log()[0].argv).toEqual(["--password", "pw-7-of-a-line"]);
  expect(all).toContain("S_SCRIPT holds a credential among other text");
  expect(all + project.written()).not.toContain("pw-7-of-a-line");
});

test("a server that refuses says what to do, and one that is missing writes nothing", async () => {
  const seen = [];
  const server = createServer((request, response) => {
    seen.push([request.url, request.headers.authorization]);
    response.writeHead(request.method === "POST" ? 401 : 404).end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}/mcp`;
  const project = projectWith([]);
  expect((await project.run("import", "--mcp", url, "--name", "s")).all).toContain(
    "--header 'Authorization: Bearer ${S_TOKEN}'",
  );
  const refused = await project.run(
    "import",
    "--mcp",
    `${url}?api_key=k%2Bey-value`,
    "--name",
    "s",
    "--header",
    "Authorization: Bearer wrong-token",
  );
  expect(seen.at(-1)).toEqual(["/mcp?api_key=k%2Bey-value", "Bearer wrong-token"]);
  expect(refused).toMatchObject({ status: 1, all: expect.not.stringMatching(/wrong-token|ey-value/) });
  expect(await project.run("import", "--name", "s", "--mcp", "--", "no-such-program")).toMatchObject({
    status: 1,
    all: expect.stringContaining("no-such-program"),
  });
  const sharing = projectWith([], { "definitions/_service.yaml": { headers: { "X-Key": "another service's" } } });
  const { length } = seen;
  expect((await sharing.run("import", "--mcp", url, "--name", "s")).all).toContain("Move that file");
  expect(seen).toHaveLength(length);
  expect((await project.import()).all).toContain("lists no tools");
  expect(() => project.files()).toThrow(/ENOENT/);
});

test.each([
  [["--mcp", "npx", "--name", "s"], "A command goes last"],
  [["--mcp", "--", "x"], "needs --name"],
  [["--mcp", "--name", "s", "--tag", "a"], "--tag is for a document"],
  [["--mcp", "http://127.0.0.1:1", "--name", "s", "--header", "Authorization: Bearer "], "single quotes"],
  [["a.yaml", "--env", "A"], "--env is for --mcp"],
  [["a.yaml", "b.yaml"], "one document"],
])("refuses %j", async (args, message) => {
  expect(await projectWith([]).run("import", ...args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});

test("a sign-in with no registration names the client's variable, and one for another resource is not set up", async () => {
  const server = createServer((request, response) => {
    const [, resource] = /^\/\.well-known\/oauth-protected-resource\/(\w+)/.exec(request.url) ?? [];
    const metadata = resource
      ? {
          resource: resource === "mcp" ? `${origin}/mcp` : "http://127.0.0.1:1/mcp",
          authorization_servers: [origin],
          scopes_supported: ["read", "${HOME}"],
        }
      : {
          issuer: origin,
          authorization_endpoint: `${origin}/in`,
          token_endpoint: `${origin}/token`,
          response_types_supported: ["code"],
          authorization_response_iss_parameter_supported: true,
        };
    response
      .writeHead(request.method === "POST" ? 401 : 200, { "content-type": "application/json" })
      .end(JSON.stringify(metadata));
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const project = projectWith([]);
  expect((await project.run("import", "--mcp", `${origin}/other`, "--name", "o")).all).toContain("does not say how");
  expect((await project.run("import", "--mcp", `${origin}/mcp`, "--name", "s")).all).toMatch(
    /set S_CLIENT_ID.*shares the account.*login s/s,
  );
  expect(project.files()).toEqual(["s/.import.json", "s/_service.yaml"]);
  expect(parse(project.read("definitions/s/_service.yaml")).auth).toEqual({
    type: "oauth2",
    authorization_url: `${origin}/in`,
    token_url: `${origin}/token`,
    issuer: origin,
    scopes: ["read"],
    params: { resource: `${origin}/mcp` },
    client_id: "${S_CLIENT_ID}",
  });
  expect((await project.run("login", "s")).all).toContain("S_CLIENT_ID");

  project.edit("definitions/s/_service.yaml", "  client_id:", '  user: "{{@context.user}}"\n  client_id:');
  project.write("toolsets.yaml", "context: { user: { type: string } }");
  project.write(".env", "S_CLIENT_ID=app");
  const again = ["import", "--mcp", "--name", "s", "--operation", "a*"];
  expect((await project.run(...again)).all).toContain("--context NAME=VALUE");
  const asAnn = ["--context", "user=ann lee"];
  expect((await project.run(...again, ...asAnn)).all).toMatch(
    /login s --context user='ann lee'.*--operation 'a\*' --context/,
  );
  project.write("definitions/s/a.yaml", "{ name: a, description: Does it., execution: { type: mcp, tool: a } }");
  for (const command of [
    ["call", "a"],
    ["check", "--live"],
  ])
    expect((await project.run(...command, ...asAnn)).all).toContain(
      `"hermes-compile login s --context user='ann lee'"`,
    );
});

test("the import that a check advises touches one tool, and forgets nothing of the others", async () => {
  const changed = (name) => tool(name, { description: "Does more." });
  const project = projectWith(["get", "Get", "put", "old", "wipe", "note_a", "note_b"].map((name) => tool(name)));
  await project.import("--operation", "get,put,old,note_*");
  rmSync(`${project.directory}/definitions/s/s_old.yaml`);
  const files = project.files();
  expect(files).toHaveLength(6);
  project.lists([...["get", "Get", "put", "old", "wipe", "fresh"].map(changed), tool("note_b")]);
  const check = async () => (await project.run("check", "--live")).all;
  const advised = (text) => [...text.matchAll(/"hermes-compile (import [^"]*)"/g)].map(([, line]) => line).sort();
  const before = await check();
  expect(before).toContain('no tool "note_a"');
  expect(before).not.toContain("Did you mean");
  const [fresh, get, put] = advised(before);
  expect(fresh).toBe("import --mcp --name s --operation s_fresh");
  expect((await project.run(...get.split(" "))).all).toContain("1 updated");
  expect(project.files()).toEqual(files);
  expect(advised(await check())).toEqual([fresh, put]);
  await project.import();
  expect(project.files()).toContain("s/s_wipe.yaml");
  expect(project.files()).not.toContain("s/s_old.yaml");
});
