import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { TokenStore } from "../core/api.js";
import { KEY_PREFIX, type RedisConnection } from "./connection.js";

const NEED = "its OAuth token";
/** How long the lock of a process that died stays taken. */
const LEASE_MS = 10_000;
const POLL_MS = 40;

const IF_HOLDER = "if redis.call('get', KEYS[1]) == ARGV[1] then return";
const EXTEND = `${IF_HOLDER} redis.call('pexpire', KEYS[1], ${LEASE_MS}) end`;
const RELEASE = `${IF_HOLDER} redis.call('del', KEYS[1]) end`;

export function redisTokenStore(redis: RedisConnection): TokenStore {
  const entryAt = (key: string) => `${KEY_PREFIX}:token:${key}`;
  return {
    get: (key) => redis.run(NEED, (client) => client.get(entryAt(key))),

    set: (key, value, expiresAt) =>
      redis.run<unknown>(NEED, (client) => {
        if (value === undefined) return client.del(entryAt(key));
        if (expiresAt === undefined) return client.set(entryAt(key), value);
        return client.set(entryAt(key), value, "PX", Math.max(1, expiresAt - Date.now()));
      }),

    async lock(key, work, signal) {
      const [lock, holder] = [`${KEY_PREFIX}:token-lock:${key}`, randomUUID()];
      // If one of these is lost, the lease runs out.
      const tell = (script: string) =>
        redis.run(NEED, (client) => client.eval(script, 1, lock, holder)).catch(() => {});
      let extension: NodeJS.Timeout | undefined;
      try {
        while (!(await redis.run(NEED, (client) => client.set(lock, holder, "PX", LEASE_MS, "NX"))))
          await sleep(POLL_MS * (0.5 + Math.random()), undefined, { signal });
        extension = setInterval(() => tell(EXTEND), LEASE_MS / 5).unref();
        return await work();
      } finally {
        clearInterval(extension);
        // Also if the answer to taking it was lost.
        await tell(RELEASE);
      }
    },
  };
}
