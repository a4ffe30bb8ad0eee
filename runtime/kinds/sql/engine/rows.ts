// The limits on a result, and the forms of values that all engines share.
import type { JsonSchema } from "../../../core/api.js";
import { ToolFailure } from "../../../core/failure.js";
import { type Fields, setOwn } from "../../../core/json/value.js";
import { describeBytes } from "../../../core/quantities.js";
import type { Answer, RowLimits } from "./connection.js";

/** One read from a socket may hold this much of other rows. */
const CHUNK_BYTES = 128 * 1024;

/** How the values of one type of column reach a result. `convert` never gets null. */
export interface ValueForm<Raw = never> {
  schema: JsonSchema;
  convert(raw: Raw): unknown;
}

export const WIDE_INTEGER: JsonSchema = { type: ["integer", "string"] };
export const BYTES: JsonSchema = { type: "object", properties: { base64: { type: "string" } }, required: ["base64"] };

export const exactInteger = (value: string | number | bigint) =>
  Number.isSafeInteger(Number(value)) ? Number(value) : String(value);

/** JSON has no NaN or infinity. */
export const exactFloat = (value: string | number) => (Number.isFinite(Number(value)) ? Number(value) : String(value));

export const bytesValue = (bytes: Uint8Array) => ({ base64: Buffer.from(bytes).toString("base64") });

export function rowTooLarge({ bytes }: RowLimits): ToolFailure {
  const message = `One row is larger than the limit of ${describeBytes(bytes)} (max_response_size). Select fewer columns, or a part of the large one.`;
  return new ToolFailure("response_too_large", message);
}

/** A repeated name gets a number, as in `id` and `id_2`. */
export function distinctNames(names: readonly string[]): string[] {
  const taken = new Set(names);
  if (taken.size === names.length) return [...names];
  const counts = new Map<string, number>();
  return names.map((name) => {
    let count = (counts.get(name) ?? 0) + 1;
    while (count > 1 && taken.has(`${name}_${count}`)) count++;
    counts.set(name, count);
    const distinct = count > 1 ? `${name}_${count}` : name;
    taken.add(distinct);
    return distinct;
  });
}

function sizeOf(cell: unknown): number {
  return typeof cell === "string" ? Buffer.byteLength(cell) : cell instanceof Uint8Array ? cell.length : 8;
}

/** Keeps the rows that the limits allow, as the driver gives them. */
export class RowCollector {
  /** All that arrived, kept or not. */
  count = 0;
  readonly #rows: unknown[][] = [];
  #bytes = 0;
  #bytesSinceRow = 0;

  constructor(readonly limits: RowLimits) {}

  get isTruncated(): boolean {
    return this.count > this.#rows.length;
  }

  /** Counts what comes off the socket, so that a huge row is refused before it is whole. False if it must be. */
  admits(chunk: Uint8Array): boolean {
    this.#bytesSinceRow += chunk.length;
    return this.#bytesSinceRow <= this.limits.bytes + CHUNK_BYTES;
  }

  /** False if this row alone passes the limit. */
  add(row: unknown[]): boolean {
    const isWanted = !this.isTruncated && this.count < this.limits.rows;
    this.count++;
    this.#bytesSinceRow = 0;
    if (!isWanted) return true;
    let size = 0;
    for (const cell of row) size += sizeOf(cell);
    this.#bytes += size;
    if (this.#bytes <= this.limits.bytes) this.#rows.push(row);
    return size <= this.limits.bytes;
  }

  answer(columns: readonly string[], forms: readonly ValueForm[]): Answer {
    const names = distinctNames(columns);
    const rows = this.#rows.map((cells) => {
      const row: Fields = {};
      for (let at = 0; at < names.length; at++)
        setOwn(row, names[at] as string, cells[at] === null ? null : forms[at]?.convert(cells[at] as never));
      return row;
    });
    return this.isTruncated ? { rows, truncated: true } : { rows };
  }
}
