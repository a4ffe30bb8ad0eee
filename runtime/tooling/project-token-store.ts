import { accessSync, constants, existsSync } from "node:fs";
import { join } from "node:path";
import type { TokenStore } from "../core/api.js";
import { STORE_FOLDER } from "../local/settings.js";
import { RedisConnection } from "../redis/connection.js";
import { redisTokenStore } from "../redis/token-store.js";
import { fileTokenStore } from "../tokens/file-store.js";
import { MOVED_TO_REDIS, SIGN_IN_PREFIX } from "../tokens/sealed-entry.js";

function canWrite(folder: string): boolean {
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Where a project's commands keep tokens. A project that is read-only and has no store yet keeps them in memory. */
export function projectTokenStore(directory: string, redisUrl: string | undefined): TokenStore | undefined {
  const file = existsSync(join(directory, STORE_FOLDER)) || canWrite(directory) ? fileTokenStore(directory) : undefined;
  if (!redisUrl) return file;
  const redis = redisTokenStore(new RedisConnection(redisUrl));
  if (!file) return redis;
  return {
    lock: redis.lock,
    // A project that moves to Redis has its only valid refresh token in the file.
    async get(key) {
      const value = (await redis.get(key)) ?? (await file.get(key));
      return value === MOVED_TO_REDIS ? undefined : value;
    },
    // A command without Redis would find a spent token in the file or the variable, and could get the grant revoked.
    async set(key, value, expiresAt) {
      await redis.set(key, value, expiresAt);
      // A sign-in is in no variable, so only one that the file holds could be found again, as after a sign-out.
      const isSignIn = key.startsWith(SIGN_IN_PREFIX);
      if (!isSignIn && (value === undefined || expiresAt !== undefined)) return;
      try {
        const held = await file.get(key);
        if (held !== MOVED_TO_REDIS && (held || !isSignIn)) await file.set(key, MOVED_TO_REDIS);
      } catch {
        // The token itself is safe.
      }
    },
  };
}
