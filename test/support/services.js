// Shorthands for tests of services: token servers, paged APIs, and a fence around the network.
import { isIP, Socket } from "node:net";
import { onTestFinished, vi } from "vitest";
import { analyze } from "../../dist/compiler/project/analyze.js";
import { OpenRegistry } from "../../dist/runtime/tooling/index.js";
import { sourcesOf, toolFiles } from "./project.js";
import { startServer } from "./server.js";

export const text = { type: "string", required: true };
export const quickRetry = { backoff: "1ms" };

/** A registry as the command line opens it, for what the public face does not reach. */
export function openedWith(tools, options = {}, files = {}, standIns = {}) {
  const { project, diagnostics } = analyze(sourcesOf({ ...toolFiles(tools), ...files }));
  if (!project) throw new Error(`The test's project does not compile: ${JSON.stringify(diagnostics, null, 2)}`);
  const opened = new OpenRegistry(project, { env: {}, ...options }, standIns);
  onTestFinished(() => opened.registry.close());
  return opened;
}

export const oauth = { type: "oauth2", token_url: "${AUTH}/token", client_id: "app", client_secret: "${APP_SECRET}" };

/** A token endpoint that issues `access-token-1`, `-2` and so on. `more(count, request)` adds fields. */
export async function startIssuer(more = () => ({})) {
  const issuer = await startServer(async (request) => {
    const count = issuer.requests.length;
    return { json: { access_token: `access-token-${count}`, expires_in: 3600, ...(await more(count, request)) } };
  });
  return Object.assign(issuer, { env: { AUTH: issuer.url, APP_SECRET: "app-secret-value" } });
}

export const sent = (server, header) => server.requests.map(({ headers }) => headers[header]);
export const arrival = (server, count = 1) =>
  vi.waitUntil(() => server.requests.length >= count, { timeout: 20_000, interval: 5 });

const cursorPaging = { type: "cursor", items: "rows", next: "next", param: "after" };

/** For each way of paging: a tool's execution, and where the page that a request asks for starts. */
export const PAGINGS = {
  link: { pagination: { type: "link", items: "rows" }, start: ({ query }) => query.get("from") },
  "link in the reply": {
    pagination: { type: "link", items: "rows", next: "url" },
    start: ({ query }) => query.get("from"),
  },
  cursor: { pagination: cursorPaging, start: ({ query }) => query.get("after")?.slice(2) },
  "cursor in the body": {
    method: "POST",
    body: { filter: "all" },
    pagination: { ...cursorPaging, in: "body" },
    start: ({ body }) => JSON.parse(body).after?.slice(2),
  },
  "cursor in GraphQL": {
    graphql: { query: "query($after: String) { rows(after: $after) }" },
    pagination: cursorPaging,
    start: ({ body }) => JSON.parse(body).variables?.after?.slice(2),
  },
  page: { pagination: { type: "page", items: "rows" }, start: ({ query }, size) => (query.get("page") - 1) * size },
  "page with a total": {
    pagination: { type: "page", items: "rows", total: "count", start: 0, param: "p" },
    start: ({ query }, size) => query.get("p") * size,
  },
  offset: { pagination: { type: "offset", items: "rows" }, start: ({ query }) => query.get("offset") },
  "offset in the body": {
    method: "POST",
    body: { filter: "all" },
    pagination: { type: "offset", items: "rows", total: "count", in: "body", param: "startAt" },
    start: ({ body }) => JSON.parse(body).startAt,
  },
};

export function pagedExecution(kind, changes) {
  const { start: _, pagination, ...execution } = PAGINGS[kind];
  return { url: "${API}/x", ...execution, pagination: { ...pagination, ...changes } };
}

/** Replies that serve `rows`, `size` at a time. */
export function pagesOf(kind, rows, size) {
  return (request) => {
    const start = Number(PAGINGS[kind].start(request, size) ?? 0);
    const end = start + size;
    const query = new URLSearchParams(request.query);
    query.set("from", end);
    const [url, next] = end < rows.length ? [`${request.path}?${query}`, `t+${end}`] : [null, null];
    const headers = url && kind === "link" ? { link: `<${url}>; rel="next"` } : {};
    return { headers, json: { rows: rows.slice(start, end), count: rows.length, next, url } };
  };
}

/** The results of `dispatch`, from the first to the one with no cursor, with the length of each. */
export async function dispatchAll(registry, name = "t", args = {}) {
  const results = [];
  for (let cursor; results.length === 0 || cursor; ) {
    if (results.length > 200) throw new Error("The cursor does not reach an end.");
    const reply = await registry.dispatch(name, { ...args, cursor });
    const result = JSON.parse(reply);
    if (!result.items) throw new Error(`Not a page: ${reply}`);
    results.push({ ...result, length: reply.length });
    cursor = result.next_cursor;
  }
  return results;
}

/**
 * Until the test ends, a socket reaches only these servers and asks no real resolver, whatever the code under test
 * does. A name with no lookup of its own leads to loopback.
 */
export function fenceNetwork(...servers) {
  const ports = servers.map(({ server }) => server.address().port);
  const loopback = [{ address: "127.0.0.1", family: 4 }];
  const { connect } = Socket.prototype;
  const spy = vi.spyOn(Socket.prototype, "connect").mockImplementation(function ([options, listener]) {
    const refusal = new Error(`The test may not dial ${options.host}:${options.port}.`);
    if (!ports.includes(Number(options.port)) || (isIP(options.host) && options.host !== "127.0.0.1")) throw refusal;
    const ask = options.lookup ?? ((_, __, done) => setImmediate(done, null, loopback));
    const lookup = (host, { all }, done) =>
      ask(host, { all: true }, (error, found) => {
        if (error || found.some(({ address }) => address !== "127.0.0.1")) done(error ?? refusal);
        else done(null, all ? loopback : "127.0.0.1", 4);
      });
    return connect.call(this, { ...options, lookup }, listener);
  });
  onTestFinished(() => spy.mockRestore());
}
