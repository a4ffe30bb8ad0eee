// The body that curl's data and form options make.
import { ImportError } from "../importing/errors.js";
import { encodePart } from "../samples/definition.js";
import { inputMark } from "../samples/marks.js";
import type { Field, SampleBody } from "../samples/sample.js";
import type { Option } from "./options.js";
import type { CommandLine } from "./shell.js";

/** The types that curl gives a file of a form by its ending. */
const TYPES = new Map(
  Object.entries({
    gif: "image/gif",
    jpg: "image/jpeg",
    jpeg: "image/jpeg",
    png: "image/png",
    svg: "image/svg+xml",
    txt: "text/plain",
    htm: "text/html",
    html: "text/html",
    pdf: "application/pdf",
    xml: "application/xml",
  }),
);

type Stdin = CommandLine["stdin"];

export function contentOf(path: string, stdin: Stdin): NonNullable<Stdin> {
  return path === "-" || path === "/dev/stdin" ? (stdin ?? { text: inputMark("body") }) : { path };
}

function urlEncoded({ value, written }: Option, notes: string[]): string {
  const [, name = "", sign, content = value] = /^([^=]*)(=)(.*)$/s.exec(value) ?? /^([^@]*)(@)(.*)$/s.exec(value) ?? [];
  if (sign === "@") notes.push(`${written} names a file, which is not read; its text is a parameter`);
  return (name && `${name}=`) + (sign === "@" ? inputMark(name || "text") : encodePart(content));
}

export function queryOf(options: Option[], notes: string[]): string[] {
  return options.map((option) => (option.value.startsWith("+") ? option.value.slice(1) : urlEncoded(option, notes)));
}

export function dataOf(options: Option[], stdin: Stdin, notes: string[]): SampleBody {
  let text = "";
  for (const option of options) {
    const { name, value, written } = option;
    if (text !== "" && name !== "json") text += "&";
    if (name === "data-urlencode") text += urlEncoded(option, notes);
    else if (name === "data-raw" || !value.startsWith("@")) text += value;
    else {
      const content = contentOf(value.slice(1), stdin);
      const dropsBreaks = name === "data" || name === "data-ascii";
      if ("text" in content) text += dropsBreaks ? content.text.replace(/[\r\n]/g, "") : content.text;
      else if (options.length > 1)
        throw new ImportError(
          `${written} joins a file to other data, and a tool sends a file only as its whole body. Write the file's text in the command.`,
        );
      else {
        if (dropsBreaks) notes.push(`${written} drops a file's line breaks, but the tool sends the file as it is`);
        return { type: "file", path: content.path };
      }
    }
  }
  return { type: "text", text };
}

const unquoted = (text: string) => (/^".*"$/s.test(text) ? text.slice(1, -1).replace(/\\(["\\])/g, "$1") : text);

export function formField({ name: option, value: stated, written }: Option, stdin: Stdin, notes: string[]): Field {
  const [name = "", value] = stated.split(/=(.*)/s);
  if (!name || value === undefined) throw new ImportError(`${written} takes a field as name=value.`);
  if (option === "form-string") return { name, value };
  const [, sign, first = "", rest = ""] = /^([@<]?)("(?:[^"\\]|\\.)*"(?=;|$)|[^;]*)(.*)$/s.exec(value) ?? [];
  const type = /;\s*type=(.*?)(?=;\s*(?:filename|headers|encoder)=|$)/s.exec(rest)?.[1];
  const named = /;\s*filename=("(?:[^"\\]|\\.)*"|[^;]*)/.exec(rest)?.[1];
  const filename = named === undefined ? undefined : unquoted(named);
  for (const [, key] of rest.matchAll(/;\s*(headers|encoder)=/g))
    notes.push(`${key}= of ${written} is not carried over`);
  if (rest && !/;\s*(?:type|filename|headers|encoder)=/.test(rest))
    notes.push(`${written} ends ${name} at its ";", as curl does; --form-string would keep the rest`);
  const content = sign ? contentOf(unquoted(first), stdin) : { text: unquoted(first.trim()) };
  if ("text" in content)
    return { name, value: content.text, part: type || filename ? { filename: filename ?? false, type } : undefined };
  const byEnding = TYPES.get((filename ?? content.path).replace(/.*\./, "").toLowerCase());
  const part =
    sign === "@"
      ? { filename, type: type ?? byEnding ?? "application/octet-stream" }
      : { filename: false as const, type: type ?? "text/plain" };
  return { name, value: content.path, part: { isPath: true, ...part } };
}
