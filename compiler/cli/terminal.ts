import type { Paint } from "../diagnostics/render.js";

const COLOURS = { error: "1;31", warning: "1;33", note: "1;36", frame: "1;34", strong: "1", good: "32", faint: "2" };

/** A mistake of the user's, shown as a plain message. */
export class UserError extends Error {
  constructor(
    message: string,
    readonly exitCode: 1 | 2 = 1,
  ) {
    super(message);
  }
}

export function painterFor(stream: NodeJS.WriteStream): Paint {
  const coloured = stream.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  return (style, text) => (coloured ? `\x1b[${COLOURS[style]}m${text}\x1b[0m` : text);
}

/** A result, on stdout. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

/** Anything else, on stderr. */
export function tell(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function warn(text: string): void {
  tell(`${painterFor(process.stderr)("warning", "warning")}: ${text}`);
}

/** Rows with their columns lined up. `style` colours a cell once it is padded. */
export function table(
  rows: readonly string[][],
  style: (cell: string, column: number) => string = (cell) => cell,
): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  return rows
    .map((row) =>
      `  ${row.map((cell, column) => style(cell.padEnd(column < row.length - 1 ? (widths[column] ?? 0) : 0), column)).join("  ")}`.trimEnd(),
    )
    .join("\n");
}
