// Looks for the processes that an agent has started, on Linux.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const DEATH_MS = 5_000;

/** Undefined for one that has ended, even if nothing has reaped it. */
function parentOf(pid) {
  try {
    const [state, parent] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
    return state === "Z" ? undefined : Number(parent);
  } catch {
    return undefined;
  }
}

export const descendantsOf = (pid) =>
  readdirSync("/proc")
    .map(Number)
    .filter((other) => other && parentOf(other) === pid)
    .flatMap((child) => [child, ...descendantsOf(child)]);

export async function assertEnded(pids) {
  assert.ok(pids.length > 0, "No process had been started.");
  const left = () => pids.filter((pid) => parentOf(pid) !== undefined);
  for (const deadline = Date.now() + DEATH_MS; left().length > 0 && Date.now() < deadline; ) await sleep(50);
  assert.deepEqual(left(), []);
}

/** Each way for an agent to end, none of which may leave a process. `start` has it start some. */
export const leavesNothing = (what, start, variables) =>
  Object.fromEntries(
    Object.entries({ close: "closes", leave: "ends without close()", kill: "is killed" }).map(([end, how]) => [
      `${what} ends when the agent ${how}`,
      async ({ another }) => {
        const agent = await another(await variables?.());
        await start(agent, end);
        const pids = descendantsOf(agent.pid);
        await agent[end]();
        await assertEnded(pids);
      },
    ]),
  );
