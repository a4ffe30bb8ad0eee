// Text to rows of cells: which character separates them, and where each row stands.
/// <reference path="./papaparse.d.ts" />
import Papa from "papaparse/papaparse.min.js";

export interface Row {
  cells: string[];
  /** Where it starts in the text. */
  start: number;
  /** An empty row stands above it. */
  followsGap: boolean;
  /** What is wrong with its quotes. */
  fault?: string;
}

const SEPARATORS = [",", ";", "\t", "|"];
const SAMPLE_CHARS = 256 * 1024;
const SAMPLE_ROWS = 100;
const STATED_SEPARATOR = /^"?sep=([^\r\n"])"?[,;\t]*(?:\r\n?|\n|$)/i;

export const isFilled = (cell: string) => cell.trim() !== "";

/** No message quotes a cell, which could be a piece of a secret. */
export function faultAt(text: string, { start }: Pick<Row, "start">, problem: string): Error {
  let line = 1;
  for (let at = 0; at < start; at++)
    if (text[at] === "\n" || (text[at] === "\r" && !/[\r\n]/.test(text[at + 1] ?? ""))) line++;
  return new Error(`line ${line} ${problem}`);
}

/** The rows that hold something. */
function split(text: string, delimiter: string, most = Infinity): Row[] {
  const unquoted = text.slice(0, SAMPLE_CHARS).replace(/"[^"]*"/g, "");
  // Splitting at LF also serves a file in which only some lines end in CRLF.
  const newline = /\r[^\r\n]/.test(unquoted) && !/\n./.test(unquoted) ? "\r" : "\n";
  const rows: Row[] = [];
  let start = 0;
  let followsGap = false;
  Papa.parse(text, {
    delimiter,
    newline,
    fastMode: false,
    step({ data: cells, errors: [error], meta: { cursor } }, parser) {
      const last = cells.at(-1) ?? "";
      if (/[\r\n]/.test(last.at(-1) ?? "")) {
        // The rest of a line's end is no part of the cell, unless it stands in quotes.
        const line = delimiter + text.slice(start, cursor);
        const isBare = [newline, ""].some((end) => line.endsWith(delimiter + last + end));
        if (isBare) cells[cells.length - 1] = last.replace(/(?<![\r\n])[\r\n]+$/, "");
      }
      const fault =
        error &&
        (error.code === "MissingQuotes"
          ? "opens a quote that is never closed"
          : "has a quote that is not closed at the end of its cell. A quote within a cell is written twice");
      const isEmpty = !fault && !cells.some(isFilled);
      if (!isEmpty) rows.push({ cells, start, followsGap, fault });
      followsGap = isEmpty;
      start = cursor;
      if (fault || rows.length >= most) parser.abort();
    },
  });
  return rows;
}

/** How many of the first rows a separator cuts into the same number of cells, and that number. */
function fitOf(sample: string, separator: string) {
  const rows = split(sample, separator, SAMPLE_ROWS);
  const counts = new Map<number, number>();
  for (const { cells, fault } of rows)
    if (cells.length > 1 && !fault) counts.set(cells.length, (counts.get(cells.length) ?? 0) + 1);
  const [width = 1, agreeing = 0] = [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0] ?? [];
  // In a table of one column, some cells may well hold a semicolon.
  const isStray = separator !== "," && rows[0]?.cells.length === 1 && agreeing * 2 <= rows.length;
  return { separator, width, agreeing: isStray ? 0 : agreeing, start: rows[0]?.start ?? 0 };
}

function separatorOf(text: string): string {
  const sample = text.slice(0, SAMPLE_CHARS);
  const [best, second] = SEPARATORS.map((separator) => fitOf(sample, separator))
    .filter(({ agreeing }) => agreeing > 0)
    .sort((a, b) => b.agreeing - a.agreeing || b.width - a.width);
  if (!best || second?.agreeing !== best.agreeing || second.width !== best.width) return best?.separator ?? ",";
  // Nobody types a tab into every cell of a column.
  if (second.separator === "\t") return "\t";
  const [one, other] = [best, second].map(({ separator }) => JSON.stringify(separator));
  const fix = `Quote the cells, or put a line such as sep=${second.separator} first`;
  throw faultAt(text, best, `and the rows below it can be split at ${one} as well as at ${other}. ${fix}`);
}

/** For a file in which only some separators have a space after them. */
function withoutSpaces(row: Row): Row {
  const hidesQuote = row.cells.some((cell) => cell.startsWith(' "'));
  const fault =
    row.fault ?? (hidesQuote ? "has a space before a quote. Take the spaces after separators away" : undefined);
  return { ...row, fault, cells: row.cells.map((cell, place) => (place > 0 ? cell.replace(/^ /, "") : cell)) };
}

export function rowsOf(text: string): { rows: Row[]; separator: string; isStated: boolean } {
  const [statement, stated] = STATED_SEPARATOR.exec(text) ?? [];
  // Blanks take the line's place, so that the others keep theirs.
  const body = statement ? statement.replace(/./g, " ") + text.slice(statement.length) : text;
  const separator = stated ?? separatorOf(body);
  let rows = split(body, separator);
  // As people type it: `name, city`. The space then belongs to the separator, and a quote may follow it.
  const typed = rows.find(({ cells }) => cells.length > 1)?.cells;
  if (rows[0]?.cells === typed && typed?.slice(1).every((cell) => /^ \S/.test(cell))) {
    const spaced = split(body, `${separator} `);
    const isEven = spaced.every(({ cells, fault }) => !fault && cells.length === typed.length);
    rows = isEven ? spaced : rows.map(withoutSpaces);
  }
  const faulty = rows.find(({ fault }) => fault);
  if (faulty?.fault) throw faultAt(text, faulty, faulty.fault);
  return { rows, separator, isStated: stated !== undefined };
}
