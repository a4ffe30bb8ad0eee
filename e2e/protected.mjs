// The official MCP client against `serve --issuer`, with oidc-provider as the authorization server.
// Needs `npm run build`, `npm ci --prefix e2e/identity` and python3.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from "@modelcontextprotocol/client";
import { signInAt, startProvider } from "./identity/provider.mjs";
import { start, startServe, writeScratch } from "./scratch.mjs";
import { check, runAndReport } from "./tally.mjs";

const PYTHON_CLIENT = fileURLToPath(new URL("../examples/python-client/client.py", import.meta.url));
const CALLBACK = "http://127.0.0.1/callback";

async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  return Object.assign(server, { port: server.address().port });
}

/** The audience must be known before the server starts. */
async function freePort() {
  const server = await listen();
  await once(server.close(), "close");
  return server.port;
}

/** What an MCP host keeps for one user. `onlyScope` stands for a user who grants less than is asked. */
function hostFor(name, onlyScope) {
  const kept = { addresses: [] };
  const keep = (key) => (value) => {
    kept[key] = value;
  };
  return {
    kept,
    redirectUrl: CALLBACK,
    clientMetadata: {
      application_type: "native",
      redirect_uris: [CALLBACK],
      grant_types: ["authorization_code", "refresh_token"],
      token_endpoint_auth_method: "none",
    },
    state: randomUUID,
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: keep("discovery"),
    async redirectToAuthorization(address) {
      if (kept.addresses.push(new URL(address)) === 1 && onlyScope) address.searchParams.set("scope", onlyScope);
      kept.answer = new URL(await signInAt(address, name)).searchParams;
    },
  };
}

async function signIn(url, name, { onlyScope, mode = "auto" } = {}) {
  const host = hostFor(name, onlyScope);
  const newClient = () => new Client({ name: "e2e", version: "1" }, { versionNegotiation: { mode } });
  const newTransport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider: host });
  const first = newTransport();
  await assert.rejects(newClient().connect(first), UnauthorizedError);
  await first.finishAuth(host.kept.answer);
  const [client, transport] = [newClient(), newTransport()];
  await client.connect(transport);
  return {
    kept: host.kept,
    finishAuth: () => transport.finishAuth(host.kept.answer),
    names: async () => (await client.listTools()).tools.map((tool) => tool.name),
    call: async (tool) => (await client.callTool({ name: tool, arguments: {} })).structuredContent,
  };
}

await runAndReport("protected", async () => {
  const seen = [];
  const api = await listen((request, response) => {
    seen.push(request.headers);
    response.setHeader("content-type", "application/json").end(JSON.stringify({ path: request.url }));
  });
  const provider = await startProvider({ scopes: ["orders", "admin"], claimsOf: (name) => ({ org: `org-${name}` }) });
  const base = `http://127.0.0.1:${api.port}`;
  writeScratch({
    "toolsets.yaml": {
      context: { user_id: { type: "integer", claim: "sub" }, tenant: { type: "string", claim: "org" } },
      toolsets: {
        orders: { tools: ["my_orders"], scopes: ["orders"] },
        admin: { tools: ["audit"], scopes: ["admin"] },
      },
    },
    "definitions/my_orders.yaml": {
      name: "my_orders",
      description: "Lists the user's orders.",
      execution: { url: `${base}/{{@context.tenant}}/users/{{@context.user_id}}` },
    },
    "definitions/audit.yaml": {
      name: "audit",
      description: "Reads the audit log.",
      execution: { url: `${base}/audit` },
    },
  });
  async function serveAs(audience, port = 0) {
    const flags = ["--http", String(port), "--issuer", provider.issuer];
    return startServe([...flags, "--audience", audience]);
  }
  const port = await freePort();
  const url = `http://127.0.0.1:${port}/mcp`;
  const server = await serveAs(url, port);
  const python = async (at, token, ...args) =>
    (await start("python3", [PYTHON_CLIENT, at, ...args], { env: { MCP_TOKEN: token } })).output;

  const [one, two] = [await signIn(url, "1"), await signIn(url, "2", { onlyScope: "orders", mode: "legacy" })];
  const token = one.kept.tokens.access_token;

  await check("the client goes from a 401 through discovery, registration and PKCE to a call", async () => {
    const asked = one.kept.addresses[0].searchParams;
    assert.deepEqual([asked.get("code_challenge_method"), asked.get("resource")], ["S256", url]);
    assert.deepEqual(await one.call("my_orders"), { path: "/org-1/users/1" });
    assert.deepEqual(await two.call("my_orders"), { path: "/org-2/users/2" });
  });
  await check("scopes say what is listed, and a 403 leads the client to ask for more", async () => {
    assert.deepEqual([await one.names(), await two.names()], [["audit", "my_orders"], ["my_orders"]]);
    await assert.rejects(two.call("audit"), UnauthorizedError);
    await two.finishAuth();
    assert.deepEqual(await two.call("audit"), { path: "/audit" });
  });
  await check("the client renews a token that is refused", async () => {
    one.kept.tokens.access_token = `${token.slice(0, -8)}AAAAAAAA`;
    assert.deepEqual(await one.call("my_orders"), { path: "/org-1/users/1" });
    assert.equal(one.kept.addresses.length, 1);
  });
  await check("the Python client lists, calls, and shows a refusal", async () => {
    assert.match(await python(url, token), /^my_orders: Lists/m);
    assert.deepEqual(JSON.parse(await python(url, token, "my_orders")), { path: "/org-1/users/1" });
    assert.match(await python(url, "", "my_orders"), /HTTP 401: Bearer resource_metadata=/);
  });
  await check("a server for another audience refuses the token", async () => {
    const other = await serveAs("https://tools.example.com/mcp");
    assert.match(await python(other.url, token, "my_orders"), /HTTP 401.*another audience/);
    await other.kill();
  });
  await check("a replica that starts while the issuer is down lets nobody in, and recovers", async () => {
    await provider.stop();
    const replica = await serveAs(url);
    const calls = seen.length;
    assert.match(await python(replica.url, token, "my_orders"), /HTTP 503.*issuer/);
    assert.equal(seen.length, calls);
    await provider.resume();
    await sleep(2_000);
    assert.match(await python(replica.url, token, "my_orders"), /org-1/);
  });
  await check("no token reaches the API or the log", () => {
    assert.ok(seen.length > 0 && server.output.includes('"caller":"1"'));
    assert.doesNotMatch(JSON.stringify(seen) + server.output, /eyJ|bearer/i);
  });
});
