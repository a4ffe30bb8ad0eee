// A parameter or a field of a reply, as far as paging can be told from it: its words, its type and its description.
import { snakeCase } from "../../importing/names.js";
import { oneLine } from "../../importing/prose.js";
import { type Merged, type SchemaMerger, typesOf } from "../../importing/schema/merge.js";
import { isOnlyNull } from "../../importing/schema/union.js";
import { asText } from "../../importing/values.js";

export interface Slot {
  name: string;
  /** The words of its name, and those of the objects that hold it. */
  words: string[];
  outer: string[];
  /** With "number" for integers too. Empty: any type. */
  types: string[];
  about: string;
  level: Merged;
}

export type Vocabulary = ReadonlySet<string>;

const LONGEST_ABOUT = 1_000;
const MOST_ALTERNATIVES = 50;

export const vocabulary = (words: string, ...others: Vocabulary[]): Vocabulary =>
  new Set([...words.split(" "), ...others.flatMap((other) => [...other])]);

export const hasAny = (words: readonly string[], known: Vocabulary) => words.some((word) => known.has(word));
export const hasOnly = (words: readonly string[], known: Vocabulary) =>
  words.length > 0 && words.every((word) => known.has(word));
export const single = <Item>(items: readonly Item[]) => (items.length === 1 ? items[0] : undefined);

export const PAGE = vocabulary("page pages paged pageable paging pagination paginate paginator");
/** What a server calls a value that only it can read. */
export const OPAQUE = vocabulary("cursor cursors marker token continue continuation bookmark iterator scroll pointer");
export const BACKWARD = vocabulary("prev previous before ending back backward backwards");
export const ADDRESS = vocabulary("url uri link links href");
export const ITEMS = vocabulary(
  "item items result results record records row rows entry entries element elements hits",
);

const JOINABLE = [
  ...vocabulary(
    "next skip start index per size num number no len has more total count max limit is last",
    PAGE,
    OPAQUE,
  ),
  ...vocabulary("offset after use", ADDRESS, ITEMS),
];

/** `nextpagetoken` as three words. Undefined unless all of it is words of paging. */
function partsOf(word: string): string[] | undefined {
  if (JOINABLE.includes(word)) return [word];
  for (const first of JOINABLE.filter((part) => word.startsWith(part))) {
    const rest = partsOf(word.slice(first.length));
    if (rest) return [first, ...rest];
  }
  return undefined;
}

export function wordsOf(name: string): string[] {
  const words = snakeCase(name).split("_");
  return words.flatMap((word) => (word.length < 24 && partsOf(word)) || word).filter((word) => !/^x?$/.test(word));
}

/** The schemas that a value may fit, with choices opened and null left out. */
export function alternativesOf(level: Merged, schemas: SchemaMerger): Merged[] {
  const all = new Set([level]);
  for (const one of all)
    for (const branch of one.unions.flatMap(({ branches }) => branches))
      if (all.size < MOST_ALTERNATIVES) all.add(schemas.merge(branch));
  return [...all].filter((one) => !isOnlyNull(one) && (one.unions.length === 0 || one.properties.size > 0));
}

export function slotOf(name: string, outer: string[], level: Merged, schemas: SchemaMerger, about?: unknown): Slot {
  const alternatives = alternativesOf(level, schemas);
  const types = [level, ...alternatives].flatMap((one) => typesOf(one) ?? []);
  const only = single(alternatives);
  return {
    name,
    words: wordsOf(name),
    outer,
    types: [...new Set(types.map((type) => (type === "integer" ? "number" : type)))],
    about: oneLine(asText(about || level.keywords.description).slice(0, LONGEST_ABOUT)),
    level: only ? { ...only, keywords: { ...only.keywords, ...level.keywords } } : level,
  };
}

export const isOfType = ({ types }: Slot, type: string) => types.length === 1 && types[0] === type;
export const allWords = ({ outer, words }: Slot) => [...outer, ...words];

/** A moment is a filter that the model must keep, though it may be called `after`, `start` or `offset`. */
export function isMoment({ level, about, words }: Slot): boolean {
  if (hasAny(words, OPAQUE) || hasAny(words, PAGE)) return false;
  if (/date|time/i.test(asText(level.keywords.format))) return true;
  const isTold = /\b(?:date|time(?:stamp|zone)?|datetime|epoch|(?:milli)?seconds|minutes|hours|days|utc|8601)\b/i;
  return isTold.test(about.split(". ")[0] ?? "");
}
