import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root, writeProject } from "./project.js";
import { startServer } from "./server.js";

export const SERVER_FILE = join(root, "test/support/upstream-server.mjs");

const PARAMETERS = {
  ...Object.fromEntries(["a", "id", "size"].map((name) => [name, { type: "integer" }])),
  ...Object.fromEntries(["command", "echo", "method", "path", "region"].map((name) => [name, { type: "string" }])),
  result: { type: "object" },
};

/** A tool that passes its arguments to the server's tool of the same name. */
export const mcpTool = (name, { execution, ...more } = {}) => ({
  name,
  read_only: true,
  parameters: PARAMETERS,
  execution: { type: "mcp", tool: name, ...execution },
  ...more,
});

export const serviceFile = (service) => ({ "definitions/_service.yaml": service });

/** The `mcp` setting of the hand-written server, and what it has logged. */
export function stdioServer(quirks = [], { env, ...more } = {}) {
  const LOG = join(writeProject(), "log");
  const lines = () => (existsSync(LOG) ? readFileSync(LOG, "utf8").trim().split("\n") : []);
  const pids = () => lines().map(Number).filter(Boolean);
  const mcp = { argv: [process.execPath, SERVER_FILE, ...quirks], env: { LOG, ...env }, ...more };
  return {
    mcp,
    files: serviceFile({ mcp }),
    pids,
    starts: () => pids().length,
    received: (method) => lines().filter((line) => line.includes(`"method":"${method}"`)),
  };
}

export const STREAM = { "content-type": "text/event-stream" };
export const event = (message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`;
export const answer = (id, structuredContent) => event({ id, result: { content: [], structuredContent } });

/** A server of an older revision, with sessions. `onCall` may give another reply to a tool's call. */
export async function startOld(onCall = () => {}, guard = () => {}) {
  const sessions = new Set();
  let count = 0;
  const api = await startServer((request, response) => {
    const { id, method, params } = JSON.parse(request.body || "{}");
    const session = request.headers["mcp-session-id"];
    const refusal = guard(request);
    if (refusal) return refusal;
    if (method === "initialize") {
      sessions.add(`s${++count}`);
      const result = {
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "old", version: "1" },
      };
      return { headers: { "mcp-session-id": `s${count}` }, json: { jsonrpc: "2.0", id, result } };
    }
    if (!sessions.has(session)) return { status: session ? 404 : 400, json: { error: "no session" } };
    if (request.method === "DELETE") sessions.delete(session);
    if (method !== "tools/call" && request.method !== "GET") return { status: 202 };
    const own = onCall({ id, name: params?.name, request, response });
    return own ?? { headers: STREAM, body: answer(id, { session, ...params.arguments }) };
  });
  const received = (method) => api.requests.filter(({ body }) => body.includes(`"method":"${method}"`));
  return Object.assign(api, { sessions, received });
}

export const serviceAt = ({ url }, more) =>
  serviceFile({ mcp: { url: `${url}/mcp` }, retry: { backoff: "1ms" }, ...more });

export function isAlive(pid, { countsUnreaped = true } = {}) {
  try {
    process.kill(pid, 0);
    return countsUnreaped || !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
