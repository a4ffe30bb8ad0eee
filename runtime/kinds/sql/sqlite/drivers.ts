// `node:sqlite` and better-sqlite3 behind one face. This runs in the child process.
import { loadDriver } from "../engine/load-driver.js";

const BUSY_MS = 10_000;

export interface Prepared {
  columns: { name: string; type: string | null }[];
  /** What follows the first statement. `node:sqlite` would drop it without a word. */
  rest: string;
  rows(values: unknown[]): Iterable<unknown[]>;
}

export interface Database {
  exec(text: string): void;
  prepare(text: string): Prepared;
  close(): void;
}

interface NativeStatement {
  columns(): Prepared["columns"];
  iterate(...values: unknown[]): Iterable<unknown[]>;
  run(...values: unknown[]): unknown;
  /** These are `node:sqlite`'s. */
  sourceSQL: string;
  setReadBigInts(isOn: boolean): void;
  setReturnArrays(isOn: boolean): void;
  /** These are better-sqlite3's. */
  reader: boolean;
  safeIntegers(isOn: boolean): void;
  raw(isOn: boolean): void;
}

type Native = new (
  path: string,
  options: object,
) => Omit<Database, "prepare"> & { prepare(text: string): NativeStatement };

export function openDatabase(driver: string, path: string, readOnly: boolean): Database {
  const isBuiltIn = driver === "node:sqlite";
  const native = isBuiltIn
    ? new (process.getBuiltinModule(driver) as { DatabaseSync: Native }).DatabaseSync(path, { readOnly })
    : new (loadDriver<Native>(driver))(path, { readonly: readOnly && path !== ":memory:" });
  native.exec(`pragma busy_timeout = ${BUSY_MS}; pragma foreign_keys = on; pragma query_only = ${readOnly}`);
  return {
    exec: (text) => native.exec(text),
    close: () => native.close(),
    prepare(text) {
      const statement = native.prepare(text);
      const columns = isBuiltIn || statement.reader ? statement.columns() : [];
      if (columns.length > 0) {
        statement[isBuiltIn ? "setReadBigInts" : "safeIntegers"](true);
        statement[isBuiltIn ? "setReturnArrays" : "raw"](true);
      }
      return {
        columns,
        rest: isBuiltIn ? text.slice(statement.sourceSQL.length) : "",
        rows(values) {
          if (columns.length > 0) return statement.iterate(...values);
          statement.run(...values);
          return [];
        },
      };
    },
  };
}
