import { ToolFailure } from "../core/failure.js";
import { SpelledNumber, stringifyExact, withPlainNumbers } from "../core/json/exact-numbers.js";
import { type Fields, setOwn } from "../core/json/value.js";
import { LIMITS } from "../core/limits.js";
import { counted } from "../core/quantities.js";
import { cutText } from "../result/budget.js";

export type Path = readonly (string | number)[];

/** One thing wrong with the arguments. `text` continues a sentence that starts with the place. */
export interface Problem {
  path: Path;
  text: string;
  /** The rule of the schema that it breaks, if the validator found it. */
  keyword?: string;
  /** How many more like it were only counted. */
  unlisted?: number;
  /** The check may have ended early, so there can be more than were counted. */
  isPartial?: boolean;
}

/** The check of a list or an object ends once more than this many faults have been found in it. */
export const MOST_FAULTS = 5_000;
const LONGEST_KEY = 64;
const LONGEST_SHOWN = 60;
const SHORTEST_SENTENCE = 40;

/** A copy of the start of a value, with at most `most` values in it at all depths. */
export function abridged(whole: unknown, most: number): unknown {
  let left = most;
  const copy = (value: unknown): unknown => {
    left--;
    if (typeof value !== "object" || value === null || value instanceof SpelledNumber) return value;
    const kept = (Array.isArray(value) ? [] : {}) as Fields;
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      if (left <= 0) break;
      setOwn(kept, String(key), copy((value as Fields)[key]));
    }
    return kept;
  };
  return copy(whole);
}

/** The words for a broken `minItems`, `maxLength` or the like. */
export function sizeRule(keyword: string, limit: number, size: number): string {
  const bound = keyword.startsWith("min") ? "at least" : "at most";
  const unit = keyword.endsWith("Length") ? "character" : keyword.endsWith("Items") ? "item" : "field";
  return `must have ${bound} ${counted(limit, unit)}, got ${size}`;
}

export function describePath(path: Path): string {
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${cutText(step, LONGEST_KEY)}`));
  return steps.join("").replace(/^\./, "");
}

export function describeValue(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(cutText(value, LONGEST_SHOWN));
  const shown = typeof value === "bigint" ? value : withPlainNumbers(abridged(value, LONGEST_SHOWN));
  return cutText(stringifyExact(shown) ?? String(value), LONGEST_SHOWN);
}

/** The same mistake in every item of a long list must not crowd out the other problems. */
function sentencesOf(problems: readonly Problem[]): string[] {
  const kinds = new Map<string, { sentence: string; repeats: number; isPartial?: boolean }>();
  for (const { path, text, unlisted = 0, isPartial } of problems) {
    const kind = `${path.map((step) => (typeof step === "number" ? "" : step)).join(".")} ${text.split(", got ")[0]}`;
    const sentence = `${describePath(path) || "the arguments"} ${text}`;
    const known = kinds.get(kind);
    if (!known) kinds.set(kind, { sentence, repeats: unlisted, isPartial });
    else if (known.sentence !== sentence) known.repeats += 1 + unlisted;
  }
  return [...kinds.values()].map(({ sentence, repeats, isPartial }) =>
    repeats ? `${sentence} (and ${isPartial ? "at least " : ""}${repeats} more like it)` : sentence,
  );
}

/** One error for every problem, so that a model can fix them all in one try. */
export function invalidArguments(tool: string, problems: readonly Problem[], closing = ""): ToolFailure {
  const opening = `Invalid arguments for ${tool}: `;
  const all = sentencesOf(problems);
  const room = LIMITS.errorChars - opening.length - closing.length - 2;
  const fits = all.join("; ").length <= room;
  const most = Math.max(2, Math.floor(room / (SHORTEST_SENTENCE + 2)));
  const sentences =
    fits || all.length <= most ? all : [...all.slice(0, most - 1), `and ${all.length - most + 1} more problems`];
  const share = Math.max(SHORTEST_SENTENCE, Math.floor(room / sentences.length) - 2);
  const listed = fits ? sentences : sentences.map((sentence) => cutText(sentence, share));
  return new ToolFailure("invalid_arguments", `${opening}${listed.join("; ")}.${closing && ` ${closing}`}`);
}

/** How a problem's path names a value of the context, as opposed to an argument. */
export const CONTEXT_PREFIX = "@context.";
