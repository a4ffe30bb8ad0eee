import { randomUUID } from "node:crypto";
import { KEY_PREFIX, type RedisConnection } from "./connection.js";
import { type Grant, grantOf, keyBeside, POLL_MS, type SharedLimit, TAKING_TURNS } from "./turns.js";

/** Keeps the time of each request, by Redis's clock: fixed windows would let twice the limit through around their ends. */
const TAKE = `${TAKING_TURNS}
local limit, window = tonumber(ARGV[4]), tonumber(ARGV[5])
local function wait()
  local oldest = redis.call('lindex', KEYS[1], limit - 1)
  return oldest and math.max(0, math.ceil(oldest + window - now)) or 0
end
if not may_take then return answer(0, math.max(wait(), ${POLL_MS})) end
local granted = 0
while granted < wanted and wait() == 0 do
  redis.call('lpush', KEYS[1], now)
  granted = granted + 1
end
if granted > 0 then
  redis.call('ltrim', KEYS[1], 0, limit - 1)
  redis.call('pexpire', KEYS[1], math.ceil(window))
end
return answer(granted, wait())`;

/** So many requests in any window, over every process that uses this Redis. */
export class SharedWindow implements SharedLimit {
  readonly #process = randomUUID();
  readonly #keys: string[];

  constructor(
    readonly redis: RedisConnection,
    key: string,
    readonly requests: number,
    readonly windowMs: number,
  ) {
    // With the rule in the key, replicas that disagree during a rollout do not trim each other's record.
    const record = `${KEY_PREFIX}:rate:${key}:${requests}/${windowMs}`;
    this.#keys = [record, keyBeside(record, "next")];
  }

  async take(wanted: number, starving: boolean): Promise<Grant> {
    const values = [this.#process, wanted, String(starving), this.requests, this.windowMs];
    return grantOf(await this.redis.run("its rate limit", (client) => client.eval(TAKE, 2, ...this.#keys, ...values)));
  }
}
