// Starts an MCP server in a process of its own, and measures that process's CPU for each request.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { request } from "undici";

const VERSION = "2025-11-25";
const HEADERS = {
  "content-type": "application/json",
  accept: "application/json, text/event-stream",
  "mcp-protocol-version": VERSION,
};

function overStdio({ stdin, stdout }) {
  const lines = createInterface({ input: stdout })[Symbol.asyncIterator]();
  return async (message) => {
    stdin.write(`${JSON.stringify(message)}\n`);
    return message.id && (await lines.next()).value;
  };
}

async function overHttp(child, port, moreHeaders) {
  const url = `http://127.0.0.1:${port}/mcp`;
  const post = async (message) =>
    (
      await request(url, { method: "POST", headers: { ...HEADERS, ...moreHeaders?.() }, body: JSON.stringify(message) })
    ).body.text();
  while (!(await post({ jsonrpc: "2.0", id: 0, method: "ping" }).catch(() => false))) {
    assert.equal(child.exitCode, null, "The server has ended.");
    await sleep(100);
  }
  return post;
}

async function freePort() {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address();
  await once(listener.close(), "close");
  return port;
}

/** Over HTTP the command is given `--http PORT`, and `moreHeaders` is asked for each request. */
export async function startServer([script, ...args], transport, env, moreHeaders) {
  const port = transport === "HTTP" && (await freePort());
  const child = fork(script, port ? [...args, "--http", port] : args, {
    env,
    execArgv: ["--import", new URL("cpu-reporter.mjs", import.meta.url).href],
    stdio: ["pipe", "pipe", "ignore", "ipc"],
  });
  const exchange = port ? await overHttp(child, port, moreHeaders) : overStdio(child);
  let id = 0;
  const ask = (method, params) => exchange({ jsonrpc: "2.0", id: ++id, method, params });
  const resultIn = (text) => JSON.parse(text.slice(text.indexOf("{"))).result;
  const cpu = async () => child.send("cpu") && (await once(child, "message"))[0];
  await ask("initialize", { protocolVersion: VERSION, capabilities: {}, clientInfo: { name: "bench", version: "1" } });
  await exchange({ jsonrpc: "2.0", method: "notifications/initialized" });
  return {
    result: async (method, params) => resultIn(await ask(method, params)),
    /** Microseconds for each of `count` requests, made one after the other. */
    async cpuFor(count, method, params, expected) {
      const before = await cpu();
      let text;
      for (let made = 0; made < count; made++) text = await ask(method, params);
      const used = (await cpu()) - before;
      assert.deepEqual(resultIn(text), expected);
      return used / count;
    },
    stop: () => child.disconnect(),
  };
}
