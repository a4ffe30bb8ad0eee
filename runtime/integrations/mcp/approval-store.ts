// The questions that await an answer. Recording these, and not the used ones, means that a store which loses its
// data refuses an approval and cannot accept one twice. It also leaves replicas no signing key to share.
import { KEY_PREFIX, RedisConnection } from "../../redis/connection.js";

const LIFETIME_MS = 600_000;
const MOST_IN_MEMORY = 50_000;

export interface ApprovalStore {
  put(ticket: string, subject: string): Promise<void>;
  /** Gives a ticket's subject to one taker only. */
  take(ticket: string): Promise<string | undefined>;
  close(): Promise<void>;
}

export function approvalsInMemory(): ApprovalStore {
  /** Oldest first. */
  const open = new Map<string, { subject: string; expires: number }>();
  return {
    async put(ticket, subject) {
      const now = performance.now();
      for (const [old, { expires }] of open) {
        if (expires > now && open.size < MOST_IN_MEMORY) break;
        open.delete(old);
      }
      open.set(ticket, { subject, expires: now + LIFETIME_MS });
    },
    async take(ticket) {
      const entry = open.get(ticket);
      open.delete(ticket);
      return entry && entry.expires > performance.now() ? entry.subject : undefined;
    },
    close: async () => open.clear(),
  };
}

/** GETDEL, which came only with Redis 6.2. */
const TAKE = "local subject = redis.call('get', KEYS[1]) redis.call('del', KEYS[1]) return subject";

export function approvalsInRedis(url: string): ApprovalStore {
  const redis = new RedisConnection(url);
  const keyOf = (ticket: string) => `${KEY_PREFIX}:approval:${ticket}`;
  return {
    async put(ticket, subject) {
      await redis.run("its approval", (client) => client.set(keyOf(ticket), subject, "PX", LIFETIME_MS));
    },
    async take(ticket) {
      const subject = await redis.run("its approval", (client) => client.eval(TAKE, 1, keyOf(ticket)));
      return typeof subject === "string" ? subject : undefined;
    },
    close: () => redis.close(),
  };
}
