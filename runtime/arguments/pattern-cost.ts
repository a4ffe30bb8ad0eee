// A regex can backtrack for seconds on a short string. Matching under a watchdog costs a thread each time, so this
// bounds the work from the pattern's shape, and the watchdog is kept for when that bound is high.

/** Matching takes at most `factor * length ^ degree` steps. */
export interface PatternCost {
  factor: number;
  degree: number;
}

const UNBOUNDED: PatternCost = { factor: Infinity, degree: 0 };
/** The built-in formats are fixed regexes, none worse than this. */
const FORMAT_COST: PatternCost = { factor: 1, degree: 2 };

function costOfPattern(pattern: string): PatternCost {
  if (/\\[1-9k]/.test(pattern)) return UNBOUNDED;
  const shape = pattern
    .replace(/\\[pPu]\{[\w=]*\}|\\./gs, "x")
    .replace(/\[[^\]]*\]/g, "x")
    .replace(/\(\?/g, "(");
  if (/\)[*+{]/.test(shape)) return UNBOUNDED;
  const count = (tokens: RegExp) => shape.match(tokens)?.length ?? 0;
  const anchored = shape.startsWith("^") && !shape.includes("|");
  const repeats = [...shape.matchAll(/\{(\d+)/g)].reduce((sum, [, times]) => sum + Number(times), 0);
  return {
    factor: (pattern.length + repeats) * 2 ** count(/[?|]/g),
    degree: count(/[*+]|\{\d+,/g) + (anchored ? 0 : 1),
  };
}

export function patternCosts(schema: unknown, costs: PatternCost[] = []): PatternCost[] {
  if (typeof schema !== "object" || schema === null) return costs;
  for (const [key, value] of Object.entries(schema)) {
    if (key === "pattern" && typeof value === "string") costs.push(costOfPattern(value));
    else if (key === "format" && typeof value === "string") costs.push(value === "url" ? UNBOUNDED : FORMAT_COST);
    else if (key === "patternProperties") costs.push(UNBOUNDED);
    else patternCosts(value, costs);
  }
  return costs;
}

export function mayBeSlow(costs: readonly PatternCost[], longestString: number, strings: number): boolean {
  return costs.some(({ factor, degree }) => strings * factor * (longestString + 1) ** degree > 5_000_000);
}

/** Whether a match is sure to take a small number of steps for each character. */
export function isLinear(pattern: string): boolean {
  const { factor, degree } = costOfPattern(pattern);
  return degree <= 1 && factor <= 200;
}

/** Patterns written for other engines often use escapes, such as `\_`, that Unicode mode rejects. */
export function compilePattern(pattern: string): RegExp {
  try {
    return new RegExp(pattern, "u");
  } catch {
    return new RegExp(pattern);
  }
}
