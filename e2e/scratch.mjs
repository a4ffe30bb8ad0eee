// What the MCP runs share: a scratch project, and child processes that do not outlive the run.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const CLI = join(ROOT, "dist/compiler/cli/main.js");
const START_LIMIT_MS = 60_000;

const children = new Set();
export const scratch = mkdtempSync(join(tmpdir(), "hermes-e2e-"));

process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => process.exit(1));

/** A value that is not text is written as JSON, which is YAML too. */
export function writeScratch(files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(scratch, path)), { recursive: true });
    writeFileSync(join(scratch, path), typeof content === "string" ? content : JSON.stringify(content));
  }
}

/** Starts a program in the scratch folder, and waits until its output matches `ready` or, without that, for its end. */
export async function start(program, args, { ready, env } = {}) {
  const child = spawn(program, args, { cwd: scratch, env: { PATH: process.env.PATH, ...env } });
  children.add(child);
  const ended = once(child, "close");
  const started = {
    output: "",
    signal: (name) => child.kill(name),
    kill: () => child.kill("SIGKILL") && ended,
  };
  await new Promise((resolve, reject) => {
    const giveUp = () => reject(new Error(`${program} did not start:\n${started.output}`));
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (chunk) => {
        started.output += chunk;
        if (ready?.test(started.output)) resolve();
      });
    ended.then(ready ? giveUp : resolve, reject);
    if (ready) setTimeout(giveUp, START_LIMIT_MS).unref();
  });
  return started;
}

/** `hermes-compile serve` on a free loopback port. */
export async function startServe(args, env) {
  const ready = /Serving MCP at (\S+)\n/;
  const server = await start(process.execPath, [CLI, "serve", "--http", "0", ...args], { ready, env });
  return Object.assign(server, { url: ready.exec(server.output)[1] });
}

/** Runs a command of `hermes-compile` to its end, and gives what it printed. */
export async function runCommand(args, env) {
  return (await start(process.execPath, [CLI, ...args], { env })).output;
}

/** Builds the scratch project into a module that can be imported there. */
export async function buildScratch(output) {
  mkdirSync(join(scratch, "node_modules"));
  symlinkSync(ROOT, join(scratch, "node_modules/hermes-compile"), "junction");
  await runCommand(["build", "-o", output]);
}
