import { CATALOGUE, type Code, type NoteCode } from "./catalogue.js";
import type { Diagnostic, Remark } from "./diagnostic.js";
import type { Place } from "./source-file.js";

const CONTEXT_CHARS = 80;
/** Past this, a file is broken wholesale, and more of the same helps nobody. */
const MOST_OF_ONE_CODE = 200;
const WRITTEN_CREDENTIAL =
  /\b((?:Bearer|Basic|token) +)([\w.~+/=-]{8,})|((?:api[-_]?key|token|secret|password)["']?\s*[:=]\s*["']?)([\w.~+/=-]{12,})/gi;

/** A credential that was pasted into a definition must not reach a pipeline's log by way of an excerpt. */
function masked(text: string): string {
  return text.replace(WRITTEN_CREDENTIAL, (whole, scheme = "", first = "", key = "", second = "") =>
    /\d/.test(first + second) ? scheme + key + "*".repeat((first + second).length) : whole,
  );
}

function placed(code: string, { file, start, end }: Place, message: string, hint: string) {
  const { line, lineStart, lineEnd } = file.lineAt(start);
  const from = Math.max(lineStart, start - CONTEXT_CHARS);
  const to = Math.min(lineEnd, start + 2 * CONTEXT_CHARS);
  const excerpt = { text: masked(file.text.slice(from, to)), start: start - from, end: Math.min(end, to) - from };
  const diagnostic = {
    code,
    message,
    hint,
    file: file.path,
    line,
    column: start - lineStart + 1,
  };
  return file.text === "" || code === "literal_secret" ? diagnostic : { ...diagnostic, excerpt };
}

export function diagnose(code: Code, place: Place, message: string, hint: string): Diagnostic {
  return { severity: CATALOGUE[code], ...placed(code, place, message, hint) };
}

export function noteAt(code: NoteCode, place: Place, message: string, hint: string): Remark {
  return { severity: "note", ...placed(code, place, message, hint) };
}

export class Reporter {
  readonly diagnostics: Diagnostic[] = [];
  errorCount = 0;
  readonly #counts = new Map<string, number>();

  /** A hint that searches many names is given as a function, so that it costs nothing past the cap. */
  readonly report = (code: Code, place: Place, message: string, hint: string | (() => string)): void => {
    if (CATALOGUE[code] === "error") this.errorCount++;
    const key = `${code} ${place.file.path}`;
    const count = (this.#counts.get(key) ?? 0) + 1;
    this.#counts.set(key, count);
    if (count <= MOST_OF_ONE_CODE)
      this.diagnostics.push(diagnose(code, place, message, typeof hint === "string" ? hint : hint()));
  };
}

export type Report = Reporter["report"];
