// Paging by the address of the next page.
import { asList, asText } from "../../importing/values.js";
import type { Input } from "./inputs.js";
import type { Field, Page } from "./page.js";
import { ADDRESS, allWords, hasAny, hasOnly, ITEMS, OPAQUE, PAGE, vocabulary } from "./slot.js";

/** JSONata for the address that a `Link` header gives for the next page. */
export const NEXT_IN_HEADER = '$match($headers.link, /<([^>]*)>[^<]*\\brel="?next\\b/i).groups[0]';

const NEXT_PHRASE = vocabulary("next odata hydra api path set", PAGE, ADDRESS, ITEMS);

/** A field that is named for the next page and for nothing else. It may hold an address, a token or a number. */
export function isNext({ words, parent }: Field): boolean {
  const phrase = words.includes("next") || !parent ? words : [...parent.words, ...words];
  return hasOnly(phrase, NEXT_PHRASE) && phrase.includes("next");
}

export function isAddress(field: Field): boolean {
  const { format, example, examples } = field.level.keywords;
  if (!field.types.includes("string")) return false;
  if (/^(?:ur[il]|iri)/i.test(asText(format)) || hasAny(field.words, ADDRESS)) return true;
  const sample = asText(example ?? asList(examples)[0]);
  if (sample) return /^(?:https?:\/\/|\/.*\?|\?\w)/.test(sample);
  if (hasAny(field.words, OPAQUE) || /\b(?:token|cursor)\b/i.test(field.about)) return false;
  return hasAny(field.outer, ADDRESS) || /\b(?:ur[il]|link)\b/i.test(field.about);
}

/** JSONata for the address that a reply's body gives for the next page. */
export function nextAddressOf({ signs }: Page): string | undefined {
  const stated = signs.filter((sign) => isNext(sign) && isAddress(sign));
  // A path beside a whole address may be relative to something else.
  const whole = stated.filter((sign) => !allWords(sign).includes("path"));
  // The longest is tried first, as a link may be either text or an object that holds it.
  const paths = (whole.length > 0 ? whole : stated).map(({ path }) => path).sort((a, b) => b.length - a.length);
  // An API with two ways of paging gives one link or the other.
  return paths.length > 0 ? paths.reduceRight((rest, path) => `${path} ? ${path} : ${rest}`) : undefined;
}

/** The same from a list of links, if the document says that `next` is among their relations. */
export function nextRelationOf({ linkLists }: Page, fieldsOfItems: (list: Field) => Field[]): string | undefined {
  for (const list of linkLists) {
    const fields = fieldsOfItems(list);
    const relation = fields.find(({ name }) => name === "rel");
    const target = fields.find(({ words }) => hasOnly(words, ADDRESS));
    const told = [list.about, relation?.about, relation?.level.keywords.example, ...(relation?.level.values ?? [])];
    if (target && told.some((text) => /\bnext\b/.test(asText(text))))
      return `${list.path}[rel = "next"].${target.path}`;
  }
  return undefined;
}

/** The reply states what its links are relative to, which need not be the request's address. */
export const hasOwnBase = ({ signs }: Page) =>
  signs.some((sign) => sign.words.includes("base") && hasAny(allWords(sign), ADDRESS));

/** OData promises that its link keeps the request's options, and forbids taking it apart. */
export const isOpaqueLink = ({ signs }: Page) => signs.some(({ name }) => /odata\.nextLink$|^nextLink$/.test(name));

/** A regular expression for an input's value in an address. */
export function patternFor({ wire }: Input): string {
  const name = wire.replace(/\W/g, (sign) => `(?:\\${sign}|${encodeURIComponent(sign)})`);
  return `/[?&]${name}=([^&#]*)/`;
}

/** JSONata for an input's value in the next page's address. An address without it must not pass for the end. */
export function positionIn(address: string, input: Input): string {
  const failure = JSON.stringify(`The link to the next page has no ${input.wire}`);
  return `($link := ${address}; $at := $link ? $match($link, ${patternFor(input)}).groups[0]; $at ? $decodeUrlComponent($at) : $link ? $error(${failure}))`;
}
