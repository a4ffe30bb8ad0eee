import { once } from "node:events";
import { createServer } from "node:https";
import { describe, expect, onTestFinished, test } from "vitest";
import { webRegistryOf } from "../../../support/bundle.js";
import { makeAuthority } from "../../../support/certificates.js";
import { listen } from "../../../support/mcp.js";
import { registryOf, writeProject } from "../../../support/project.js";
import { codeRegistry, codeTool, dataOf, expectError, offeredBy } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { arrival, oauth, openedWith, startIssuer } from "../../../support/services.js";
import { answer, event, mcpTool, STREAM, serviceAt, serviceFile, startOld } from "../../../support/upstream.js";
import { userIssuer } from "../../../support/user-issuer.js";

const TOOLS = [mcpTool("read"), mcpTool("write", { read_only: undefined })];

describe("a server on HTTP", () => {
  test("of the newest revision is called and inspected", async () => {
    const properties = { id: { type: "integer" }, region: { type: "string", "x-mcp-header": "Region" } };
    const served = await listen(codeRegistry([codeTool({ name: "read", properties, handler: (args) => args })]));
    const opened = openedWith(TOOLS, {}, serviceFile({ mcp: { url: String(served.url) } }));
    const given = '{"id":12345678901234567891,"region":"north"}';
    expect(JSON.parse(await opened.registry.dispatch("read", given))).toEqual({
      id: "12345678901234567891",
      region: "north",
    });
    await expectError(opened.registry.call("write"), "api_error");
    const found = await dataOf(opened.inspectMcp("read", opened.catalog.get("read").executions[0]));
    expect(found).toMatchObject({ protocol: "2026-07-28", tools: [{ name: "read" }] });
  });

  test("is called on the web, where calls share a session and a lost one is replaced", async () => {
    const api = await startOld();
    const registry = await webRegistryOf(mcpTool("read", { execution: { mcp: { url: `${api.url}/mcp` } } }));
    const sessionOf = async () => (await dataOf(registry.call("read"))).session;
    expect(await Promise.all([sessionOf(), sessionOf()])).toEqual(["s1", "s1"]);
    api.sessions.clear();
    expect(await sessionOf()).toBe("s2");
    await registry.close();
    expect(api.sessions.size).toBe(0);
  });

  test("has one session for each credential, which is opened again when lost and ended with the registry", async () => {
    const api = await startOld();
    const files = serviceAt(api, { auth: { type: "bearer", token: "${TOKEN}" }, headers: { "X-Team": "a" } });
    const registry = await registryOf(TOOLS, { env: { TOKEN: "first-token" } }, files);
    expect(await offeredBy(registry)).toEqual(["read", "write"]);
    expect(api.requests).toEqual([]);
    expect(await dataOf(registry.call("read", { echo: "first-token" }))).toEqual({ session: "s1", echo: "[redacted]" });
    expect(api.requests.at(-1).headers).toMatchObject({
      authorization: "Bearer first-token",
      "x-team": "a",
      "mcp-protocol-version": "2025-06-18",
    });
    expect(await dataOf(registry.call("write"))).toEqual({ session: "s1" });
    expect(await dataOf(registry.select({ env: { TOKEN: "other-token" } }).call("read"))).toEqual({ session: "s2" });
    api.sessions.delete("s1");
    expect(await dataOf(registry.call("write"))).toEqual({ session: "s3" });
    expect(api.connections).toBeLessThan(3);
    await registry.close();
    expect([...api.sessions]).toEqual([]);
  });

  test("is reached through a private CA, with a client certificate", async () => {
    const authority = makeAuthority(writeProject(), "ca");
    const [own, client] = [authority.issue("server"), authority.issue("client")];
    const { server: plain } = await startOld();
    const server = createServer({ ca: authority.ca, cert: own.cert, key: own.key, requestCert: true }, (...exchange) =>
      plain.emit("request", ...exchange),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());
    const at = { url: `https://127.0.0.1:${server.address().port}` };
    await expectError((await registryOf(TOOLS, {}, serviceAt(at))).call("write"), "network_error");
    const registry = await registryOf(TOOLS, {}, serviceAt(at, { tls: { ...authority.files, ...client.files } }));
    expect(await dataOf(registry.call("write"))).toEqual({ session: "s1" });
  });

  test("gets an OAuth token, and a new one when it refuses the first", async () => {
    const issuer = await startIssuer();
    const api = await startOld(
      undefined,
      ({ headers }) => headers.authorization !== "Bearer access-token-2" && { status: 401 },
    );
    const registry = await registryOf(TOOLS, { env: issuer.env }, serviceAt(api, { auth: oauth }));
    expect(await dataOf(registry.call("write"))).toEqual({ session: "s1" });
  });

  test("gets each user's own sign-in, in a session of that user's", async () => {
    const issuer = userIssuer();
    const { url } = await startServer((request) => issuer.answer(request));
    const api = await startOld(({ id, request }) => ({
      headers: STREAM,
      body: answer(id, { ...issuer.answer(request).json, session: request.headers["mcp-session-id"] }),
    }));
    const auth = {
      type: "oauth2",
      authorization_url: `${url}/a`,
      token_url: `${url}/token`,
      client_id: "app",
      user: "{{@context.user}}",
    };
    const files = { ...serviceAt(api, { auth }), "toolsets.yaml": { context: { user: { type: "string" } } } };
    const registry = await registryOf(TOOLS, {}, files);
    for (const [index, user] of ["ann", "bob"].entries()) {
      const options = { context: { user } };
      await expectError(registry.call("read", {}, options), "sign_in_required");
      const begun = await dataOf(registry.beginSignIn("default", { ...options, redirectUri: "http://127.0.0.1/back" }));
      await dataOf(registry.completeSignIn("default", issuer.consent(begun.url, user), options));
      expect(await dataOf(registry.call("read", {}, options))).toEqual({ user, session: `s${index + 1}` });
    }
  });

  test("is under the web policy, and a refusal keeps its status", async () => {
    const api = await startOld(undefined, () => ({ status: 401, json: { error: "who are you" } }));
    const blocked = await registryOf(TOOLS, { policy: { web: { blocked_domains: ["127.0.0.1"] } } }, serviceAt(api));
    await expectError(blocked.call("write"), "blocked");
    expect(api.requests).toEqual([]);
    const registry = await registryOf(TOOLS, {}, serviceAt(api));
    expect((await expectError(registry.call("write"), "http_error", "who are you")).status).toBe(401);
  });

  test.each([
    ["drops the connection", { reset: true }, "network_error"],
    ["ends its stream with no answer", { headers: STREAM, body: ": bye\n\n" }, "network_error"],
    ["answers with a page", { headers: { "content-type": "text/html" }, body: "<p>Hi</p>" }, "invalid_response"],
    ["sends too much", { headers: STREAM, body: `data: ${"x".repeat(17e6)}` }, "response_too_large"],
  ])("that %s leaves a write in doubt, and does not get it again", async (_, reply, code) => {
    let isBroken = true;
    const api = await startOld(() => (isBroken ? reply : undefined));
    const registry = await registryOf(TOOLS, {}, serviceAt(api));
    await expectError(registry.call("write"), "outcome_unknown");
    expect(api.received("tools/call")).toHaveLength(1);
    await expectError(registry.call("read"), code);
    isBroken = false;
    await dataOf(registry.call("write"));
  });

  test("gets a write again after a 400 only if the session is lost", async () => {
    let refusal = { status: 400, body: "no session is booked" };
    let forgotten;
    const api = await startOld(
      () => refusal,
      ({ headers }) => forgotten && headers["mcp-session-id"] === forgotten && { status: 400, body: "nope" },
    );
    const registry = await registryOf(TOOLS, {}, serviceAt(api));
    await expectError(registry.call("write"), "http_error", "400");
    refusal = { status: 400, json: { jsonrpc: "2.0", id: null, error: { code: -32603, message: "boom" } } };
    await expectError(registry.call("write"), "outcome_unknown", "boom");
    expect(api.received("tools/call")).toHaveLength(2);
    refusal = undefined;
    expect(await dataOf(registry.call("write"))).toEqual({ session: "s1" });
    forgotten = "s1";
    expect(await dataOf(registry.call("write"))).toEqual({ session: "s2" });
  });

  test("is told of a cancellation, and a write that it had begun is in doubt", async () => {
    const api = await startOld(({ response }) => response.writeHead(200, STREAM).write(": begun\n\n") && {});
    const tools = [mcpTool("write", { read_only: false, execution: { timeout: "500ms" } })];
    const registry = await registryOf(tools, {}, serviceAt(api));
    await expectError(registry.call("write"), "outcome_unknown", "timeout");
    await arrival(api, 5);
    expect(JSON.parse(api.requests[4].body)).toMatchObject({
      method: "notifications/cancelled",
      params: { requestId: 1 },
    });
  });

  test("may ask the client something, leave its stream open, or have the client come back for the answer", async () => {
    let asked;
    const api = await startOld(({ id, name, request, response }) => {
      if (request.method === "GET")
        return { headers: STREAM, body: answer(asked, { after: request.headers["last-event-id"] }) };
      asked = id;
      if (name === "write") return { headers: STREAM, body: "id: e1\nretry: 1\ndata:\n\n" };
      response.writeHead(200, STREAM).write(event({ id: "q", method: "roots/list" }));
      arrival(api, 5).then(() => response.write(answer(id, JSON.parse(api.requests[4].body).error)));
      return {};
    });
    const registry = await registryOf(TOOLS, {}, serviceAt(api));
    expect(await dataOf(registry.call("read"))).toMatchObject({ code: -32601 });
    expect(await dataOf(registry.call("write"))).toEqual({ after: "e1" });
  });
});
