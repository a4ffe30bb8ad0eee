// Descriptions in a document are Markdown and HTML for a reader. A model pays for each character of them.
import { asText } from "./values.js";

const BLOCK_TAGS = "p|br|hr|div|li|ul|ol|dl|dt|dd|h[1-6]|table|thead|tbody|tr|td|th|pre|blockquote|details|summary";
const INLINE_TAGS = "a|b|i|u|em|strong|code|tt|kbd|span|small|sub|sup|img|font|var|samp|abbr|aside|note|important";
const tagsOf = (names: string) => new RegExp(`</?(?:${names})(?:\\s[^<>]*)?/?>`, "gi");
const ENTITIES = new Map(
  Object.entries({ amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: " ", ndash: "-", mdash: "-", rsquo: "'" }),
);
/** No more than this is looked at, which bounds the time that the patterns take. */
const LONGEST_READ = 4_000;

const MARKUP: [RegExp, string][] = [
  [/<!--.*?(?:-->|$)|<(script|style)\b.*?(?:<\/\1>|$)/gis, " "],
  [/^[ \t]*(```|~~~).*?(?:\1|(?!.))/gms, " "],
  [/^[ \t]*(?:\|.*|[-=*_]{3,}[ \t]*|\[[^\]\n]+\]: .*)$/gm, ""],
  [/^[ \t]*#{1,6}[ \t]+(.*?)[.:]?$/gm, "$1:"],
  [/^[ \t]*>+[ \t]?(?:\[!\w+\])?/gm, ""],
  [/^[ \t]*[*+][ \t]+/gm, "- "],
  [/!\[[^\]]*\]\([^)]*\)/g, ""],
  [/\[([^[\]]+)\]\((?:[^()]|\([^()]*\))*\)/g, "$1"],
  [/<(https?:[^<>\s]+)>/g, "$1"],
  [tagsOf(BLOCK_TAGS), " "],
  [tagsOf(INLINE_TAGS), ""],
  [/(?<![\w*/])(\*{1,3})(?=[\w`])([^*\n]*[^*\s])\1(?![\w*])/g, "$2"],
  [/`+/g, ""],
];

function entity(whole: string, name: string): string {
  if (!name.startsWith("#")) return ENTITIES.get(name) ?? whole;
  const code = Number(name.replace(/^#x/i, "0x").replace("#", ""));
  return code <= 0x10ffff ? String.fromCodePoint(code) : whole;
}

/** One line, without the characters that a reviewer would not see or that a terminal would obey. */
export function oneLine(text: string): string {
  return text
    .replace(/(?!\s)[\p{Cc}\p{Cs}]|(?![\u200c\u200d])\p{Cf}/gu, "")
    .replace(/\s+/g, " ")
    .trim();
}

/** What shows as nothing, less the joiners and the selector that scripts and emoji need. */
export const UNSEEN = /(?![\u200c\u200d]|\ufe0f)[\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;

/** Text as a reviewer will see it. It keeps its lines and their indentation. */
export function visibleLines(text: string): string {
  return text
    .replace(UNSEEN, "")
    .replace(/(\u200c|\u200d|\ufe0f)(?:\u200c|\u200d|\ufe0f){2,}/g, "$1")
    .split(/\r\n?|[\n\u0085\u2028\u2029]/)
    .map((line) => `${/^ {0,16}/.exec(line)?.[0]}${oneLine(line)}`.trimEnd())
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

/** Ends at a sentence if one ends in the second half, and otherwise at a word. */
export function shortened(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const start = text.slice(0, limit).replace(/[\ud800-\udbff]$/, "");
  const sentences = /^.*(?:(?<!\b(?:e\.g|i\.e))[.!?](?= )|。)/s.exec(start)?.[0] ?? "";
  return sentences.length >= limit / 2 ? sentences : `${start.replace(/[ ,;:]+\S{0,30}$/, "")}...`;
}

export function plainProse(value: unknown, limit: number): string {
  if (limit === 0) return "";
  const bare = MARKUP.reduce(
    (text, [pattern, kept]) => text.replace(pattern, kept),
    asText(value).slice(0, LONGEST_READ),
  );
  return shortened(oneLine(bare.replace(/&(#\d+|#x[\da-f]+|[a-z]+);/gi, entity)), limit);
}

/** As `plainProse`, for text in which markup may be meant. */
export function keptProse(value: unknown, limit: number): string {
  return shortened(oneLine(visibleLines(asText(value).slice(0, 2 * LONGEST_READ))), limit);
}

export function joinSentences(...parts: (string | false | undefined)[]): string {
  const present = parts.filter((part): part is string => Boolean(part));
  return present
    .map((part, index) => (index < present.length - 1 && !/[.!?:。]["')]?$/.test(part) ? `${part}.` : part))
    .join(" ");
}

/** For a place where the compiler reads variables but no templates. */
export const withoutVariables = (text: string) => text.replaceAll("${", () => "$${");
