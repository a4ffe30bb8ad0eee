// The parser reports where it gave up, which is often lines away from the slip. These find the slip itself.
import { type Document, isCollection, isScalar, visit, type YAMLError } from "yaml";
import type { Place, SourceFile } from "../diagnostics/source-file.js";

export interface Cause {
  place: Place;
  message: string;
  hint: string;
}

const CLOSERS: Record<string, string> = { '"': '"', "'": "'", "{": "}", "[": "]" };

function restOfLine(file: SourceFile, start: number): string {
  return file.text.slice(start, file.lineAt(start).lineEnd);
}

/** The first word at or after an offset. */
export function wordFrom(file: SourceFile, offset: number): Place {
  const word = /[^\s:]+|\S/g;
  word.lastIndex = offset;
  const match = word.exec(file.text);
  return { file, start: match?.index ?? offset, end: match ? word.lastIndex : offset + 1 };
}

function neverClosed(file: SourceFile, error: YAMLError, document: Document): Cause | undefined {
  if (!/^Missing closing|^Flow (?:map|sequence).* end with/.test(error.message)) return undefined;
  let start: number | undefined;
  visit(document, (_key, node) => {
    const isEnclosed = isScalar(node) ? node.type?.startsWith("QUOTE") : isCollection(node) && node.flow;
    const [from = 0, to = 0] = (isEnclosed && (node as { range?: number[] }).range) || [];
    const closer = CLOSERS[file.text[from] ?? ""];
    if (isEnclosed && closer && from <= error.pos[0] && (to - from < 2 || file.text[to - 1] !== closer)) start = from;
  });
  if (start === undefined) return undefined;
  const opener = file.text[start] as string;
  return {
    place: { file, start, end: start + 1 },
    message: `This ${opener} is never closed.`,
    hint: `End the value with ${CLOSERS[opener]}. If it goes on over several lines, indent them further than its key.`,
  };
}

function keyInsideValue(file: SourceFile, { code, pos: [offset] }: YAMLError): Cause | undefined {
  if (code !== "BLOCK_AS_IMPLICIT_KEY") return undefined;
  const { start } = wordFrom(file, offset);
  const value = restOfLine(file, start);
  if (/^-(?: |$)/.test(value))
    return {
      place: { file, start, end: start + 1 },
      message: 'This list item stands among "key: value" entries.',
      hint: 'Remove the "-", or indent the item under a key of its own.',
    };
  const colon = value.search(/:(?: |$)/);
  if (colon < 0)
    return {
      place: wordFrom(file, start + value.length),
      message: "This line is indented further than the entry above it, which already has a value.",
      hint: "Line it up with that entry. If it continues the text, start the value with | on a line of its own.",
    };
  const quoted = value.length <= 60 ? `: '${value.trimEnd().replaceAll("'", "''")}'` : ".";
  return {
    place: { file, start: start + colon, end: start + colon + 1 },
    message: 'A value without quotes cannot hold ": ", which YAML reads as the end of a key.',
    hint: `Put the whole value in quotes${quoted}`,
  };
}

function quoteEndsEarly(file: SourceFile, { message, pos: [start] }: YAMLError): Cause | undefined {
  const quote = file.text[start - 1];
  if (!message.endsWith("at node end") || (quote !== "'" && quote !== '"')) return undefined;
  return {
    place: { file, start: start - 1, end: start },
    message: "This quote ends the value, but more text follows.",
    hint: `Inside ${quote}...${quote}, write it as ${quote === "'" ? "''" : '\\"'}. Or start the value with | and write it on the next lines.`,
  };
}

function strayBracket(file: SourceFile, { message, pos: [start] }: YAMLError): Cause | undefined {
  const place = { file, start, end: start + 1 };
  if (/^Unexpected flow-\w+-end token/.test(message))
    return { place, message: "This bracket closes nothing.", hint: "Remove it, or put the whole value in quotes." };
  if (!/^Unexpected flow-\w+-start at node end/.test(message) || /[\s\]}]/.test(file.text[start - 1] ?? ""))
    return undefined;
  return {
    place,
    message: "Inside { } or [ ], a value without quotes cannot hold a bracket.",
    hint: "Put the whole value in quotes.",
  };
}

function leftover(file: SourceFile, { pos: [offset] }: YAMLError): Cause | undefined {
  const { lineStart: start, lineEnd: end } = file.lineAt(offset);
  const line = restOfLine(file, start);
  const place = { file, start, end };
  if (line.startsWith("```"))
    return { place, message: "This is a Markdown code fence, not YAML.", hint: "Remove it, and the one that ends it." };
  if (/^(?:<{7}|={7}|>{7})/.test(line))
    return { place, message: "This is the mark of a merge conflict.", hint: "Keep one side, and remove the marks." };
  return undefined;
}

export function findCause(file: SourceFile, error: YAMLError, document: Document): Cause | undefined {
  return (
    leftover(file, error) ??
    neverClosed(file, error, document) ??
    keyInsideValue(file, error) ??
    quoteEndsEarly(file, error) ??
    strayBracket(file, error)
  );
}
