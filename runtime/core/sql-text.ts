// Tells a statement's code from its quotes and comments, for the compiler and the runtime alike. It parses nothing.

export type EngineName = "postgres" | "mysql" | "sqlite";

/** What opens a quote or a comment, and where a backslash escapes the next character. */
export interface Lexicon {
  opener: RegExp;
  escapesIn: string;
  nestsComments?: boolean;
}

const NAME_CHARACTER = String.raw`[\w$\u0080-\uffff]`;
const DOLLAR_QUOTE = String.raw`(?<!${NAME_CHARACTER})\$(?:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]*)?\$`;
const POSTGRES_OPENER = String.raw`(?<!${NAME_CHARACTER})[eE]'|['"]|--|/\*|${DOLLAR_QUOTE}`;

export const LEXICONS: Record<EngineName, Lexicon> = {
  postgres: { opener: new RegExp(POSTGRES_OPENER, "g"), escapesIn: "", nestsComments: true },
  // What stands in /*! ... */ is run, so it is code.
  mysql: { opener: /['"`#]|--(?=\s|$)|\/\*(?!M?!)/g, escapesIn: `'"` },
  sqlite: { opener: /['"`[]|--|\/\*/g, escapesIn: "" },
};

const ANY_OPENER = new RegExp(`${POSTGRES_OPENER}|\`|(?<=^[ \\t]*)#(?![>-])`, "gm");

/** For text whose engine is not known yet. What both of these take for a quote is one on any engine that accepts it. */
export const UNKNOWN_LEXICONS: Lexicon[] = ["", "'"].map((escapesIn) => ({ opener: ANY_OPENER, escapesIn }));

const SCHEMES: [RegExp, EngineName][] = [
  [/^\s*postgres(?:ql)?:\/\//i, "postgres"],
  [/^\s*(?:mysql|mariadb):\/\//i, "mysql"],
  [/^\s*sqlite:/i, "sqlite"],
];

export const ADDRESS_FORMS = "It starts with postgres://, postgresql://, mysql://, mariadb:// or sqlite:.";

export const engineOf = (address: string) => SCHEMES.find(([scheme]) => scheme.test(address))?.[1];

function endOfComment(text: string, from: number, nests = false): number {
  const marks = nests ? /\/\*|\*\//g : /\*\//g;
  marks.lastIndex = from;
  for (let depth = 1; depth > 0; ) {
    const mark = marks.exec(text);
    if (!mark) return text.length;
    depth += mark[0] === "/*" ? 1 : -1;
  }
  return marks.lastIndex;
}

function endOfQuote(text: string, from: number, closer: string, hasEscapes: boolean): number {
  for (let at = from; at < text.length; at++) {
    if (hasEscapes && text[at] === "\\") at++;
    else if (text.startsWith(closer, at)) {
      if (!hasEscapes || text[at + 1] !== closer) return at + closer.length;
      at++;
    }
  }
  return text.length;
}

/** The text at its own length, with a space for each character of a comment and `'` for each of a quote. */
export function codeOf(text: string, { opener, escapesIn, nestsComments }: Lexicon): string {
  let code = "";
  opener.lastIndex = 0;
  for (let match = opener.exec(text); match; match = opener.exec(text)) {
    const [mark] = match;
    const from = opener.lastIndex;
    const isLineComment = mark === "--" || mark === "#";
    const isEscapeString = /^e'$/i.test(mark);
    const closer = isLineComment ? "\n" : isEscapeString ? "'" : mark === "[" ? "]" : mark;
    const end =
      mark === "/*"
        ? endOfComment(text, from, nestsComments)
        : endOfQuote(text, from, closer, isEscapeString || escapesIn.includes(mark));
    code +=
      text.slice(code.length, match.index) + (isLineComment || mark === "/*" ? " " : "'").repeat(end - match.index);
    opener.lastIndex = end;
  }
  return code + text.slice(code.length);
}

/** The first word of a statement's code, in lower case. */
export const verbOf = (code: string) => /^[\s(;]*([a-z]*)/i.exec(code)?.[1]?.toLowerCase() ?? "";

/** Where a semicolon ends a statement that another follows; -1 if none does. The body of a routine may hold some. */
export function secondStatementAt(code: string): number {
  return verbOf(code) === "create" && /\b(?:begin|rule)\b/i.test(code) ? -1 : code.search(/;\s*[^\s;]/);
}
