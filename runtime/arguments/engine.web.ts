// For platforms that neither run generated code nor stop a regex: a match starts only once it is known to end soon.
import type { CreateEngine } from "./engine-contract.js";
import { interpret } from "./interpreter/interpret.js";
import { isLinear } from "./pattern-cost.js";
import { type Rehearsal, rehearsalOf } from "./pattern-rehearsal.js";

/** For all the matches of one check. */
const MOST_STEPS = 5_000_000;

export const createEngine: CreateEngine = (schema, hooks, allowUnboundedWork) => {
  let budget: { steps: number } | undefined;

  function matcher(regex: RegExp, pattern?: string): (text: string) => boolean {
    const needsRehearsal = !allowUnboundedWork && !isLinear(regex.source);
    let rehearse: Rehearsal | undefined;
    return (text) => {
      hooks.onMatch(pattern, text);
      if (budget && needsRehearsal) {
        rehearse ??= rehearsalOf(regex);
        if (rehearse(text, budget) === undefined) throw new RangeError("The match may take too long.");
      }
      return regex.test(text);
    };
  }

  const errorsIn = interpret(schema, { ...hooks, matcher });
  return {
    slowAdvice:
      "in bounded time on this platform; send a shorter or simpler value, or ask the developer to set allowUnboundedWork",
    errorsIn(value, mayBeSlow) {
      budget = mayBeSlow ? { steps: MOST_STEPS } : undefined;
      try {
        return errorsIn(value);
      } finally {
        budget = undefined;
      }
    },
    textTest(rule) {
      const errorsInText = interpret(rule, { ...hooks, matcher });
      return (text) => errorsInText(text).length === 0;
    },
  };
};
