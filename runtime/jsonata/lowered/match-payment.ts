import { spend } from "./budget.js";
import { worstCaseOf } from "./match-cost.js";

/** Gives, for a text, the function that finds its next match. What is not affordable goes to the interpreter. */
export function searchPayer(regex: RegExp): (text: string) => () => RegExpExecArray | null {
  const worstCase = worstCaseOf(regex);
  return (text) => {
    spend(worstCase(text));
    return () => regex.exec(text);
  };
}
