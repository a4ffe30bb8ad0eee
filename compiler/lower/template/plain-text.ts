// What the text between Handlebars tags may hold: `${VARIABLES}` and the `{name}` shorthand.
import type { Template } from "../../../runtime/plan/project.js";
import type { Report } from "../../diagnostics/reporter.js";
import type { Place } from "../../diagnostics/source-file.js";

const NAME_PATH = String.raw`[A-Za-z]\w*(?:\.\w+)*`;
const MARKS = new RegExp(
  String.raw`\$\$\{|\$\{(?<variable>[A-Za-z_]\w*)(?::-(?<fallback>[^{}]*))?\}|(?<broken>\$\{ *[A-Za-z_][^}\n]{0,80}\}?)|\\(?<escaped>\{${NAME_PATH}\})|(?<!\{)\{(?<short>${NAME_PATH})\}`,
  "g",
);

export const WHOLE_SHORTHAND = new RegExp(String.raw`^\{${NAME_PATH}\}$`);

export interface TextReader {
  report: Report;
  /** The place of a range of this text. */
  placeOf(from: number, to: number): Place;
  variable(name: string, fallback: string | undefined, place: Place): Template[number];
  /** What `{name}` stands for. Absent where neither it nor its escape means anything. */
  shorthand?: (path: string, place: Place) => Template[number];
}

/** Adds a part, joining it to the text before it. */
export function append(template: Template, part: Template[number]): void {
  const last = template.at(-1);
  if (typeof part === "string" && typeof last === "string") template[template.length - 1] = last + part;
  else if (part !== "") template.push(part);
}

export function readPlainText(text: string, into: Template, reader: TextReader): void {
  let read = 0;
  for (const match of text.includes("{") ? text.matchAll(MARKS) : []) {
    const { variable, fallback, broken, escaped, short } = match.groups ?? {};
    append(into, text.slice(read, match.index));
    read = match.index + match[0].length;
    const place = reader.placeOf(match.index, read);
    if (variable !== undefined) append(into, reader.variable(variable, fallback, place));
    else if (short !== undefined) append(into, reader.shorthand?.(short, place) ?? match[0]);
    else if (escaped !== undefined) append(into, reader.shorthand ? escaped : match[0]);
    else if (broken === undefined) append(into, "${");
    else {
      reader.report(
        "invalid_variable",
        place,
        "This is not a valid variable reference.",
        'Write ${NAME}, or ${NAME:-fallback} with plain text as the fallback. For a literal "${", write "$${".',
      );
      append(into, reader.variable("INVALID", "", place));
    }
  }
  append(into, text.slice(read));
}

/** `$TOKEN` is a shell's spelling. Where credentials go, sending it as text is never what was meant. */
export function warnOfBareVariables(text: string, { report, placeOf }: Pick<TextReader, "report" | "placeOf">): void {
  for (const { 0: written, 1: name, index } of text.matchAll(/(?<![\w$])\$([A-Z][A-Z0-9_]{2,})\b/g)) {
    report(
      "variable_not_read",
      placeOf(index, index + written.length),
      `${written} is sent as it is: a variable needs braces.`,
      `Write \${${name}}.`,
    );
  }
}

export const CONTEXT_PLACEHOLDER = /\{\{[^{}]*@context\b/;
