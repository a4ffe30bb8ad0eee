// Starts a runtime as a child process, and talks to stdio-agent.mjs in it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath, pathToFileURL } from "node:url";
import { scratch } from "../scratch.mjs";

const AGENT = fileURLToPath(new URL("stdio-agent.mjs", import.meta.url));
const QUIET = { DO_NOT_TRACK: "1", DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1" };
const LIFETIME_MS = 300_000;
/** Well below the 30 s after which idle workers and connections go by themselves. */
const EXIT_MS = 10_000;

const children = new Set();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
});

/** Gives a runner's `open`. `module` is the generated file that this runtime imports. */
export const inProcess = (program, flags, module) => (variables) =>
  startAgent(program, flags, module, { ...variables, STORE: mkdtempSync(join(scratch, "store-")) });

async function startAgent(program, flags, module, variables) {
  assert.ok(program, "Its program is not named. The top of e2e/runtimes.mjs says how to name it.");
  const cwd = mkdtempSync(join(scratch, "run-"));
  const child = spawn(program, [...flags, AGENT, pathToFileURL(join(scratch, module)).href], {
    cwd,
    env: { PATH: process.env.PATH, HOME: mkdtempSync(join(scratch, "home-")), ...QUIET, ...variables },
    stdio: ["pipe", "pipe", "inherit"],
    timeout: LIFETIME_MS,
    killSignal: "SIGKILL",
  });
  children.add(child);
  await once(child, "spawn");
  const ended = once(child, "exit");
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  child.stdin.on("error", () => {});
  const ask = async (request) => {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const { done, value } = await lines.next();
    assert.ok(!done, "The runtime has ended.");
    return JSON.parse(value);
  };
  async function leave() {
    child.stdin.end();
    assert.deepEqual(await Promise.race([ended, sleep(EXIT_MS, "It is still running.", { ref: false })]), [0, null]);
  }
  return {
    ask,
    pid: child.pid,
    another: (more) => startAgent(program, flags, module, { ...variables, ...more }),
    leave,
    kill: () => child.kill("SIGKILL") && ended,
    call: (tool, args = {}) => ask({ tool, args }),
    cpuMs: () => ask({ action: "cpu" }).then(({ user, system }) => (user + system) / 1000),
    async close() {
      await ask({ action: "close" });
      await leave();
    },
  };
}
