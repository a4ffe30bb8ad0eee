// Starts a runtime as a child process, and talks to stdio-agent.mjs in it.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath, pathToFileURL } from "node:url";
import { scratch } from "../scratch.mjs";

const AGENT = fileURLToPath(new URL("stdio-agent.mjs", import.meta.url));
const QUIET = { DO_NOT_TRACK: "1", DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1" };
const LIFETIME_MS = 300_000;

/** Gives a runner's `open`. `module` is the generated file that this runtime imports. */
export const inProcess = (program, flags, module) => async (variables) => {
  assert.ok(program, "Its program is not named. The top of e2e/runtimes.mjs says how to name it.");
  const cwd = mkdtempSync(join(scratch, "run-"));
  const child = spawn(program, [...flags, AGENT, pathToFileURL(join(scratch, module)).href], {
    cwd,
    env: { PATH: process.env.PATH, HOME: mkdtempSync(join(scratch, "home-")), ...QUIET, ...variables },
    stdio: ["pipe", "pipe", "inherit"],
    timeout: LIFETIME_MS,
    killSignal: "SIGKILL",
  });
  process.on("exit", () => child.kill("SIGKILL"));
  await once(child, "spawn");
  const ended = once(child, "close");
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  child.stdin.on("error", () => {});
  const ask = async (request) => {
    child.stdin.write(`${JSON.stringify(request)}\n`);
    const { done, value } = await lines.next();
    assert.ok(!done, "The runtime has ended.");
    return JSON.parse(value);
  };
  return {
    call: (tool, args = {}) => ask({ tool, args }),
    cpuMs: () => ask({}).then(({ user, system }) => (user + system) / 1000),
    async close() {
      child.stdin.end();
      assert.deepEqual(await ended, [0, null]);
    },
  };
};
