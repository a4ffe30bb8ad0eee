// Several statements of the extended protocol in one round trip. `pg` runs any object that has `submit`.
import type { DatabaseError } from "pg";
import { messageOf } from "../../../core/failure.js";
import { DatabaseFault } from "../engine/connection.js";
import type { RowCollector } from "../engine/rows.js";

/** The part of pg's `Connection` that writes messages. Its published types lack some of it. */
export interface Wire {
  stream: import("node:net").Socket;
  parse(message: { text: string; types?: number[] }): void;
  bind(message: { values?: (string | null)[] }): void;
  describe(message: { type: "S" | "P" }): void;
  execute(message?: { rows: number }): void;
  sync(): void;
  sendCopyFail(reason: string): void;
  on(event: "parameterDescription", listener: (message: { dataTypeIDs: number[] }) => void): void;
}

export interface Field {
  name: string;
  dataTypeID: number;
}

const isFromServer = (thrown: unknown): thrown is DatabaseError => thrown instanceof Error && "severity" in thrown;

export function faultOf(thrown: unknown, text = ""): DatabaseFault {
  if (!isFromServer(thrown)) {
    const { code, errors } = thrown as NodeJS.ErrnoException & Partial<AggregateError>;
    const message = messageOf(errors?.[0] ?? thrown);
    if (/password must be a/.test(message))
      return new DatabaseFault("statement", "The server needs a password, and the address has none");
    const lacksTls = /does not support SSL/.test(message);
    return new DatabaseFault("connection", message, { code: lacksTls ? "HANDSHAKE_NO_SSL_SUPPORT" : code });
  }
  const { code = "", detail, hint, message } = thrown;
  const kind = /^(?:08(?!P01)|57P0|53300|25P03)/.test(code) ? "connection" : code === "25006" ? "write" : "statement";
  // The server counts characters, from 1.
  const position = thrown.position ? [...text].slice(0, Number(thrown.position) - 1).join("").length : undefined;
  return new DatabaseFault(kind, message, { code, detail, hint, position });
}

/** `pg` calls the methods that start with `handle`. */
export class Exchange {
  fields: Field[] = [];
  parameterOids: number[] = [];
  /** What each statement that ran to its end reported, such as `UPDATE 2`. */
  readonly tags: string[] = [];
  readonly done: Promise<this>;
  fail!: (reason: unknown) => void;
  #succeed!: (exchange: this) => void;

  constructor(
    readonly send: (wire: Wire) => void,
    readonly text = "",
    readonly rows?: RowCollector,
    readonly onHugeRow?: () => void,
  ) {
    this.done = new Promise((resolve, reject) => {
      this.#succeed = resolve;
      this.fail = reject;
    });
  }

  submit(wire: Wire): void {
    wire.stream.cork();
    this.send(wire);
    wire.sync();
    wire.stream.uncork();
  }

  handleRowDescription({ fields }: { fields: Field[] }): void {
    this.fields = fields;
  }

  handleDataRow({ fields }: { fields: (string | null)[] }): void {
    if (this.rows?.add(fields) === false) this.onHugeRow?.();
  }

  handleCommandComplete({ text }: { text: string }): void {
    this.tags.push(text);
  }

  handleCopyInResponse(wire: Wire): void {
    wire.sendCopyFail("A tool has no data to copy from.");
    wire.sync();
  }

  handleError(thrown: unknown): void {
    this.fail(faultOf(thrown, this.text));
  }

  handleReadyForQuery(): void {
    this.#succeed(this);
  }

  handlePortalSuspended(): void {}
  handleEmptyQuery(): void {}
  handleCopyData(): void {}
}

export function sendCommand(wire: Wire, text: string): void {
  wire.parse({ text });
  wire.bind({});
  wire.execute();
}
