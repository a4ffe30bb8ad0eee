// A SQL statement apart from its layout, its comments and the case of its keywords.
import { codeOf, type EngineName, LEXICONS } from "../../../runtime/core/sql-text.js";
import type { Template } from "../../../runtime/plan/project.js";

/** Stands for a placeholder, or for where a block starts, turns or ends. */
const MARK = "\0";
const TOKEN = /'+|[\w$.\u0080-\uffff]+|[<>=!~+*/%^&|#@?:-]+|\S/g;
/** The case of any other word is kept, as MySQL tells tables apart by it. */
const KEYWORDS = new Set(
  `all and any as asc avg between by call case cast coalesce conflict count cross current_date current_timestamp default delete desc
  distinct do duplicate else end except exists false for from full group having ignore ilike in inner insert intersect interval into is
  join key left like limit lower matched max merge min not nothing now null offset on or order outer over partition recursive replace
  returning right select set sum then true union update upper using values when where with`.split(/\s+/),
);

const textOf = (template: Template = []): string =>
  template
    .map((part) =>
      typeof part === "string"
        ? part
        : "do" in part || "else" in part
          ? ["", textOf(part.do), textOf(part.else), ""].join(MARK)
          : MARK,
    )
    .join("");

const partsOf = (template: Template = []): object[] =>
  template.flatMap((part) => {
    if (typeof part === "string") return [];
    if (!("if" in part || "each" in part)) return [part];
    const { do: body, else: otherwise, ...head } = part;
    return [head, ...partsOf(body), ...partsOf(otherwise)];
  });

function wordsOf(text: string, engine: EngineName): string {
  const words = Array.from(codeOf(text, LEXICONS[engine]).matchAll(TOKEN), ({ 0: token, index }) => {
    const word = text.slice(index, index + token.length);
    return KEYWORDS.has(word.toLowerCase()) ? word.toLowerCase() : word;
  });
  return words.join(" ").replace(/ ;$/, "");
}

/** Two statements are the same if each of the engines that may run them reads them alike. */
export const plainStatement = (statement: Template, engines: readonly EngineName[]) => ({
  words: engines.map((engine) => wordsOf(textOf(statement), engine)),
  parts: partsOf(statement),
});
