import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer as createPlainServer } from "node:http";
import { createServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { webRegistryOf } from "../../../support/bundle.js";
import { makeAuthority } from "../../../support/certificates.js";
import { cli, diagnosticsOf, registryOf, toolFiles, writeProject } from "../../../support/project.js";
import { dataOf, expectError, offeredBy } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";

const folder = writeProject();
const [authority, stranger] = [makeAuthority(folder, "ours"), makeAuthority(folder, "theirs")];
const [identity, alice, bob] = ["server", "alice", "bob"].map((name) => authority.issue(name));
const tls = { ca: "${CA:-}", cert: "${CERT:-}", key: "${KEY:-}" };
const as = ({ cert, key }) => ({ CA: authority.ca, CERT: cert, KEY: key });
let sockets = 0;

async function listen(server, address) {
  await once(server.listen(...address), "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
}

function answer(request, response, who) {
  const { pathname, searchParams } = new URL(request.url, "http://localhost");
  const location = searchParams.get("to");
  const token = { access_token: `token-of-${who}` };
  const owner = request.headers.authorization?.replace("Bearer token-of-", "");
  response.writeHead(location ? 302 : 200, { "content-type": "application/json", ...(location && { location }) });
  response.end(JSON.stringify(pathname === "/token" ? token : { who, owner }));
}

/** Says whose certificate it was shown, and redirects to `?to=`. */
async function startSecure(options) {
  const api = { connections: 0 };
  const server = createServer(
    {
      cert: identity.cert,
      key: identity.key,
      ca: authority.ca,
      requestCert: true,
      rejectUnauthorized: false,
      ...options,
    },
    (request, response) => answer(request, response, request.socket.getPeerCertificate().subject?.CN ?? "nobody"),
  );
  server.on("connection", () => api.connections++);
  await listen(server, [0, "127.0.0.1"]);
  return Object.assign(api, { url: `https://127.0.0.1:${server.address().port}` });
}

async function startOnSocket(name) {
  const path = join(folder, `${++sockets}.sock`);
  await listen(
    createPlainServer((request, response) => answer(request, response, name)),
    [path],
  );
  return path;
}

async function secureTool(env, { execution, ...tool } = {}, serverOptions = {}) {
  const api = await startSecure(serverOptions);
  const definition = { ...tool, execution: { url: "${API}/x", tls, retry: false, ...execution } };
  return { api, registry: await registryOf(definition, { env: { API: api.url, ...env }, cwd: folder }) };
}

describe("tls", () => {
  it.each([
    ["a relative path", () => "ours/ca.pem"],
    ["spelled-out line breaks", (pem) => pem.replaceAll("\n", "\\r\\n")],
    ["one folded line", (pem) => pem.replaceAll("\n", " ")],
    ["a bundle with comments", (pem) => `# First\n${stranger.ca}# Second\n${pem}`],
    [
      "a file in UTF-16",
      (pem) => {
        writeFileSync(join(folder, "wide.pem"), `\ufeff${pem.replaceAll("\n", "\r\n")}`, "utf16le");
        return "wide.pem";
      },
    ],
  ])("reads a CA from %s", async (_, spell) => {
    const { registry } = await secureTool({ CA: spell(authority.ca) });
    expect(await dataOf(registry.call("t"))).toEqual({ who: "nobody" });
  });

  it.each([
    [{ CA: "" }, "network_error", "Set tls.ca"],
    [{ CA: "gone.pem" }, "unavailable", "gone.pem, which does not exist"],
    [{ CA: "ours" }, "unavailable", "not a regular file"],
    [{ CA: "ours/serial" }, "unavailable", "is not PEM"],
    [{ CA: authority.ca.slice(0, 200) }, "unavailable", "tls.ca (from CA) is cut short"],
    [{ CA: authority.ca.replace(/\n.{8}/, "\n") }, "unavailable", "damaged"],
    [{ CERT: btoa(alice.cert) }, "unavailable", "decode it"],
    [{ CERT: alice.key }, "unavailable", "holds no certificate"],
    [{ KEY: "" }, "unavailable", "tls.key (from KEY) is empty"],
    [{ KEY: bob.key }, "unavailable", "does not match"],
  ])("names wrong setting %# and shows no PEM", async (wrong, code, phrase) => {
    const { registry } = await secureTool({ ...as(alice), ...wrong });
    const { message } = await expectError(registry.call("t"), code, phrase);
    expect(message).not.toMatch(/[\w+]{40}/);
  });

  it("knows that a write refused in the handshake was not made", async () => {
    const maxVersion = "TLSv1.2";
    const post = { execution: { method: "POST" } };
    const { registry } = await secureTool({ CA: authority.ca }, post, { rejectUnauthorized: true, maxVersion });
    await expectError(registry.call("t"), "network_error", "client certificate", "tls.cert");
  });

  // Node's own server hangs up without the alert that others send.
  it("knows that too in TLS 1.3, where the refusal comes after the request has left", async () => {
    const { cert, key } = identity.files;
    const demands = ["-CAfile", authority.files.ca, "-Verify", "1", "-verify_return_error", "-tls1_3"];
    const server = spawn("openssl", ["s_server", "-accept", "127.0.0.1:0", "-cert", cert, "-key", key, ...demands]);
    onTestFinished(() => server.kill());
    const API = await new Promise((resolve) =>
      server.stdout.on("data", (text) => /ACCEPT /.test(text) && resolve(`https://${/ACCEPT (\S+)/.exec(text)[1]}`)),
    );
    const registry = await registryOf({ execution: { method: "POST", url: API, tls } });
    const post = (client) => registry.select({ env: as(client) }).call("t");
    await expectError(post({}), "network_error", "requires a client certificate");
    await expectError(post(stranger.issue("mallory")), "network_error", "refused the client certificate");
  });

  it("suspects the certificate when the server hangs up on it", async () => {
    const { registry } = await secureTool(as(stranger.issue("eve")), {}, { rejectUnauthorized: true });
    await expectError(registry.call("t"), "network_error", "tls.cert");
  });

  it("shares connections and tokens between equal settings only", async () => {
    const issuer = await startSecure();
    const auth = { type: "oauth2", token_url: `${issuer.url}/token`, client_id: "app" };
    const { api, registry } = await secureTool(as(alice), { execution: { auth } });
    for (const [who, files] of [...Object.entries({ alice, bob }), ["alice", alice.files], ["bob", bob]]) {
      const view = registry.select({ env: { API: api.url, ...as(files) } });
      expect(await dataOf(view.call("t"))).toEqual({ who, owner: who });
    }
    expect(api.connections).toBe(2);
  });

  it("uses a renewed certificate without a restart", async () => {
    const { registry } = await secureTool(as({ cert: "both.pem", key: "both.pem" }));
    for (const [who, { cert, key }] of Object.entries({ alice, bob })) {
      writeFileSync(join(folder, "both.pem"), key + cert);
      expect(await dataOf(registry.call("t"))).toEqual({ who });
    }
  });

  it("shows a service's certificate to its own origin only", async () => {
    const [home, other] = [await startSecure(), await startSecure()];
    const parameters = { url: { type: "string", required: true } };
    const registry = await registryOf(
      [
        { name: "go", parameters, execution: { url: "/x", params: { to: "{{url}}" } } },
        { name: "open", parameters, execution: { url: "{{url}}" } },
        { name: "away", execution: { url: other.url } },
      ],
      { env: as(alice), policy: { web: { allow_private_hosts: true } } },
      { "definitions/_service.yaml": { base_url: home.url, tls } },
    );
    const who = async (name, url) => (await dataOf(registry.call(name, url && { url }))).who;
    expect([await who("go", "/y"), await who("open", home.url)]).toEqual(["alice", "alice"]);
    const back = `${other.url}/?to=${home.url}`;
    const strangers = [who("go", other.url), who("go", back), who("open", other.url), who("away")];
    expect(await Promise.all(strangers)).toEqual(Array(4).fill("nobody"));
  });

  it("goes through a proxy's tunnel, which a socket passes by", async () => {
    const proxy = await startServer({ status: 502 });
    const tunnels = [];
    proxy.server.on("connect", ({ url }, client) => {
      tunnels.push(url);
      const server = connect(url.split(":")[1], "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
      for (const end of [client, server]) end.on("error", () => {});
      client.pipe(server).pipe(client);
    });
    const execution = { socket: "${SOCKET:-}" };
    const { api, registry } = await secureTool({ ...as(alice), HTTP_PROXY: proxy.url }, { execution });
    expect(await dataOf(registry.call("t"))).toEqual({ who: "alice" });
    const view = registry.select({ env: { API: "http://localhost", SOCKET: await startOnSocket("one") } });
    expect(await dataOf(view.call("t"))).toEqual({ who: "one" });
    expect([tunnels, proxy.requests]).toEqual([[new URL(api.url).host], []]);
  });

  it("redacts its own key and certificates in a reply, and no other certificate", async () => {
    const bodyOf = (pem) => pem.match(/(?<=BEGIN.*\n)[^-]+/)[0].trim();
    const own = [alice.key, alice.cert, authority.ca].map(bodyOf);
    const api = await startServer({ json: [...own, own[1].replaceAll("\n", ""), bodyOf(bob.cert)] });
    const registry = await registryOf({ execution: { url: api.url, tls } }, { env: as(alice.files) });
    expect(await dataOf(registry.call("t"))).toEqual([...Array(4).fill("[redacted]"), bodyOf(bob.cert)]);
  });

  it("serves a check", async () => {
    const tool = { check: { url: "${API}/health" } };
    const offered = async (env) => offeredBy((await secureTool(env, tool, { rejectUnauthorized: true })).registry);
    expect([await offered(as(alice)), await offered({ CA: authority.ca })]).toEqual([["t"], []]);
  });
});

describe("socket", () => {
  const execution = { url: "http://localhost/x", socket: "${SOCKET}", retry: false };

  it("keeps two sockets of one origin apart, with their tokens", async () => {
    const auth = { type: "oauth2", token_url: "http://localhost/token", client_id: "app" };
    const registry = await registryOf({ execution: { ...execution, auth } });
    for (const who of ["one", "two"]) {
      const view = registry.select({ env: { SOCKET: `unix://${await startOnSocket(who)}` } });
      expect(await dataOf(view.call("t"))).toEqual({ who, owner: who });
    }
  });

  it("does not serve a redirect or a check on another origin", async () => {
    const other = await startServer({ json: { who: "other" } });
    const tool = { check: { url: `${other.url}/health` }, execution: { ...execution, params: { to: other.url } } };
    const registry = await registryOf(tool, { env: { SOCKET: await startOnSocket("one") } });
    expect(await offeredBy(registry)).toEqual(["t"]);
    expect(await dataOf(registry.call("t"))).toEqual({ who: "other" });
    expect(other.requests.map(({ path }) => path)).toEqual(["/health", "/"]);
  });

  it.each([
    ["gone.sock", "network_error", "gone.sock does not exist"],
    ["tcp://127.0.0.1:1", "unavailable", "not the path of a Unix socket"],
    ["x".repeat(120), "unavailable", "at most"],
  ])("names what is wrong with %s", async (SOCKET, code, phrase) => {
    const registry = await registryOf({ execution }, { env: { SOCKET }, cwd: folder });
    await expectError(registry.call("t"), code, phrase);
  });
});

describe("both", () => {
  it.each([
    [{ socket: "/run/{{name}}.sock" }, "invalid_value"],
    [{ tls: { ca: "{name}" } }, "invalid_value"],
    [{ url: "{{name}}", socket: "api.sock" }, "conflicting_keys"],
    [{ tls: { cert: "cert.pem" } }, "missing_key"],
    [{ tls: { cert: alice.cert, key: alice.key } }, "literal_secret"],
  ])("reports mistake %# at build time", (settings, code) => {
    const parameters = { name: { type: "string", required: true } };
    const files = toolFiles({ parameters, execution: { url: "https://localhost/{{name}}", ...settings } });
    expect(diagnosticsOf(files).map((diagnostic) => diagnostic.code)).toEqual([code]);
  });

  it.each([
    ["the fetch option", (tools, env) => registryOf(tools, { env, fetch })],
    ["the web", (tools, env) => webRegistryOf(tools, { env })],
  ])("fail closed with %s, unless they are unset", async (_, open) => {
    const api = await startServer();
    const tools = [
      { name: "always", execution: { url: api.url, socket: join(folder, "none.sock") } },
      { name: "maybe", execution: { url: api.url, tls } },
    ];
    const registry = await open(tools, { CA: authority.ca });
    expect(await offeredBy(registry)).toEqual(["maybe"]);
    for (const { name } of tools) await expectError(registry.call(name), "unavailable", "tls or socket");
    expect(api.requests).toEqual([]);
    await dataOf((await open(tools, {})).call("maybe"));
  });

  it("have their place in dry runs, doctor, recordings and offline tests", async () => {
    const api = await startSecure();
    const execution = { url: "${API}/x", tls: { ca: "${CA}", cert: "${CERT}", key: "${KEY}" } };
    const cwd = writeProject(toolFiles({ execution, tests: [{ name: "works" }] }));
    const env = { API: api.url, ...as(alice) };
    const [dry, doctor] = await Promise.all([
      cli(["call", "t", "--dry-run"], { cwd, env }),
      cli(["doctor"], { cwd, env: { ...env, KEY: bob.key } }),
    ]);
    expect(dry.stdout).toContain("(set)");
    expect(dry.stdout).not.toContain("BEGIN");
    expect(doctor.stdout).toContain("does not match");
    expect(await cli(["test", "--record"], { cwd, env })).toMatchObject({ status: 0 });
    expect(await cli(["test"], { cwd })).toMatchObject({ status: 0 });
  });
});

it("a face in its base's file, with no base_url, has the base's credentials only at the base's origin", async () => {
  const [home, other] = [await startSecure(), await startSecure()];
  const auth = { type: "bearer", token: "${TOKEN}" };
  const documents = [
    { name: "base", description: "The base.", execution: { url: "${API}/a", tls, auth } },
    { name: "near", extends: "base", execution: { url: `${home.url}/b` } },
    { name: "far", extends: "base", execution: { url: `${other.url}/b` } },
  ];
  const files = { "definitions/all.yaml": documents.map((tool) => JSON.stringify(tool)).join("\n---\n") };
  const registry = await registryOf([], { env: { ...as(alice), API: home.url, TOKEN: "token-of-me" } }, files);
  expect(await dataOf(registry.call("near"))).toEqual({ who: "alice", owner: "me" });
  expect(await dataOf(registry.call("far"))).toEqual({ who: "nobody" });
});

it("a session ends when the files of its client certificate change", async () => {
  const { url } = await startSecure();
  const cwd = writeProject({ "c.pem": alice.cert, "c.key": alice.key });
  const tools = [
    { name: "login", internal: true, execution: { url: `${url}/token`, tls } },
    { execution: { url, tls, auth: { type: "session", tool: "login", token: "access_token" } } },
  ];
  const registry = await registryOf(tools, { cwd, env: as({ cert: "c.pem", key: "c.key" }) });
  expect(await dataOf(registry.call("t"))).toEqual({ who: "alice", owner: "alice" });
  writeFileSync(join(cwd, "c.pem"), bob.cert);
  writeFileSync(join(cwd, "c.key"), bob.key);
  expect(await dataOf(registry.call("t"))).toEqual({ who: "bob", owner: "bob" });
});

it("a reply that is cut is not blamed on the client certificate", async () => {
  const server = createServer({ cert: identity.cert, key: identity.key }, (_, response) =>
    response.writeHead(200, { "content-length": 99 }).write("start", () => response.socket.end()),
  );
  await listen(server, [0, "127.0.0.1"]);
  const execution = { url: `https://127.0.0.1:${server.address().port}`, tls, retry: { attempts: 1 } };
  const tools = [{ execution }, { name: "save", execution, output: { save_to: "a.bin" } }];
  const registry = await registryOf(tools, { cwd: writeProject(), env: as(alice) });
  for (const name of ["t", "save"])
    expect((await expectError(registry.call(name), "network_error")).message).not.toContain("certificate");
});
