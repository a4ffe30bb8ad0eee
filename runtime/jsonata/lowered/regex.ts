// Regex literals. A match cannot be interrupted, so it starts only once it is paid for.
import { defer, spend } from "./budget.js";
import { searchPayer } from "./match-payment.js";
import { procedure } from "./procedure.js";
import type { Evaluator } from "./scope.js";

const STEPS_FOR_A_MATCH = 12;

export function compileRegex(source: string, flags: string): Evaluator {
  const regex = new RegExp(source, `${flags}g`);
  const searchIn = searchPayer(regex);
  // Calling a regex directly is left to the interpreter.
  const matcher = procedure("regex", 2, () => defer());
  matcher.findMatches = (text, onlyFirst) => {
    const search = searchIn(text);
    const matches: RegExpExecArray[] = [];
    regex.lastIndex = 0;
    for (let match = search(); match; match = search()) {
      // An empty match is an error, unless it is the first.
      if (match[0] === "" && matches.length > 0) defer();
      spend(STEPS_FOR_A_MATCH + match.length);
      matches.push(match);
      if (onlyFirst || regex.lastIndex >= text.length) break;
    }
    return matches;
  };
  return () => matcher;
}
