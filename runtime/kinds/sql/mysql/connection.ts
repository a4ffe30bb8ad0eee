// MySQL and MariaDB. A read-only transaction alone lets DROP through, so the session is read-only too, and a
// statement is prepared first and refused unless it gives rows.
import type { EventEmitter } from "node:events";
import type { Socket } from "node:net";
import type * as Mysql from "mysql2";
import { messageOf } from "../../../core/failure.js";
import { verbOf } from "../../../core/sql-text.js";
import {
  type Answer,
  CONNECT_MS,
  type Connect,
  type Connection,
  DatabaseFault,
  type Description,
  givesNoRows,
  INTERRUPT_MS,
  type RowLimits,
  type Statement,
} from "../engine/connection.js";
import { loadDriver } from "../engine/load-driver.js";
import { distinctNames, RowCollector, rowTooLarge } from "../engine/rows.js";
import { optionsOf } from "./options.js";
import { boundValue, type Field, formOf, typeNameOf } from "./values.js";

type Client = Mysql.Connection & { stream: Socket; _isMariaDB?: boolean };
type Callback<Value> = (error: unknown, value?: Value) => void;

interface Prepared {
  columns: Field[];
  parameters: Field[];
  execute(values: unknown[]): EventEmitter;
  close(): void;
}

/** With autocommit, each statement after one that ends the transaction would be final. */
const SETTINGS = "set names utf8mb4, time_zone = '+00:00', autocommit = 0";
/** Skipping this many rows costs less than a new connection. */
const MOST_SKIPPED_ROWS = 1_000;
const NOT_NULL_FLAG = 1;
/** Too many connections, a server that shuts down, and a connection that was killed or timed out. */
const CONNECTION_ERRORS = [1040, 1053, 1152, 1203, 1927];
const MYSQL_IDLE_ERROR = 4031;
/** From here on MariaDB has numbers of its own, and the driver knows only MySQL's names. */
const FIRST_MARIADB_ERROR = 1900;
const READ_ONLY_ERROR = 1792;

function faultOf(thrown: unknown, { _isMariaDB: isMaria }: Client, text = ""): DatabaseFault {
  const { errno = 0, code, sqlState, errors } = thrown as Mysql.QueryError & Partial<AggregateError>;
  const message = messageOf(errors?.[0] ?? thrown);
  if (code === "PUBLIC_KEY_RETRIEVAL_NOT_ALLOWED") {
    const hint = "Set tls, or on a network that you trust add ?allowPublicKeyRetrieval=true to the address";
    return new DatabaseFault("statement", "The server takes this user's password only in encrypted form", {
      code,
      hint,
    });
  }
  if (sqlState === undefined || CONNECTION_ERRORS.includes(errno) || (errno === MYSQL_IDLE_ERROR && !isMaria))
    return new DatabaseFault("connection", message, { code });
  // Only a syntax error has a place: it quotes the text from there on.
  const near = /near '(.*?)(?:\.\.\.)?' at line \d+$/s.exec(message)?.[1];
  const position = near && text.includes(near) ? text.lastIndexOf(near) : undefined;
  return new DatabaseFault(errno === READ_ONLY_ERROR ? "write" : "statement", message, {
    code: code === undefined || (isMaria && errno >= FIRST_MARIADB_ERROR) ? String(errno) : code,
    position,
  });
}

/** These give rows, though not every server says so when it prepares them. */
const onlyShows = (code: string) => /^(?:show|explain|desc|describe)$/.test(verbOf(code)) && !/\binto\b/i.test(code);

/** The server counts a row twice if an upsert or REPLACE finds it there. It tells of the rows given unless there was one. */
function rowsChanged({ affectedRows, info }: Mysql.ResultSetHeader, verb: string): number {
  const counted = Number(affectedRows);
  const given = info ? Number(/: (\d+)/.exec(info)?.[1] ?? Infinity) : 1;
  if (verb === "insert") return Math.min(counted, given);
  // One new row may displace several, so among many rows the true number cannot be told.
  return verb === "replace" && given === 1 && counted > 1 ? counted - 1 : counted;
}

class MysqlConnection implements Connection {
  isUsable = true;
  readonly #client: Client;
  readonly #driver: typeof Mysql;
  readonly #options: Mysql.ConnectionOptions;
  #fail: ((reason: unknown) => void) | undefined;
  #rows: RowCollector | undefined;
  #ranVerbatim = false;

  constructor(options: Mysql.ConnectionOptions, driver: typeof Mysql) {
    this.#driver = driver;
    this.#options = options;
    this.#client = driver.createConnection(options) as Client;
    // The driver names no host to TLS for an IP address, so Node would check the certificate against "localhost".
    if (options.ssl) Object.assign(this.#client.stream, { _host: options.host });
    this.#client.on("error", (thrown) => this.#abandon(faultOf(thrown, this.#client)));
    this.#client.on("end", () => this.#abandon(new DatabaseFault("connection", "The server closed the connection")));
  }

  #abandon(reason: unknown): void {
    this.isUsable = false;
    this.#fail?.(reason);
    // After `destroy` alone, the server goes on sending.
    this.#client.destroy();
    this.#client.stream.destroy();
  }

  #perform<Value>(start: (done: Callback<Value>) => void, text?: string): Promise<Value> {
    return new Promise((resolve, reject) => {
      if (!this.isUsable) throw new DatabaseFault("connection", "It was closed");
      this.#fail = reject;
      start((error, value) => {
        if (!error) return resolve(value as Value);
        const fault = faultOf(error, this.#client, text);
        if (fault.kind === "connection") this.#abandon(fault);
        reject(fault);
      });
    });
  }

  #ask(text: string): Promise<unknown> {
    return this.#perform((done) => this.#client.query(text, done));
  }

  async open(): Promise<void> {
    await this.#perform((done) => this.#client.connect(done));
    this.#client.stream.on("data", (chunk: Buffer) => {
      if (this.#rows?.admits(chunk) === false) this.#refuseRow(this.#rows);
    });
    await this.#ask(SETTINGS);
  }

  #refuseRow({ limits }: RowCollector): void {
    this.#fail?.(rowTooLarge(limits));
    void this.interrupt();
  }

  #prepare({ text }: Statement): Promise<Prepared> {
    return this.#perform((done) => this.#client.prepare(text, done as never), text);
  }

  async #run(statement: Statement, limits: RowLimits, isRead: boolean): Promise<Answer> {
    this.#ranVerbatim ||= statement.isVerbatim;
    const prepared = await this.#prepare(statement);
    const rows = new RowCollector(limits);
    let fields: Field[] | undefined;
    let affected: number | undefined;
    try {
      if (isRead && prepared.columns.length === 0 && !onlyShows(statement.code)) throw givesNoRows();
      this.#rows = rows;
      await this.#perform<void>((done) => {
        const running = prepared.execute(statement.parameters.map((parameter) => boundValue(parameter, this.#driver)));
        running.on("error", done).on("end", () => done(undefined));
        running.on("fields", (given?: Field[]) => {
          fields ??= given;
        });
        running.on("result", (row: unknown[] | Mysql.ResultSetHeader, resultIndex: number) => {
          if (!Array.isArray(row)) affected = rowsChanged(row, verbOf(statement.code));
          // A procedure may give several results. The first is kept.
          else if (resultIndex > 0 || !this.isUsable) return;
          else if (!rows.add(row)) this.#refuseRow(rows);
          else if (isRead && rows.count > limits.rows + MOST_SKIPPED_ROWS) {
            // The statement has a LIMIT of its own, and the protocol has no way to say "enough".
            done(undefined);
            void this.interrupt();
          }
        });
      }, statement.text);
    } finally {
      this.#rows = undefined;
      if (this.isUsable) prepared.close();
    }
    const answer = rows.answer(
      fields?.map(({ name }) => name) ?? [],
      fields?.map((field) => formOf(field, this.#driver)) ?? [],
    );
    if (isRead) return answer;
    // With RETURNING, MariaDB gives the rows in place of their number.
    return {
      ...answer,
      affected: affected ?? (/^(?:insert|replace|update|delete)$/.test(verbOf(statement.code)) ? rows.count : 0),
    };
  }

  async #start(access: "read only" | "read write", selectLimit: number | "default"): Promise<void> {
    await this.#ask(`set session transaction ${access}`);
    await this.#ask(`set session sql_select_limit = ${selectLimit}`);
    await this.#ask(`start transaction ${access}`);
  }

  async read(statement: Statement, limits: RowLimits): Promise<Answer> {
    try {
      await this.#start("read only", limits.rows + 1);
      return await this.#run(statement, limits, true);
    } finally {
      await this.end("rollback").catch(() => {});
    }
  }

  begin(): Promise<void> {
    return this.#start("read write", "default");
  }

  write(statement: Statement, limits: RowLimits): Promise<Answer> {
    return this.#run(statement, limits, false);
  }

  async end(how: "commit" | "rollback"): Promise<void> {
    try {
      await this.#ask(how);
    } catch (thrown) {
      this.close();
      throw thrown;
    }
    if (!this.#ranVerbatim) return;
    this.#ranVerbatim = false;
    // Named locks and variables outlive a transaction.
    await this.#perform((done) => this.#client.reset(done))
      .then(() => this.#ask(SETTINGS))
      .catch(() => this.close());
  }

  async describe(statement: Statement): Promise<Description> {
    // A read-only session would refuse to prepare a write.
    await this.#ask("set session transaction read write");
    const prepared = await this.#prepare(statement);
    prepared.close();
    const { columns, parameters } = prepared;
    const typeOf = (field: Field) => typeNameOf(field, this.#driver)?.toLowerCase();
    const names = distinctNames(columns.map(({ name }) => name));
    return {
      // MariaDB calls them all NULL.
      parameters: parameters.map(typeOf).map((type) => (type === "null" ? undefined : type)),
      columns: columns.map((field, index) => ({
        name: names[index] as string,
        type: typeOf(field),
        schema: formOf(field, this.#driver).schema,
        nullable: (field.flags & NOT_NULL_FLAG) === 0,
      })),
    };
  }

  async isSuperuser(): Promise<boolean> {
    const grants = (await this.#ask("show grants")) as string[][];
    return grants.some(([grant]) => /\b(?:ALL PRIVILEGES|SUPER|FILE)\b.* ON \*\.\* /.test(String(grant)));
  }

  hold(isHeld: boolean): void {
    this.#client.stream[isHeld ? "ref" : "unref"]();
  }

  async interrupt(): Promise<void> {
    if (!this.isUsable) return;
    const { threadId } = this.#client;
    this.#abandon(new DatabaseFault("connection", "It was closed"));
    const killer = new MysqlConnection(this.#options, this.#driver);
    const timer = setTimeout(() => killer.#abandon(new Error("No answer")), INTERRUPT_MS);
    await killer.#ask(`kill ${threadId}`).catch(() => {});
    clearTimeout(timer);
    killer.close();
  }

  close(): void {
    if (!this.isUsable) return;
    this.isUsable = false;
    this.hold(false);
    this.#client.end(() => {});
  }
}

export const connect: Connect = async (target, file) => {
  const connection = new MysqlConnection({ ...optionsOf(target), connectTimeout: CONNECT_MS }, loadDriver(file));
  try {
    await connection.open();
    return connection;
  } catch (thrown) {
    connection.close();
    throw thrown;
  }
};
