import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, statSync, utimesSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import { withFileLock } from "../../../dist/runtime/local/file-lock.js";
import { workspace } from "../../support/local.js";

const MODULE = new URL("../../../dist/runtime/local/file-lock.js", import.meta.url).href;

function inProcess(cwd, code) {
  const source = `import * as fs from "node:fs"; import { withFileLock } from "${MODULE}"; ${code}`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", source], { cwd, stdio: ["pipe", "pipe", 2] });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

/** A process that has the lock, and whose event loop stands still until its input ends. */
async function holder(cwd) {
  const child = inProcess(cwd, `await withFileLock("lock", () => { fs.writeSync(1, "held"); fs.readFileSync(0); });`);
  await once(child.stdout, "data");
  return child;
}

it("lets one call of one process work at a time, and leaves nothing behind", async () => {
  const { cwd, read } = workspace({ count: "0" });
  const code = `await Promise.all(Array.from({ length: 50 }, () => withFileLock("lock", async () =>
    fs.promises.writeFile("count", String(Number(await fs.promises.readFile("count", "utf8")) + 1)))));`;
  await Promise.all([1, 2, 3, 4].map(() => once(inProcess(cwd, code), "exit")));
  expect(read("count")).toBe("200");
  expect(readdirSync(cwd).sort()).toEqual([".keep", "count"]);
});

it("is taken over from a holder that was killed", async () => {
  const { cwd, at } = workspace();
  const child = await holder(cwd);
  const waiting = withFileLock(at("lock"), () => "mine");
  child.kill("SIGKILL");
  expect(await waiting).toBe("mine");
  expect(readdirSync(cwd)).toEqual([".keep"]);
});

it("stays with a holder that is busy or elsewhere, and leaves one elsewhere that has gone silent", async () => {
  const { cwd, at } = workspace();
  const child = await holder(cwd);
  const [beating] = ["beating", "silent"].map((lock) => {
    const ticket = at(`${lock}/000000000001_elsewhere.1.1_${randomUUID()}`);
    mkdirSync(ticket, { recursive: true });
    return ticket;
  });
  const heartbeat = setInterval(() => utimesSync(beating, new Date(), new Date()), 200);
  onTestFinished(() => clearInterval(heartbeat));
  const [taken, stop] = [[], new AbortController()];
  const [busy, alive, silent] = ["lock", "beating", "silent"].map((lock) =>
    withFileLock(at(lock), () => taken.push(lock), stop.signal),
  );
  await silent;
  await sleep(200);
  expect(taken).toEqual(["silent"]);
  child.stdin.end();
  await busy;
  stop.abort(new Error("enough"));
  await expect(alive).rejects.toThrow("enough");
});

it("makes a private parent if there is none", async () => {
  const { at } = workspace();
  expect(await withFileLock(at("new/lock"), () => statSync(at("new")).mode & 0o777)).toBe(0o700);
});

it("keeps its order when a waiting call gives up or the work fails", async () => {
  const { at } = workspace();
  const [order, stop] = [[], new AbortController()];
  const first = withFileLock(at("lock"), async () => {
    await expect(second).rejects.toThrow("enough");
    order.push("first");
    throw new Error("failed");
  });
  const second = withFileLock(at("lock"), () => order.push("second"), stop.signal);
  const third = withFileLock(at("lock"), () => order.push("third"));
  stop.abort(new Error("enough"));
  await expect(first).rejects.toThrow("failed");
  await third;
  expect(order).toEqual(["first", "third"]);
});
