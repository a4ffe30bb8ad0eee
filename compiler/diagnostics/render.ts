import { eastAsianWidth } from "get-east-asian-width";
import { counted } from "../../runtime/core/quantities.js";
import type { Remark } from "./diagnostic.js";

export type Paint = (style: Remark["severity"] | "frame" | "strong" | "good" | "faint", text: string) => string;

/** A file's text must not be able to steer the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, (character) => (character === "\t" ? " " : "\ufffd"));
}

function widthOf(text: string): number {
  let width = 0;
  for (const character of text) width += /\p{M}/u.test(character) ? 0 : eastAsianWidth(character.codePointAt(0) ?? 0);
  return width;
}

export function renderDiagnostic(diagnostic: Remark, shownPath: string, paint: Paint): string {
  const { severity, code, message, hint, line, column, excerpt } = diagnostic;
  const gutter = " ".repeat(String(line).length);
  const lines = [
    paint(severity, `${severity}[${code}]`) + paint("strong", `: ${printable(message)}`),
    `${gutter}${paint("frame", "-->")} ${printable(shownPath)}:${line}:${column}`,
  ];
  if (excerpt) {
    const text = printable(excerpt.text);
    const indent = " ".repeat(widthOf(text.slice(0, excerpt.start)));
    const carets = "^".repeat(Math.max(1, widthOf(text.slice(excerpt.start, excerpt.end).trimEnd())));
    const bar = paint("frame", `${gutter} |`);
    lines.push(bar, `${paint("frame", `${line} |`)} ${text}`, `${bar} ${indent}${paint(severity, carets)}`);
  }
  lines.push(
    `${gutter} ${paint("frame", "=")} ${paint("strong", "fix:")} ${printable(hint).replaceAll("\n", `\n${gutter}        `)}`,
  );
  return lines.join("\n");
}

export function summarize(diagnostics: readonly Remark[]): string {
  return ["error", "warning", "note"]
    .map((kind) => [kind, diagnostics.filter(({ severity }) => severity === kind).length] as const)
    .flatMap(([kind, count]) => (count > 0 ? counted(count, kind) : []))
    .join(", ");
}

export function renderJson(diagnostics: readonly Remark[]): string {
  return JSON.stringify({ diagnostics: diagnostics.map(({ excerpt: _, ...diagnostic }) => diagnostic) }, null, 2);
}

/** A workflow command, which GitHub shows as an annotation on that line. */
export function renderGithub({ severity, code, message, hint, line, column }: Remark, shownPath: string): string {
  const file = shownPath.replace(/[%\r\n:,]/g, encodeURIComponent);
  const text = `${message}\n${hint}`.replace(/[%\r\n]/g, encodeURIComponent);
  return `::${severity === "note" ? "notice" : severity} file=${file},line=${line},col=${column},title=${code}::${text}`;
}
