import { Composer, type CST, Lexer, Parser } from "yaml";
import { describeBytes } from "../../runtime/core/quantities.js";
import type { Report } from "../diagnostics/reporter.js";
import { SourceFile, wholeFile } from "../diagnostics/source-file.js";
import { decodeFile } from "./decode.js";
import { SOURCE_LIMITS } from "./limits.js";
import { isNull, type Node } from "./nodes.js";
import { reportSyntaxError } from "./syntax-errors.js";
import { Abandoned, reportTooDeep, TreeBuilder } from "./tree-builder.js";

const OPTIONS = {
  schema: "core",
  merge: false,
  uniqueKeys: false,
  intAsBigInt: true,
  resolveKnownTags: false,
  prettyErrors: false,
} as const;

export interface YamlFile {
  file: SourceFile;
  /** The documents that could be read and are not empty. */
  documents: Node[];
  complete: boolean;
}

/** The syntax tokens, given up as soon as they nest too deep: the library would recurse until the stack overflows. */
function* tokensOf(file: SourceFile, report: Report): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(file.text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length <= SOURCE_LIMITS.nesting + 2) continue;
    reportTooDeep({ file, start: parser.offset - 1, end: parser.offset }, report);
    throw new Abandoned();
  }
  yield* parser.end();
}

/** Text copied from a web page has no-break spaces before and after its keys, which YAML would take for part of them. */
function withPlainSpaces(text: string): string {
  return text.replace(/^[ \u00a0]*(?:-[ \u00a0]+)?(?:[\w$.-]+:[ \u00a0]+)?/gm, (lead) =>
    lead.replaceAll("\u00a0", " "),
  );
}

function openSource(path: string, content: string | Uint8Array, report: Report): SourceFile | undefined {
  if (Buffer.byteLength(content) > SOURCE_LIMITS.fileBytes) {
    const message = `This file is larger than the limit of ${describeBytes(SOURCE_LIMITS.fileBytes)}.`;
    report("file_too_large", wholeFile(path), message, "Split it into several files.");
    return undefined;
  }
  const { text, guessed } = decodeFile(content);
  const file = new SourceFile(path, text.includes("\u00a0") ? withPlainSpaces(text) : text);
  if (guessed) {
    const start = Math.max(0, file.text.search(/[^\0-\x7f]/));
    report(
      "legacy_encoding",
      { file, start, end: start + 1 },
      "This file is not UTF-8, so it was read as Windows-1252.",
      "Check that this character is right, and save the file as UTF-8.",
    );
  }
  return file;
}

export function readYaml(path: string, content: string | Uint8Array, report: Report): YamlFile {
  const file = openSource(path, content, report);
  if (!file) return { file: wholeFile(path).file, documents: [], complete: false };
  const builder = new TreeBuilder(file, report);
  const documents: Node[] = [];
  let complete = true;
  try {
    for (const document of new Composer(OPTIONS).compose(tokensOf(file, report))) {
      // Only the first error is reported: the rest mostly follow from it.
      const error = document.errors[0] ?? document.warnings.find(({ code }) => code === "TAG_RESOLVE_FAILED");
      if (error) {
        reportSyntaxError(file, error, document, report);
        complete = false;
      } else if (document.contents) documents.push(builder.document(document.contents));
    }
  } catch (thrown) {
    if (!(thrown instanceof Abandoned)) throw thrown;
    complete = false;
  }
  return { file, documents: documents.filter((document) => !isNull(document)), complete };
}
