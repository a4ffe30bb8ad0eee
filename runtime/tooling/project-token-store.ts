import { accessSync, constants, existsSync } from "node:fs";
import { join } from "node:path";
import type { TokenStore } from "../core/api.js";
import { STORE_FOLDER } from "../local/settings.js";
import { RedisConnection } from "../redis/connection.js";
import { redisTokenStore } from "../redis/token-store.js";
import { fileTokenStore } from "../tokens/file-store.js";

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
  // A project that moves to Redis has its only valid refresh token in the file.
  return { ...redis, get: async (key) => (await redis.get(key)) ?? file?.get(key) };
}
