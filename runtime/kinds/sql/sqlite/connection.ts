// SQLite, in a child process: neither driver can interrupt a query, and a thread cannot be ended within one.
import { type ChildProcess, spawn } from "node:child_process";
import { stringifyExact } from "../../../core/json/exact-numbers.js";
import {
  type Answer,
  type Connect,
  type Connection,
  DatabaseFault,
  type Description,
  INTERRUPT_MS,
  type Parameter,
  type RowLimits,
  type Statement,
} from "../engine/connection.js";
import { rowTooLarge } from "../engine/rows.js";
import type { Reply, Request, SentStatement, SentValue } from "./protocol.js";
import { workerSource } from "./worker-source.js";

function sentValue({ value, type }: Parameter): SentValue {
  if (typeof value === "object") return value === null ? null : stringifyExact(value);
  if (typeof value === "string" || (typeof value === "number" && (type === "number" || !Number.isSafeInteger(value))))
    return value;
  const integer = BigInt(value as number | bigint | boolean);
  return BigInt.asIntN(64, integer) === integer ? { integer: String(integer) } : String(integer);
}

const sent = ({ text, code, parameters }: Statement): SentStatement => ({
  text,
  code,
  values: parameters.map(sentValue),
});

class SqliteConnection implements Connection {
  isUsable = true;
  readonly #child: ChildProcess;
  readonly #ended: Promise<void>;
  #waiting: { resolve(reply: Reply): void; reject(fault: DatabaseFault): void } | undefined;
  #isWriting = false;

  constructor(
    readonly path: string,
    readonly driver: string,
  ) {
    const { TZ, TMPDIR, SystemRoot, LD_LIBRARY_PATH } = process.env;
    // Without the last two, an app that has its runtime built in would start itself again.
    const env = { TZ, TMPDIR, SystemRoot, LD_LIBRARY_PATH, ELECTRON_RUN_AS_NODE: "1", BUN_BE_BUN: "1" };
    this.#child = spawn(process.execPath, ["-e", workerSource], {
      env: { ...env, HERMES_SQLITE_DRIVER: driver, HERMES_SQLITE_PATH: path },
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      windowsHide: true,
    });
    this.#child.on("message", (reply: Reply) => this.#waiting?.resolve(reply));
    this.#ended = new Promise((resolve) => {
      const end = (why: string) => {
        this.isUsable = false;
        this.#waiting?.reject(new DatabaseFault("connection", `SQLite's process ${why}`));
        resolve();
      };
      this.#child.on("error", ({ message }) => end(`failed: ${message}`));
      this.#child.on("exit", (status, signal) => end(`ended with ${signal ?? `status ${status}`}`));
    });
  }

  async #ask<Value>(request: Request): Promise<Value> {
    if (!this.isUsable) throw new DatabaseFault("connection", "It was closed");
    const reply = await new Promise<Reply>((resolve, reject) => {
      this.#waiting = { resolve, reject };
      this.#child.send?.(request);
    });
    if ("value" in reply) return reply.value as Value;
    if (reply.refusal === "size") throw rowTooLarge((request as { limits: RowLimits }).limits);
    throw new DatabaseFault(reply.refusal, reply.message, { code: reply.code });
  }

  read(statement: Statement, limits: RowLimits): Promise<Answer> {
    return this.#ask({ op: "read", statement: sent(statement), limits });
  }

  begin(): Promise<void> {
    this.#isWriting = true;
    return this.#ask({ op: "begin" });
  }

  write(statement: Statement, limits: RowLimits): Promise<Answer> {
    return this.#ask({ op: "write", statement: sent(statement), limits });
  }

  async end(how: "commit" | "rollback"): Promise<void> {
    await this.#ask({ op: how });
    this.#isWriting = false;
  }

  describe(statement: Statement): Promise<Description> {
    return this.#ask({ op: "describe", statement: sent(statement) });
  }

  async isSuperuser(): Promise<boolean> {
    return false;
  }

  hold(isHeld: boolean): void {
    this.#child[isHeld ? "ref" : "unref"]();
    // Bun's channel has neither, and follows its process.
    this.#child.channel?.[isHeld ? "ref" : "unref"]?.();
  }

  async interrupt(): Promise<void> {
    this.close();
    await this.#ended;
    if (!this.#isWriting) return;
    // A write that was killed leaves a journal, which a read-only connection can neither undo nor read past.
    const recovery = new SqliteConnection(this.path, this.driver);
    const timer = setTimeout(() => recovery.close(), 5 * INTERRUPT_MS);
    await recovery.#ask({ op: "recover" }).catch(() => {});
    clearTimeout(timer);
    recovery.close();
  }

  close(): void {
    this.isUsable = false;
    this.#child.kill("SIGKILL");
  }
}

export const connect: Connect = async ({ address }, driver) => new SqliteConnection(address, driver);
