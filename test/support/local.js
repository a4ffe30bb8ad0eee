// A folder to work in, the stock local tools over it, and a way to see which processes are alive.
import { execFileSync, spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { readdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { loadModule, registryOf, root, writeProject } from "./project.js";

/** Asked of bwrap itself, so that a fault of ours fails the tests rather than skipping them. */
export const hasBubblewrap = spawnSync("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "true"]).status === 0;
export const isLinux = process.platform === "linux";
export const SECRET = "s3cret-value-0123";

const definitions = readdirSync(join(root, "definitions"), { recursive: true })
  .filter((path) => /^(?:file|terminal|code_execution|git|web)\W.*\.yaml$/.test(path))
  .map((path) => [`definitions/${path}`, readFileSync(join(root, "definitions", path))]);
export const STOCK = Object.fromEntries(definitions);
let stockModule;

/** A working directory with these files. `../NAME` lies beside it, in a folder of the test's own. */
export function workspace(files = {}) {
  const inside = Object.entries({ ".keep": "", ...files }).map(([path, content]) => [join("work", path), content]);
  const cwd = join(realpathSync(writeProject(Object.fromEntries(inside))), "work");
  const at = (path) => join(cwd, path);
  const write = (path, content) => writeFileSync(at(path), content);
  return { cwd, at, write, read: (path) => readFileSync(at(path), "utf8") };
}

function withShorthands(registry, folder) {
  const call = (name, args, options) => registry.call(name, args, options);
  return {
    ...folder,
    registry,
    call,
    shell: (command, options) => call("terminal", { command }, options),
    script: (language, code, options) => call("execute_code", { language, code }, options),
  };
}

/** The stock local and web tools over a new workspace. `project` adds to their definitions. */
export async function stockTools({ files, project, env, ...options } = {}) {
  const folder = workspace(files);
  if (!project) stockModule ??= loadModule(STOCK);
  const { createRegistry } = await (project ? loadModule({ ...STOCK, ...project }) : stockModule);
  const registry = createRegistry({ cwd: folder.cwd, env: { HOME: folder.at("../home"), ...env }, ...options });
  onTestFinished(() => registry.close());
  return withShorthands(registry, folder);
}

/** A user's own definitions over a new workspace. */
export async function ownTools(tools, { files, project, ...options } = {}) {
  const folder = workspace(files);
  return withShorthands(await registryOf(tools, { cwd: folder.cwd, ...options }, project), folder);
}

/** Real Git in a folder, with none of this machine's settings. */
export function gitIn(cwd) {
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  const identity = ["-c", "user.name=U", "-c", "user.email=u@a.test"];
  return (...args) => execFileSync("git", [...identity, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" });
}

/** The stock tools in a repository whose one commit holds `files`. */
export async function inRepository(options) {
  const tools = await stockTools(options);
  const git = gitIn(tools.cwd);
  for (const args of ["init -q -b main", "add .", "commit -q -m First"]) git(...args.split(" "));
  return { ...tools, git };
}

export const text = { type: "string", required: true };
export const commandTool = (execution, more) => ({ execution: { type: "command", ...execution }, ...more });

/** A `sleep` that can be told from every other on the machine. `count` says how many of it are alive. */
export function sleeper() {
  const seconds = `300.${randomInt(1e9)}`;
  const isOne = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `sleep\0${seconds}\0`;
    } catch {
      return false;
    }
  };
  const pids = () => readdirSync("/proc").filter((name) => /^\d+$/.test(name) && isOne(name));
  onTestFinished(() => {
    for (const pid of pids()) process.kill(Number(pid), "SIGKILL");
  });
  const count = () => pids().length;
  return { sleep: `sleep ${seconds}`, count, reaches: (wanted) => until(() => count() === wanted) };
}

export const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 10 });

/** Starts a call, and fires its timeout once it is `ready`. Turning all timers on would run each watch for an hour. */
export async function timedOut(start, ready) {
  const timers = vi.spyOn(globalThis, "setTimeout");
  try {
    const pending = start();
    await ready();
    const [[expire]] = timers.mock.calls.toSorted(([, first], [, second]) => second - first);
    expire();
    return pending;
  } finally {
    timers.mockRestore();
  }
}
