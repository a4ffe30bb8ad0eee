// A lock across processes. It is a folder with one numbered ticket for each process that wants it, and the lowest
// ticket holds it. No ticket's name is used twice, so clearing a dead one away can never remove a live one.
// Tickets are empty folders, which Git does not see.
import { randomUUID } from "node:crypto";
import { existsSync, lstatSync, lutimesSync, mkdirSync, readdirSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isRunning, ownIdentity } from "./process-identity.js";

const HEARTBEAT_MS = 500;
/** How long a ticket may go untouched, if there is no other way to tell whether its process lives. */
const SILENCE_MS = 5_000;
const LONGEST_PAUSE_MS = 25;
const NUMBER_DIGITS = 12;
const TICKET = /^\d{12}_([^_]+)_[\da-f-]{36}$/;

/** The end of this process's own queue for each lock, so that it has one ticket however many calls wait. */
const queues = new Map<string, Promise<unknown>>();

/** Gives undefined if the work fails with one of these codes. */
function unless<Result>(codes: readonly string[], work: () => Result): Result | undefined {
  try {
    return work();
  } catch (thrown) {
    if (codes.includes((thrown as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw thrown;
  }
}

const removeIfEmpty = (folder: string) => unless(["ENOENT", "ENOTEMPTY", "EEXIST", "EBUSY"], () => rmdirSync(folder));
const ticketsIn = (lockPath: string) =>
  (unless(["ENOENT"], () => readdirSync(lockPath)) ?? []).filter((name) => TICKET.test(name)).sort();

/** Gives undefined if another process got in the way. */
function drawTicket(lockPath: string): string | undefined {
  // A sandbox that ends removes the token store's folder if it finds it empty.
  if (!existsSync(dirname(lockPath))) mkdirSync(dirname(lockPath), { recursive: true, mode: 0o700 });
  unless(["EEXIST", "ENOENT"], () => mkdirSync(lockPath));
  if (lstatSync(lockPath, { throwIfNoEntry: false })?.isDirectory() === false)
    throw new Error(`${lockPath} is in the way of a lock. Remove it`);
  const number = Number(ticketsIn(lockPath).at(-1)?.slice(0, NUMBER_DIGITS) ?? 0) + 1;
  const ticket = [String(number).padStart(NUMBER_DIGITS, "0"), ownIdentity(), randomUUID()].join("_");
  unless(["ENOENT"], () => mkdirSync(join(lockPath, ticket)));
  if (ticketsIn(lockPath).at(-1) === ticket) return ticket;
  // The owner of a higher ticket may have looked before this one was there, and gone ahead.
  removeIfEmpty(join(lockPath, ticket));
  return undefined;
}

/** Tells whether a ticket's process has ended. Silence is timed here, as another machine's clock may differ. */
function abandonmentCheck(lockPath: string): (ticket: string) => boolean {
  const seen = new Map<string, { touched: number | undefined; since: number }>();
  return (ticket) => {
    const running = isRunning(TICKET.exec(ticket)?.[1] ?? "");
    if (running !== undefined) return !running;
    const touched = lstatSync(join(lockPath, ticket), { throwIfNoEntry: false })?.mtimeMs;
    const last = seen.get(ticket);
    if (last && last.touched === touched) return performance.now() - last.since > SILENCE_MS;
    seen.set(ticket, { touched, since: performance.now() });
    return false;
  };
}

async function hold<Result>(lockPath: string, work: () => Result | Promise<Result>, signal?: AbortSignal) {
  const isAbandoned = abandonmentCheck(lockPath);
  let ticket: string | undefined;
  const heartbeat = setInterval(() => {
    try {
      if (ticket) lutimesSync(join(lockPath, ticket), new Date(), new Date());
    } catch {
      // The ticket is gone, and a timer has nobody to tell.
    }
  }, HEARTBEAT_MS).unref();
  try {
    for (let turn = 1; ; turn++) {
      signal?.throwIfAborted();
      ticket ??= drawTicket(lockPath);
      const tickets = ticketsIn(lockPath);
      const place = ticket ? tickets.indexOf(ticket) : -1;
      if (place === 0) return await work();
      if (place < 0) ticket = undefined;
      else for (const dead of tickets.slice(0, place).filter(isAbandoned)) removeIfEmpty(join(lockPath, dead));
      await sleep(Math.random() * Math.min(turn, LONGEST_PAUSE_MS));
    }
  } finally {
    clearInterval(heartbeat);
    if (ticket) {
      removeIfEmpty(join(lockPath, ticket));
      removeIfEmpty(lockPath);
    }
  }
}

function endOf(earlier: Promise<unknown>, signal: AbortSignal | undefined): Promise<void> {
  return new Promise((resolve) => {
    const end = () => {
      signal?.removeEventListener("abort", end);
      resolve();
    };
    signal?.addEventListener("abort", end);
    void earlier.then(end);
  });
}

/**
 * Runs `work` while no other call or process holds the lock at `lockPath`, in the order of asking. The lock is a folder
 * that lasts only while it is wanted, and a missing parent is made private. `signal` ends the wait, with its reason, but not the
 * work. Asking for a lock from within its own work waits for ever.
 */
export async function withFileLock<Result>(
  lockPath: string,
  work: () => Result | Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  signal?.throwIfAborted();
  const earlier = queues.get(lockPath) ?? Promise.resolve();
  const result = endOf(earlier, signal).then(() => hold(lockPath, work, signal));
  const last = Promise.allSettled([earlier, result]).then(() => {
    if (queues.get(lockPath) === last) queues.delete(lockPath);
  });
  queues.set(lockPath, last);
  return result;
}
