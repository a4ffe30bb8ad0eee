// The child process. Each transaction opens the file anew, so nothing is left over and a replaced file is seen.
import { existsSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { messageOf } from "../../../core/failure.js";
import { codeOf, LEXICONS, verbOf } from "../../../core/sql-text.js";
import { type Answer, DatabaseFault, type Description, givesNoRows, type RowLimits } from "../engine/connection.js";
import { distinctNames, RowCollector } from "../engine/rows.js";
import { type Database, openDatabase, type Prepared } from "./drivers.js";
import type { Reply, Request, SentStatement } from "./protocol.js";
import { formOf } from "./values.js";

const { HERMES_SQLITE_DRIVER: driver = "", HERMES_SQLITE_PATH: path = "" } = process.env;
/** By the low byte of `node:sqlite`'s number. better-sqlite3 gives the name. */
const CODES: Record<number, string> = {
  1: "ERROR",
  5: "BUSY",
  8: "READONLY",
  14: "CANTOPEN",
  19: "CONSTRAINT",
  26: "NOTADB",
};
const HUGE_ROW = Symbol();

let transaction: Database | undefined;

/** Preparing a PRAGMA is enough to apply it, and ATTACH and VACUUM reach other files even from a read-only one. */
function prepare(database: Database, { text, code }: SentStatement, isRead: boolean): Prepared {
  const verb = verbOf(code.replace(/^[\s;]*explain(?:\s+query\s+plan)?\b/i, ""));
  if (!verb) throw new DatabaseFault("statement", "A statement must start with a keyword, such as SELECT");
  if (verb === "pragma")
    throw new DatabaseFault(
      "write",
      "A PRAGMA cannot run. Read one as a table, as in select * from pragma_table_info('t')",
    );
  if (/^(?:attach|detach|vacuum)$/.test(verb)) throw new DatabaseFault("write", `${verb.toUpperCase()} cannot run`);
  const prepared = database.prepare(text);
  if (/[^\s;]/.test(codeOf(prepared.rest, LEXICONS.sqlite)))
    throw new DatabaseFault("write", "Only one statement may run");
  if (isRead && prepared.columns.length === 0) throw givesNoRows();
  return prepared;
}

function run(database: Database, statement: SentStatement, limits: RowLimits, isRead: boolean): Answer {
  const { columns, rows } = prepare(database, statement, isRead);
  const collector = new RowCollector(limits);
  for (const row of rows(
    statement.values.map((value) => (value && typeof value === "object" ? BigInt(value.integer) : value)),
  )) {
    if (!collector.add(row)) throw HUGE_ROW;
    if (isRead && collector.isTruncated) break;
  }
  return collector.answer(
    columns.map(({ name }) => name),
    columns.map(({ type }) => formOf(type)),
  );
}

function write(database: Database, statement: SentStatement, limits: RowLimits): Answer {
  const answer = run(database, statement, limits, false);
  const verb = verbOf(statement.code);
  // After any other statement, changes() still speaks of an earlier one.
  const isChange =
    /^(?:insert|replace|update|delete|with)$/.test(verb) && /\b(?:into|update|delete)\b/i.test(statement.code);
  const [[changes] = []] = isChange ? database.prepare("select changes()").rows([]) : [];
  return { ...answer, affected: Number(changes ?? 0) };
}

function describe(database: Database, statement: SentStatement): Description {
  const { columns } = prepare(database, statement, false);
  const names = distinctNames(columns.map(({ name }) => name));
  return {
    parameters: statement.values.map(() => undefined),
    columns: columns.map(({ type }, index) => ({
      name: names[index] as string,
      type: type?.toLowerCase(),
      schema: formOf(type).schema,
      nullable: true,
    })),
  };
}

function using<Value>(database: Database, work: (database: Database) => Value): Value {
  try {
    return work(database);
  } finally {
    database.close();
  }
}

function openExisting(readOnly: boolean): Database {
  if (path === ":memory:" || existsSync(path)) return openDatabase(driver, path, readOnly);
  throw new DatabaseFault("statement", `The database file ${path} does not exist`, { code: "SQLITE_CANTOPEN" });
}

function serve(request: Request): unknown {
  switch (request.op) {
    case "read":
      return using(openExisting(true), (database) => run(database, request.statement, request.limits, true));
    case "describe":
      return using(openExisting(true), (database) => describe(database, request.statement));
    case "recover":
      return using(openExisting(false), (database) => database.exec("select count(*) from sqlite_master"));
    case "begin":
      if (path === ":memory:") throw new DatabaseFault("statement", "A write to :memory: would be lost. Name a file");
      transaction = openDatabase(driver, path, false);
      return transaction.exec("begin immediate");
    case "write":
      return write(transaction as Database, request.statement, request.limits);
    default: {
      const ending = transaction;
      transaction = undefined;
      // Closing rolls back.
      return ending && using(ending, () => (request.op === "commit" ? ending.exec("commit") : undefined));
    }
  }
}

function refusalOf(thrown: unknown): Reply {
  if (thrown === HUGE_ROW) return { refusal: "size", message: "" };
  const message = messageOf(thrown);
  if (thrown instanceof DatabaseFault)
    return { refusal: thrown.kind === "write" ? "write" : "statement", message, code: thrown.facts.code };
  const { errcode, code: name } = thrown as { errcode?: number; code?: string };
  const code = errcode === undefined ? name : `SQLITE_${CODES[errcode & 0xff] ?? errcode}`;
  const isWrite = code === "SQLITE_READONLY" && (errcode ?? 0) <= 0xff;
  return { refusal: isWrite ? "write" : "statement", message, code };
}

process.on("message", (request: Request) => {
  let reply: Reply;
  try {
    reply = { value: serve(request) ?? null };
  } catch (thrown) {
    reply = refusalOf(thrown);
  }
  process.send?.(reply);
});

// While a query runs, only another thread can notice that the parent has died.
new Worker(`setInterval(() => process.ppid === ${process.ppid} || process.kill(process.pid, "SIGKILL"), 500)`, {
  eval: true,
}).unref();
