import { randomUUID } from "node:crypto";
import { KEY_PREFIX, type RedisConnection } from "./connection.js";
import { type Grant, grantOf, keyBeside, POLL_MS, type SharedLimit, TAKING_TURNS } from "./turns.js";

/** How long the slots of a process that died stay taken. */
const LEASE_MS = 15_000;
const RENEWAL_MS = LEASE_MS / 5;
const RETRY_MS = 200;

/**
 * A process states how many slots it holds, and Redis adjusts its leases, which are numbered from 1. So any report that
 * arrives makes up for those that were lost, or answered too late. KEYS[3] has the number and the count of the last
 * report, by which one that was overtaken is ignored.
 */
const REPORT = `${TAKING_TURNS}
local size, held, number = tonumber(ARGV[4]), tonumber(ARGV[5]), tonumber(ARGV[6])
local last = redis.call('hmget', KEYS[3], 'number', 'count')
if number < tonumber(last[1] or 0) then return {0, 0} end
local function lease(from, to)
  for index = from, to do redis.call('zadd', KEYS[1], now + ${LEASE_MS}, process .. ':' .. index) end
  if from <= to then redis.call('pexpire', KEYS[1], ${LEASE_MS}) end
end
redis.call('zremrangebyscore', KEYS[1], '-inf', now)
for index = held + 1, tonumber(last[2] or 0) do redis.call('zrem', KEYS[1], process .. ':' .. index) end
local oldest = redis.call('zscore', KEYS[1], process .. ':1')
local is_due = not oldest or oldest - now < ${LEASE_MS - RENEWAL_MS / 2}
lease(is_due and 1 or tonumber(last[2] or 0) + 1, held)
local granted = may_take and math.max(0, math.min(wanted, size - redis.call('zcard', KEYS[1]))) or 0
lease(held + 1, held + granted)
redis.call('hset', KEYS[3], 'number', number, 'count', held + granted)
redis.call('pexpire', KEYS[3], ${LEASE_MS})
return answer(granted, ${POLL_MS})`;

/** So many requests at a time, over every process. A counter would leak on a crash, so each slot is a lease. */
export class SharedSlots implements SharedLimit {
  readonly #redis: RedisConnection;
  readonly #process = randomUUID();
  readonly #keys: string[];
  readonly #size: number;
  readonly #unregister: () => void;
  #held = 0;
  #hasUnreportedRelease = false;
  /** Redis counts slots for this process, or may do so after a report that got no answer. */
  #mayBeCounted = false;
  #reports = 0;
  /** Reports go one at a time, as each must count what the one before it was granted. */
  #lastReport: Promise<unknown> = Promise.resolve();
  #timer: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(redis: RedisConnection, key: string, size: number) {
    const leases = `${KEY_PREFIX}:slots:${key}`;
    this.#redis = redis;
    this.#keys = [leases, keyBeside(leases, "next"), keyBeside(leases, `holder:${this.#process}`)];
    this.#size = size;
    this.#unregister = redis.beforeClose(() => this.#giveAllBack());
  }

  /** Lets the connection forget this, once its last release has been reported. */
  retire(): void {
    this.#lastReport.then(this.#unregister);
  }

  /** Each slot that is granted must be followed by `release`. */
  take(wanted: number, starving: boolean): Promise<Grant> {
    return this.#inTurn(() => this.#report(wanted, starving));
  }

  release(): void {
    this.#held--;
    this.#hasUnreportedRelease = true;
    this.#inTurn(async () => this.#hasUnreportedRelease && this.#report(0, false));
  }

  #inTurn<Value>(report: () => Promise<Value>): Promise<Value> {
    const pending = this.#lastReport.then(report);
    this.#lastReport = pending.catch(() => {});
    return pending;
  }

  async #report(wanted: number, starving: boolean): Promise<Grant> {
    clearTimeout(this.#timer);
    this.#hasUnreportedRelease = false;
    try {
      const grant = await this.#send(wanted, starving, this.#held);
      this.#held += grant.granted;
      this.#mayBeCounted = this.#held > 0 || this.#hasUnreportedRelease;
      this.#reportIn(RENEWAL_MS);
      return grant;
    } catch (thrown) {
      this.#reportIn(RETRY_MS);
      throw thrown;
    }
  }

  #reportIn(ms: number): void {
    if (this.#closed || !this.#mayBeCounted) return;
    this.#timer = setTimeout(() => this.#inTurn(() => this.#report(0, false)), ms).unref();
  }

  async #send(wanted: number, starving: boolean, held: number): Promise<Grant> {
    const values = [this.#process, wanted, String(starving), this.#size, held, ++this.#reports];
    const reply = await this.#redis.run("its concurrency limit", (client) => {
      this.#mayBeCounted = true;
      return client.eval(REPORT, 3, ...this.#keys, ...values);
    });
    return grantOf(reply);
  }

  /** The calls that hold slots are being cancelled, and would come to release them when the connection is gone. */
  async #giveAllBack(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#timer);
    if (this.#mayBeCounted) await this.#send(0, false, 0);
  }
}
