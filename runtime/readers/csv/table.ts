// Rows to objects: which row is the header, and what its columns are called.
import { setOwn } from "../../core/json/value.js";
import { LIMITS } from "../../core/limits.js";
import { counted, describeBytes } from "../../core/quantities.js";
import { jsonOrText } from "../decode.js";
import { faultAt, isFilled, type Row, rowsOf } from "./rows.js";

const NUMBER_OR_DATE = /^[\s\d.,:/+%-]*$/;

function refuseOtherFormats(text: string): void {
  if (text.includes("\0"))
    throw new Error("it is binary, like a workbook, or is UTF-16 without a byte order mark. Save it as CSV in UTF-8");
  if (/^\s*<(?:!doctype|html|head|body|\?xml)\b/i.test(text)) throw new Error("it is HTML or XML");
  if (/^\s*[[{]/.test(text) && jsonOrText(text) !== text) throw new Error("it is JSON");
}

/** Above a single column, only a comment's mark or an empty row gives a title away. */
function checkOnlyColumn(text: string, [first, second, third]: Row[]): void {
  if (!first || !second || !third || NUMBER_OR_DATE.test(second.cells.join(""))) return;
  if (/^(?:# |```)/.test(first.cells.join("")) || (second.followsGap && !third.followsGap))
    throw faultAt(
      text,
      first,
      "may be a title or the header of the only column. Take away the title, or the empty row below the header",
    );
}

/** A title may split into as many cells as the table has. It is then set apart, above a row of names over numbers. */
function checkIsNoTitle(text: string, rows: Row[]): void {
  const [first, second] = rows;
  if (!first || !second?.followsGap || rows.length < 3) return;
  const below = rows.slice(2);
  const isNumber = (cell = "") => /\d/.test(cell) && NUMBER_OR_DATE.test(cell);
  if (below.some(({ followsGap }) => followsGap) || second.cells.some((cell) => isNumber(cell))) return;
  if (second.cells.some((name, place) => isFilled(name) && below.every(({ cells }) => isNumber(cells[place]))))
    throw faultAt(text, first, "may be a title or the header. Take away the title, or the empty row below the header");
}

/** The index of the header. A row above it is a title if it has one cell, and cannot be a header itself. */
function findHeader(text: string, rows: Row[], mayBeInCells: boolean): number {
  const at = rows.findIndex(({ cells }) => cells.filter(isFilled).length > 1);
  const [first, header] = [rows[0], rows[at]];
  if (!header) checkOnlyColumn(text, rows);
  if (at === 0) checkIsNoTitle(text, rows);
  if (!first || !header || at === 0) return 0;
  const names = header.cells.filter(isFilled);
  const isSetApart = rows.slice(1, at + 1).some(({ followsGap }) => followsGap);
  // As `,value` above an index and one column.
  if (first.cells.length === 2 && !isFilled(first.cells[0] ?? "") && !header.followsGap) return 0;
  // With one cell more, `name,` could be a header that lacks a name. Unpadded, `name` could head the only column.
  const isPlainTitle = first.cells.length > 1 ? names.length > 2 : !mayBeInCells && !/^ /.test(names[1] ?? "");
  const holdsNames = !names.some((name) => NUMBER_OR_DATE.test(name));
  const isTable = at < rows.length - 1;
  if (
    isTable &&
    (holdsNames
      ? isSetApart || (isPlainTitle && at <= 3)
      : isSetApart && !NUMBER_OR_DATE.test(names[0] ?? "") && at <= 3)
  )
    return at;
  const fix =
    "Take a title away or put an empty row below it, name every column, and quote cells that hold a separator";
  throw faultAt(
    text,
    header,
    `has ${counted(names.length, "cell")}, but the first row has one, which may be a title or the header. ${fix}`,
  );
}

/** Each column that is kept, with its place in a row. One with no name and no data is left out. */
function columnsOf(text: string, header: Row, body: Row[]): [name: string, place: number][] {
  const names = header.cells.map((cell) => cell.trim());
  const firstNamed = names.findIndex(Boolean);
  // Data frames are saved with their index in front, which has no name.
  if (firstNamed > 0 && body.some(({ cells }) => isFilled(cells[firstNamed - 1] ?? "")))
    names[firstNamed - 1] = `column_${firstNamed}`;
  const width = names.findLastIndex(Boolean) + 1;
  for (const row of body) {
    const stray = row.cells.findIndex((cell, place) => !names[place] && isFilled(cell));
    if (stray >= 0 && stray < names.length)
      throw faultAt(
        text,
        header,
        `is the header, but has no name for column ${stray + 1}, which holds data. Name it, or if this line is a title, take it away`,
      );
    if (stray < 0 && row.cells.length >= width) continue;
    const fix =
      stray < 0
        ? "Give it a cell for each column"
        : "Quote cells that hold a separator, or if the first row is a title, take it away";
    throw faultAt(text, row, `has ${counted(row.cells.length, "cell")}, but the header has ${width}. ${fix}`);
  }
  const taken = new Set(names);
  const repeats = new Map<string, number>();
  return names.flatMap((name, place) => {
    if (!name) return [];
    let count = (repeats.get(name) ?? 0) + 1;
    while (count > 1 && taken.has(`${name}_${count}`)) count++;
    repeats.set(name, count);
    return [[count > 1 ? `${name}_${count}` : name, place]];
  });
}

/** An object for each row below the header, with every cell as text. Throws an Error that names the line at fault. */
export function readCsv(text: string): Record<string, string>[] {
  refuseOtherFormats(text);
  const { rows, separator, isStated } = rowsOf(text);
  const at = findHeader(text, rows, !isStated && /[;|]/.test(separator));
  const [header, body] = [rows[at], rows.slice(at + 1)];
  if (!header) return [];
  const columns = columnsOf(text, header, body);
  // Every object repeats the names, so a small file could fill the memory once it is written as JSON.
  if (body.length * columns.reduce((size, [name]) => size + name.length, 0) > LIMITS.transformBytes)
    throw new Error(
      `with the header's names in every row, it is larger than the limit of ${describeBytes(LIMITS.transformBytes)}`,
    );
  return body.map(({ cells }) => {
    const record: Record<string, string> = {};
    for (const [name, place] of columns) setOwn(record, name, cells[place] ?? "");
    return record;
  });
}
