// Regex literals. A match cannot be interrupted, so it starts only if its worst case is affordable.
import { mayBeSlow, type PatternCost, patternCosts } from "../../arguments/pattern-cost.js";
import { defer, spend } from "./budget.js";
import { procedure } from "./procedure.js";
import type { Evaluator } from "./scope.js";

const REGEX_STEPS_IN_A_STEP = 16;
const STEPS_FOR_A_MATCH = 12;

function costsOf(source: string, flags: string): PatternCost[] {
  // With `m`, a leading `^` can match on every line, so it must not count as an anchor.
  return patternCosts({ pattern: flags.includes("m") ? `(${source})` : source });
}

export function compileRegex(source: string, flags: string): Evaluator {
  const regex = new RegExp(source, `${flags}g`);
  const costs = costsOf(source, flags);
  // Calling a regex directly is left to the interpreter.
  const matcher = procedure("regex", 2, () => defer());
  matcher.findMatches = (text, onlyFirst) => {
    if (mayBeSlow(costs, text.length, 1)) defer();
    for (const { factor, degree } of costs) {
      spend(Math.ceil((factor * (text.length + 1) ** degree) / REGEX_STEPS_IN_A_STEP));
    }
    const matches: RegExpExecArray[] = [];
    regex.lastIndex = 0;
    for (let match = regex.exec(text); match; match = regex.exec(text)) {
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
