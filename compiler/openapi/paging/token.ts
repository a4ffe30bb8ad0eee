// Paging by a value that one reply gives and the next request takes.
import { asText } from "../../importing/values.js";
import type { Flag } from "./ending.js";
import { type Input, isSizeName, withoutTwins } from "./inputs.js";
import { isAddress, isNext, patternFor } from "./link.js";
import type { Field, Page } from "./page.js";
import {
  allWords,
  BACKWARD,
  hasAny,
  hasOnly,
  ITEMS,
  isMoment,
  isOfType,
  OPAQUE,
  PAGE,
  type Slot,
  single,
  vocabulary,
  wordsOf,
} from "./slot.js";

export interface Handover {
  input: Input;
  /** JSONata for its next value. */
  next: string;
}

/** Words that either side may add without meaning another value: `start_cursor` takes `next_cursor`. */
const FILLER = vocabulary("next start starting from exclusive", PAGE);
const FORWARD = vocabulary("next after continue continuation");
const END = vocabulary("end last");
const POSITION = vocabulary("after offset skip since position key mark anchor", FILLER, OPAQUE);
const TOKEN_PHRASE = vocabulary("id end last str ms", POSITION, ITEMS);
/** Such a token asks for later changes, and a model must be able to keep it. */
const FEED = vocabulary("sync delta stream poll watch");
const TELLS_OF_PAGES =
  /\b(?:next|subsequent|previous|following|more|response|additional|continu\w+|paginat\w+|paging)\b/i;
const TELLS_OF_THE_END = /\b(?:complete[ds]?|finish\w*|done|exhausted|ends?|last|final|no (?:more|further|next))\b/i;
/** A quoted word with one of these is the name of a field. */
const NAMING = vocabulary("has more is limit", POSITION);

const coreOf = ({ words }: Slot) => `${words.filter((word) => !FILLER.has(word)).sort()}`;
export const isAfter = ({ words }: Slot) => words.includes("after") && hasOnly(words, TOKEN_PHRASE);

/** It is named as a token, and as nothing else. A bare `token` is more often a credential. */
export const isTokenName = (slot: Slot) =>
  hasOnly(slot.words, TOKEN_PHRASE) &&
  hasAny(slot.words, OPAQUE) &&
  (`${allWords(slot)}` !== "token" || TELLS_OF_PAGES.test(slot.about));

function mentions({ about }: Slot, { name, words }: Slot): boolean {
  const whole = name.replace(/\W/g, ".");
  // A single word counts only where it is marked as a name.
  return new RegExp(words.length > 1 ? `\\b${whole}\\b` : `[\`>"'.]${whole}[\`<"']`, "i").test(about);
}

function typesAgree(input: Input, field: Field): boolean {
  if (field.types.includes("object") || input.types.includes("object"))
    return input.place === "body" && isOfType(input, "object") && isOfType(field, "object");
  if ([...input.types, ...field.types].some((type) => type === "boolean" || type === "array")) return false;
  const isText = input.place === "query" && (input.types.includes("string") || field.isHeader === true);
  const isOpen = input.types.length === 0 || field.types.length === 0;
  return isText || isOpen || input.types.some((type) => field.types.includes(type));
}

/** A field with the input's own name may only repeat what was sent, and then the first page would seem the last. */
function isNoEcho(input: Input, field: Field, page: Page): boolean {
  if (/\b(?:next|subsequent|following|continue|more)\b/i.test(field.about)) return true;
  if (/\b(?:current|this page|echo\w*|same|request(?:ed)?|sent|given|provided|supplied)\b/i.test(field.about))
    return (
      /\b(?:previous|prior|last) (?:call|request|response)/i.test(input.about) && !/current|echo/i.test(field.about)
    );
  if (isTokenName(input)) return !page.signs.some(isNext);
  if (isAfter(input))
    return hasAny(field.outer, PAGE) || hasAny(field.outer, OPAQUE) || TELLS_OF_PAGES.test(input.about);
  return /\b(?:token|cursor|opaque)\b|\bresponse\b|previous (?:call|request)/i.test(input.about);
}

/** How surely the field holds the input's next value: the lower the surer, and undefined for not at all. */
function rankOf(input: Input, field: Field, page: Page): number | undefined {
  if (!typesAgree(input, field) || isAddress(field) || hasAny(allWords(field), BACKWARD)) return undefined;
  const isForward = hasAny(field.words, FORWARD) && !(`${field.words}` === "after" && !field.outer.includes("next"));
  const isAhead = isForward || (field.parent?.words.includes("next") ?? false);
  const isEnd = hasAny(field.words, END);
  if (isAhead && coreOf(input) === coreOf(field)) return 1;
  const isMentioned = mentions(input, field) || mentions(field, input);
  const isNamesake = `${input.words}` === `${field.words}`;
  if ((isAhead || isEnd) && isMentioned && !isNamesake && TELLS_OF_PAGES.test(input.about + field.about))
    return isOfType(input, "number") && !isAhead ? undefined : 2;
  const takesToken = isTokenName(input) || isAfter(input);
  if (takesToken && (isAhead || isEnd) && isTokenName(field)) return 3;
  if (takesToken && isNext(field) && !isOfType(field, "object")) return 4;
  const isCounter = input.types.includes("number") || field.types.includes("number");
  return isNamesake && (!isCounter || isTokenName(input)) && isNoEcho(input, field, page) ? 5 : undefined;
}

/** JSONata for the input's value in a field that may hold either that value or an address with it. */
export function valueOrPartOf({ path }: Field, input: Input): string {
  const pattern = patternFor(input);
  return `${path} and $contains($string(${path}), ${pattern}) ? $decodeUrlComponent($match(${path}, ${pattern}).groups[0]) : ${path}`;
}

/** The values that a server gives in place of a token at the end. Sent back, they would ask for the first page again. */
function endMarksOf(input: Input, field: Field, flag: Flag | undefined): string[] {
  const told = `${input.about}. ${field.about}`;
  const numbers = [...told.matchAll(/(?<![\w.-])(?:0|-1|zero)(?![\w-]|\.\d)/gi)].map(([mark]) => mark);
  const quoted = told
    .split(/[.;] /)
    .filter((sentence) => TELLS_OF_THE_END.test(sentence))
    .flatMap((sentence) => [...sentence.matchAll(/(?<!\w)(["'`])([\w=*+/-]{1,20})\1/g)])
    .map(([, , mark = ""]) => mark)
    .filter((mark) => !/^(?:null|nil|none|true|false)$/.test(mark) && !hasAny(wordsOf(mark), NAMING));
  // A scan gives its cursor back under the same name, and ends at 0 whether or not its document says so.
  const isScan = !flag && `${input.words}` === "cursor" && `${field.words}` === "cursor";
  const marks = [...numbers, ...quoted, asText(input.level.keywords.default), isScan ? "0" : ""];
  return [...new Set(marks.map((mark) => mark.replace(/^zero$/i, "0")))].filter(Boolean);
}

function nextOf(input: Input, field: Field, flag: Flag | undefined): string {
  const { path } = field;
  // A number cannot be empty, so servers end with 0 or -1. A header's number arrives as text.
  const isNumber = isOfType(field, "number");
  if (isNumber && !field.isHeader) return `${path} and ${path} != -1 ? ${path}`;
  const isKnown = /\b(?:token|cursor)\b/i.test(field.about) || mentions(input, field) || field.level.keywords.example;
  const next = isNext(field) && !isKnown && input.place === "query" ? valueOrPartOf(field, input) : path;
  const marks = isNumber ? ["0", "-1"] : endMarksOf(input, field, flag);
  return marks.length > 0 ? `$string(${path}) in ${JSON.stringify(marks)} ? null : ${next}` : next;
}

function candidatesOf(inputs: Input[]): Input[] {
  return withoutTwins(inputs).filter(
    (input) =>
      hasAny(input.words, POSITION) &&
      !hasAny(input.words, BACKWARD) &&
      !hasAny(input.words, FEED) &&
      !isSizeName(input) &&
      !isMoment(input),
  );
}

/** The one input that a field of the reply corresponds to. Two that fit equally well may be halves of one position. */
export function tokenOf(inputs: Input[], page: Page, flag: Flag | undefined): Handover | undefined {
  const pairs = candidatesOf(inputs).flatMap((input) =>
    page.signs.map((field) => ({ input, field, rank: rankOf(input, field, page) ?? Infinity })),
  );
  const best = Math.min(...pairs.map(({ rank }) => rank));
  const tied = pairs.filter(({ rank }) => rank === best && rank < Infinity);
  const pair =
    single(tied) ??
    single(tied.filter(({ input }) => !input.isDeprecated && isTokenName(input))) ??
    single(tied.filter(({ field }) => !field.isHeader));
  if (!pair) return undefined;
  const next = nextOf(pair.input, pair.field, flag);
  // Some servers give a token with the last page too.
  return { input: pair.input, next: flag ? `${flag.isLast} ? null : ${next}` : next };
}

/** An input that takes the last item's id. Only a flag shows that the list is paged in that direction. */
export function lastItemOf(inputs: Input[], page: Page, flag: Flag | undefined): Handover | undefined {
  const namesLastId = ({ about }: Input) => /\b(?:id|identifier) of the last\b|\blast \w+(?:'s)? id\b/i.test(about);
  const input = single(candidatesOf(inputs).filter((one) => isAfter(one) || namesLastId(one)));
  if (!input || !flag) return undefined;
  const fitting = (fields: Field[], name: RegExp) =>
    single(fields.filter((field) => name.test(`${field.words}`) && typesAgree(input, field)))?.path;
  const stated = fitting(page.signs, /^last,(?:\w+,)?id$/);
  const own = fitting(page.itemFields, /^cursor$|^pag\w+,token$/) ?? fitting(page.itemFields, /^id$/);
  const last = own && `${page.items}[-1].${own}`;
  const next = stated && last ? `(${stated} ? ${stated} : ${last})` : (stated ?? last);
  return next ? { input, next: `${flag.hasMore} ? ${next}` } : undefined;
}
