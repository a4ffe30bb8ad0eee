// Functions that look for a string or a regex in text.
import { defer, spend, spendOnText } from "../budget.js";
import { callBack, type Procedure, procedure } from "../procedure.js";
import { sequenceOf } from "../sequence.js";
import { accepts, type BuiltIn, builtIn, FUNCTION, given, NUMBER, optional, orContext, STRING } from "./signature.js";

type Pattern = string | Procedure;

const SUBJECT = orContext(STRING);
const PATTERN = accepts("string", "function");
const STEPS_FOR_A_PIECE = 4;
/** With more groups, `$12` has two readings. */
const MOST_GROUPS = 9;

/** A search for a long string can start over at many places. */
function spendOnSearch(text: string, sought: string): void {
  spendOnText(text.length * (2 + Math.floor(sought.length / 8)));
}

function placeOf(text: string, sought: string): number {
  spendOnSearch(text, sought);
  return text.indexOf(sought);
}

function limitOf(limit: number | undefined): number {
  if (limit === undefined) return Infinity;
  return Number.isInteger(limit) && limit >= 0 && limit < 2 ** 32 ? limit : defer();
}

/** A matcher written as a lambda is left to the interpreter. */
function matchesOf(text: string, regex: Procedure, limit?: number): RegExpExecArray[] {
  return given(regex.findMatches)(text, false).slice(0, limitOf(limit));
}

function piecesOf(text: string, separator: string): string[] {
  spendOnSearch(text, separator);
  if (separator === "") spend(2 * text.length);
  else {
    for (let at = text.indexOf(separator); at >= 0; at = text.indexOf(separator, at + separator.length)) {
      spend(STEPS_FOR_A_PIECE);
    }
  }
  return text.split(separator);
}

function piecesAround(text: string, matches: RegExpExecArray[]): string[] {
  let from = 0;
  const pieces = matches.map((match) => {
    const piece = text.slice(from, match.index);
    from = match.index + match[0].length;
    return piece;
  });
  return [...pieces, text.slice(from)];
}

function split(text: string, separator: Pattern | undefined, limit?: number): string[] | undefined {
  if (separator === undefined) return undefined;
  const pieces =
    typeof separator === "string" ? piecesOf(text, separator) : piecesAround(text, matchesOf(text, separator));
  return pieces.slice(0, limitOf(limit));
}

function substituteFor(match: RegExpExecArray, replacement: Pattern): string {
  if (typeof replacement !== "string") {
    const { 0: text, index: start } = match;
    const next = procedure("regex", 0, () => defer());
    const answer = callBack(replacement, [
      { match: text, start, end: start + text.length, groups: match.slice(1), next },
    ]);
    return typeof answer === "string" ? answer : defer();
  }
  spendOnText(replacement.length);
  return replacement.replace(/\$([$\d])/g, (_reference, name: string) => {
    const text = name === "$" ? name : match.length > MOST_GROUPS + 1 ? defer() : (match[Number(name)] ?? "");
    spend(STEPS_FOR_A_PIECE);
    spendOnText(text.length);
    return text;
  });
}

function replace(
  text: string,
  pattern: Pattern | undefined,
  replacement: Pattern | undefined,
  limit?: number,
): unknown {
  if (pattern === undefined) return undefined;
  if (typeof pattern === "string") {
    if (pattern === "" || typeof replacement !== "string") return defer();
    const pieces = piecesOf(text, pattern);
    spendOnText(pieces.length * replacement.length);
    const untouched = pieces.splice(Math.min(limitOf(limit) + 1, pieces.length));
    return [pieces.join(replacement), ...untouched].join(pattern);
  }
  const matches = matchesOf(text, pattern, limit);
  let replaced = "";
  for (const [index, piece] of piecesAround(text, matches).entries()) {
    const match = matches[index];
    replaced += match ? piece + substituteFor(match, given(replacement)) : piece;
  }
  spendOnText(replaced.length);
  return replaced;
}

function contains(text: string, pattern: Pattern | undefined): boolean | undefined {
  if (pattern === undefined) return undefined;
  return typeof pattern === "string" ? placeOf(text, pattern) >= 0 : given(pattern.findMatches)(text, true).length > 0;
}

export const SEARCH_FUNCTIONS: Record<string, BuiltIn> = {
  contains: builtIn([SUBJECT, PATTERN], contains),
  split: builtIn([SUBJECT, PATTERN, optional(NUMBER)], split),
  replace: builtIn([SUBJECT, PATTERN, PATTERN, optional(NUMBER)], replace),
  match: builtIn([SUBJECT, FUNCTION, optional(NUMBER)], (text: string, regex: Procedure, limit?: number) =>
    sequenceOf(
      matchesOf(text, regex, limit).map((found) => ({ match: found[0], index: found.index, groups: found.slice(1) })),
    ),
  ),
  substringBefore: builtIn([SUBJECT, STRING], (text: string, sought?: string) => {
    const place = placeOf(text, given(sought));
    return place < 0 ? text : text.slice(0, place);
  }),
  substringAfter: builtIn([SUBJECT, STRING], (text: string, sought?: string) => {
    const place = placeOf(text, given(sought));
    return place < 0 ? text : text.slice(place + given(sought).length);
  }),
};
