// Lends a call a connection, under its rate limit, and stops the server's work when the call is stopped.
import { resolve } from "node:path";
import type { CallContext } from "../../context/call-context.js";
import { messageOf, ToolFailure } from "../../core/failure.js";
import { ADDRESS_FORMS, type EngineName, engineOf } from "../../core/sql-text.js";
import { callLimiter } from "../../limits/call-limiter.js";
import { variablesOf } from "../../plan/by-variables.js";
import type { SqlPlan } from "../../plan/sql.js";
import { handshakeFault } from "../../platform/tls-faults.js";
import { passwordsIn } from "../../result/embedded-passwords.js";
import { resolveTls } from "../../tls/settings.js";
import { addressOf } from "./address.js";
import { type Connect, type Connection, DatabaseFault } from "./engine/connection.js";
import { findDriver, installHint } from "./engine/driver.js";
import { POOLS, Pool } from "./pool.js";

const ENGINES: Record<EngineName, { poolSize: number; load(): Promise<{ connect: Connect }> }> = {
  postgres: { poolSize: 10, load: () => import("./postgres/connection.js") },
  mysql: { poolSize: 10, load: () => import("./mysql/connection.js") },
  sqlite: { poolSize: 4, load: () => import("./sqlite/connection.js") },
};

export interface Database {
  /** Undefined if the address is of no known form. */
  engine: EngineName | undefined;
  address: string;
}

export function databaseOf({ database }: SqlPlan, { variables, env, secrets }: CallContext): Database {
  const address = addressOf(database, variables ?? env);
  // A password within a variable's value is known already.
  if (database.some((part) => typeof part === "string" || ("fallback" in part && part.fallback === address)))
    for (const { password } of passwordsIn(address)) secrets.add(password);
  return { engine: engineOf(address), address };
}

export function badAddress({ database }: SqlPlan, hint = ADDRESS_FORMS): ToolFailure {
  const variables = variablesOf(database).join(" and ");
  return new ToolFailure(
    "unavailable",
    `The database address${variables && ` (from ${variables})`} is not valid. ${hint}`,
  );
}

function locationOf({ engine, address }: Database, cwd: string): string {
  if (engine !== "sqlite") return address;
  const path = address.replace(/^sqlite:(?:\/\/)?/i, "");
  return /^\/?:memory:$/.test(path) ? ":memory:" : resolve(cwd, path);
}

function poolOf(plan: SqlPlan, database: Database, context: CallContext): Pool {
  const { engine, address } = database;
  const { host } = context;
  if (!engine) throw badAddress(plan);
  const tls = plan.tls && engine !== "sqlite" ? resolveTls(plan.tls, context) : undefined;
  return host.resource(POOLS).obtain(tls ? JSON.stringify([address, tls]) : address, () => {
    const driver = findDriver(engine, host.cwd);
    if (!driver) throw new ToolFailure("unavailable", `The database's driver is not installed. ${installHint(engine)}`);
    const target = { address: locationOf(database, host.cwd), tls: tls?.ca || tls?.cert ? tls : undefined };
    const { poolSize, load } = ENGINES[engine];
    return new Pool(poolSize, async () => (await load()).connect(target, driver));
  });
}

/** Rejects as `work` does; `failureOf` words that for a caller. */
export async function withConnection<Value>(
  plan: SqlPlan,
  database: Database,
  context: CallContext,
  work: (connection: Connection) => Promise<Value>,
): Promise<Value> {
  const { host, control } = context;
  const pool = poolOf(plan, database, context);
  const limiter = plan.rateLimit && callLimiter(plan.rateLimit, context);
  if (limiter) await limiter.acquire(control);
  try {
    const connection = await pool.take(control);
    const interrupt = () => host.calls.holdUntil(connection.interrupt());
    try {
      if (control.failure) throw control.failure;
      control.onStop(interrupt);
      return await work(connection);
    } finally {
      control.offStop(interrupt);
      pool.release(connection);
    }
  } finally {
    limiter?.release(control);
  }
}

const NO_TLS =
  'The server has no TLS, and there is no falling back to plain text, even with "prefer". Turn TLS on there, or on a network that you trust write sslmode=disable in the address and give no "tls".';

const sentence = (text: string) => (/[.!?]$/.test(text) ? text : `${text}.`);

export function failureOf(thrown: unknown, { writes }: SqlPlan, tool: string): ToolFailure {
  if (thrown instanceof ToolFailure) return thrown;
  if (!(thrown instanceof DatabaseFault)) return new ToolFailure("database_error", sentence(messageOf(thrown)));
  const { code, detail, hint } = thrown.facts;
  const said = [code ? `${thrown.message} (${code})` : thrown.message, detail, hint && `Hint: ${hint}`]
    .flatMap((part) => (part ? sentence(part) : []))
    .join(" ");
  if (thrown.kind === "connection") {
    const handshake = code === "HANDSHAKE_NO_SSL_SUPPORT" ? NO_TLS : handshakeFault(code);
    const message = `The connection to the database failed: ${handshake ? sentence(handshake) : said}`;
    return new ToolFailure("network_error", message, {
      retryable: !handshake && !/HANDSHAKE_SSL/.test(code ?? ""),
    });
  }
  if (thrown.kind === "write" && !writes) return new ToolFailure("blocked", `${tool} is read-only. ${said}`);
  // A deadlock, a conflict between transactions or a locked file.
  const retryable = /^(?:40001|40P01|ER_LOCK_DEADLOCK|ER_LOCK_WAIT_TIMEOUT|SQLITE_BUSY)/.test(code ?? "");
  return new ToolFailure("database_error", said, { retryable });
}
