import type { Severity } from "./catalogue.js";

export interface Diagnostic {
  severity: Severity;
  /** Stable; `docs/diagnostics.md` lists them. */
  code: string;
  message: string;
  /** How to fix it. */
  hint: string;
  /** Relative to the project, with forward slashes. */
  file: string;
  /** From 1, as is `column`. */
  line: number;
  column: number;
  /** The source line or a window of it, and the part of that text to underline. */
  excerpt?: { text: string; start: number; end: number };
}

/** A diagnostic, or a note of `check --live`: news that is nobody's mistake, and fails nothing. */
export type Remark = Omit<Diagnostic, "severity"> & { severity: Severity | "note" };

export function hasErrors(diagnostics: readonly Remark[]): boolean {
  return diagnostics.some(({ severity }) => severity === "error");
}

/** In reading order, and once each: an anchor or a service may be checked for many tools. */
export function arrange<Found extends Remark>(diagnostics: readonly Found[]): Found[] {
  const unique = new Map(
    diagnostics.map((found) => [`${found.file}:${found.line}:${found.column}:${found.message}`, found]),
  );
  return [...unique.values()].sort((a, b) =>
    a.file === b.file ? a.line - b.line || a.column - b.column : a.file < b.file ? -1 : 1,
  );
}
