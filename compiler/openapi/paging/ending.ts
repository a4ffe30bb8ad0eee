// What a page says of the whole list: how long it is, and whether there is more of it.
import type { Input } from "./inputs.js";
import type { Field, Page } from "./page.js";
import { allWords, hasAny, hasOnly, ITEMS, isOfType, PAGE, single, vocabulary } from "./slot.js";

const MORE = vocabulary("more next");
const FLAG_PHRASE = vocabulary("has have is are there available exists data in collection", MORE, PAGE, ITEMS);
const LAST_PHRASE = vocabulary("is last final", PAGE);
const COUNT = vocabulary("total count number num nb of found matches matching size", ITEMS);
const PAGING = vocabulary("limit offset skip meta", PAGE);
const ASKS_FOR_TOTAL = vocabulary("total totals count");
const PAGES_PHRASE = vocabulary("total count number num nb of last", PAGE);
/** A count that is a guess, or is of something else, would end a walk too early. */
const NO_TOTAL =
  /estimat|approximat|\bbytes\b|\b(?:amount|price|cost)\b|\b(?:this|current) (?:page|response|batch)|\b(?:on|in|per) (?:the |a )?page|number of pages/i;

/** JSONata for a flag's two readings. Both are false where the server leaves out a flag that is false. */
export interface Flag {
  hasMore: string;
  isLast: string;
}

export function flagOf({ signs }: Page): Flag | undefined {
  const flags = signs.filter((sign) => isOfType(sign, "boolean") && !sign.isHeader);
  const more = single(flags.filter(({ words }) => hasOnly(words, FLAG_PHRASE) && hasAny(words, MORE)))?.path;
  if (more) return { hasMore: more, isLast: `${more} = false` };
  const last = single(flags.filter(({ words }) => hasOnly(words, LAST_PHRASE) && /last|final/.test(`${words}`)))?.path;
  return last ? { hasMore: `$not(${last} = true)`, isLast: last } : undefined;
}

export function pageCountOf({ signs }: Page): Field | undefined {
  const isPageCount = ({ words }: Field) =>
    hasOnly(words, PAGES_PHRASE) && (words.includes("pages") || /^(?:last|total),page|^page,count$/.test(`${words}`));
  return single(signs.filter((sign) => isOfType(sign, "number") && isPageCount(sign)));
}

function isTotal(sign: Field, { listWords, signs }: Page): boolean {
  const isNumber = isOfType(sign, "number") || sign.isHeader === true;
  const phrase = new Set([...COUNT, ...listWords, ...listWords.map((word) => word.replace(/s$/, ""))]);
  // `paging_total` is a total; `total_pages` and `page_total` are not.
  const words = sign.words.filter((word) => !/^pag(?:ing|ination)$/.test(word));
  const saysTotal = words.includes("total") || words.includes("found") || /^(?:the )?total\b/i.test(sign.about);
  // A bare `total` that may have a fraction is as likely a sum of money, unless it stands among fields of paging.
  const maybeMoney =
    `${words}` === "total" &&
    sign.level.types?.join() === "number" &&
    !/number|count/i.test(sign.about) &&
    !signs.some((other) => hasAny(allWords(other), PAGING));
  return isNumber && !maybeMoney && hasOnly(words, phrase) && saysTotal && !NO_TOTAL.test(sign.about);
}

/** JSONata for what a reply calls the number of items on all pages. */
export function totalOf(page: Page): string | undefined {
  const totals = page.signs.filter((sign) => isTotal(sign, page));
  return (single(totals) ?? single(totals.filter(({ words }) => words.includes("total"))))?.path;
}

/** A server that counts only on request may otherwise give 0, or the length of the page. */
export const countsOnRequest = (inputs: Input[]) =>
  inputs.some((input) => isOfType(input, "boolean") && hasAny(input.words, ASKS_FOR_TOTAL));

/**
 * The total, where it cannot be the mere length of the page. Servers give that whatever their documents say, and it
 * would end a counted walk at the first page.
 */
export function provenTotal(total: string, page: Page): string {
  const pages = pageCountOf(page)?.path;
  const exceeds = `${total} and $number(${total}) > $count(${page.items})`;
  return `${exceeds}${pages ? ` or $string(${pages}) = "1"` : ""} ? ${total}`;
}
