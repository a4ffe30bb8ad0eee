// What the scripts of the shared limits have in common.
import { KEY_PREFIX } from "./connection.js";

/** A limit's answer to a process that asked on behalf of its waiting calls. */
export interface Grant {
  granted: number;
  /** If that is not all that were wanted: how long to wait before asking again. */
  waitMs: number;
}

/** One limit that processes share. A process that is `starving` has been refused for a while, and is served next. */
export interface SharedLimit {
  take(wanted: number, starving: boolean): Promise<Grant>;
}

/** How soon to ask again when only Redis knows how long the wait is. */
export const POLL_MS = 25;
/** How late a starving process may be in coming back for its turn. */
const GRACE_MS = 250;

/** The braces put it in the shard of `key`, which hosted services demand of the keys of one script. */
export const keyBeside = (key: string, name: string) => `${KEY_PREFIX}:${name}:{${key}}`;

/**
 * Starts a script whose KEYS[2] names the process that is served next, and whose first arguments are the process, how
 * many it wants, and whether it is starving. Otherwise a busy process would take again whatever it frees.
 */
export const TAKING_TURNS = `
local time = redis.call('time')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local process, wanted = ARGV[1], tonumber(ARGV[2])
local first = redis.call('get', KEYS[2])
local may_take = not first or first == process
local function answer(granted, wait)
  if granted > 0 then redis.call('del', KEYS[2])
  elseif may_take and ARGV[3] == 'true' then redis.call('set', KEYS[2], process, 'px', wait + ${GRACE_MS}) end
  return {granted, wait}
end`;

export function grantOf(reply: unknown): Grant {
  const [granted, waitMs] = reply as [number, number];
  return { granted, waitMs };
}
