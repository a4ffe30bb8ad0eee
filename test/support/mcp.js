// The three kinds of client, and the two ways to start a server: the built command, or the function.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdioTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttpTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema, ToolListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { serveHttp } from "hermes-compile/mcp";
import { onTestFinished, vi } from "vitest";
import { cliPath } from "./project.js";

export const CLIENTS = ["1.x", "2.x legacy", "2.x modern"];
export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 10 });
export const namesIn = async (client) => (await client.listTools()).tools.map(({ name }) => name);
export const dataIn = (result) => JSON.parse(result.content[0].text);

/** `target` is `{ url, headers }` or `{ args, env }`. `answer` makes it a client that can be asked. */
export async function connect(kind, { url, headers, args, env }, { answer } = {}) {
  const isOld = kind === "1.x";
  const client = new (isOld ? OldClient : Client)(
    { name: "test", version: "1" },
    {
      capabilities: answer ? { elicitation: {} } : {},
      ...(kind === "2.x modern" && { versionNegotiation: { mode: "auto" } }),
    },
  );
  const seen = { questions: [], changes: 0, stderr: "" };
  if (answer)
    client.setRequestHandler(isOld ? ElicitRequestSchema : "elicitation/create", ({ params }) => {
      seen.questions.push(params.message);
      return answer(params);
    });
  client.setNotificationHandler(isOld ? ToolListChangedNotificationSchema : "notifications/tools/list_changed", () => {
    seen.changes++;
  });
  const transport = url
    ? new (isOld ? OldHttpTransport : StreamableHTTPClientTransport)(new URL(url), { requestInit: { headers } })
    : new (isOld ? OldStdioTransport : StdioClientTransport)({
        command: process.execPath,
        args: [cliPath, "serve", ...args],
        env,
        stderr: "pipe",
      });
  transport.stderr?.on("data", (chunk) => {
    seen.stderr += chunk;
  });
  onTestFinished(() => client.close());
  await client.connect(transport);
  const call = (name, values, options) =>
    client.callTool({ name, arguments: values }, ...(isOld ? [undefined, options] : [options]));
  return Object.assign(client, { seen, call });
}

/** The command, with what it has printed so far. */
export function spawnServe(args, env) {
  const child = spawn(process.execPath, [cliPath, "serve", ...args], { env: { PATH: process.env.PATH, ...env } });
  const served = { child, stdout: "", stderr: "", ended: once(child, "close").then(([status]) => status) };
  for (const name of ["stdout", "stderr"])
    child[name].on("data", (chunk) => {
      served[name] += chunk;
    });
  onTestFinished(() => child.kill("SIGKILL"));
  return served;
}

export async function spawnHttp(args, env) {
  const served = spawnServe(["--http", "0", ...args], env);
  await until(() => /http:\S+\n/.test(served.stderr) || served.child.exitCode !== null);
  const url = /http:\S+/.exec(served.stderr)?.[0];
  if (!url) throw new Error(served.stderr);
  return Object.assign(served, { url });
}

export async function listen(source, options) {
  const server = await serveHttp(source, { port: 0, graceMs: 0, ...options });
  onTestFinished(() => server.close());
  return server;
}

/** Unlike `fetch`, this can set Host. */
export function send(url, { method = "POST", headers, body } = {}) {
  const all = { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers };
  return new Promise((resolve, reject) => {
    const outgoing = request(url, { method, headers: all }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      const json = JSON.parse(/^data: (.*)/m.exec(text)?.[1] ?? (text || "null"));
      resolve({ ...json, status: response.statusCode, headers: response.headers });
    });
    outgoing.on("error", reject).end(typeof body === "string" ? body : JSON.stringify(body));
  });
}

/** A call as a modern client that can be asked would send it. `more` adds parameters. */
export function modernCall(url, name, values, { headers, ...more } = {}) {
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": { elicitation: {} },
  };
  return send(url, {
    headers: { "mcp-protocol-version": "2026-07-28", "mcp-method": "tools/call", "mcp-name": name, ...headers },
    body: { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: values, _meta, ...more } },
  });
}
