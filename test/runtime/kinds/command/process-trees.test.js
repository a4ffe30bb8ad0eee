// However a call ends, its processes are dead by the time that it is reported.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { commandTool, hasBubblewrap, isLinux, ownTools, sleeper, timedOut, until } from "../../../support/local.js";
import { cliPath, toolFiles, writeProject } from "../../../support/project.js";
import { dataOf, expectError } from "../../../support/runtime.js";

/** Five sleepers: a child, one deaf to SIGTERM, an orphan, one in a session of its own, and a daemon. */
const family = (sleep) =>
  `${sleep} & (trap "" TERM; ${sleep}) & (${sleep} >/dev/null 2>&1 &); setsid ${sleep} >/dev/null 2>&1 & (setsid ${sleep} &);`;

describe.skipIf(!isLinux).for(["no sandbox", "subprocess", "bubblewrap"])("with %s", (kind) => {
  const it = test.skipIf(kind === "bubblewrap" && !hasBubblewrap);
  const policy = kind === "no sandbox" ? {} : { sandbox: true, sandbox_type: kind, code_execution: { max_time: "1h" } };

  async function setUp(ending = "wait") {
    const { sleep, count, reaches } = sleeper();
    const tools = [
      commandTool({ argv: ["sh", "-c", `${family(sleep)} ${ending}`], timeout: "30m", max_response_size: "1MB" }),
      { name: "outer", execution: { type: "steps", steps: [{ id: "one", tool: "t" }] } },
    ];
    const tooled = await ownTools(tools, { policy });
    await tooled.registry.definitions();
    return { ...tooled, count, started: () => reaches(5) };
  }

  it("a timeout ends the whole tree", async () => {
    const { call, count, started } = await setUp();
    await expectError(
      timedOut(() => call("t"), started),
      "timeout",
      "1800 s",
    );
    expect(count()).toBe(0);
  });

  it.for(["t", "outer", "t behind middleware"])("so does cancelling %s", async (how) => {
    const { call, count, started, registry } = await setUp();
    if (how.includes("middleware")) registry.use((inner, next) => next(inner));
    const stop = new AbortController();
    const pending = call(how.split(" ")[0], {}, { signal: stop.signal });
    await started();
    stop.abort();
    await expectError(pending, "cancelled");
    expect(count()).toBe(0);
  });

  it("so does close()", async () => {
    const { call, count, started, registry } = await setUp();
    const pending = call("t");
    await started();
    await registry.close();
    expect(count()).toBe(0);
    await expectError(pending, "cancelled");
  });

  it("so does endless output", async () => {
    const { call, count, started, at } = await setUp("until [ -e go ]; do sleep 0.02; done; yes");
    const pending = call("t");
    await started();
    writeFileSync(at("go"), "");
    expect((await dataOf(pending)).truncated).toBe(true);
    expect(count()).toBe(0);
  });

  it("a command that ends takes its background jobs along, and no other call's", async () => {
    const [own, other] = [sleeper(), sleeper()];
    const ending = `${own.sleep} & (setsid ${own.sleep} &); until [ -e go ]; do sleep 0.02; done; echo done`;
    const { call, at } = await ownTools(
      [
        commandTool({ argv: ["sh", "-c", ending], timeout: "30m" }),
        commandTool({ argv: other.sleep.split(" "), timeout: "30m" }, { name: "other" }),
      ],
      { policy },
    );
    const pending = call("t");
    await own.reaches(2);
    void call("other");
    await other.reaches(1);
    writeFileSync(at("go"), "");
    expect(await dataOf(pending)).toEqual({ exit_code: 0, stdout: "done\n", stderr: "" });
    expect([own.count(), other.count()]).toEqual([0, 1]);
  });
});

describe.skipIf(!isLinux)("the call command", () => {
  async function interrupted(signal, sandbox) {
    const { sleep, count, reaches } = sleeper();
    const cwd = writeProject(toolFiles(commandTool({ argv: ["sh", "-c", `${family(sleep)} wait`], sandbox })));
    const child = spawn(process.execPath, [cliPath, "call", "t"], { cwd, stdio: "ignore" });
    await reaches(5);
    child.kill(signal);
    await once(child, "exit");
    return count;
  }

  test.for(["SIGINT", "SIGTERM"])("leaves no process after %s", async (signal) => {
    expect((await interrupted(signal, false))()).toBe(0);
  });

  test.skipIf(!hasBubblewrap)("leaves none in bubblewrap even when it is killed", async () => {
    const count = await interrupted("SIGKILL", true);
    expect(await until(() => count() === 0)).toBe(true);
  });
});
