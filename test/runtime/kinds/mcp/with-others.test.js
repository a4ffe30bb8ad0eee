import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { sending, startWorkbench } from "../../../compiler/cli/workbench/support.js";
import { connect, dataIn, listen } from "../../../support/mcp.js";
import { registryOf } from "../../../support/project.js";
import { dataOf, expectError } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { mcpTool, serviceAt, startOld, stdioServer } from "../../../support/upstream.js";

const steps = (name, ...list) => ({ name, execution: { type: "steps", steps: list } });
const resultOf = (id, structuredContent) => ({
  json: { jsonrpc: "2.0", id, result: { content: [], structuredContent } },
});
const echoingHeaders = ({ id, request }) => resultOf(id, { seen: request.headers.authorization });

test.each(["auth", "env"])(
  "a value of the context in a server's %s is redacted behind a pin or a step",
  async (place) => {
    const grant = "{{@context.grant}}";
    const api = await startOld(echoingHeaders);
    const files = {
      ...(place === "auth"
        ? serviceAt(api, { auth: { type: "bearer", token: grant } })
        : stdioServer([], { env: { API_TOKEN: grant } }).files),
      "toolsets.yaml": { context: { grant: { type: "string" } } },
    };
    const tools = [
      mcpTool("about"),
      { name: "pinned", extends: "about", args: { echo: grant } },
      steps("stepped", { id: "one", tool: "about", args: { echo: grant } }),
    ];
    const registry = await registryOf(tools, {}, files);
    for (const name of ["pinned", "stepped"]) {
      const given = JSON.stringify(await dataOf(registry.call(name, {}, { context: { grant: "grant-number-1" } })));
      expect(given).toContain(place === "auth" ? "Bearer [redacted]" : '"API_TOKEN":"[redacted]"');
      expect(given).not.toContain("grant-number-1");
    }
    if (place === "auth") expect(api.received("tools/call")[1].headers.authorization).toBe("Bearer grant-number-1");
  },
);

test("steps notice that a server lacks a sign-in before an earlier step writes", async () => {
  const [api, other] = [await startOld(), await startServer()];
  const auth = { type: "oauth2", authorization_url: `${api.url}/a`, token_url: `${api.url}/token`, client_id: "app" };
  const tools = [
    { name: "post", execution: { method: "POST", url: other.url } },
    mcpTool("read", { execution: { mcp: { url: api.url }, auth } }),
    steps("both", { id: "first", tool: "post" }, { id: "second", tool: "read" }),
  ];
  await expectError((await registryOf(tools)).call("both"), "sign_in_required");
  expect([...other.requests, ...api.requests]).toEqual([]);
});

test("serve asks for approval before the server is called", async () => {
  const api = await startOld();
  const registry = await registryOf(mcpTool("write", { read_only: false, confirm: true }), {}, serviceAt(api));
  const answers = [{ action: "decline" }, { action: "accept", content: {} }];
  const client = await connect("2.x modern", await listen(registry), { answer: () => answers.shift() });
  expect(dataIn(await client.call("write", { id: 41 })).code).toBe("not_approved");
  expect(api.requests).toEqual([]);
  expect(dataIn(await client.call("write", { id: 42 }))).toMatchObject({ id: 42 });
  expect(client.seen.questions[1]).toContain("42");
  expect(api.received("tools/call")).toHaveLength(1);
});

test("a server gets the token of a login, and a new one when it refuses the first", async () => {
  const logins = await startServer(() => ({ json: { token: `login-token-${logins.requests.length}` } }));
  let valid = "Bearer login-token-1";
  const api = await startOld(echoingHeaders, ({ headers }) => headers.authorization !== valid && { status: 401 });
  const auth = { type: "session", tool: "log_in", token: "token" };
  const registry = await registryOf([
    { name: "log_in", internal: true, execution: { method: "POST", url: logins.url } },
    mcpTool("write", { read_only: false, execution: { mcp: { url: api.url }, auth } }),
  ]);
  expect(await dataOf(registry.call("write"))).toEqual({ seen: "Bearer [redacted]" });
  valid = "Bearer login-token-2";
  expect(await dataOf(registry.call("write"))).toEqual({ seen: "Bearer [redacted]" });
  expect(logins.requests).toHaveLength(2);
});

test("a server gets a signed JWT", async () => {
  const [api, JWT_KEY] = [await startOld(echoingHeaders), "a-shared-secret-of-32-characters"];
  const auth = { type: "jwt", algorithm: "HS256", key: "${JWT_KEY}", claims: { iss: "app" } };
  const registry = await registryOf(mcpTool("read"), { env: { JWT_KEY } }, serviceAt(api, { auth }));
  expect(await dataOf(registry.call("read"))).toEqual({ seen: "Bearer [redacted]" });
  const [head, claims, signature] = api.received("tools/call")[0].headers.authorization.slice(7).split(".");
  expect(signature).toBe(createHmac("sha256", JWT_KEY).update(`${head}.${claims}`).digest("base64url"));
  expect(JSON.parse(Buffer.from(claims, "base64url"))).toMatchObject({ iss: "app" });
});

test("the workbench calls a server, and saves a test that passes without it", async () => {
  const api = await startOld(({ id }) => ({
    json: { jsonrpc: "2.0", id, result: { content: [{ type: "text", text: "1.10" }] } },
  }));
  const { ask } = await startWorkbench();
  const draft = sending(`name: t
description: A tool.
read_only: true
parameters: { n: { type: integer } }
execution: { type: mcp, tool: version, mcp: { url: "${api.url}" } }
`);
  const { call } = await ask("send", { ...draft, values: { n: "3" } });
  expect(call.result).toMatchObject({ ok: true, text: '"1.10"' });
  const { text } = await ask("addTest", { ...draft, call: call.id });
  expect(text).toContain('expect: "1.10"');
  const testsOf = (changed) => ask("test", { ...draft, text: changed });
  expect(await testsOf(text)).toEqual({ count: 1, failures: [] });
  expect(await testsOf(text.replace('expect: "1.10"', "expect: 1.1"))).toMatchObject({ failures: [{}] });
  expect(api.received("tools/call").map(({ body }) => JSON.parse(body).params.arguments)).toEqual([{ n: 3 }]);
});
