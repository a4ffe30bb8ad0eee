// A private CA, mutual TLS and a Unix socket from YAML alone, against a real nginx. Needs nginx on PATH.
// It runs on Bun and Deno too.
import assert from "node:assert/strict";
import { createPrivateKey } from "node:crypto";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { makeAuthority } from "../../test/support/certificates.js";
import { freePort } from "../replicas.mjs";
import { buildScratch, runCommand, scratch, start, writeScratch } from "../scratch.mjs";
import { check, runAndReport } from "../tally.mjs";

const PROJECT = {
  "definitions/private/_service.yaml": `
base_url: \${URL}
tls: { ca: "\${CA:-}", cert: "\${CERT:-}", key: "\${KEY:-}" }
socket: \${SOCKET:-}
retry: false
`,
  "definitions/private/tools.yaml": `
name: who
description: Say who the server takes the caller for.
execution: { url: /who }
---
name: echo
description: Get the caller's certificate back.
execution: { url: /echo }
`,
  "definitions/plain.yaml": { name: "plain", description: "Has no tls.", execution: { url: "${URL}/who" } },
};

/** Gives the address of each site. */
async function startNginx(authority, socket) {
  const good = authority.issue("server");
  const sites = {
    open: [good],
    mutual: [good, `ssl_verify_client on; ssl_client_certificate ${authority.files.ca};`],
    misnamed: [authority.issue("misnamed", { names: "DNS:other.test" })],
    expired: [authority.issue("old-server", { expired: true })],
  };
  const pages = `location /who { return 200 "hello $ssl_client_s_dn"; }
    location /echo { return 200 "$ssl_client_escaped_cert $ssl_client_cert"; }`;
  const urls = {};
  const servers = [`server { listen unix:${socket}; return 200 "socket $host"; }`];
  for (const [name, [{ files }, more = ""]] of Object.entries(sites)) {
    const address = `127.0.0.1:${await freePort()}`;
    urls[name] = `https://${address}`;
    const identity = `ssl_certificate ${files.cert}; ssl_certificate_key ${files.key};`;
    servers.push(`server { listen ${address} ssl; ${identity} ${more} ${pages} }`);
    if (name === "mutual") servers.push(`server { listen unix:${socket}s ssl; ${identity} ${more} ${pages} }`);
  }
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  // As root, nginx looks for a group "nobody", which Debian does not have.
  const user = process.getuid() === 0 ? "user root;" : "";
  writeScratch({
    "nginx.conf": `${user} daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}
      http { access_log off; default_type text/plain; ${folders.join(" ")} ${servers.join("\n")} }`,
  });
  await start("nginx", ["-e", "stderr", "-p", scratch, "-c", "nginx.conf"], { ready: /\[notice\].* nginx\// });
  return urls;
}

async function main() {
  const [authority, stranger] = [makeAuthority(scratch, "ours"), makeAuthority(scratch, "theirs")];
  const [alice, bob, mallory] = [authority.issue("alice"), authority.issue("bob"), stranger.issue("mallory")];
  const socket = join(scratch, "api.sock");
  writeScratch(PROJECT);
  const [urls] = await Promise.all([startNginx(authority, socket), buildScratch("registry.mjs")]);
  const { createRegistry } = await import(pathToFileURL(join(scratch, "registry.mjs")).href);
  const call = (env, tool = "who") => createRegistry({ env, cwd: scratch }).call(tool);
  const gives = (name, env, expected) =>
    check(name, async () => {
      const { data, error } = await call(env);
      assert.equal(data ?? error.message, expected);
    });
  const fails = (name, env, pattern, tool) =>
    check(name, async () => {
      const { data, error } = await call(env, tool);
      assert.match(error?.message ?? `It gave ${data}`, pattern);
      assert.doesNotMatch(error.message, /[\w+/]{60}/);
    });

  const CA = authority.files.ca;
  await gives("a private CA, from a file", { URL: urls.open, CA }, "hello ");
  await gives("a private CA, as text", { URL: urls.open, CA: authority.ca }, "hello ");
  await fails("an unknown CA, for a tool with no tls", { URL: urls.open }, /trusted authority.*tls\.ca/, "plain");
  await fails("the wrong CA", { URL: urls.open, CA: stranger.ca }, /trusted authority.*tls\.ca/);
  await fails("a missing file", { URL: urls.open, CA: "gone.pem" }, /tls\.ca.*gone\.pem.*does not exist/);
  await fails("the wrong host name", { URL: urls.misnamed, CA }, /another host name/);
  // Deno gives the code of an unknown CA for it.
  await fails("an expired server", { URL: urls.expired, CA }, globalThis.Deno ? /tls\.ca/ : /has expired/);

  const as = ({ cert, key }) => ({ URL: urls.mutual, CA, CERT: cert, KEY: key });
  await gives("mutual TLS, from files", as(alice.files), "hello CN=alice");
  await gives("mutual TLS, as text", as(bob), "hello CN=bob");
  await check("mutual TLS from .env, with \\n spelled out", async () => {
    const lines = Object.entries(as(alice)).map(([name, value]) => `${name}=${value.replaceAll("\n", "\\n")}\n`);
    writeScratch({ ".env": lines.join("") });
    assert.match(await runCommand(["call", "who"]), /hello CN=alice/);
  });
  await check("an echo of the certificate is redacted", async () => {
    const { data } = await call(as(alice.files), "echo");
    assert.match(data, /redacted/);
    assert.doesNotMatch(data, /[\w+/%]{60}/);
  });
  await fails("no client certificate", as({}), /No required SSL certificate.*tls\.cert/s);
  await fails("a client certificate of another CA", as(mallory), /certificate.*tls\.cert/s);
  await fails("an expired client certificate", as(authority.issue("old", { expired: true })), /tls\.cert expired/);
  await fails("a key that does not match", as({ ...alice, key: bob.key }), /tls\.key.*does not match/);
  const locked = { type: "pkcs8", format: "pem", cipher: "aes-256-cbc", passphrase: "passphrase" };
  const key = createPrivateKey(alice.key).export(locked);
  await fails("an encrypted key", as({ ...alice, key }), /tls\.key.*encrypted/);

  const at = (SOCKET) => ({ URL: "http://api.test", SOCKET });
  await gives("a Unix socket", at(socket), "socket api.test");
  await gives("mutual TLS on a socket", { ...as(bob), URL: "https://localhost", SOCKET: `${socket}s` }, "hello CN=bob");
  await fails("a missing socket", at("gone.sock"), /socket.*gone\.sock does not exist/);
  await fails("a file that is no socket", at("nginx.conf"), /not a socket/);
}

await runAndReport("nginx", main);
