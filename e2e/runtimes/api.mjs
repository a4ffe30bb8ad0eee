// The loopback server that the calls reach. Each runtime gets a new one, as some routes count their requests.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { brotliCompressSync, deflateSync, gzipSync } from "node:zlib";
import { scratch } from "../scratch.mjs";
import { IDENTITY_ROUTES } from "./identity.mjs";
import { mcpRoutes } from "./mcp-server.mjs";

const SECRET = "a-secret-of-the-client";
const ROWS = [
  { id: 1, name: "ab", price: 1 },
  { id: 2, name: "cd", price: 2.5 },
  { id: 3, name: "ef", price: 3 },
];
export const BYTES = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
const PACKERS = {
  br: brotliCompressSync,
  deflate: deflateSync,
  gzip: gzipSync,
  "x-gzip": gzipSync,
  GZIP: gzipSync,
  identity: Buffer.from,
};
const SLOW_MS = 300;

const typed = (type, body, headers) => ({ headers: { "content-type": type, ...headers }, body });
const json = (value, headers) => typed("application/json", JSON.stringify(value), headers);
const packed = (query, body) =>
  typed("text/plain", PACKERS[query.get("encoding")](body), { "content-encoding": query.get("encoding") });
const spent = new Set();

/** `count` is the number of requests for this path, this one included. */
const ROUTES = {
  "/rows": () => json({ rows: ROWS }),
  "/echo": ({ body, headers }) => json({ body: `${body}`, hasKey: headers["x-key"] === SECRET }),
  "/linked": ({ query }) =>
    query.has("page") ? json([{ id: 3 }]) : json([{ id: 1 }, { id: 2 }], { link: '</linked?page=2>; rel="next"' }),
  "/cursored": ({ query }) => json(query.get("after") === "b" ? { data: [3, 4] } : { data: [1, 2], next: "b" }),
  "/token": ({ headers, count }) =>
    headers.authorization === `Basic ${btoa(`app:${SECRET}`)}`
      ? json({ access_token: `access-token-${count}`, expires_in: 3600 })
      : { status: 401 },
  "/private": ({ headers }) => (headers.authorization === "Bearer access-token-2" ? json("in") : { status: 401 }),
  "/moved": () => ({ status: 302, headers: { location: "/echo" } }),
  "/moved-away": ({ elsewhere }) => ({ status: 302, headers: { location: `${elsewhere}/echo` } }),
  "/flaky": ({ count }) => (count < 3 ? { status: 503 } : json(count)),
  "/broken": ({ count, socket }) => (count < 2 ? void socket.destroy() : json(count)),
  "/flaky-write": () => ({ status: 503 }),
  "/stalled": () => undefined,
  "/compressed": () =>
    typed("text/plain; charset=iso-8859-1", gzipSync(Buffer.from("café", "latin1")), { "content-encoding": "gzip" }),
  "/moved-to": ({ query }) => ({
    status: 302,
    headers: { location: Buffer.from(`/where?${query.get("word")}`, query.get("encoding")).toString("latin1") },
  }),
  "/header": ({ headers }) => json(headers["x-note"]),
  "/where": ({ url }) => json(url),
  "/packed": ({ query }) => packed(query, "café"),
  "/bomb": ({ query }) => packed(query, Buffer.alloc(32 << 20, "a")),
  "/cut": ({ query }) => {
    const { headers, body } = packed(query, BYTES.toString("hex"));
    return { headers, body: body.subarray(0, -30) };
  },
  "/refused": () => ({ ...json({ message: "No such shelf." }), status: 404 }),
  "/rotating-token": async ({ body }) => {
    const sent = new URLSearchParams(`${body}`).get("refresh_token");
    if (spent.has(sent)) return { ...json({ error: "invalid_grant" }), status: 400 };
    spent.add(sent);
    return sleep(SLOW_MS, json({ access_token: `for-${sent}`, refresh_token: `${sent}+` }));
  },
  "/as-base64": ({ body }) => json(body.toString("base64")),
  "/bytes": () => typed("image/png", BYTES),
  "/slow-token": ({ count }) => sleep(SLOW_MS, json({ access_token: `slow-token-${count}`, expires_in: 3600 })),
  "/slow-check": () => sleep(SLOW_MS, json("up")),
  "/slow": async () => {
    const start = performance.now();
    await sleep(SLOW_MS);
    return json({ start, end: performance.now() });
  },
  "/slower": () => sleep(2500, json("done")),
  "/feed": () => typed("application/xml", '<feed><book id="1">Dune</book><book>Emma</book></feed>'),
  "/page": () => typed("text/html", "<h1>Guide</h1><script>track()</script><p>Start <b>here</b>.</p>"),
  "/secure": () => json("reached"),
  "/guarded": () => json("reached"),
  "/confirmed": () => json("reached"),
  ...IDENTITY_ROUTES,
};

/** A name for loopback that only a look-up gives away. The hosts file answers it, so no DNS server is asked. */
function loopbackAlias() {
  const lines = readFileSync("/etc/hosts", "utf8").matchAll(/^(127\.[\d.]+|::1)[ \t]+([^#\n]+)/gm);
  return [...lines]
    .flatMap(([, address, names]) => names.match(/\S+/g)?.map((name) => ({ address, name })) ?? [])
    .find(({ name }) => !/(?:^|\.)localhost$/.test(name));
}

function selfSigned(name) {
  const [keyFile, file] = [join(scratch, `${name}.key`), join(scratch, `${name}.pem`)];
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name}`.split(" ");
  const extensions = ["subjectAltName=IP:127.0.0.1", "basicConstraints=CA:FALSE"].flatMap((one) => ["-addext", one]);
  execFileSync("openssl", [...request, ...extensions, "-keyout", keyFile, "-out", file], { stdio: "pipe" });
  return { file, key: readFileSync(keyFile), cert: readFileSync(file) };
}

const [TRUSTED, UNTRUSTED] = [selfSigned("trusted"), selfSigned("untrusted")];

export async function startApi() {
  const counts = {};
  const servers = [];
  const mcp = mcpRoutes(SECRET);
  const answer = async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, "http://localhost");
    counts[pathname] = (counts[pathname] ?? 0) + 1;
    if (mcp.routes[pathname]) return mcp.routes[pathname](request, response);
    const { headers, socket, url } = request;
    const route = ROUTES[pathname] ?? (() => ({ status: 404 }));
    const reply = await route({
      count: counts[pathname],
      url,
      query,
      headers,
      socket,
      elsewhere,
      body: await buffer(request),
    });
    if (reply) response.writeHead(reply.status ?? 200, reply.headers).end(reply.body);
  };
  const listen = async (address, { name = address, tls } = {}) => {
    const server = tls ? createTlsServer(tls, answer) : createServer(answer);
    servers.push(server);
    await once(server.listen(0, address), "listening");
    return `${tls ? "https" : "http"}://${name}:${server.address().port}`;
  };
  const [url, elsewhere] = [await listen("127.0.0.1"), await listen("127.0.0.1")];
  const alias = loopbackAlias();
  return {
    url,
    aliasUrl: alias && (await listen(alias.address, alias)),
    env: {
      API: url,
      TRUSTED_API: await listen("127.0.0.1", { tls: TRUSTED }),
      UNTRUSTED_API: await listen("127.0.0.1", { tls: UNTRUSTED }),
      NODE_EXTRA_CA_CERTS: TRUSTED.file,
      SECRET,
      HERMES_TOKEN_KEY: "a-key-of-more-than-thirty-two-characters",
    },
    counts,
    mcpSessions: mcp.sessions,
    close() {
      for (const server of servers) server.close().closeAllConnections();
    },
  };
}
