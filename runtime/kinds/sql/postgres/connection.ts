// PostgreSQL. A read is BEGIN READ ONLY, one statement of the extended protocol, and a ROLLBACK whatever happens.
import { connect as connectSocket } from "node:net";
import type * as Pg from "pg";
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
  type Target,
} from "../engine/connection.js";
import { loadDriver } from "../engine/load-driver.js";
import { distinctNames, RowCollector, rowTooLarge, type ValueForm } from "../engine/rows.js";
import { Exchange, type Field, faultOf, sendCommand, type Wire } from "./exchange.js";
import { arrayOf, declaredOid, dependsOnPlace, FORMS, TEXT, textFor } from "./values.js";

type Client = Pg.Client & { processID: number; secretKey: number };

/**
 * Up to version 15 a statement can reset read-only within its transaction. The rollback undoes all that it then changes,
 * except sequences. These are the built-in ways to a setting: by name, through text that is run, and in escaped spelling.
 */
const REACHES_SETTINGS = /\b(?:set_config|query_to_xml\w*|ts_stat|ts_rewrite)\b|\bu&"/i;
const reachesSettings = (text: string) =>
  REACHES_SETTINGS.test(text) || (/\bupdate\b/i.test(text) && /\bpg_settings\b/i.test(text));
const SETTINGS =
  "set datestyle = iso; set intervalstyle = iso_8601; set extra_float_digits = 3; set bytea_output = hex; set standard_conforming_strings = on; set client_encoding = utf8";
/** Ends a query whose client has gone, even one that catches its cancellation. Not every server has it. */
const WATCH_CLIENT = "set client_connection_check_interval = 500";
const COUNTED_TAG = /^(?:INSERT \d+|UPDATE|DELETE|MERGE|COPY) (\d+)$/;
const NO_LIMITS = { rows: Infinity, bytes: Infinity };

class PostgresConnection implements Connection {
  isUsable = true;
  readonly #client: Client;
  readonly #wire: Wire;
  readonly #driver: typeof Pg;
  readonly #forms = new Map<number, ValueForm<string>>(FORMS);
  #current: Exchange | undefined;
  #ranVerbatim = false;

  constructor(
    client: Client,
    driver: typeof Pg,
    readonly schema: string | null,
  ) {
    this.#client = client;
    this.#driver = driver;
    this.#wire = client.connection as unknown as Wire;
    client.on("error", () => this.close());
    this.#wire.on("parameterDescription", ({ dataTypeIDs }) => {
      if (this.#current) this.#current.parameterOids = dataTypeIDs;
    });
    this.#wire.stream.on("data", (chunk: Buffer) => {
      if (this.#current?.rows?.admits(chunk) === false) this.#refuseRow();
    });
  }

  readonly #refuseRow = () => {
    this.#current?.fail(rowTooLarge(this.#current.rows?.limits ?? NO_LIMITS));
    void this.interrupt();
  };

  async #exchange(send: (wire: Wire) => void, text?: string, rows?: RowCollector): Promise<Exchange> {
    if (!this.isUsable) throw new DatabaseFault("connection", "It was closed");
    const exchange = new Exchange(send, text, rows, this.#refuseRow);
    this.#current = exchange;
    this.#client.query(exchange as unknown as Pg.Submittable);
    try {
      return await exchange.done;
    } catch (thrown) {
      if (thrown instanceof DatabaseFault && thrown.kind === "connection") this.close();
      throw thrown;
    } finally {
      this.#current = undefined;
    }
  }

  #command(text: string): Promise<Exchange> {
    return this.#exchange((wire) => sendCommand(wire, text));
  }

  async #ask<Row extends unknown[]>(text: string, values: unknown[] = []): Promise<Row[]> {
    const asking = this.#client.query<Row>({ text, values, rowMode: "array" });
    return (await asking.catch((thrown) => Promise.reject(faultOf(thrown)))).rows;
  }

  async #version(): Promise<number> {
    return Number((await this.#ask<[string]>("show server_version_num"))[0]?.[0]);
  }

  async prepareSession(): Promise<void> {
    await this.#ask(SETTINGS);
    if (this.schema) await this.#ask(`set search_path = ${this.#client.escapeIdentifier(this.schema)}`);
    await this.#ask(WATCH_CLIENT).catch(() => {});
  }

  /** Advisory locks and prepared statements outlive a rollback. */
  async #resetSession(): Promise<void> {
    this.#ranVerbatim = false;
    await this.#command("discard all")
      .then(() => this.prepareSession())
      .catch(() => this.close());
  }

  async #learnTypes(fields: readonly Field[]): Promise<void> {
    const oids = fields.map(({ dataTypeID }) => dataTypeID).filter((oid) => !this.#forms.has(oid));
    const arrays = await this.#ask<[number, number, string]>(
      `select a.oid, case when e.typtype = 'd' then e.typbasetype else e.oid end, e.typdelim::text
       from pg_catalog.pg_type a join pg_catalog.pg_type e on e.typarray = a.oid where a.oid = any($1)`,
      [oids],
    );
    for (const oid of oids) this.#forms.set(oid, TEXT);
    for (const [oid, item, delimiter] of arrays) this.#forms.set(oid, arrayOf(FORMS.get(item) ?? TEXT, delimiter));
  }

  async #formsOf(fields: readonly Field[]): Promise<ValueForm<string>[]> {
    if (fields.some(({ dataTypeID }) => !this.#forms.has(dataTypeID))) await this.#learnTypes(fields);
    return fields.map(({ dataTypeID }) => this.#forms.get(dataTypeID) ?? TEXT);
  }

  #parse({ text, parameters }: Statement): Promise<Exchange> {
    return this.#exchange((wire) => {
      wire.parse({ text, types: parameters.map(declaredOid) });
      wire.describe({ type: "S" });
    }, text);
  }

  async #run(statement: Statement, limits: RowLimits, isRead: boolean): Promise<Answer> {
    const { text, parameters, isVerbatim } = statement;
    const mustGiveRows = isRead && isVerbatim;
    if (mustGiveRows && reachesSettings(text) && (await this.#version()) < 160_000)
      throw new DatabaseFault("write", "Before PostgreSQL 16, a statement that could change a setting may not run");
    const parsed = mustGiveRows || parameters.some(dependsOnPlace) ? await this.#parse(statement) : undefined;
    // This keeps out COPY to a file or a program, DO, and whatever ends the transaction.
    if (mustGiveRows && parsed?.fields.length === 0) throw givesNoRows();
    const values = parameters.map((parameter, index) => textFor(parameter, parsed?.parameterOids[index]));
    const rows = new RowCollector(limits);
    const send = (wire: Wire) => {
      if (isRead) sendCommand(wire, "begin read only");
      wire.parse({ text, types: parameters.map(declaredOid) });
      wire.bind({ values });
      wire.describe({ type: "P" });
      wire.execute({ rows: isRead ? limits.rows + 1 : 0 });
      if (isRead) sendCommand(wire, "rollback");
    };
    const { fields, tags } = await this.#exchange(send, text, rows);
    const answer = rows.answer(
      fields.map(({ name }) => name),
      await this.#formsOf(fields),
    );
    return isRead ? answer : { ...answer, affected: Number(COUNTED_TAG.exec(tags[0] ?? "")?.[1] ?? 0) };
  }

  async read(statement: Statement, limits: RowLimits): Promise<Answer> {
    try {
      return await this.#run(statement, limits, true);
    } catch (thrown) {
      // After an error the server skips the rest of the exchange.
      await this.#command("rollback").catch(() => this.close());
      throw thrown;
    } finally {
      if (statement.isVerbatim) await this.#resetSession();
    }
  }

  async begin(): Promise<void> {
    await this.#command("begin");
  }

  write(statement: Statement, limits: RowLimits): Promise<Answer> {
    this.#ranVerbatim ||= statement.isVerbatim;
    return this.#run(statement, limits, false);
  }

  async end(how: "commit" | "rollback"): Promise<void> {
    try {
      await this.#command(how);
    } catch (thrown) {
      this.close();
      throw thrown;
    }
    if (this.#ranVerbatim) await this.#resetSession();
  }

  async describe(statement: Statement): Promise<Description> {
    const { fields, parameterOids } = await this.#parse(statement);
    const oids = [...parameterOids, ...fields.map(({ dataTypeID }) => dataTypeID)];
    const types = new Map(
      await this.#ask<[number, string]>("select o, pg_catalog.format_type(o, null) from unnest($1::oid[]) o", [oids]),
    );
    const forms = await this.#formsOf(fields);
    return {
      parameters: parameterOids.map((oid) => types.get(oid)),
      columns: distinctNames(fields.map(({ name }) => name)).map((name, index) => ({
        name,
        type: types.get(fields[index]?.dataTypeID ?? 0),
        schema: forms[index]?.schema ?? {},
        nullable: true,
      })),
    };
  }

  async isSuperuser(): Promise<boolean> {
    return (await this.#ask<[string]>("show is_superuser"))[0]?.[0] === "on";
  }

  hold(isHeld: boolean): void {
    this.#wire.stream[isHeld ? "ref" : "unref"]();
  }

  interrupt(): Promise<void> {
    if (!this.isUsable) return Promise.resolve();
    const { host, port, processID, secretKey } = this.#client;
    const address = this.#wire.stream.remoteAddress ?? host;
    const socket = host.startsWith("/") ? connectSocket(`${host}/.s.PGSQL.${port}`) : connectSocket(port, address);
    const canceller = new this.#driver.Connection({ stream: () => socket }) as unknown as {
      cancel(processID: number, secretKey: number): void;
    };
    this.isUsable = false;
    this.#wire.stream.pause();
    return new Promise((resolve) => {
      socket.setTimeout(INTERRUPT_MS, () => socket.destroy());
      socket.on("connect", () => canceller.cancel(processID, secretKey)).on("error", () => {});
      // The server closes it once it has passed the request on.
      socket.resume().on("close", () => {
        this.#wire.stream.destroy();
        resolve();
      });
    });
  }

  close(): void {
    if (!this.isUsable) return;
    this.isUsable = false;
    this.hold(false);
    this.#client.end().catch(() => {});
  }
}

function configOf({ address, tls }: Target): Pg.ClientConfig & { schema: string | null } {
  const [base, query = ""] = address.split(/\?(.*)/s);
  const settings = new URLSearchParams(query);
  // What the address says would replace `ssl`.
  if (tls) for (const name of ["ssl", "sslmode", "sslrootcert", "sslcert", "sslkey"]) settings.delete(name);
  // The driver takes these for verify-full too, but prints a warning.
  if (/^(?:prefer|require|verify-ca)$/.test(settings.get("sslmode") ?? "") && !settings.has("uselibpqcompat"))
    settings.set("sslmode", "verify-full");
  return {
    connectionString: `${base}?${settings}`,
    ...(tls && { ssl: { ...tls } }),
    fallback_application_name: "hermes-compile",
    connectionTimeoutMillis: CONNECT_MS,
    keepAlive: true,
    ...(/^(?:prefer|require)$/.test(settings.get("channel_binding") ?? "") && { enableChannelBinding: true }),
    schema: settings.get("schema"),
  };
}

export const connect: Connect = async (target, file) => {
  const driver = loadDriver<typeof Pg>(file);
  const { schema, ...config } = configOf(target);
  const client = new driver.Client(config) as Client;
  client.on("error", () => {});
  try {
    await client.connect();
    const connection = new PostgresConnection(client, driver, schema);
    await connection.prepareSession();
    return connection;
  } catch (thrown) {
    client.connection.stream.destroy();
    throw thrown instanceof DatabaseFault ? thrown : faultOf(thrown);
  }
};
