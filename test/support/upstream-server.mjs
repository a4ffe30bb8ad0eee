// An MCP server on stdio, written by hand so that it can misbehave. Its arguments name its quirks.
// With LOG set, it writes there its id and each line that it reads.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync, writeSync } from "node:fs";
import { createInterface } from "node:readline";

const has = (quirk) => process.argv.includes(quirk);
const log = (line) => process.env.LOG && appendFileSync(process.env.LOG, `${line}\n`);
const print = (line) => process.stdout.write(`${line}\n`);
const send = (message) => print(JSON.stringify({ jsonrpc: "2.0", ...message }));
const say = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const questions = new Map();

function die(words) {
  writeSync(2, words);
  process.exit(3);
}

const TOOLS = {
  echo: (args) => say(args),
  give: ({ result }) => result,
  about: () => say({ pid: process.pid, cwd: process.cwd(), env: process.env }),
  read: ({ path }) => say(readFileSync(path, "utf8")),
  digits(_, id, line) {
    print(
      `{"jsonrpc":"2.0","id":${id},"result":{"content":[],"structuredContent":${/"arguments":(\{.*?\})/.exec(line)[1]}}}`,
    );
  },
  raw: ({ echo }, id) => void process.stdout.write(echo.replace("ID", id)),
  crash: () => die(`${"noise\n".repeat(2000)}the key ${process.env.KEY} broke it`),
  wait() {},
  freeze() {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
  },
  huge: ({ size }) => say("x".repeat(size)),
  async noisy() {
    for (const line of ["Starting...", '{"level":"info"}', "[1] {", "null", ""]) print(line);
    await new Promise((done) => process.stderr.write("x".repeat(5e6), done));
    return say("done");
  },
  ask({ method }) {
    send({ id: "question", method, params: {} });
    return new Promise((answer) => questions.set("question", answer)).then(({ error }) => say(error.code));
  },
  confirm: () => ({
    resultType: "input_required",
    inputRequests: {
      sure: {
        method: "elicitation/create",
        params: { message: "Sure?", requestedSchema: { type: "object", properties: {} } },
      },
    },
  }),
  breed({ command }) {
    const [program, ...args] = command.split(" ");
    for (const detached of [false, true]) spawn(program, args, { detached, stdio: "ignore" }).unref();
    return say(process.pid);
  },
};

async function resultOf({ method, params, id }, line) {
  const isNew = has("new-only");
  if (method === "initialize" && !isNew) {
    const serverInfo = { name: "by-hand", version: "1.0" };
    return { protocolVersion: "2024-11-05", capabilities: { tools: {} }, serverInfo };
  }
  if (method === "server/discover" && isNew)
    return { supportedVersions: ["2026-07-28"], capabilities: { tools: {} }, ttlMs: 0, cacheScope: "private" };
  if (method === "server/discover" && has("strict")) die("expected initialize");
  if (method === "tools/list") {
    const page = Number(params?.cursor ?? 0);
    const tools = [{ name: `tool_${page}`, inputSchema: { type: "object", maximum: 2 ** 63 } }];
    return { tools, nextCursor: has("endless") ? "1" : page < 2 ? String(page + 1) : undefined };
  }
  if (method === "tools/call" && TOOLS[params.name]) return TOOLS[params.name](params.arguments, id, line);
  throw new Error(`No ${params?.name ?? method} here`);
}

log(process.pid);
if (has("broken")) die("no such database");
if (has("stubborn")) {
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
}
if (has("silent")) writeSync(2, "waiting for a password");
createInterface({ input: process.stdin }).on("line", (line) => {
  log(line);
  const message = JSON.parse(line);
  const { id, method } = message;
  if (!method) questions.get(id)(message);
  else if (id !== undefined && !has("silent"))
    resultOf(message, line).then(
      (result) => result && send({ id, result: has("new-only") ? { resultType: "complete", ...result } : result }),
      (error) => send({ id, error: { code: -32601, message: error.message } }),
    );
});
