import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "hermes-compile/compiler";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { hasBubblewrap, isLinux, sleeper, until } from "../../../support/local.js";
import { registryOf, sourcesOf, toolFiles, writeProject } from "../../../support/project.js";
import { dataOf, expectError } from "../../../support/runtime.js";
import { openedWith } from "../../../support/services.js";
import { isAlive, mcpTool, SERVER_FILE, serviceFile, stdioServer } from "../../../support/upstream.js";

const TOOLS = ["about", "breed", "freeze", "read"].map((name) => mcpTool(name));

describe.skipIf(!isLinux)("no process is left", () => {
  /** A program of its own that calls `breed`, prints the server's id, and then does `rest`. */
  async function startHost(command, rest) {
    const { files } = compile(sourcesOf({ ...toolFiles(TOOLS), ...stdioServer(["stubborn"]).files }), {
      output: "registry.mjs",
    });
    const main = `import { createRegistry } from "./registry.mjs";
      console.log((await createRegistry().call("breed", { command: "${command}" })).data); ${rest}`;
    const host = spawn(process.execPath, [join(writeProject({ ...files, "main.mjs": main }), "main.mjs")]);
    const exited = once(host, "exit");
    return { host, exited, pid: Number((await once(host.stdout, "data"))[0]) };
  }

  test("by a program that never closes its registry, which is not kept alive", async () => {
    const { sleep, reaches } = sleeper();
    const { exited, pid } = await startHost(sleep, "");
    expect(await exited).toEqual([0, null]);
    await reaches(0);
    await until(() => !isAlive(pid, { countsUnreaped: false }));
  });

  test("in the server's group, by a program that is killed", async () => {
    const { sleep, reaches } = sleeper();
    const { host, pid } = await startHost(sleep, "setInterval(() => {}, 1000);");
    await reaches(2);
    host.kill("SIGKILL");
    await until(() => !isAlive(pid, { countsUnreaped: false }));
    await reaches(1);
  });
});

describe.skipIf(!isLinux)("a server is stopped", () => {
  test("when it has been idle, with all that it started, and the next call starts another", async () => {
    const { sleep, reaches } = sleeper();
    const registry = await registryOf(TOOLS, {}, stdioServer().files);
    const timers = vi.spyOn(globalThis, "setTimeout");
    onTestFinished(() => timers.mockRestore());
    const pid = await dataOf(registry.call("breed", { command: sleep }));
    await reaches(2);
    timers.mock.calls.find(([, ms]) => ms === 5 * 60_000)[0]();
    await reaches(0);
    expect(isAlive(pid)).toBe(false);
    expect((await dataOf(registry.call("about"))).pid).not.toBe(pid);
  });

  test("when it never answers the handshake", async () => {
    const server = stdioServer(["silent", "stubborn"]);
    const registry = await registryOf(
      mcpTool("about", { read_only: false, execution: { timeout: "1h" } }),
      {},
      server.files,
    );
    const timers = vi.spyOn(globalThis, "setTimeout");
    onTestFinished(() => timers.mockRestore());
    const calling = registry.call("about");
    await until(() => server.received("initialize").length === 1);
    timers.mock.calls.find(([, ms]) => ms === 3_600_000)[0]();
    await expectError(calling, "timeout", "had not answered the handshake");
    expect(server.pids().map((pid) => isAlive(pid))).toEqual([false]);
  });

  test("when it hangs after a call that was given up, and the next call works", async () => {
    const server = stdioServer();
    const registry = await registryOf(TOOLS, {}, server.files);
    const aborter = new AbortController();
    const frozen = registry.call("freeze", {}, { signal: aborter.signal });
    await until(() => server.received("tools/call").length === 1);
    aborter.abort();
    await expectError(frozen, "cancelled");
    const { pid } = await dataOf(registry.call("about"));
    expect(server.pids().filter((each) => isAlive(each))).toEqual([pid]);
  });

  test("but not because the call that started it is cancelled, while another waits", async () => {
    const server = stdioServer();
    const registry = await registryOf(TOOLS, {}, server.files);
    const aborter = new AbortController();
    const [first, second] = [registry.call("about", {}, { signal: aborter.signal }), registry.call("about")];
    await new Promise((done) => setTimeout(done, 5));
    aborter.abort();
    await expectError(first, "cancelled");
    await dataOf(second);
    expect(server.starts()).toBe(1);
  });
});

test.skipIf(!hasBubblewrap).each([
  ["by its own setting", { sandbox: true }, {}],
  ["by the policy", {}, { sandbox: true }],
])("a server that is in the sandbox %s sees the allowed paths, but no .env", async (_, own, policy) => {
  const cwd = writeProject({ "notes.txt": "a note", ".env": "A=1" });
  copyFileSync(SERVER_FILE, join(cwd, "server.mjs"));
  const files = serviceFile({ mcp: { argv: ["node", "server.mjs"], env: { OWN: "${API_KEY}" }, ...own } });
  const registry = await registryOf(TOOLS, { cwd, policy, env: { API_KEY: "a-secret-value" } }, files);
  expect(await dataOf(registry.call("read", { path: "notes.txt" }))).toBe("a note");
  expect(await dataOf(registry.call("read", { path: ".env" }))).toBe("");
  await expectError(registry.call("read", { path: SERVER_FILE }), "api_error", "ENOENT");
  expect((await dataOf(registry.call("about"))).env.OWN).toBe("[redacted]");
});

test.skipIf(!hasBubblewrap)(
  "a program that is a link out of the sandbox is said to be one, also for a command",
  async () => {
    const [cwd, outside] = [writeProject(), join(writeProject(), "python3")];
    writeFileSync(outside, "#!/bin/sh\n", { mode: 0o755 });
    symlinkSync(outside, join(cwd, "python3"));
    symlinkSync("python3", join(cwd, "python"));
    const settings = { argv: ["./python"], sandbox: true };
    const tools = [
      mcpTool("about", { execution: { mcp: settings } }),
      { name: "run", execution: { type: "command", ...settings } },
    ];
    const opened = openedWith(tools, { cwd });
    const cause = `leads through a link to ${outside}, which the sandbox does not show`;
    for (const name of ["about", "run"]) await expectError(opened.registry.call(name), "command_error", cause);
    const messages = (await opened.examineOffers()).map(({ faults }) => faults[0]?.message);
    expect(messages).toEqual([expect.stringContaining(cause), expect.stringContaining(cause)]);
  },
);
