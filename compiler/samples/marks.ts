// A sample's text with the places where a value is filled in. They are marked with noncharacters, which Unicode keeps
// for a program's own use, so that marked text can be split, decoded and parsed like any other.
import { ImportError } from "../importing/errors.js";

export const MARK = /([\ufdd0\ufdd1])([^\ufdd0-\ufdd2]*)\ufdd2/g;
const INPUT = /\ufdd1([^\ufdd0-\ufdd2]*)\ufdd2/g;

/** Stands for `${reference}`. */
export const variableMark = (reference: string) => `\ufdd0${reference}\ufdd2`;
/** Stands for a value that the sample leaves open. Where it stands decides if it is a parameter or a variable. */
export const inputMark = (label: string) => `\ufdd1${label}\ufdd2`;

export const isMarked = (text: string) => text.includes("\ufdd2");
export const withoutMarks = (text: string) => text.replace(MARK, "");
export const wholeInput = (text: string) => /^\ufdd1([^\ufdd2]*)\ufdd2$/.exec(text)?.[1];
export const replaceInputs = (text: string, fill: (label: string) => string) =>
  text.replace(INPUT, (_, label: string) => fill(label));
export const variablesOf = (text: string) => [...text.matchAll(/\ufdd0(\w+)/g)].map(([, name]) => name as string);

/** Changes the text between the marks. */
export const mapText = (text: string, change: (piece: string) => string) =>
  text
    .split(/([\ufdd0\ufdd1][^\ufdd2]*\ufdd2)/)
    .map((piece, index) => (index % 2 === 0 ? change(piece) : piece))
    .join("");

export function refuseMarks(text: string, label: string): void {
  if (/[\ufdd0-\ufdd2]/.test(text))
    throw new ImportError(`${label} holds a Unicode noncharacter (U+FDD0 to U+FDD2). Remove it.`);
}

/** Gives nothing, and keeps the characters on its two sides from being read together. */
const GAP = " {{~!}}";

function escaped(text: string): string {
  return text.replace(/\\(?=\{\{)|\{\{|\$\{(?!\{)|(?<!\{)\{[A-Za-z]\w*(?:\.\w+)*\}/g, (found) =>
    found === "\\" ? `\\${GAP}` : found === "${" ? "$${" : `\\${found}`,
  );
}

/** Marked text as a template that gives just that text. `placeholder` says what stands between an input's braces. */
export function templateOf(text: string, placeholder: (label: string, before: string) => string): string {
  const pieces = text.split(MARK);
  let template = "";
  for (let at = 0; at < pieces.length; at += 3) {
    const [piece = "", kind, name = ""] = pieces.slice(at, at + 3);
    template += escaped(piece);
    if (kind === "\ufdd0") template += `${piece.endsWith("$") ? GAP : ""}\${${name}}`;
    else if (kind) {
      const [opening, closing] = [/[{\\]$/.test(piece) ? " {{~" : "{{", pieces[at + 3]?.[0] === "}" ? "~}} " : "}}"];
      template += opening + placeholder(name, piece) + closing;
    }
  }
  return template;
}
