import type { Document, YAMLError } from "yaml";
import type { Report } from "../diagnostics/reporter.js";
import type { Place, SourceFile } from "../diagnostics/source-file.js";
import { findCause, wordFrom } from "./syntax-causes.js";

const QUOTE_IT = "Put the whole value in quotes, or start it with | and write it on the next lines.";

const ADVICE: Record<string, [message: string, hint: string]> = {
  TAB_AS_INDENT: ["This line is indented with a tab.", "Indent with spaces: YAML allows no tabs there."],
  BAD_INDENT: [
    "This line does not line up with the entries above it.",
    "Indent the entries of one map or list equally.",
  ],
  BAD_ALIAS: [
    'A value that starts with "*" or "&" is a YAML alias or anchor.',
    'If it is text, put it in quotes: "*".',
  ],
  MULTILINE_IMPLICIT_KEY: [
    'This line is not a "key: value" entry.',
    'Put ": " after the key, or indent the line if it continues a value.',
  ],
  BAD_DQ_ESCAPE: [
    "This backslash starts no valid escape.",
    "Use single quotes, in which a backslash is just a backslash, or double it.",
  ],
  BAD_SCALAR_START: ["A value without quotes cannot start with this character.", QUOTE_IT],
  TAG_RESOLVE_FAILED: ['A value that starts with "!" is a YAML tag, and tags are not supported.', QUOTE_IT],
};

export function reportUnquoted(place: Place, report: Report): void {
  const text = place.file.text
    .slice(place.start, place.end)
    .trimEnd()
    .replace(/^\{ \{ (.*) \} \}$/, "{{$1}}");
  const example =
    text.length > 60 || text.includes("\n") ? '"{{name}}"' : text.includes('"') ? `'${text}'` : `"${text}"`;
  report(
    "unquoted_template",
    place,
    "This template has no quotes, so YAML reads its braces as a map.",
    `Put it in quotes: ${example}`,
  );
}

/** The value on this line that is a template without quotes, which is by far the commonest syntax error. */
function unquotedTemplate(file: SourceFile, offset: number): Place | undefined {
  const { lineStart, lineEnd } = file.lineAt(offset);
  const line = file.text.slice(lineStart, Math.min(lineEnd, lineStart + 1_000));
  const leading = /^(\s*(?:- +)?(?:[\w$.-]+: +)?)(?:\{\{|\{[\w.]+\})/.exec(line);
  if (leading) return { file, start: lineStart + (leading[1]?.length ?? 0), end: lineEnd };
  const blanked = line.replace(/"[^"]*"|'[^']*'/g, (quoted) => "'".repeat(quoted.length));
  if (!/^\s*(?:- +)?(?:[\w$.-]+: +)?[[{]/.test(blanked)) return undefined;
  const inFlow = /(?<=[:,[] ?)[^\s,[\]{}']*(?:\$\{[^{}]*\}|\{\{[^{}]*\}\})(?:\$?\{+[^{}]*\}\}?|[^\s,\]}])*/.exec(
    blanked,
  );
  return inFlow
    ? { file, start: lineStart + inFlow.index, end: lineStart + inFlow.index + inFlow[0].length }
    : undefined;
}

export function reportSyntaxError(file: SourceFile, error: YAMLError, document: Document, report: Report): void {
  const start = Math.max(0, Math.min(error.pos[0], file.text.trimEnd().length - 1));
  const unquoted = unquotedTemplate(file, start);
  if (unquoted) {
    reportUnquoted(unquoted, report);
    return;
  }
  const cause = findCause(file, error, document);
  if (cause) {
    report("yaml_syntax", cause.place, cause.message, cause.hint);
    return;
  }
  const general = /^Unexpected (?:scalar|.*token)/.test(error.message)
    ? QUOTE_IT
    : "Check the quotes, brackets and indentation here and just above.";
  const [message, hint] = ADVICE[error.code] ?? [`This is not valid YAML: ${error.message.slice(0, 200)}.`, general];
  const place =
    error.code === "BAD_INDENT" ? wordFrom(file, start) : { file, start, end: Math.max(start, error.pos[1]) };
  report("yaml_syntax", place, message, hint);
}
