import { compilePattern } from "../../arguments/pattern-cost.js";
import { messageOf, ToolFailure } from "../../core/failure.js";

export interface Line {
  /** From 1. */
  line: number;
  text: string;
}

/**
 * What could make a pattern miss in a whole text what it finds in one line, or run on from line to line: a negative
 * lookaround, a change of flags, and all that can match a line break, but for a `\s` that is in no class or choice.
 */
const BOUND_TO_LINES = /\(\?(?![:=]|<[^!])|\[\^|\\[DWPpcnux\d]|\[[^\]]*\\[sbt]|\|\\s|\\s\||\p{Cc}/u;

function regexOf(pattern: string): RegExp {
  try {
    return pattern.startsWith("(?i)") ? new RegExp(pattern.slice(4), "i") : compilePattern(pattern);
  } catch (thrown) {
    throw new ToolFailure(
      "invalid_arguments",
      `${messageOf(thrown)}. Put a backslash before a character that is meant as it is.`,
    );
  }
}

/** Gives a function that finds the first `most` lines of a text that match. */
export function lineMatcher(pattern: string): (text: string, most: number) => Line[] {
  const regex = regexOf(pattern);
  // Most files hold no match, and one pass over the whole text says so several times faster.
  const anywhere = BOUND_TO_LINES.test(pattern.replace(/^\(\?i\)/, ""))
    ? undefined
    : new RegExp(regex, `${regex.flags}m`);
  return (whole, most) => {
    const lines: Line[] = [];
    if (most === 0 || (anywhere && !anywhere.test(whole))) return lines;
    for (let [start, line] = [0, 1]; start < whole.length && lines.length < most; line++) {
      const lineBreak = whole.indexOf("\n", start);
      const end = lineBreak < 0 ? whole.length : lineBreak;
      const text = whole.slice(start, lineBreak > start && whole[end - 1] === "\r" ? end - 1 : end);
      if (regex.test(text)) lines.push({ line, text });
      start = end + 1;
    }
    return lines;
  };
}
