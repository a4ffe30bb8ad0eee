// What the kind asks of an engine. Each of postgres/, mysql/ and sqlite/ gives one `Connect`.
import type { JsonSchema } from "../../../core/api.js";
import type { Fields } from "../../../core/json/value.js";
import type { BoundType } from "../../../plan/sql.js";
import type { TlsSettings } from "../../../tls/settings.js";

export interface Parameter {
  /** Null if it is absent. An integer beyond 2^53 is a bigint. */
  value: unknown;
  /** Without one, the database decides by where it stands. */
  type?: BoundType | "text";
  /** It is declared as a `date-time`. */
  isInstant?: boolean;
}

export interface Statement {
  /** With the engine's own marks for the parameters. */
  text: string;
  /** The same without its quotes and comments. */
  code: string;
  parameters: Parameter[];
  /** A model wrote it, so nothing that it leaves in the session may reach another call. */
  isVerbatim: boolean;
}

export interface RowLimits {
  rows: number;
  bytes: number;
}

export interface Answer {
  rows: Fields[];
  truncated?: boolean;
  /** For a statement of a write. */
  affected?: number;
}

export interface Column {
  /** As a row has it, so no two are equal. */
  name: string;
  /** The database's name for its type, if it tells. */
  type: string | undefined;
  /** Of its values other than null, as a result has them. */
  schema: JsonSchema;
  /** True unless the database vouches for the contrary. */
  nullable: boolean;
}

export interface Description {
  /** The database's name for the type of each, if it tells. */
  parameters: (string | undefined)[];
  columns: Column[];
}

/** `write` was refused because the transaction is read-only, and `connection` could not be made or broke. */
export type FaultKind = "statement" | "write" | "connection";

export class DatabaseFault extends Error {
  constructor(
    readonly kind: FaultKind,
    message: string,
    /** `position` is an index into the statement's text. */
    readonly facts: { code?: string; detail?: string; hint?: string; position?: number } = {},
  ) {
    super(message);
  }
}

export const givesNoRows = () => new DatabaseFault("write", "Only a statement that gives rows may run.");

/** Used by one call at a time. Its methods reject with a `DatabaseFault`, or a `ToolFailure` for a limit. */
export interface Connection {
  /** False once it has broken or been closed. */
  readonly isUsable: boolean;
  /** Runs a statement in a read-only transaction of its own, and leaves nothing behind. */
  read(statement: Statement, limits: RowLimits): Promise<Answer>;
  begin(): Promise<void>;
  /** Runs a statement to its end in the transaction that `begin` opened. */
  write(statement: Statement, limits: RowLimits): Promise<Answer>;
  end(how: "commit" | "rollback"): Promise<void>;
  /** Has the database check a statement, and runs nothing. */
  describe(statement: Statement): Promise<Description>;
  /** Whether its role may reach beyond the database, which a read-only transaction does not stop. */
  isSuperuser(): Promise<boolean>;
  /** Whether it keeps the process alive. */
  hold(isHeld: boolean): void;
  /** Stops on the server whatever is running, and closes. It never rejects. */
  interrupt(): Promise<void>;
  close(): void;
}

export interface Target {
  /** A URL, or for SQLite an absolute path. */
  address: string;
  tls: TlsSettings | undefined;
}

/** `driver` is the file of the engine's package, or the name of a built-in module. */
export type Connect = (target: Target, driver: string) => Promise<Connection>;

export const CONNECT_MS = 10_000;
/** How long a stopped call waits for the server to hear of it. */
export const INTERRUPT_MS = 2_000;
