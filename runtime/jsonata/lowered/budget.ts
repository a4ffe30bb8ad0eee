// A lowered plan runs on the host's thread, so it pays for its work in advance and gives up when it cannot.
// A worker then tries it with more: there a timer bounds the time, so the budget has only memory to bound.
// Runs are synchronous and never nested, which lets one counter serve them all.

export const DEFERRED: unique symbol = Symbol("deferred to the interpreter");

/** A step stands for about 20 ns of work, or about 10 bytes kept. */
const STEPS_IN_A_RUN = 3_000_000;
const STEPS_IN_A_WORKER = 10_000_000;
const CHARACTERS_IN_A_STEP = 8;
const LONGEST_HASHED = 16_383;
/** Listing or adding the keys of a large object is far slower than walking an array. */
export const STEPS_FOR_A_KEY = 8;
/** For calls, and for the nesting of a value. */
export const DEEPEST = 200;

const budget = { steps: 0, isInWorker: false };

export function resetBudget(isInWorker: boolean): void {
  budget.steps = isInWorker ? STEPS_IN_A_WORKER : STEPS_IN_A_RUN;
  budget.isInWorker = isInWorker;
}

/** Abandons the run: on an error, which the interpreter words, and on a case that only the interpreter decides. */
export function defer(): never {
  throw DEFERRED;
}

/** Lends the rest of the budget to work that counts its own steps. */
export function spendOn<Result>(work: (left: { steps: number }) => Result): Result {
  return work(budget);
}

export function spend(steps: number): void {
  budget.steps -= steps;
  if (budget.steps < 0) defer();
}

/**
 * Pays for sorting `length` items, and gives the comparison to sort with. A comparison keeps nothing, so in a worker its
 * steps are given back, and a sort costs in proportion to its length.
 */
export function paidSort<Item, Answer>(
  length: number,
  stepsToCompare: number,
  comparison: (left: Item, right: Item) => Answer,
): (left: Item, right: Item) => Answer {
  spend(length * stepsToCompare * (budget.isInWorker ? 1 : Math.ceil(Math.log2(length + 1))));
  if (!budget.isInWorker) return comparison;
  return (left, right) => {
    const { steps } = budget;
    const answer = comparison(left, right);
    budget.steps = steps;
    return answer;
  };
}

/** For copying, comparing or scanning text natively. */
export function spendOnText(length: number): void {
  spend(1 + Math.floor(length / CHARACTERS_IN_A_STEP));
}

/** The engine hashes a very long string by its length alone, so it may be compared with all the `others` in a table. */
export function spendOnHashing(key: string, others: number): void {
  spendOnText(key.length > LONGEST_HASHED ? key.length * (1 + others) : key.length);
}

/** What one evaluation costs, its own loops aside. Loops pay this for each turn, so single forms need not count. */
export function weightOf(plan: unknown): number {
  if (!Array.isArray(plan)) return 1;
  let weight = plan[0] === "object" || plan[0] === "lambda" ? 4 : 0;
  for (const part of plan) weight += weightOf(part);
  return weight;
}
