// Paging by a number that the client counts up: of the page, or of the items before it.
import type { Fields } from "../../../runtime/core/json/value.js";
import { asFlag, asNumber } from "../../importing/values.js";
import { type Flag, pageCountOf } from "./ending.js";
import { type Input, isSizeName, sizeOf, withoutTwins } from "./inputs.js";
import { isNext, positionIn } from "./link.js";
import type { Field, Page } from "./page.js";
import { allWords, hasAny, hasOnly, ITEMS, isMoment, isOfType, PAGE, single, vocabulary } from "./slot.js";
import { isTokenName, valueOrPartOf } from "./token.js";

type Unit = "page" | "offset";

export interface Counter {
  input: Input;
  pagination: Fields;
}

const PAGE_PHRASE = vocabulary("number num no nr index idx current start", PAGE);
const SKIP = vocabulary("offset skip");
const START = vocabulary("start starting from first");
const END = vocabulary("end stop to until");
const OFFSET_PHRASE = vocabulary("at index position count", SKIP, START, PAGE, ITEMS);
const COPY = vocabulary("criteria request params parameters query");
const TELLS_OF_A_PAGE =
  /\bpage (?:number|index)|\b(?:number of|many) pages|\b(?:which|start(?:ing)?) page|^(?:the )?page (?:of|to)\b/i;
const TELLS_OF_ITEMS = /\b(?:number of|many) (?!pages)\w+|\b(?:first|index of the) (?:item|result|record|row|entry)/i;
const DROPS_ITEMS = /\bfewer\b.{0,40}\bthan\b|\bfilter\w* (?:\w+ ){0,3}after (?:the )?pag/i;
const TELLS_OF_OTHER_UNITS = /\b(?:bytes?|characters?|lines?|token|cursor|opaque|id of|block)\b/i;

export function unitOf(input: Input): Unit | undefined {
  const { words, about, types, level } = input;
  if (!types.every((type) => type === "number" || type === "string") || level.values || isMoment(input))
    return undefined;
  const isPage = hasAny(allWords(input), PAGE);
  if (hasOnly(words, PAGE_PHRASE) && isPage && !words.includes("start") && !/^pag(?:ed|ing|inat\w+)$/.test(`${words}`))
    return !isOfType(input, "number") && /\b(?:token|cursor|opaque)\b/i.test(about) ? undefined : "page";
  if (!hasOnly(words, OFFSET_PHRASE) || !(hasAny(words, SKIP) || hasAny(words, START))) return undefined;
  if (`${words}` === "first" || TELLS_OF_OTHER_UNITS.test(about.split(". ")[0] ?? "")) return undefined;
  const [ofPages, ofItems] = [TELLS_OF_A_PAGE.test(about), TELLS_OF_ITEMS.test(about)];
  // Authors describe an offset as a page number too, so it counts pages only if its name agrees.
  if (ofPages) return !ofItems && hasAny(words, PAGE) ? "page" : undefined;
  // `page_offset` may count either, and text may be a token.
  const isNumber = isOfType(input, "number") || asNumber(level.keywords.default) !== undefined;
  return ofItems || (isNumber && !hasAny(words, PAGE)) ? "offset" : undefined;
}

function startsToldIn(about: string): number[] {
  const patterns = [
    /\b(0|1|zero|one)[- ](?:based|indexed|relative)/gi,
    /\b(?:start|begin|count|number)(?:s|ing|ed)? (?:at|from|with) (?:page |index )?\W?(0|1|zero|one)\b/gi,
    /\bfirst (?:page|item|result|record) (?:is|has|being)(?: page| number| index| at| an?| of)* \W?(0|1|zero|one)\b/gi,
    /\bdefault(?:s| value)?(?: is| to|:| =)? \W?(0|1)\b/gi,
    /\((0|1)\.\.N\)/gi,
  ];
  const told = patterns.flatMap((pattern) => [...about.matchAll(pattern)]);
  return told.map(([, number = ""]) => Number(/^(?:1|one)$/i.test(number)));
}

/** The first position, if the document leaves no doubt. One too high loses items, and one too low repeats them. */
function startOf({ words, about, level: { keywords, bounds } }: Input, unit: Unit): number | undefined {
  const least = bounds.minimum ?? (bounds.exclusiveMinimum === 0 ? 1 : undefined);
  // A minimum of 0 may only mean that the number has no sign.
  const stated = [asNumber(keywords.default), least === 1 ? 1 : undefined, ...startsToldIn(about)];
  const starts = [...new Set(stated.filter((start) => start !== undefined))];
  // An offset counts from 0 unless its description says otherwise.
  if (unit === "offset" && hasAny(words, SKIP) && !/(?:from|at) 1\b|1-based/.test(about))
    return starts.every((start) => start === 0) ? 0 : undefined;
  if (unit === "offset" && starts.length === 0 && least === 0) return 0;
  return single(starts.filter((start) => starts.length === 1 && (start === 0 || start === 1)));
}

/** The field in which a reply repeats its own position. */
function echoOf(input: Input, unit: Unit, page: Page): Field | undefined {
  // A copy of the request holds only what was sent, and the first request sends no position.
  const numbers = page.signs.filter((sign) => isOfType(sign, "number") && !sign.isHeader && !hasAny(sign.outer, COPY));
  const namesake = single(numbers.filter(({ words }) => `${words}` === `${input.words}`));
  const isPageNumber = ({ words }: Field) => hasOnly(words, PAGE_PHRASE) && !/pages|start/.test(`${words}`);
  const others = unit === "page" ? numbers.filter(isPageNumber) : [];
  return namesake ?? single(others.filter(({ words }) => words.includes("page"))) ?? single(others);
}

/** Whatever such a field holds, it is there only if a next page is. */
const successorOf = ({ signs }: Page) => single(signs.filter((sign) => isNext(sign) && isOfType(sign, "string")));

interface Ending {
  flag: Flag | undefined;
  total: string | undefined;
  /** JSONata for the next page's address. */
  link: string | undefined;
}

/** Where the first position is in doubt, the first request states none, and each reply's own is counted on from. */
function countedOn(input: Input, unit: Unit, page: Page, { flag, total }: Ending): string | undefined {
  const at = echoOf(input, unit, page)?.path;
  if (!at) {
    const next = successorOf(page);
    return next && unit === "page" && input.place === "query" ? valueOrPartOf(next, input) : undefined;
  }
  const count = `$count(${page.items})`;
  // Such a total may be the mere length of the page.
  const provesNothing = `$not(${total} and $number(${total}) > ${count})`;
  if (unit === "offset") {
    const more = flag?.hasMore ?? (total && `(${provesNothing} or ${at} + ${count} <= $number(${total}))`);
    return `${count} > 0${more ? ` and ${more}` : ""} ? ${at} + ${count}`;
  }
  const pages = pageCountOf(page)?.path;
  const size = single(
    page.signs.filter((sign) => isOfType(sign, "number") && /size|per|limit/.test(`${sign.words}`) && isSizeName(sign)),
  );
  const byTotal =
    total && size && `(${provesNothing} ? ${count} >= ${size.path} : ${at} * ${size.path} < $number(${total}))`;
  const more = flag?.hasMore ?? (pages && `${at} < ${pages}`) ?? byTotal ?? successorOf(page)?.path;
  return more && `${more} ? ${at} + 1`;
}

function moreOf(
  input: Input,
  unit: Unit,
  start: number,
  page: Page,
  { flag, total, link }: Ending,
): string | undefined {
  if (link || flag || total) return link ?? flag?.hasMore;
  const [at, pages] = [echoOf(input, unit, page)?.path, pageCountOf(page)?.path];
  if (unit === "page" && at && pages) return `${at}${start === 0 ? " + 1" : ""} < ${pages}`;
  return successorOf(page)?.path;
}

export function counterOf(inputs: Input[], page: Page, ending: Ending, description: string): Counter | undefined {
  const counters = withoutTwins(inputs).flatMap((input) => {
    const unit = unitOf(input);
    const isRetired = input.isDeprecated || asFlag(input.level.keywords.deprecated) || /deprecated/i.test(input.about);
    // A `start` that has an `end` bounds a range, mostly of time.
    const isBound = hasAny(input.words, START) && inputs.some(({ words }) => hasOnly(words, END));
    return unit && !isRetired && !isBound ? [{ input, unit }] : [];
  });
  const { input, unit } = single(counters) ?? single(counters.filter((one) => echoOf(one.input, one.unit, page))) ?? {};
  if (!input || !unit) return undefined;
  const signs = [ending.flag, ending.total, pageCountOf(page), echoOf(input, unit, page), page.signs.find(isNext)];
  const isConfirmed = ending.link !== undefined || signs.some(Boolean);
  const hasSize = sizeOf(inputs, input) !== undefined;
  const isTold = hasSize || /\b(?:results|collection|list)\b|\bpaginat|\bpaging\b/i.test(input.about);
  // With nothing in the reply to confirm it, the request must leave no other reading, and the reply hold nothing else.
  if (!isConfirmed && (!isTold || page.extras.length > 0 || inputs.some(isTokenName))) return undefined;
  // Where items are dropped after the page is cut, their number says nothing of where the next page starts.
  if (unit === "offset" && !ending.link && DROPS_ITEMS.test(description)) return undefined;
  if (!hasSize && hasAny(input.words, START) && !TELLS_OF_ITEMS.test(input.about)) return undefined;

  const start = startOf(input, unit);
  // Servers that count pages from 1 also take 0 for "not given", and their documents then state it as the default.
  const isInDoubt = start === undefined || (unit === "page" && start === 0 && startsToldIn(input.about).length === 0);
  // A link knows better than a count where the next page starts, if items are dropped or the first position is in doubt.
  if (ending.link && (isInDoubt || unit === "offset"))
    return input.isRequired
      ? undefined
      : { input, pagination: { type: "cursor", next: positionIn(ending.link, input) } };
  const next = isInDoubt && !input.isRequired ? countedOn(input, unit, page, ending) : undefined;
  if (next) return { input, pagination: { type: "cursor", next } };
  if (start === undefined) return undefined;
  const isUsual = start === (unit === "page" ? 1 : 0);
  return {
    input,
    pagination: { type: unit, next: moreOf(input, unit, start, page, ending), start: isUsual ? undefined : start },
  };
}
