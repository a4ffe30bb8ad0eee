import { rehearsalOf } from "../../arguments/pattern-rehearsal.js";
import { defer, spend, spendOn } from "./budget.js";
import { worstCaseOf } from "./match-cost.js";

/** About what a rehearsal takes for each character. */
const CHEAP_STEPS = 4;

/** No worker can take over here, so a match with a costly worst case is rehearsed, and pays what it really takes. */
export function searchPayer(regex: RegExp): (text: string) => () => RegExpExecArray | null {
  const worstCase = worstCaseOf(regex);
  const rehearse = rehearsalOf(regex);
  return (text) => {
    const steps = worstCase(text);
    const isCheap = steps <= CHEAP_STEPS * (text.length + 1);
    if (isCheap) spend(steps);
    return () => {
      if (!isCheap) {
        if (spendOn((left) => rehearse(text, left, regex.lastIndex)) === undefined) defer();
      }
      return regex.exec(text);
    };
  };
}
