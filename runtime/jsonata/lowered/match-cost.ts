import { mayBeSlow, patternCosts } from "../../arguments/pattern-cost.js";

const REGEX_STEPS_IN_A_STEP = 16;

/** The steps that finding all matches in a text can take at worst. */
export function worstCaseOf({ source, multiline }: RegExp): (text: string) => number {
  // With `m`, a leading `^` can match on every line, so it must not count as an anchor.
  const costs = patternCosts({ pattern: multiline ? `(${source})` : source });
  return ({ length }) => {
    if (mayBeSlow(costs, length, 1)) return Infinity;
    let steps = 0;
    for (const { factor, degree } of costs)
      steps += Math.ceil((factor * (length + 1) ** degree) / REGEX_STEPS_IN_A_STEP);
    return steps;
  };
}
